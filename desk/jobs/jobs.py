"""Which jobs there are, and what a user can do with one: look, ask for a run, pause it."""

import logging
from datetime import datetime, timedelta
from itertools import islice, pairwise
from typing import Any
from unicodedata import normalize
from zoneinfo import ZoneInfo

from msgspec import Struct
from msgspec.structs import replace

from dawnpost.core.dates.repeat import Repeat
from dawnpost.core.dates.runs import Run, is_round_the_clock, rezoned
from dawnpost.core.errors import BadInput, Refused
from dawnpost.core.people import DESK, Actor
from dawnpost.core.settings import Job
from dawnpost.core.tables import nearest
from dawnpost.desk import people
from dawnpost.desk.conversations import channels
from dawnpost.desk.desk import Desk
from dawnpost.desk.jobs import renames
from dawnpost.plugins.kinds import read_entry
from dawnpost.state import added_jobs, preferences, runs
from dawnpost.state.preferences import Preferences
from dawnpost.state.runs import JobState

log = logging.getLogger(__name__)

DEFAULT_JOBS = {"dreaming": "0 4 * * *"}
"""By kind. Each runs unless the settings have an entry of that kind or name."""

CLOCK_ERROR = timedelta(hours=27)
"""A cursor this far ahead was set by a wrong clock, since no two zones are as far apart.

A smaller step back is waited out, so no slot runs twice.
"""


class Standing(Struct, frozen=True):
    job: Job
    paused: bool
    next_run: datetime | None
    last_run: Run | None


def read(desk: Desk, name: str, entry: dict[str, Any]) -> Job:
    """Read a job from a table that is not in the settings file, with the same validation as one that is."""
    table, base = {**entry, "name": name}, desk.settings.path.parent
    return read_entry(table, Job, desk.plugins.jobs, where=str(entry["kind"]), base=base)


class _Defaults(dict[str, Job]):
    """A cache of the default jobs.

    Every click and wake-up lists the jobs, and validating their tables is the slow part.
    """


def _default(desk: Desk, kind: str) -> Job:
    known = desk.kept(_Defaults)
    if kind not in known:
        known[kind] = read(desk, kind, {"kind": kind, "cron": DEFAULT_JOBS[kind]})
    return known[kind]


class _Invalid(set[str]):
    """The added jobs that the log has already named as invalid."""


def _added(desk: Desk, name: str, entry: dict[str, Any]) -> Job | None:
    """Reads a job that was added in Discord. None if its kind is gone or refuses it, so that the others go on."""
    try:
        return read(desk, name, entry) if entry["kind"] in desk.plugins.jobs else None
    except BadInput as problem:
        if name not in (logged := desk.kept(_Invalid)):
            logged.add(name)
            log.warning("the added job %s is no longer valid: %s", name, desk.texts.plain_phrase(problem.phrase))
        return None


def personalised(job: Job, own: Preferences | None) -> Job:
    """The job with its user's zone and language, where it sets none of its own."""
    return replace(job, timezone=job.timezone or own.timezone, language=job.language or own.language) if own else job


async def listed(desk: Desk, viewer: int | None) -> list[Job]:
    """The jobs that the viewer may see: configured, default and added in Discord. With no viewer, everyone's."""
    written = desk.settings.jobs
    taken = {word for job in written for word in (job.name, job.kind)}
    tables = {added.name: added.entry for added in await added_jobs.saved(desk.db.read, viewer)}
    jobs = [job for job in written if job.enabled]
    jobs += (_default(desk, kind) for kind in DEFAULT_JOBS if kind not in taken and kind not in tables)
    jobs += filter(None, (_added(desk, name, entry) for name, entry in tables.items() if name not in taken))
    if viewer is not None:
        audiences = await _audiences(desk, jobs)
        jobs = [job for job in jobs if audiences[job.name] in (DESK, viewer)]
    if any(job.at and not job.at.tzinfo for job in jobs):
        states = await runs.job_states(desk.db.read)
        jobs = [_at_its_moment(job, states.get(job.name)) for job in jobs]
    if not any(job.user for job in jobs):
        return jobs
    everyone = await preferences.everyone(desk.db.read)
    return [personalised(job, everyone.get(job.user or 0)) for job in jobs]


def _at_its_moment(job: Job, state: JobState | None) -> Job:
    """A time with no offset keeps the one that it was first planned with, whatever the zone becomes."""
    planned = state and _moment_of(state)
    return replace(job, at=planned) if planned and planned.replace(tzinfo=None) == job.at else job


def _moment_of(state: JobState) -> datetime | None:
    return None if " " in state.schedule else datetime.fromisoformat(state.schedule)


async def hidden_from(desk: Desk, viewer: int) -> list[str]:
    """The names of others' jobs. Runs from before a job was found to be someone's may still be stored as shared."""
    audiences = await _audiences(desk, await listed(desk, None))
    return [name for name, audience in audiences.items() if audience not in (DESK, viewer)]


async def find(desk: Desk, actor: Actor, name: str) -> Job:
    jobs = {job.name: job for job in await listed(desk, actor.id)}
    # Text from macOS may spell a Korean syllable as its separate letters.
    for spelling in (name, normalize("NFC", name), normalize("NFD", name), await renames.current_name(desk, name)):
        if spelling in jobs:
            return jobs[spelling]
    raise BadInput("jobs.not_found", name=name, nearest=nearest(name, jobs))


def may_manage(actor: Actor, job: Job) -> bool:
    return actor.is_owner or actor.id in (job.user, job.author)


async def find_own(desk: Desk, actor: Actor, name: str) -> Job:
    job = await find(desk, actor, name)
    if not may_manage(actor, job):
        raise Refused("jobs.not_yours", name=name)
    return job


def viewer_of(desk: Desk, job: Job) -> int:
    """The viewer whose data the job's messages may show."""
    return job.user or desk.viewer_of(job.channel)


async def audience_of(desk: Desk, job: Job) -> int:
    """The audience that may see the job and read its runs."""
    return (await _audiences(desk, [job]))[job.name]


async def _audiences(desk: Desk, jobs: list[Job]) -> dict[str, int]:
    owners = await channels.owners_of(desk, jobs)
    return {job.name: owners[job.name] or viewer_of(desk, job) for job in jobs}


def desk_of(desk: Desk, job: Job) -> Desk:
    return desk.reading_as(job.language, job.zone(desk.settings.zone), shared=not job.user)


def next_runs(desk: Desk, job: Job, count: int) -> list[datetime]:
    return list(islice(job.slots_after(desk.now(), desk.settings.zone), count))


def next_run(desk: Desk, job: Job) -> datetime | None:
    return next(job.slots_after(desk.now(), desk.settings.zone), None)


def runs_within(desk: Desk, job: Job, interval: timedelta) -> bool:
    """Whether any of its next 60 runs is followed by another in less than that."""
    return any(later - run < interval for run, later in pairwise(next_runs(desk, job, 61)))


class _Upcoming(dict[tuple[Repeat, ZoneInfo], tuple[datetime, datetime]]):
    """A cache of next slots, by schedule and zone.

    Each entry is a moment and the first slot after it, and holds between the two.
    """


def _cached_next_run(desk: Desk, job: Job) -> list[datetime]:
    if not job.repeat:
        return next_runs(desk, job, 1)
    known, key, now = desk.kept(_Upcoming), (job.repeat, job.zone(desk.settings.zone)), desk.now()
    if key not in known or not known[key][0] <= now < known[key][1]:
        if not (slots := next_runs(desk, job, 1)):
            return []
        known[key] = now, slots[0]
    return [known[key][1]]


def first_state(desk: Desk, job: Job) -> JobState:
    """The starting state of a new or rescheduled job. Past slots are not caught up, unless it runs only once."""
    if only := job.only_slot(desk.settings.zone):
        local = only.astimezone(job.zone(desk.settings.zone))
        written = job.at if job.at and job.at.tzinfo else local
        return JobState(job.name, written.isoformat(), only - timedelta(seconds=1))
    schedule = " ".join(job.repeat.table().values()) if job.repeat else ""
    return JobState(job.name, f"{schedule} {job.zone(desk.settings.zone).key}", desk.now())


async def present_state(desk: Desk, job: Job, stored: JobState | None) -> JobState:
    """Where the job stands under its present schedule. In a new zone, it goes on from the same local date and time."""
    fresh = first_state(desk, job)
    if stored is None or stored.schedule == fresh.schedule:
        return stored or fresh
    schedule, _, key = stored.schedule.rpartition(" ")
    if schedule != fresh.schedule.rpartition(" ")[0] or _moment_of(stored) != _moment_of(fresh):
        return replace(fresh, paused=stored.paused)
    cursor = stored.cursor
    if job.repeat and not is_round_the_clock(job.cron):
        old, new = ZoneInfo(key), job.zone(desk.settings.zone)
        last = job.repeat.last_run(old, cursor)
        cursor = min(cursor, rezoned(cursor, old, new))
        if last and (last == stored.cursor or await runs.has_slot(desk.db.read, job.name, last)):
            cursor = max(cursor, rezoned(last, old, new))
    return replace(stored, schedule=fresh.schedule, cursor=cursor)


async def coming(desk: Desk, job: Job, count: int) -> list[datetime]:
    """The job's next runs, with its snooze, and without a slot that it has had in an earlier zone."""
    state = await present_state(desk, job, (await runs.job_states(desk.db.read)).get(job.name))
    slots = islice(job.slots_after(_owed_after(desk, state), desk.settings.zone), count)
    snooze = (await runs.snoozed(desk.db.read, desk.now())).get(job.name)
    return sorted({*slots, *([snooze.due_at] if snooze else [])})[:count]


def _owed_after(desk: Desk, state: JobState) -> datetime:
    now = desk.now()
    return state.cursor if now < state.cursor <= now + CLOCK_ERROR else now


async def standings(desk: Desk, viewer: int) -> list[Standing]:
    """Each job with its next and last run. A one-time job that has run is left out, unless the run went wrong."""
    jobs = await listed(desk, viewer)
    states = await runs.job_states(desk.db.read)
    latest = await runs.latest(desk.db.read, viewer, [job.name for job in jobs])
    snoozes = await runs.snoozed(desk.db.read, desk.now())
    result = []
    for job in jobs:
        paused, last = job.name in states and states[job.name].paused, latest.get(job.name)
        snoozed = [snoozes[job.name].due_at] if job.name in snoozes else []
        after = _owed_after(desk, await present_state(desk, job, states.get(job.name)))
        slots = (
            islice(job.slots_after(after, desk.settings.zone), 1) if after > desk.now() else _cached_next_run(desk, job)
        )
        stopped = paused or not await people.is_member(desk, job.user or job.author)
        upcoming = None if stopped else min([*slots, *snoozed], default=None)
        if (
            snoozed
            or paused
            or not (job.at and last and last.slot and (last.delivery == "sent" or last.status == "silent"))
        ):
            result.append(Standing(job, paused, upcoming, last))
    return result


async def history(desk: Desk, actor: Actor, job: Job, limit: int, offset: int = 0) -> list[Run]:
    """A job's runs, the latest first. A snoozed reminder is left out until its time comes."""
    found = await runs.history(desk.db.read, actor.id, job.name, limit, offset)
    return [run for run in found if not (run.status == "queued" and run.slot and run.slot > desk.now())]


async def kept_run(desk: Desk, actor: Actor, run_id: int) -> Run:
    """A stored run with its output, if the actor may manage its job.

    The output may have gone to a channel that not every member can read.
    """
    run = await runs.get(desk.db.read, actor.id, run_id)
    if run is None:
        raise Refused("jobs.run_gone")
    await find_own(desk, actor, run.job)
    return run


async def request_run(desk: Desk, actor: Actor, name: str) -> None:
    """Queues a run for the bot's scheduler."""
    job = await find_own(desk, actor, name)
    async with desk.db.transaction() as sql:
        if await runs.is_waiting(sql, job.name, desk.now()):
            raise Refused("jobs.already_waiting", name=name)
        await runs.queue(sql, job.name, await audience_of(desk, job), desk.now())


async def set_paused(desk: Desk, actor: Actor, name: str, paused: bool) -> None:
    """Pause or resume a job. The slots that pass while it is paused are not caught up."""
    job = await find_own(desk, actor, name)
    async with desk.db.transaction() as sql:
        state = await present_state(desk, job, (await runs.job_states(sql)).get(job.name))
        if state.paused != paused:
            cursor = state.cursor if job.at else _owed_after(desk, state)
            await runs.save_job_state(sql, replace(state, cursor=cursor, paused=paused, failures=0))
