"""Wakes the process, with APScheduler. What is due is decided by the stored slots, never by a wake-up."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from apscheduler.schedulers.asyncio import AsyncIOScheduler
from apscheduler.triggers.base import BaseTrigger

from dawnpost.core.time import Clock
from dawnpost.desk.desk import Desk

HEARTBEAT = 20
"""A timer stands still while the machine sleeps, so the wall clock is looked at every so many seconds.

It divides a minute, and every crontab slot is on a whole minute, so each slot has a wake-up of its own.
"""


class _Heartbeat(BaseTrigger):  # type: ignore[misc]
    def __init__(self, clock: Clock) -> None:
        self._clock = clock

    def get_next_fire_time(self, previous_fire_time: datetime | None, now: datetime) -> datetime:
        return now + timedelta(seconds=HEARTBEAT - self._clock().timestamp() % HEARTBEAT)


@contextmanager
def alarms(desk: Desk, wake: Callable[[], Awaitable[None]]) -> Iterator[None]:
    scheduler = AsyncIOScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None})
    alarm = scheduler.add_job(wake, _Heartbeat(desk.now))

    async def follow_the_clock_back() -> None:
        """Reschedules the alarm when the clock is set back.

        APScheduler would wait for a clock that was set back to reach its next wake-up again.
        """
        while True:
            await asyncio.sleep(HEARTBEAT)
            if (alarm.next_run_time - datetime.now(UTC)).total_seconds() > HEARTBEAT:
                alarm.reschedule(alarm.trigger)

    scheduler.start()
    following = asyncio.create_task(follow_the_clock_back())
    try:
        yield
    finally:
        following.cancel()
        scheduler.shutdown(wait=False)
