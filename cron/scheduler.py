"""Starts the runs that are ready, each job in a task of its own, so that a slow job makes no other late."""

import asyncio
import logging
from collections.abc import Sequence

from dawnpost.core.dates.runs import Run
from dawnpost.core.settings import Job
from dawnpost.cron import runner, slots
from dawnpost.cron.pump import Pump
from dawnpost.desk.desk import Desk
from dawnpost.desk.jobs.job_kind import LATE_AFTER
from dawnpost.state import outbox, runs

log = logging.getLogger(__name__)

HEAD_START = 20
"""The seconds that a run which is being caught up waits for those of earlier slots. One on time waits for nothing."""


class Scheduler(Pump):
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
        """A run that is cut short keeps its lease, and the next start takes it up."""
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
        listed = {job.name: job for job in await slots.plan(desk)}
        ready: dict[str, list[Run]] = {}
        for run in await runs.ready(desk.db.read, desk.now(), runner.BOT):
            # Until it is known whether its last news arrived, a job can neither repeat that news nor leave it out.
            if run.job not in self._running and not await outbox.news_in_doubt(desk.db.read, run.job):
                ready.setdefault(run.job, []).append(run)
        earlier: list[asyncio.Task[None]] = []
        for name, own in sorted(ready.items(), key=lambda each: each[1][-1].slot or desk.now()):
            slot = own[-1].slot
            late = slot is not None and desk.now() - slot > LATE_AFTER
            work = self._run(listed.get(name), own, tuple(earlier) if late else ())
            self._running[name] = asyncio.create_task(work, name=f"job {name}")
            earlier.append(self._running[name])

    async def _run(self, job: Job | None, ready: list[Run], after: Sequence[asyncio.Task[None]]) -> None:
        if after:
            await asyncio.wait(after, timeout=HEAD_START)
        try:
            await runner.work(self._desk, job, ready)
        except Exception:
            log.exception("the job %s could not be recorded, and will be tried again", ready[0].job)
