"""Carries runners' runs from step to step, one at a time for each repository, in the bot or at the command line."""

import asyncio
import hashlib
import logging
import os
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import timedelta
from functools import partial

from msgspec.structs import replace

from dawnpost.agent.tasks import run_steps
from dawnpost.agent.tasks.run_steps import ServeTools, Steps
from dawnpost.core.errors import Phrase, Problem, Refused
from dawnpost.core.people import Actor
from dawnpost.core.settings.agents import runner_named
from dawnpost.core.ticket_runs import TicketRun
from dawnpost.cron.worker import Worker
from dawnpost.desk import background, people
from dawnpost.desk.desk import Desk
from dawnpost.desk.tickets import run_outputs, runs
from dawnpost.state import ticket_runs
from dawnpost.state.disk import Busy, explained, locked

log = logging.getLogger(__name__)

MOST_STARTS = 10
"""A step that was cut short this often may be what kills the process."""
POLL_SECONDS = 0.3
THREAD_WAIT = timedelta(seconds=30)
"""How long a new run waits for its ticket's thread, so that all its messages go there."""


def _lane(run: TicketRun) -> str:
    """Runs in one lane take turns: those of a repository, or of a runner that has none.

    Publish and the outside checks have a second lane, so that they do not wait an hour for another ticket's agent.
    """
    name = os.path.realpath(run.repository) if run.repository else run.runner
    finishing = run.step == "confirm" or (run.approved and run.step in ("check", "push"))
    return hashlib.sha256(name.encode(errors="replace")).hexdigest()[:16] + ("-finishing" if finishing else "")


async def advance(desk: Desk, run: TicketRun, serve_tools: ServeTools) -> None:
    """Takes a run's steps until it ends, has to wait or changes lanes, unless another process has its lane."""
    lane = _lane(await ticket_runs.get(desk.db.read, run.id) or run)
    lock = desk.settings.data_dir / "locks" / f"runner-{lane}"
    with suppress(Busy), locked(lock, lambda: Busy("runners.moved_on")):
        while (now := await ticket_runs.get(desk.db.read, run.id)) and not now.ending and _lane(now) == lane:
            with suppress(runs.Overtaken):
                if await _ticket_is_closed(desk, now):
                    await _end_with_ticket(desk, now)
                elif now.is_due(desk.now()):
                    await _take_step(desk, now, serve_tools)
                else:
                    break


async def _ticket_is_closed(desk: Desk, run: TicketRun) -> bool:
    ticket = await ticket_runs.ticket_of(desk.db.read, run)
    return not (ticket and ticket.active)


async def _end_with_ticket(desk: Desk, run: TicketRun) -> None:
    async with desk.db.transaction() as sql:
        ticket = await ticket_runs.ticket_of(sql, run)
        closed = run.step == "confirm" and ticket and ticket.standing == "done"
        await runs.end(desk, sql, run, "closed" if closed else "stopped")


async def _take_step(desk: Desk, run: TicketRun, serve_tools: ServeTools) -> None:
    async with desk.db.transaction() as sql:
        run = await runs.save(desk, sql, replace(run, starts=run.starts + 1))
        ticket = await ticket_runs.ticket_of(sql, run)
    assert ticket
    steps = None
    try:
        runner = runner_named(desk.settings.runners, run.runner)
        people.require_owner(await people.admit_by_id(desk, run.actor))
        if str(runner.repository or "") != run.repository:
            raise Refused("runners.other_repository", runner=run.runner)
        if run.starts > MOST_STARTS:
            raise Refused("runners.cut_short", count=MOST_STARTS)
        if run.step != "prepare" and not run.folder(desk.settings.data_dir).is_dir():
            raise Refused("runners.folder_gone")
        steps = Steps(desk, run, runner, ticket, serve_tools)
        with explained(desk.settings.data_dir):
            if run.step == "push":  # It is never cut short, so that what was pushed is recorded.
                await steps.push()
            elif not await steps.held():
                await _unless_called_off(desk, run, getattr(steps, run.step))
    except runs.Overtaken:
        raise
    except Problem as problem:
        if problem.phrase.key == "state.busy":
            raise
        if await _ticket_is_closed(desk, run):  # Such as by a close that a kill had left half done.
            return
        why = Phrase.of("runners.disk_full") if problem.phrase.key == "state.disk_full" else problem.phrase
        await run_steps.fail(desk, steps.run if steps else run, [why])
    except Exception as error:
        log.exception("run %s of ticket %s raised", run.id, run.ticket)
        await run_steps.fail(
            desk, steps.run if steps else run, [Phrase.of("runners.crashed", error=type(error).__name__)]
        )


async def _unless_called_off(desk: Desk, run: TicketRun, step: Callable[[], Awaitable[None]]) -> None:
    """Takes a step, and cuts it short if any process stops the run or closes its ticket."""
    task = asyncio.ensure_future(step())
    try:
        while not (await asyncio.wait([task], timeout=POLL_SECONDS))[0]:
            now = await ticket_runs.get(desk.db.read, run.id)
            if now is None or now.ending == "stopped" or (run.step != "confirm" and await _ticket_is_closed(desk, run)):
                return
        task.result()
    finally:
        task.cancel()
        await asyncio.wait([task])


async def see_through(desk: Desk, run: TicketRun, serve_tools: ServeTools) -> TicketRun:
    """Does a run in this process, and returns it when it has ended or needs a click."""
    while not (run.ending or run.needs_click):
        await advance(desk, before := run, serve_tools)
        run, _ = await runs.find(desk, Actor(run.actor), run.id)
        if run == before:
            await asyncio.sleep(POLL_SECONDS)
    await run_outputs.sweep(desk)
    return run


class Runs(Worker):
    """The bot's worker, with a task for each lane that has a run due."""

    def __init__(self, desk: Desk, serve_tools: ServeTools) -> None:
        super().__init__("runners", self._start_due)
        self._desk = desk
        self._serve_tools = serve_tools
        self._lanes: dict[str, asyncio.Task[None]] = {}

    def _working(self) -> list[asyncio.Task[None]]:
        return [task for task in self._lanes.values() if not task.done()]

    async def wait(self) -> None:
        await super().wait()
        while working := self._working():
            await asyncio.wait(working)
            await super().wait()

    async def stop(self) -> None:
        """Ends the agents. Their runs stay at their steps, and the next start takes them up."""
        self._stopped = True
        for task in self._working():
            task.cancel()
        await super().stop()

    async def _start_due(self) -> None:
        desk = self._desk
        unfinished = await ticket_runs.unfinished(desk.db.read)
        for run in sorted(unfinished, key=lambda each: each.state == "queued"):  # What was cut short comes first.
            await background.attempt(desk, f"the message of run {run.id}", partial(runs.show_progress, desk, run))
            if desk.now() < run.started_at + THREAD_WAIT and await ticket_runs.awaits_thread(desk.db.read, run):
                continue
            busy = self._lanes.get(lane := _lane(run))
            if (busy is None or busy.done()) and (run.is_due(desk.now()) or await _ticket_is_closed(desk, run)):
                self._lanes[lane] = asyncio.create_task(self._advance(run), name=f"run {run.id}")
        await background.attempt(desk, "removing old worktrees", partial(run_outputs.sweep, desk))
        await background.attempt(desk, "the messages of restored runs", partial(runs.redraw_restored, desk))

    async def _advance(self, run: TicketRun) -> None:
        desk = self._desk
        try:
            done = await background.attempt(desk, f"run {run.id}", partial(advance, desk, run, self._serve_tools))
            if done and await ticket_runs.get(desk.db.read, run.id) != run:
                asyncio.get_running_loop().call_soon(self.wake)
        except Refused:
            log.exception("run %s could not be recorded, and will be tried again", run.id)
