"""What the conversation's older turns were folded into. Its constraints are always kept, compacted yet or not."""

from collections.abc import Sequence

from msgspec.structs import replace

from dawnpost.agent.context.part import Part, Priority
from dawnpost.agent.context.question import Question
from dawnpost.agent.memory import packs
from dawnpost.core.assistant.pack import LeftOut, Route
from dawnpost.core.assistant.sessions import NOBODY
from dawnpost.core.memory.compaction import SITTING, CompressedState, distinct, forbidden
from dawnpost.core.search.words import overlap
from dawnpost.desk.desk import Desk
from dawnpost.state import compactions, sessions

_LIST_TOKENS = 150
_EVENTS_READ = 200
_UNASKED = {"changed_files": 0, "verified": 0, "remaining": 3, "decisions": 3}
"""How many of each list's latest lines another day's question gets, beside those that share a word with it."""


async def gather(desk: Desk, question: Question, route: Route) -> list[Part]:
    sql = desk.db.read
    session = await sessions.get(sql, question.viewer, question.session) if question.session else None
    if session is None:
        return []
    done = await compactions.get(sql, session.id)
    unfolded = await compactions.events(sql, session.id, done.compacted, _EVENTS_READ)
    state = done.state or CompressedState()
    no_touch = distinct([*state.no_touch, *forbidden(each for each in unfolded if each.author == question.actor.id)])
    folded_at = next((each.at for each in await compactions.events_through(sql, session.id, done.compacted, 1)), None)
    # The history leaves out another day's turns, whenever the last fold was.
    thinned = not session.ticket and desk.now() - session.started_at > SITTING
    over = thinned and folded_at is not None and desk.now() - folded_at > SITTING
    if not (done.covered or thinned):
        return [Part(no_touch=no_touch)]
    whole: dict[str, tuple[str, ...]] = {name: getattr(state, name) for name in _UNASKED}
    lists = {name: _shown(lines, question.text, _UNASKED[name] if over else None) for name, lines in whole.items()}
    text = desk.texts.plain("recall.state", goal=state.goal, lists=lists).strip()
    item = packs.of_note(desk, "state", text, by_model=True, outside=done.outside or session.user == NOBODY)
    more = sum(len(whole[name]) - len(lists[name]) for name in whole)
    return [
        Part(
            priority=Priority.POINTED_AT,
            compartment="session_context",
            items=[replace(item, captured_at=folded_at)] if text else [],
            no_touch=no_touch,
            left_out=[LeftOut(item.origin, more, "limit")] if more else [],
        )
    ]


def _shown(lines: Sequence[str], asked: str, unasked: int | None) -> list[str]:
    """Those that the question touches, and then the latest, while there is room. They keep their order."""
    latest = lines[::-1]
    wanted = dict.fromkeys([*(line for line in latest if overlap(asked, line)), *latest[:unasked]])
    kept = packs.fitting(wanted, _LIST_TOKENS)
    return [line for line in lines if line in kept]
