"""The Today panel, which leaves nothing out, and the view of one thing that is due."""

from collections.abc import Sequence
from typing import TypeVar

from dawnpost.core.attention import Habits
from dawnpost.core.documents import Button, Document, Row, Section, controls
from dawnpost.core.people import Actor
from dawnpost.desk.desk import Desk
from dawnpost.desk.panels import briefing as briefing_panel
from dawnpost.desk.panels import calendar, day, navigation
from dawnpost.desk.panels.navigation import Page
from dawnpost.desk.today import briefing, overview, systems
from dawnpost.desk.today.agenda import Agenda
from dawnpost.desk.today.duties import Duty, Hidden, speaks_for_desk
from dawnpost.templates.texts import Texts

T = TypeVar("T")

PAGE_SIZE = 15


async def panel(desk: Desk, actor: Actor, page_number: int = 0, *, just_hidden: str = "") -> Document:
    """The Today panel. `just_hidden` is the key of a row whose Undo stands in a notice above."""
    t, page = desk.texts, Page(page_number, PAGE_SIZE)
    since = await briefing.recently(desk, actor)
    today = await overview.gather(
        desk, actor.id, await briefing.last_day(desk, actor.id), since, most=page.offset + PAGE_SIZE + 1
    )
    duties, passed = today.duties, 0

    def on_page(items: Sequence[T]) -> list[T]:
        nonlocal passed
        start, passed = page.offset - passed, passed + len(items)
        return list(items[max(start, 0) : max(start + PAGE_SIZE, 0)])

    gone_today, gone_later = day.parted_shifts(t, [each.fact for each in today.shifts], today.day)
    now = on_page(duties.now)
    needs = day.duty_rows(t, now)
    events = day.event_rows(t, on_page([each.fact for each in today.events]), today.day)
    events += [] if duties.now or duties.old or duties.hidden or today.events else [day.nothing_row(t, today.gaps)]
    events += day.shift_rows(t, on_page(gone_today))
    coming, later = day.shift_rows(t, on_page(gone_later)), on_page(duties.later)
    ahead = day.unmoved(today.later_events)
    coming += day.duty_rows(t, later) + day.later_rows(t, on_page(sorted(ahead, key=Habits(ahead).is_routine)))
    assigned = on_page(duties.assigned)
    tiles, errors = on_page(today.tiles), on_page(await systems.errors(desk, actor.id, since))
    # A row with a button takes two places, or a page of them would have more parts than a message may.
    hidden, from_desk = (
        [each for each in on_page([place for row in rows for place in (row, None)]) if each]
        for rows in (duties.hidden, duties.hidden_from_desk)
    )
    old = on_page(duties.old)
    if page_number == 0:
        needs += [] if old else day.long_overdue_rows(t, duties.long_overdue)
        needs += [] if hidden else day.hidden_rows(t, len(duties.hidden))
    sections = [
        Section(None, day.gap_rows(t, today.gaps, 3)),
        Section(t("today.needs"), needs),
        Section(t("today.today"), events),
        Section(t("today.coming"), coming),
        Section(t("today.assigned"), day.duty_rows(t, assigned)),
        Section(t("today.status"), day.tile_rows(t, tiles)),
        Section(t("today.errors"), day.error_rows(t, errors, 200)),
        Section(
            t("today.hidden", count=len(duties.hidden)),
            [_hidden_row(t, each, undo=each.duty.key != just_hidden) for each in hidden],
        ),
        Section(
            t("today.hidden_from_desk"),
            [_hidden_row(t, each, undo=speaks_for_desk(desk, actor, each.duty)) for each in from_desk],
        ),
        Section(t("today.long_overdue", count=duties.long_overdue), day.duty_rows(t, old)),
        Section(None, day.duty_menu(t, now + later + assigned + old)),
    ]
    if page.is_gone(passed - page.offset):
        return await panel(desk, actor)
    paging = page.buttons(t, passed - page.offset, "today")
    others = [*paging, Button(t.plain("today.brief_now"), "brief"), navigation.home(t)]
    buttons = controls(calendar.to_other_days(t, today.day), others)
    return briefing_panel.squeezed(Document(t("today.title", day=today.day), [*sections, buttons]))


def undo_button(t: Texts, due: Duty) -> Button:
    return Button(t.plain("common.undo"), "duty.snooze", (due.key, 0))


def _hidden_row(t: Texts, hidden: Hidden, *, undo: bool) -> Row:
    note = t("today.hidden_note", duty=hidden.duty, snooze=hidden.snooze, passes_due=hidden.passes_due)
    return Row(t("today.duty", duty=hidden.duty), (undo_button(t, hidden.duty),) if undo else (), note=note)


def duty(t: Texts, due: Duty) -> Document:
    if due.ticket:
        actions = [
            Button(t.plain("tickets.do.close"), "ticket.move", (due.ticket, "close"), "good"),
            Button(t.plain("common.open"), "ticket", (due.ticket,)),
        ]
    else:
        actions = [Button(t.plain("today.tick_off"), "duty.done", (due.key,), "good")]
    snoozes = [Button(t.plain("today.snooze", days=days), "duty.snooze", (due.key, days)) for days in (1, 3, 7)]
    back = navigation.to(t, "today")
    return Document(None, [Section(None, day.duty_rows(t, [due])), controls([*actions, back], snoozes)])


def agenda(desk: Desk, fetched: Agenda) -> Document:
    t, gaps = desk.texts, overview.gaps_in(desk, fetched.sources, fetched.day)
    rows = day.event_rows(t, [each.fact for each in fetched.events], fetched.day)
    rows = rows or [Row(t("today.no_events_known" if gaps else "today.no_events"))]
    rows += day.shift_rows(t, day.parted_shifts(t, [each.fact for each in fetched.shifts], fetched.day)[0])
    return Document(t("today.title", day=fetched.day), [Section(None, day.gap_rows(t, gaps)), Section(None, rows)])
