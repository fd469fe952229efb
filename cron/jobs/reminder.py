"""The `reminder` job: a user's words, once or on a schedule, with buttons to put it off or finish it."""

from typing import Annotated

from msgspec import Meta

from dawnpost.core.dates.runs import is_round_the_clock
from dawnpost.core.documents import Button, Document, Row, Section, controls
from dawnpost.core.tables import Options
from dawnpost.desk import quiet
from dawnpost.desk.jobs import reminders
from dawnpost.desk.jobs.kind import JobKind, JobRequest, Outcome, lasting

SNOOZES = (10, 60, 1440)


class ReminderOptions(Options):
    text: Annotated[str, Meta(min_length=1, max_length=2000)]


async def run(options: ReminderOptions, request: JobRequest) -> Outcome | None:
    desk, job = request.desk, request.job
    if is_round_the_clock(job.cron) and not job.urgent and await quiet.held_until(desk, request.viewer):
        return None
    if job.sender and not await reminders.still_stands(desk, job):
        return None
    t, called = desk.texts, None if job.sender else job.author
    late = [Row(t("schedules.late", slot=request.run.slot), quiet=True)] if request.late else []
    words = Row(t("schedules.reminder", text=options.text, user=None if job.user else called))
    buttons = [
        Button(t.plain("schedules.do.done"), "reminder.done", (job.name,), "good"),
        *(Button(t.plain(f"schedules.snooze.{each}"), "reminder.snooze", (job.name, each)) for each in SNOOZES),
    ]
    if job.sender:
        words = Row(t("reminders.from", job=job))
        buttons.append(Button(t.plain("reminders.do.stop"), "reminder.stop", (job.name,)))
    await request.same_as_last_time(request.run.id)  # Being the same each time is the point of a reminder.
    return Outcome(
        Document(None, [Section(None, [words, *late]), controls(buttons)], pings=(called,) if called else ())
    )


plugin = JobKind("reminder", ReminderOptions, run, lasting(days=30), punctual=True)
