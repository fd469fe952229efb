"""Reminders for others, as their sender sees them: a preview, a receipt, and the list of those still to come."""

from markupsafe import Markup

from dawnpost.core.documents import Button, Document, Row, Section, controls
from dawnpost.core.people import Actor
from dawnpost.desk.desk import Desk
from dawnpost.desk.jobs import jobs, reminders
from dawnpost.desk.jobs.reminders import Batch
from dawnpost.desk.panels import navigation
from dawnpost.desk.panels.navigation import Page
from dawnpost.state import sent_reminders
from dawnpost.templates.texts import Texts

PAGE_SIZE = 5


def about(desk: Desk, batch: Batch) -> list[Section]:
    """What it says, and when it comes to whom: by their clock, and by the sender's where that differs."""
    t, first = desk.texts, batch.copies[0]
    groups: dict[tuple[str, Markup | None], list[int | None]] = {}
    for job in batch.copies:
        zone, at = job.zone(desk.settings.zone), jobs.next_run(desk, job) or job.at or desk.now()
        theirs, yours = desk.reading_as(desk.language, zone).texts.exact(at), t.exact(at)
        note = None if yours == theirs else t("reminders.your_time", zone=zone.key.replace("_", " "), at=yours)
        groups.setdefault((theirs, note), []).append(job.user)
    times = [Row(t("reminders.time", users=users, at=at), note=note) for (at, note), users in groups.items()]
    words = Row(t("common.verbatim", text=first.options.text), note=t("reminders.about", job=first, role=batch.role))
    return [Section(None, [words]), Section(None, [*times, *(Row(t.phrase(each)) for each in batch.left_out)])]


def preview(desk: Desk, batch: Batch) -> Document:
    t = desk.texts
    save = Button(t.plain("schedules.do.save"), "reminder.send", (batch.id,), "good")
    buttons = controls([save, Button(t.plain("schedules.do.cancel"), "schedule.cancel")])
    return Document(t("schedules.preview", kind="reminder"), [*about(desk, batch), buttons])


def receipt(desk: Desk, batch: Batch) -> Document:
    t = desk.texts
    undo = Button(t.plain("common.undo"), "reminder.withdraw", (batch.id,))
    buttons = controls([undo, Button(t.plain("reminders.do.list"), "reminders")])
    return Document(t("reminders.saved"), [*about(desk, batch), buttons], "good")


async def to_list(desk: Desk, t: Texts, actor: Actor) -> list[Button]:
    """The button that leads to the list, if it has anything."""
    has_any = await sent_reminders.muted_by(desk.db.read, actor.id) or await reminders.sent(desk, actor)
    return [Button(t.plain("reminders.do.list"), "reminders")] if has_any else []


async def panel(desk: Desk, actor: Actor, page_number: int = 0) -> Document:
    t, page = desk.texts, Page(page_number, PAGE_SIZE)
    fetched = (await reminders.sent(desk, actor))[page.offset :]
    if page.is_gone(len(fetched)):
        return await panel(desk, actor)
    rows = [
        Row(
            t("jobs.label", job=(job := batch.copies[0])),
            (Button(t.plain("reminders.do.withdraw"), "reminder.withdraw", (batch.id,)),),
            note=t("reminders.next", users=[each.user for each in batch.copies], at=jobs.next_run(desk, job)),
        )
        for batch in fetched[:PAGE_SIZE]
    ]
    muted = [
        Row(t("reminders.muted", user=sender), (Button(t.plain("reminders.do.unmute"), "reminder.unmute", (sender,)),))
        for sender in await sent_reminders.muted_by(desk.db.read, actor.id)
    ]
    buttons = [*page.buttons(t, len(fetched), "reminders"), navigation.to(t, "jobs")]
    sections = [Section(None, rows or [Row(t("reminders.none"))]), Section(None, muted), controls(buttons)]
    return Document(t("reminders.title"), sections)
