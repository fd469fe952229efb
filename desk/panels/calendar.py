"""The pages that Today leads to, for any day or week, and the notice before an event."""

from datetime import date, timedelta
from itertools import groupby

from dawnpost.core.agenda import Appointment
from dawnpost.core.documents import Button, Choice, Document, Field, Form, Menu, Row, Section, controls
from dawnpost.desk.desk import Desk
from dawnpost.desk.panels import briefing as briefing_panel
from dawnpost.desk.panels import day as day_rows
from dawnpost.desk.panels import navigation
from dawnpost.desk.panels.navigation import Page
from dawnpost.desk.today import agenda, calendar
from dawnpost.desk.today.calendar import Span
from dawnpost.desk.today.duties import Duty
from dawnpost.templates.texts import Texts

PAGE_SIZE = 18


def _to(label: str, span: Span, day: date) -> Button:
    return Button(label, "agenda", (span, day.isoformat()))


def to_other_days(t: Texts, today: date) -> list[Button]:
    """The buttons that lead from Today to other days."""
    return [
        _to(t.plain("agenda.tomorrow"), "day", today + timedelta(1)),
        _to(t.plain("agenda.whole_week"), "week", today),
        Button(t.plain("agenda.go_to"), "agenda.ask"),
    ]


def form(t: Texts) -> Form:
    field = Field("day", t.plain("agenda.which"), limit=60, required=True, hint=t.plain("agenda.which_hint"))
    return Form(t.plain("agenda.go_to_title"), "agenda.go", (), (field,))


async def panel(desk: Desk, viewer: int, span: Span, day: date, page_number: int = 0) -> Document:
    t, period, page = desk.texts, calendar.period_of(span, day), Page(page_number, PAGE_SIZE)
    sheet = await calendar.gather(desk, viewer, period)
    items: list[tuple[date, Appointment | Duty]] = []
    for each in period.days:
        items += ((each, event.fact) for event in agenda.overlapping(sheet.events, each, each, desk.zone))
        items += ((each, duty) for duty in sheet.due if duty.due and duty.due.day(desk.zone) == each)
    if page.is_gone(left := len(items) - page.offset):
        return await panel(desk, viewer, span, day)
    shown = items[page.offset : page.offset + PAGE_SIZE]
    sections = [Section(None, day_rows.gap_rows(t, sheet.gaps, 3))]
    for each, own in groupby(shown, key=lambda item: item[0]):
        rows = [row for _, item in own for row in _rows(t, item, each)]
        sections.append(Section(t("agenda.heading", day=each) if span == "week" else None, rows))
    if not items:
        sections.append(Section(None, [Row(t("agenda.nothing_known" if sheet.gaps else "agenda.nothing"))]))

    step = timedelta(len(period.days))
    turning = [_to(t.plain(f"agenda.{way}.{span}"), span, to) for way, to in (("back", day - step), ("on", day + step))]
    others = [Button(t.plain("agenda.go_to"), "agenda.ask"), navigation.to(t, "today")]
    days = tuple(Choice(t.long_day(each), each.isoformat()) for each in period.days)
    buttons = controls(
        page.buttons(t, left, "agenda", span, day.isoformat()),
        [Menu(t.plain("agenda.pick_day"), "agenda", ("day",), days)] if span == "week" else [],
        turning,
        [_to(t.plain("agenda.whole_week"), "week", day), *others] if span == "day" else others,
    )
    title = t(f"agenda.title.{span}", first=period.first, last=period.last)
    return briefing_panel.squeezed(Document(title, [*sections, buttons]))


def _rows(t: Texts, item: Appointment | Duty, day: date) -> list[Row]:
    return day_rows.duty_rows(t, [item]) if isinstance(item, Duty) else day_rows.event_rows(t, [item], day)


def notice(t: Texts, event: Appointment, *, stale: bool) -> Document:
    """The DM before an event. Its line for the lock screen holds no link, since a link may hold the call's password."""
    line = t("agenda.notice", event=event)
    rows = [Row(line)]
    rows += [Row(t("agenda.join", event=event))] if event.join_url else []
    rows += [Row(t("agenda.unconfirmed"))] if stale else []
    rows += [Row(t("agenda.guests", names=event.attendees), quiet=True)] if event.attendees else []
    rows += [Row(t("common.verbatim", text=event.description), quiet=True)] if event.description else []
    return Document(None, [Section(None, rows)], line=line)
