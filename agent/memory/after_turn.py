"""What follows a turn, well after its reply: note the memories that it used, extract new ones, and compact."""

import logging
import re
from datetime import timedelta
from functools import partial

from dawnpost.agent.memory.compaction import compact
from dawnpost.agent.memory.extraction import extract
from dawnpost.core.errors import Problem
from dawnpost.core.limits import Pauses
from dawnpost.core.memory.compaction import IDLE
from dawnpost.desk import background
from dawnpost.desk.conversations import spending
from dawnpost.desk.desk import Desk
from dawnpost.state import compactions, key_values, memories
from dawnpost.state.compactions import Waiting

log = logging.getLogger(__name__)

PAUSE = timedelta(minutes=2)
"""Turns that follow each other closely are read for memories in one call."""
RETRY_AFTER = timedelta(minutes=10)
_LOOK_BACK = timedelta(days=7)
_USE_KEY = "memory.noted_trace"


async def process_turns(desk: Desk) -> None:
    if not spending.has_model(desk):
        return
    await background.attempt(desk, "noting the use of memories", partial(_note_use, desk))
    for session in await compactions.waiting(desk.db.read, desk.now() - _LOOK_BACK):
        await background.attempt(desk, f"the work after session {session.id}", partial(_process, desk, session))


async def _process(desk: Desk, session: Waiting) -> None:
    # Each try at a quiet conversation comes three times as long after its last message as the one before.
    name, length = f"upload:{session.id}", max(RETRY_AFTER, (desk.now() - session.last_at) * 2 / 3)
    pauses = desk.kept(Pauses)
    if not pauses.holds(name, desk.now(), length):
        succeeded = False
        try:
            succeeded = await catch_up(desk, session)
        finally:  # A try that crashed may have paid for a model's answer too.
            if not succeeded:
                pauses.begin(name, desk.now())


async def catch_up(desk: Desk, session: Waiting) -> bool:
    """Run a session's due compaction and memory extraction, and return whether all succeeded.

    Either goes on when the other fails.
    """
    quiet = desk.now() - session.last_at
    ticket_ended = session.ticket_closed_at is not None and session.ticket_closed_at >= session.last_at
    resting = quiet >= IDLE or ticket_ended or session.ended_at is not None
    steps = [partial(extract, desk, session)] if resting or quiet >= PAUSE else []
    steps.append(partial(compact, desk, session, resting=resting))
    succeeded = True
    for step in steps:
        try:
            while await step():
                pass
        except Problem as problem:
            log.warning("the work after session %d waits: %s", session.id, problem.phrase.key)
            succeeded = False
    return succeeded


async def _note_use(desk: Desk) -> None:
    traces = await compactions.traces_after(desk.db.read, await key_values.get(desk.db.read, _USE_KEY, int) or 0, 50)
    if settled := [trace for trace in traces if desk.now() - trace.at >= PAUSE]:
        async with desk.db.transaction() as sql:
            for trace in settled:
                origins = " ".join(item.origin for item in trace.turn.evidence if item.source == "memory")
                await memories.mark_used(sql, map(int, re.findall(r"\d+", origins)), trace.at)
            await key_values.put(sql, _USE_KEY, settled[-1].id)
