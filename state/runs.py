"""Where each job's schedule stands, and its runs. A run is a leased row, unique by job and slot."""

from collections.abc import Iterable
from datetime import datetime

from msgspec import Struct
from msgspec.structs import asdict

from dawnpost.core.dates.runs import Run, RunStatus
from dawnpost.core.errors import Phrase
from dawnpost.state.sql import Sql, among

_POSTED_AT = "strftime('%Y-%m-%dT%H:%M:%SZ', (min(message) >> 22) / 1000 + 1420070400, 'unixepoch')"
"""A message's id begins with the milliseconds since 2015 at which Discord took it."""
_RUNS = f"""SELECT *, (SELECT status FROM outbox WHERE run = runs.id ORDER BY id DESC) AS delivery,
    (SELECT {_POSTED_AT} FROM outbox JOIN outbox_parts ON outbox = outbox.id WHERE run = runs.id) AS delivered_at
    FROM runs"""
_WAITING = "status IN ('queued', 'running')"


class JobState(Struct, frozen=True):
    name: str
    schedule: str
    """The crontab line and zone that `cursor` belongs to."""
    cursor: datetime
    """Every slot up to this moment has been dealt with."""
    paused: bool = False
    failures: int = 0
    """How many scheduled runs in a row have failed."""


async def job_states(sql: Sql) -> dict[str, JobState]:
    return {state.name: state for state in await sql.readable(JobState, "SELECT * FROM job_states")}


async def job_state(sql: Sql, job: str) -> JobState | None:
    return await sql.one(JobState, "SELECT * FROM job_states WHERE name = ?", job)


async def save_job_state(sql: Sql, state: JobState) -> None:
    await sql.insert("job_states", asdict(state), replace=True)


async def count_failures(sql: Sql, job: str, *, failed: bool) -> int:
    """Adds one to a job's consecutive failures, or resets them. Returns the count."""
    query = "UPDATE job_states SET failures = iif(?, failures + 1, 0) WHERE name = ? RETURNING failures"
    return int(await sql.value(query, failed, job) or 0)


async def queue(
    sql: Sql, job: str, audience: int, due_at: datetime, slot: datetime | None = None, until: datetime | None = None
) -> int | None:
    """Queues a run and returns its id, or None when that slot already has one."""
    query = """INSERT OR IGNORE INTO runs (job, slot, status, due_at, expires_at, audience)
        VALUES (?, ?, 'queued', ?, ?, ?) RETURNING id"""
    run_id: int | None = await sql.value(query, job, slot, due_at, until, audience)
    return run_id


async def record_missed(sql: Sql, job: str, audience: int, slots: Iterable[datetime]) -> None:
    query = """INSERT OR IGNORE INTO runs (job, slot, status, due_at, finished_at, audience)
        VALUES (?1, ?2, 'missed', ?2, ?2, ?3)"""
    await sql.many(query, ((job, slot, audience) for slot in slots))


async def reopen_slot(sql: Sql, job: str, slot: datetime, *, even_if_run: bool) -> None:
    """Frees a slot that a wrong clock reached before its time, so that it can run."""
    query = f"DELETE FROM runs WHERE job = ? AND slot = ? AND NOT {_WAITING} AND (status = 'missed' OR ?)"
    await sql.rows(query, job, slot, even_if_run)


async def forget_missed_after(sql: Sql, job: str, moment: datetime) -> None:
    """Deletes the missed runs after that moment.

    Those that ran stay: it may be the clock of this moment that is wrong.
    """
    await sql.rows("DELETE FROM runs WHERE job = ? AND slot > ? AND status = 'missed'", job, moment)


async def ended_after(sql: Sql, job: str, moment: datetime) -> bool:
    return bool(await sql.value("SELECT 1 FROM runs WHERE job = ? AND finished_at > ?", job, moment))


async def forget_job(sql: Sql, job: str) -> None:
    """Deletes a job's state, runs and messages, except a message that is being sent."""
    messages = "DELETE FROM outbox WHERE (status != 'pending' OR first_tried_at IS NULL)"
    await sql.rows(f"{messages} AND run IN (SELECT id FROM runs WHERE job = ?)", job)
    await sql.rows("DELETE FROM runs WHERE job = ?", job)


async def has_slot(sql: Sql, job: str, slot: datetime) -> bool:
    return bool(await sql.value("SELECT 1 FROM runs WHERE job = ? AND slot = ?", job, slot))


async def snoozed(sql: Sql, now: datetime) -> dict[str, Run]:
    """The run that each snoozed reminder waits for."""
    query = f"SELECT * FROM runs WHERE {_WAITING} AND due_at > ?1 AND slot > ?1"
    return {run.job: run for run in await sql.all(Run, query, now)}


async def drop_queued(sql: Sql, job: str) -> None:
    await sql.rows("DELETE FROM runs WHERE job = ? AND status = 'queued'", job)


async def is_waiting(sql: Sql, job: str, now: datetime) -> bool:
    query = f"SELECT 1 FROM runs WHERE {_WAITING} AND job = ? AND (slot IS NULL OR slot <= ?)"
    return bool(await sql.value(query, job, now))


async def ready(sql: Sql, now: datetime, holder: str) -> list[Run]:
    """The runs to work on, in slot order: queued, out of lease, or left unfinished by an earlier `holder`."""
    query = f"""{_RUNS} WHERE {_WAITING} AND (due_at <= ? OR (status = 'running' AND holder = ?)
        OR (status = 'queued' AND slot IS NULL AND attempts = 0)) ORDER BY coalesce(slot, due_at), id"""
    return await sql.readable(Run, query, now, holder)


async def claim(sql: Sql, run: Run, holder: str, lease_until: datetime, audience: int) -> Run | None:
    """Takes the lease on a run, or returns None.

    Only one claimant finds the attempt count unchanged. While it runs, `due_at` is the end of the lease.
    """
    query = f"""UPDATE runs SET status = 'running', attempts = attempts + 1, holder = ?, due_at = ?, audience = ?
        WHERE id = ? AND attempts = ? AND {_WAITING} RETURNING *"""
    return await sql.one(Run, query, holder, lease_until, audience, run.id, run.attempts)


async def put_back(sql: Sql, run: Run, due_at: datetime, error: Phrase | None) -> None:
    query = "UPDATE runs SET status = 'queued', due_at = ?, error = ? WHERE id = ? AND attempts = ?"
    await sql.rows(query, due_at, error, run.id, run.attempts)


async def is_held(sql: Sql, run: Run) -> bool:
    """Whether this attempt still holds the run: not if the lease was lost or the job was deleted."""
    return bool(
        await sql.value(f"SELECT 1 FROM runs WHERE id = ? AND attempts = ? AND {_WAITING}", run.id, run.attempts)
    )


async def set_fingerprint(sql: Sql, run: Run, fingerprint: str) -> None:
    await sql.update("runs", run.id, {"fingerprint": fingerprint})


async def last_fingerprint(sql: Sql, job: str) -> str | None:
    """The fingerprint of the last run whose message arrived or is on its way."""
    query = """SELECT fingerprint FROM runs JOIN outbox ON run = runs.id
        WHERE job = ? AND outbox.status IN ('held', 'pending', 'sent') ORDER BY runs.id DESC LIMIT 1"""
    fingerprint: str | None = await sql.value(query, job)
    return fingerprint


async def finish(
    sql: Sql, run: Run, status: RunStatus, now: datetime, text: str = "", error: Phrase | None = None
) -> bool:
    """Records a run's result. False when the lease was lost and another holder has the run."""
    query = f"""UPDATE runs SET status = ?, finished_at = ?, text = ?, error = ?
        WHERE id = ? AND attempts = ? AND {_WAITING} RETURNING id"""
    return bool(await sql.value(query, status, now, text, error, run.id, run.attempts))


async def get(sql: Sql, viewer: int, run_id: int) -> Run | None:
    return await sql.one(Run, f"{_RUNS} WHERE id = ? AND audience IN (0, ?)", run_id, viewer)


async def history(sql: Sql, viewer: int, job: str, limit: int, offset: int = 0) -> list[Run]:
    query = f"{_RUNS} WHERE job = ? AND audience IN (0, ?) ORDER BY id DESC LIMIT ? OFFSET ?"
    return await sql.all(Run, query, job, viewer, limit, offset)


async def latest(sql: Sql, viewer: int, jobs: Iterable[str]) -> dict[str, Run]:
    """Each job's last run. A snooze that has not been started is none."""
    query = f"""{_RUNS} WHERE audience IN (0, ?) AND id IN (SELECT (SELECT id FROM runs WHERE job = names.value
        AND NOT (status = 'queued' AND slot IS NOT NULL AND expires_at IS NULL AND attempts = 0)
        ORDER BY id DESC LIMIT 1) FROM json_each(?) AS names)"""
    return {run.job: run for run in await sql.all(Run, query, viewer, among(jobs))}


class Mishaps(Struct, frozen=True):
    """A job's runs that ended in the same wrong way."""

    job: str
    status: RunStatus
    count: int
    at: datetime
    error: Phrase | None
    """That of the latest, as `at` is."""
    recovered: bool
    """A later run worked."""


async def mishaps(sql: Sql, viewer: int, jobs: Iterable[str], since: datetime) -> list[Mishaps]:
    """The runs of these jobs that failed or were missed since then, grouped."""
    query = """SELECT job, status, count, at, error, EXISTS (SELECT 1 FROM runs WHERE job = wrong.job AND id > last
            AND status IN ('ok', 'silent')) AS recovered
        FROM (SELECT job, status, count(*) AS count, max(id) AS last, coalesce(slot, finished_at) AS at, error FROM runs
            WHERE job IN (SELECT value FROM json_each(?)) AND audience IN (0, ?) AND finished_at > ?
            AND status IN ('failed', 'missed') GROUP BY job, status) AS wrong
        ORDER BY recovered, status, at DESC"""
    return await sql.readable(Mishaps, query, among(jobs), viewer, since)
