"""Starts the runs that are ready, each job in a task of its own, so that a slow job makes no other late."""

import asyncio
import logging
from datetime import datetime
from functools import partial
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from dawnpost.core.dates.runs import Run, due_slots, is_round_the_clock, rezoned
from dawnpost.core.settings import Job
from dawnpost.cron import runner
from dawnpost.cron.worker import Worker
from dawnpost.desk import background
from dawnpost.desk.desk import Desk
from dawnpost.desk.jobs import jobs, renames
from dawnpost.desk.jobs.jobs import CLOCK_ERROR
from dawnpost.desk.jobs.kind import LATE_AFTER, kind_of
from dawnpost.state import outbox, runs
from dawnpost.state.renames import move_slot
from dawnpost.state.runs import JobState
from dawnpost.state.sql import Sql

log = logging.getLogger(__name__)

RECENT_RUNS = 10


async def plan_slots(desk: Desk) -> list[Job]:
    """Turns the slots that have come into rows: one queued run for each job, and a record of those that were missed.

    Writes nothing while no slot has come. Gives the jobs that it planned for.
    """
    settings = desk.settings
    await renames.follow(desk)
    # The states come first: a job that is deleted between the two reads must not look like a new one.
    states = await runs.job_states(desk.db.read)
    listed = await jobs.listed(desk, None)
    if desk.settings is not settings:  # They were reloaded just now, perhaps with other names.
        return await plan_slots(desk)
    for job in listed:
        await background.attempt(desk, f"planning the job {job.name}", partial(_plan, desk, job, states.get(job.name)))
    return listed


async def _plan(desk: Desk, job: Job, state: JobState | None) -> None:
    before, fresh = state, jobs.first_state(desk, job)
    clock_was_wrong = state is not None and await _is_ahead(desk, job, state)
    if state is None or state.schedule != fresh.schedule or clock_was_wrong:
        present = await jobs.present_state(desk, job, state)
        state = replace(fresh, paused=present.paused) if clock_was_wrong else present
        async with desk.db.transaction() as sql:
            await runs.forget_missed_after(sql, job.name, desk.now())
            if before and before.schedule != fresh.schedule:
                await _rezone_later_runs(desk, sql, job, before)
            await runs.save_job_state(sql, state)
            if clock_was_wrong:
                await outbox.supersede(sql, job.name, desk.now())
    if not state.paused:
        await _queue_due(desk, job, state)


async def _rezone_later_runs(desk: Desk, sql: Sql, job: Job, before: JobState) -> None:
    """Moves the runs that lie ahead to the job's new zone. On a clock that is behind, only they say what has run."""
    if job.repeat and job.cron and " " in before.schedule and not is_round_the_clock(job.cron):
        old, new = ZoneInfo(before.schedule.rpartition(" ")[2]), job.zone(desk.zone)
        for run in await runs.history(sql, await jobs.audience_of(desk, job), job.name, RECENT_RUNS):
            is_ahead = run.slot and run.finished_at and run.slot > desk.now()
            if run.slot and is_ahead and job.repeat.last_run(old, run.slot) == run.slot:  # Else of a third zone.
                await move_slot(sql, run.id, rezoned(run.slot, old, new))


async def _came_on_time(sql: Sql, job: Job, audience: int, slot: datetime) -> bool:
    """Whether, by Discord's clock, the slot's message was posted about its time, in whichever zone."""
    recent = await runs.history(sql, audience, job.name, RECENT_RUNS)
    return any(run.slot == slot and run.delivered_at and abs(run.delivered_at - slot) < CLOCK_ERROR for run in recent)


async def _is_ahead(desk: Desk, job: Job, state: JobState) -> bool:
    """Whether a wrong clock left the job's cursor in the future. A one-time job's starts there, so its run decides."""
    now, only = desk.now(), job.only_slot(desk.settings.zone)
    if only is None:
        return state.cursor > now + CLOCK_ERROR
    return now < only <= state.cursor and await runs.ended_after(desk.db.read, job.name, now + CLOCK_ERROR)


async def _queue_due(desk: Desk, job: Job, state: JobState) -> None:
    now = desk.now()
    if (slots := due_slots(job, desk.zone, state.cursor, now)) is None:
        return
    audience = await jobs.audience_of(desk, job)
    until = kind_of(desk, job).worth_until(slots.latest, job.zone(desk.zone))
    async with desk.db.transaction() as sql:
        if await runs.job_state(sql, job.name) != state:  # It was paused or deleted just now.
            return
        # A clock that walks up to a slot is believed. One that leaps onto it may only be back from the past.
        walked = not slots.passed_over and now - slots.latest <= LATE_AFTER
        walked = walked and not await _came_on_time(sql, job, audience, slots.latest)
        await runs.reopen_slot(sql, job.name, slots.latest, even_if_run=walked)
        await runs.record_missed(sql, job.name, audience, slots.passed_over)
        await runs.queue(sql, job.name, audience, slots.latest, slots.latest, until)
        await runs.save_job_state(sql, replace(state, cursor=slots.latest))


HEAD_START = 20
"""The seconds that a run which is being caught up waits for those of earlier slots. One on time waits for nothing."""


class Scheduler(Worker):
    def __init__(self, desk: Desk) -> None:
        super().__init__("jobs", self._start_ready)
        self._desk = desk
        self._running: dict[str, asyncio.Task[None]] = {}

    def _working(self) -> list[asyncio.Task[None]]:
        return [task for task in self._running.values() if not task.done()]

    async def wait(self) -> None:
        await super().wait()
        if working := self._working():
            await asyncio.wait(working)

    async def stop(self) -> None:
        """Cancels the runs under way. A run that is cut short keeps its lease, and the next start takes it up."""
        running, self._running = self._working(), {}
        for task in running:
            task.cancel()
        await super().stop()
        if running:
            await asyncio.wait(running)

    async def _start_ready(self) -> None:
        desk = self._desk
        # Taken before the rows are read: a run that ends meanwhile would look like one that was cut short.
        self._running = {name: task for name, task in self._running.items() if not task.done()}
        listed = {job.name: job for job in await plan_slots(desk)}
        ready: dict[str, list[Run]] = {}
        paused = {name for name, state in (await runs.job_states(desk.db.read)).items() if state.paused}
        for run in await runs.ready(desk.db.read, desk.now(), runner.BOT):
            if run.slot and run.status == "queued" and run.job in paused:
                continue
            # Until it is known whether its last news arrived, a job can neither repeat that news nor leave it out.
            if run.job not in self._running and not await outbox.news_in_doubt(desk.db.read, run.job):
                ready.setdefault(run.job, []).append(run)
        before: asyncio.Task[None] | None = None  # It waits in its turn for the one before it.
        for name, own in sorted(ready.items(), key=lambda each: each[1][-1].slot or desk.now()):
            slot = own[-1].slot
            late = slot is not None and desk.now() - slot > LATE_AFTER
            work = self._run(listed.get(name), own, before if late else None)
            before = self._running[name] = asyncio.create_task(work, name=f"job {name}")

    async def _run(self, job: Job | None, ready: list[Run], after: asyncio.Task[None] | None) -> None:
        if after:
            await asyncio.wait([after], timeout=HEAD_START)
        try:
            await runner.work(self._desk, job, ready)
        except Exception:
            log.exception("the job %s could not be recorded, and will be tried again", ready[0].job)
