"""Folds a session's older turns into its `CompressedState`, with the small model."""

import re
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import asdict

from dawnpost.agent import model
from dawnpost.agent.context.items import tickets as ledger_items
from dawnpost.agent.memory import packs
from dawnpost.core import codec
from dawnpost.core.assistant.evidence import EvidenceItem
from dawnpost.core.assistant.sessions import Session, SessionEvent
from dawnpost.core.memory import compaction as rules
from dawnpost.core.memory.compaction import CompressedState
from dawnpost.desk.desk import Desk
from dawnpost.state import compactions, ledger, tickets

_EVENTS_READ = 200
_PROOFS = 20


class Drafted(Struct):
    goal: str
    changed_files: tuple[str, ...]
    verified: tuple[str, ...]
    remaining: tuple[str, ...]
    decisions: tuple[str, ...]
    no_touch: tuple[str, ...]


async def compact(desk: Desk, session: Session, *, resting: bool) -> bool:
    """Summarise one range of a session's older events; False when none is due.

    A failure or a restart stores nothing.
    """
    sql = desk.db.read
    done = await compactions.get(sql, session.id)
    events = await compactions.events(sql, session.id, done.covered, _EVENTS_READ)
    cut = rules.cut(events, done, desk.settings.assistant.history_tokens, resting=resting)
    if cut is None:
        return False
    new = [event for event in events if done.compacted < event.id <= cut.through]
    read = [*await compactions.events_through(sql, session.id, done.compacted, rules.OVERLAP), *new]
    state = done.state
    if session.ended_at is None and (any(event.role == "assistant" for event in new) or rules.forbidden(new)):
        state = await _folded(desk, session, done.state or CompressedState(), read)
    async with desk.db.transaction() as writing:
        # Something may have been forgotten meanwhile, or another process may have got here first.
        latest = await compactions.get(writing, session.id)
        unchanged = await compactions.events_through(writing, session.id, cut.through, len(read)) == read
        if unchanged and (latest.state, latest.compacted) == (done.state, done.compacted):
            outside = done.outside or any(event.outside for event in new)
            await compactions.save(
                writing, session.id, state=state, outside=outside, compacted=cut.through, covered=cut.covered
            )
    return True


async def _folded(
    desk: Desk, session: Session, before: CompressedState, events: Sequence[SessionEvent]
) -> CompressedState:
    proofs = await _proofs(desk, session, events)
    shown = codec.encode(
        {name: value if name == "goal" else value[-20:] for name, value in asdict(before).items() if name != "verified"}
    ).decode()
    items = [*proofs, packs.of_note(desk, "state", shown, by_model=True), *map(packs.of_event, events)]
    pack = packs.pack_for(desk, "compact", items)
    drafted = await model.structured(desk, pack, Drafted, user=session.user)
    lines = {item.id: desk.texts.plain("recall.proof", item=item) for item in pack.evidence_items[: len(proofs)]}
    return rules.fold(before, CompressedState(**asdict(drafted)), events, lines)


async def _proofs(desk: Desk, session: Session, events: Sequence[SessionEvent]) -> list[EvidenceItem]:
    """What tools showed in these turns, and the checks that passed on the tickets that the turns were about."""
    sql = desk.db.read
    traces = await compactions.traces_between(sql, session.id, events[0].at, events[-1].at)
    shown = [item for trace in traces for item in trace.turn.evidence if item.trust == "verified_output"]
    # A check's item does not say whether it passed, so its stored result is read again.
    checked = {item.origin: int(found[1]) for item in shown if (found := re.match(r"#(\d+) ", item.origin))}
    proofs = [item for item in shown if item.origin not in checked]
    for number in dict.fromkeys([*checked.values(), session.ticket or 0]):
        if ticket := await tickets.get(sql, session.audience, number):
            results = await ledger.results(sql, ticket)
            proofs += [ledger_items.of_result(desk, ticket, result) for result in results if result.passed]
    return list({item.text: item for item in proofs}.values())[-_PROOFS:]
