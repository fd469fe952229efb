"""Adding and deleting jobs without the settings file, and putting off or finishing a reminder."""

from datetime import datetime, timedelta
from typing import Any, Literal, get_args

from msgspec import Struct

from dawnpost.core import markup
from dawnpost.core.dates.repeats import parse_once_or_schedule, parse_schedule
from dawnpost.core.dates.runs import Run
from dawnpost.core.errors import BadInput, Refused
from dawnpost.core.people import DESK, Actor
from dawnpost.core.settings import Job
from dawnpost.desk import people
from dawnpost.desk.desk import Desk
from dawnpost.desk.jobs import jobs, renames
from dawnpost.desk.sources import sources
from dawnpost.desk.tickets import checks
from dawnpost.state import added_jobs, preferences, runs
from dawnpost.state.added_jobs import AddedJob
from dawnpost.state.sql import Sql

Kind = Literal["briefing", "wrapup", "digest", "report", "standup", "prompt", "ticket", "watch", "reminder"]
KINDS: tuple[Kind, ...] = get_args(Kind)
"""A command is not among them: only whoever can edit the settings may have one run."""

MOST_JOBS = 50
TEXT_LIMIT = 1000
SHORTEST_INTERVAL = timedelta(minutes=5)
DRAFT_LIFE = timedelta(hours=1)
KEPT_AFTER_ITS_RUN = timedelta(days=30)
"""How long the buttons of a reminder that ran once still work."""

_TEXT_KEYS = {"reminder": "text", "prompt": "prompt", "ticket": "title", "watch": "check", "digest": "sources"}

Table = dict[str, Any]


class Wish(Struct, frozen=True, kw_only=True):
    """A job as a person asks for it."""

    kind: Kind
    when: str
    text: str = ""
    """What to remind of, the prompt, the ticket's title, the check's name, or a digest's sources."""
    shared: bool = False
    channel: int | None = None
    """Of a shared job; None is the desk's."""
    only_changes: bool = False


async def understand(desk: Desk, actor: Actor, wish: Wish) -> Table:
    """Turn a request for a job into its settings table, reading times in the asker's zone. It stores nothing."""
    reader = await people.desk_for(desk, actor.id)
    table: Table = {"kind": wish.kind, "author": actor.id, "only_changes": wish.only_changes}
    if wish.shared:
        table |= {"channel": wish.channel, "timezone": reader.reader_zone and reader.reader_zone.key}
    else:
        table["user"] = actor.id
    table |= timing(reader, wish.kind, wish.when)
    viewer = desk.viewer_of(wish.channel) if wish.shared else actor.id
    table |= options(desk, viewer, wish.kind, wish.text)
    await checked(desk, actor, table)
    return table


def timing(reader: Desk, kind: Kind, words: str) -> Table:
    """The keys that say when a job runs, from words in the reader's zone and language."""
    parse = parse_once_or_schedule if kind == "reminder" else parse_schedule
    when = parse(words, reader.now(), reader.zone, reader.texts.language)
    return {"at": when.isoformat()} if isinstance(when, datetime) else dict(when.table())


def options(desk: Desk, viewer: int, kind: Kind, text: str) -> Table:
    """The keys that say what a job is about."""
    text = markup.printable(text).strip()
    if len(text) > TEXT_LIMIT:
        raise BadInput("schedules.too_long", limit=TEXT_LIMIT)
    if kind not in _TEXT_KEYS:
        if text:
            raise BadInput("schedules.no_text", kind=kind)
        return {}
    if kind == "digest":
        names = source_names(text)
        return {"sources": [source.label for source in sources.chosen(desk, viewer, names)] if names else []}
    if not text:
        raise BadInput(f"schedules.needs.{kind}")
    return {_TEXT_KEYS[kind]: checks.read_whole(desk, text).typed if kind == "watch" else text}


def source_names(text: str) -> list[str]:
    return [name for part in text.split(",") if (name := part.strip())]


async def checked(desk: Desk, actor: Actor, table: Table, name: str | None = None) -> Job:
    """The job that the table describes. Raises if this user may not add it now."""
    job = jobs.read(desk, name or table["kind"], table)
    if job.sender:
        raise Refused("reminders.not_editable")
    if job.kind == "watch" or not (job.user or job.kind in ("reminder", "ticket")):
        people.require_owner(actor)
    if jobs.runs_within(desk, job, SHORTEST_INTERVAL):
        raise BadInput("schedules.too_often", minutes=SHORTEST_INTERVAL // timedelta(minutes=1))
    others = (each.job for each in await jobs.standings(desk, actor.id) if each.job.name != name)
    if sum(each.author == actor.id for each in others) >= MOST_JOBS:
        raise Refused("schedules.too_many", limit=MOST_JOBS)
    return jobs.personalised(job, await preferences.get(desk.db.read, job.user) if job.user else None)


async def draft(desk: Desk, actor: Actor, table: Table) -> AddedJob:
    """Store a table from `understand` as a draft, while the user looks at its preview."""
    now = desk.now()
    async with desk.db.transaction() as sql:
        await added_jobs.delete_drafts(sql, now - DRAFT_LIFE)
        await forget_finished(sql, actor.id, now)
        return await added_jobs.draft(sql, table, actor.id, table.get("user", DESK), now)


async def forget_finished(sql: Sql, user: int, now: datetime) -> None:
    """Deletes the jobs that ended long ago, of those that the user can see."""
    for added in await added_jobs.saved(sql, user):
        latest = next(iter(await runs.history(sql, user, added.name, 1)), None)
        ends = "at" in added.entry or added.entry.get("until", "9999") < f"{now - KEPT_AFTER_ITS_RUN:%Y-%m-%d}"
        if ends and latest and (latest.finished_at or now) < now - KEPT_AFTER_ITS_RUN:
            await forget(sql, added)


async def save(desk: Desk, actor: Actor, draft_id: int) -> Job:
    """Save a drafted job. A second click gives the same job."""
    async with desk.db.transaction() as sql:
        added = await added_jobs.by_author(sql, actor.id, draft_id)
        if added is None or (not added.saved and added.drafted_at < desk.now() - DRAFT_LIFE):
            raise Refused("schedules.draft_gone")
        if not added.saved:
            job = await checked(desk, actor, added.entry, added.name)
            await added_jobs.save(sql, added)
            await runs.save_job_state(sql, jobs.first_state(desk, job))
    return await jobs.find(desk, actor, added.name)


async def added_as(desk: Desk, actor: Actor, name: str) -> AddedJob | None:
    return next((each for each in await added_jobs.saved(desk.db.read, actor.id) if each.name == name), None)


async def deletable(desk: Desk, actor: Actor, name: str) -> tuple[Job, AddedJob]:
    job, added = await jobs.find_own(desk, actor, name), await added_as(desk, actor, name)
    if added is None:
        raise Refused("schedules.in_settings", name=name)
    return job, added


async def delete(desk: Desk, actor: Actor, name: str) -> Job:
    job, added = await deletable(desk, actor, name)
    async with desk.db.transaction() as sql:
        await forget(sql, added)
    return job


async def forget(sql: Sql, added: AddedJob) -> None:
    await added_jobs.delete(sql, added)
    await runs.forget_job(sql, added.name)


async def reminder(desk: Desk, actor: Actor, name: str) -> Job:
    name = await renames.current_name(desk, name)
    if not any(job.name == name and job.kind == "reminder" for job in await jobs.listed(desk, actor.id)):
        raise Refused("schedules.reminder_gone")
    return await jobs.find_own(desk, actor, name)


async def snooze(desk: Desk, actor: Actor, name: str, minutes: int) -> tuple[Job, Run]:
    """Make a reminder come once more after `minutes`, replacing any earlier snooze."""
    job = await reminder(desk, actor, name)
    again = (desk.now() + timedelta(minutes=min(max(minutes, 1), 1440))).replace(microsecond=0)
    async with desk.db.transaction() as sql:
        if (state := (await runs.job_states(sql)).get(job.name)) and state.paused:
            raise Refused("jobs.snooze_paused")
        await runs.drop_queued(sql, job.name)
        audience = await jobs.audience_of(desk, job)
        while not (run_id := await runs.queue(sql, job.name, audience, again, again)):
            again += timedelta(seconds=1)  # That very second has had a run.
    return job, Run(id=run_id, job=job.name, slot=again, status="queued", due_at=again)


async def finish(desk: Desk, actor: Actor, name: str, snooze_id: int = 0) -> tuple[Job, Run | None]:
    """Mark a reminder as done. One that repeats only loses its snooze, and comes again on its schedule.

    Only the message that promised a snooze can take it back. From another copy, nothing changes and it is returned.
    """
    job, added = await reminder(desk, actor, name), await added_as(desk, actor, name)
    async with desk.db.transaction() as sql:
        promised = (await runs.snoozed(sql, desk.now())).get(job.name)
        if promised and promised.id != snooze_id:
            return job, promised
        await (forget(sql, added) if job.at and added else runs.drop_queued(sql, job.name))
    return job, None


def subject_of(job: Job) -> str:
    """What the job is about, such as a reminder's words: the `text` of its `Wish`."""
    subject = getattr(job.options, _TEXT_KEYS.get(job.kind, ""), "")
    return subject if isinstance(subject, str) else ", ".join(subject)
