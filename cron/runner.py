"""Carries out runs. A run's result and its message are stored in one transaction; sending is a later step."""

import asyncio
import logging
from datetime import timedelta

from dawnpost.core.alerts import Origin, Route, Signal
from dawnpost.core.dates.runs import Run
from dawnpost.core.errors import Phrase, Problem, Refused
from dawnpost.core.people import DESK, Actor
from dawnpost.core.settings import Job
from dawnpost.desk import quiet
from dawnpost.desk.alerts import alerts
from dawnpost.desk.conversations import channels
from dawnpost.desk.desk import Desk
from dawnpost.desk.jobs import jobs
from dawnpost.desk.jobs.kind import Commit, JobRequest, NotYet, Outcome, Unchanged, kind_of
from dawnpost.desk.memory import scrubbing
from dawnpost.state import outbox, restoring, runs
from dawnpost.state import people as people_rows
from dawnpost.state.sql import Sql

log = logging.getLogger(__name__)

TIME_LIMIT = timedelta(minutes=10)
LEASE = TIME_LIMIT + timedelta(minutes=1)
COMMIT_SECONDS = 5
"""For a job's last step, during which nothing else can write."""
RETRY_AFTER = timedelta(seconds=20)
MOST_STARTS = 20
"""A run that was cut short this often may be what kills the process."""
TELL_AFTER = 2
"""How many scheduled runs fail in a row before someone is told."""

_SAME_IN_EVERY_VIEW = ("command", "reminder", "ticket")
_FAILING = "failing"

BOT, COMMAND_LINE = "bot", "cli"
"""Holders of a lease. There is one bot for a data folder, so a lease of the bot's that it finds is a dead one's."""


async def work(desk: Desk, job: Job | None, ready: list[Run]) -> None:
    """Works through one job's ready runs in slot order. Of its slots, only the latest is worth running."""
    latest = max((run.slot for run in ready if run.slot), default=None)
    for waiting in ready:
        async with desk.db.transaction() as sql:
            now = desk.now()
            too_late = waiting.slot not in (None, latest) or (waiting.expires_at and waiting.expires_at <= now)
            if job is None or too_late or not _is_for(desk, job, waiting):
                await runs.finish(sql, waiting, "missed", now)
                continue
            request = await _claim(desk, sql, job, waiting, BOT)
        if request:
            await _attempt(request)


def _is_for(desk: Desk, job: Job, run: Run) -> bool:
    """Whether the run's audience still fits the job, which may have passed to someone else since it was queued."""
    return run.audience in (DESK, job.user or channels.author_of(desk, job), desk.settings.discord.sole_user)


async def _claim(desk: Desk, sql: Sql, job: Job, waiting: Run, holder: str) -> JobRequest | None:
    """Claims a waiting run.

    Who can read the job's channel may have changed while the run waited, so its audience is settled now.
    """
    owner, viewer = await channels.owner_of(desk, job), jobs.viewer_of(desk, job)
    run = await runs.claim(sql, waiting, holder, desk.now() + LEASE, owner or viewer)
    return JobRequest(jobs.desk_of(desk, job), job, run, viewer, owner) if run else None


async def run_now(desk: Desk, actor: Actor, name: str) -> Run:
    """Runs a job now, in this process. Its message waits in the outbox for the bot."""
    job = await jobs.find_own(desk, actor, name)
    audience = await jobs.audience_of(desk, job)
    async with desk.db.transaction() as sql:
        queued = await runs.get(sql, audience, await runs.queue(sql, job.name, audience, desk.now()) or 0)
        request = queued and await _claim(desk, sql, job, queued, COMMAND_LINE)
    assert request
    await _attempt(request)
    return await runs.get(desk.db.read, request.run.audience, request.run.id) or request.run


async def _attempt(request: JobRequest) -> None:
    job, limit = request.job, asyncio.timeout(TIME_LIMIT.total_seconds())
    if (job.user or job.author) and not await _is_member(request):
        return
    try:
        if request.run.attempts > MOST_STARTS:
            raise Refused("jobs.cut_short", count=MOST_STARTS)
        if await _awaits_first_look(request):
            raise NotYet
        async with limit:
            result = await kind_of(request.desk, job).run(job.options, request)
        if isinstance(result, Outcome) and not result.error and request.fingerprint is None:
            await request.stop_if_unchanged(result.document.as_text())
        await _store(request, result)
    except Unchanged:
        await _store(request, None)
    except NotYet:
        await _give_up_or_retry(request, Phrase.of("jobs.not_yet"))
    except Problem as problem:
        await _give_up_or_retry(request, problem.phrase)
    except Exception as error:
        if limit.expired():
            await _give_up_or_retry(request, Phrase.of("jobs.too_slow", minutes=TIME_LIMIT // timedelta(minutes=1)))
        else:
            log.exception("job %s raised", job.name)
            await _give_up_or_retry(request, Phrase.of("jobs.crashed", error=type(error).__name__))


async def _awaits_first_look(request: JobRequest) -> bool:
    """Whether a run should wait, at the very first start, for the bot to see who can read its channel."""
    desk, job = request.desk, request.job
    matters = channels.posts_elsewhere(desk, job) or (desk.settings.discord.sole_user and not job.user)
    first_of_several = request.run.attempts == 1 < kind_of(desk, job).attempts
    return bool(matters and request.late and first_of_several and await channels.last_seen(desk) is None)


async def _is_member(request: JobRequest) -> bool:
    """Whether the job's user still belongs to the desk. If not, the run is recorded as missed."""
    try:
        await request.actor()
    except Refused as refusal:
        async with request.desk.db.transaction() as sql:
            await runs.finish(sql, request.run, "missed", request.desk.now(), error=refusal.phrase)
        return False
    return True


async def _give_up_or_retry(request: JobRequest, error: Phrase) -> None:
    desk, run = request.desk, request.run
    async with desk.db.transaction() as sql:
        if run.slot and run.attempts < kind_of(desk, request.job).attempts:
            await runs.put_back(sql, run, desk.now() + RETRY_AFTER, error)
        else:
            await _fail(request, sql, error)


async def _fail(request: JobRequest, sql: Sql, error: Phrase, text: str = "") -> None:
    """Records a failed run. A job that keeps failing fires an alert, which its next good run resolves."""
    desk, job, run = request.desk, request.job, request.run
    if not (await runs.finish(sql, run, "failed", desk.now(), text, error) and run.slot):
        return
    if await runs.count_failures(sql, job.name, failed=True) >= (1 if job.at else TELL_AFTER):
        t = (desk if request.owner else desk.common).texts
        signal = Signal(key=_FAILING, title=t.plain("alerts.job_fails", job=job), text=t.plain_phrase(error))
        await alerts.receive(desk, sql, _origin(request), [signal])


def _origin(request: JobRequest) -> Origin:
    """The origin of a failing job's alert. It is for its user or the owners, so it never escalates."""
    settings, audience = request.desk.settings.discord, request.run.audience
    channel = settings.channel if audience and not request.owner else None
    route = Route(notify=settings.owners, escalate_minutes=0, channel=channel, reader=audience)
    return Origin(kind="job", name=request.job.name, route=route, audience=audience)


async def _store(request: JobRequest, result: Outcome | Commit | None) -> None:
    desk, job, run = request.desk, request.job, request.run
    async with desk.db.transaction() as sql:
        if not await runs.is_held(sql, run):
            return
        async with asyncio.timeout(COMMIT_SECONDS):
            outcome = await result(sql) if callable(result) else result
        if outcome and await scrubbing.is_overtaken(sql, outcome.document):
            raise Refused("privacy.overtaken")
        text = outcome.document.as_text(await people_rows.names(sql)) if outcome else ""
        if outcome and outcome.error:
            await _fail(request, sql, outcome.error, text)
            return
        await runs.finish(sql, run, "ok" if outcome else "silent", desk.now(), text)
        await runs.count_failures(sql, job.name, failed=False)
        await alerts.receive(desk, sql, _origin(request), [Signal(key=_FAILING, firing=False)])
        if outcome and outcome.posted:
            await _send(request, sql, outcome)


async def _send(request: JobRequest, sql: Sql, outcome: Outcome) -> None:
    desk, job, run = request.desk, request.job, request.run
    if request.fingerprint:
        await runs.set_fingerprint(sql, run, request.fingerprint)
    if run.slot:
        await outbox.supersede(sql, job.name, desk.now())
    document = outcome.document
    if job.kind not in _SAME_IN_EVERY_VIEW and not channels.posts_elsewhere(desk, job):
        document = channels.with_left_out(desk, document, request.viewer)
    chosen_by_another = job.sender and run.expires_at  # A snooze has no expiry, and is the reader's own choice.
    can_wait = run.slot and not job.urgent and (chosen_by_another or not kind_of(desk, job).punctual)
    await outbox.add(
        sql,
        document,
        desk.now(),
        channel=None if job.user else job.channel or desk.settings.discord.channel,
        audience=request.viewer,
        told=outcome.told,
        topic=outcome.topic,
        run=run.id,
        expires_at=run.expires_at,
        held_until=await quiet.held_until(desk, request.viewer) if can_wait else None,
    )
    if run.slot and job.kind == "reminder":
        await restoring.name_last_message(sql, f"{job.name} {run.slot.timestamp()}", run.slot)
