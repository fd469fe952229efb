"""Turns the slots that have come into rows: one queued run for each job, and a record of those that were missed."""

import logging
from datetime import timedelta

from msgspec.structs import replace

from dawnpost.core.dates.runs import due_slots
from dawnpost.core.settings import Job
from dawnpost.desk.desk import Desk
from dawnpost.desk.jobs import jobs
from dawnpost.desk.jobs.job_kind import LATE_AFTER, kind_of
from dawnpost.state import outbox, runs
from dawnpost.state.runs import JobState

log = logging.getLogger(__name__)

CLOCK_ERROR = timedelta(days=1)
"""A cursor this far ahead was set by a wrong clock. A smaller step back is waited out, so no slot runs twice."""


async def plan(desk: Desk) -> list[Job]:
    """Writes nothing while no slot has come. Gives the jobs that it planned for."""
    # The states come first: a job that is deleted between the two reads must not look like a new one.
    states = await runs.job_states(desk.db.read)
    listed = await jobs.listed(desk, None)
    for job in listed:
        state, fresh = states.get(job.name), jobs.first_state(desk, job)
        clock_was_wrong = state is not None and await _is_ahead(desk, job, state)
        if state is None or state.schedule != fresh.schedule or clock_was_wrong:
            state = replace(fresh, paused=state is not None and state.paused)
            async with desk.db.transaction() as sql:
                await runs.forget_missed_after(sql, job.name, desk.now())
                await runs.save_job_state(sql, state)
                if clock_was_wrong:
                    await outbox.supersede(sql, job.name, desk.now())
        if not state.paused:
            try:
                await _queue_due(desk, job, state)
            except Exception:  # Such as a plugin's `worth_until`, which must not stop the other jobs.
                log.exception("the job %s could not be planned", job.name)
    return listed


async def _is_ahead(desk: Desk, job: Job, state: JobState) -> bool:
    """The cursor of a job that runs once is ahead from the start, so its run must tell."""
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
        if (await runs.job_states(sql)).get(job.name) != state:  # It was paused or deleted just now.
            return
        # A clock that walks up to a slot is believed. One that leaps onto it may only be back from the past.
        walked = not slots.passed_over and now - slots.latest <= LATE_AFTER
        await runs.reopen_slot(sql, job.name, slots.latest, even_if_run=walked)
        await runs.record_missed(sql, job.name, audience, slots.passed_over)
        await runs.queue(sql, job.name, audience, slots.latest, slots.latest, until)
        await runs.save_job_state(sql, replace(state, cursor=slots.latest))
