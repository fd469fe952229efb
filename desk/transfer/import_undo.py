"""Takes back a user's last import. Whatever someone has worked on since stays as it is."""

from msgspec import Struct
from msgspec.structs import replace

from dawnpost.core.errors import Refused
from dawnpost.core.people import Actor
from dawnpost.desk import people
from dawnpost.desk.desk import Desk
from dawnpost.state import imports, ledger, memories, tickets
from dawnpost.state.imports import Undo
from dawnpost.state.sql import Sql


class Undone(Struct, frozen=True):
    kept: int
    tickets: list[int]
    """The numbers of the tickets among those kept."""


async def undo(desk: Desk, actor: Actor, undo_id: int) -> Undone:
    async with desk.db.transaction() as sql:
        steps = await imports.take_undo(sql, actor.id, undo_id)
        if steps is None:
            raise Refused("transfer.no_undo")
        if steps.tickets or steps.candidates:
            people.require_owner(actor)
        kept = await _tickets(desk, sql, actor, steps) if steps.tickets else []
        return Undone(len(kept) + await _candidates(sql, steps) + await _memories(sql, actor, steps), kept)


async def _tickets(desk: Desk, sql: Sql, actor: Actor, steps: Undo) -> list[int]:
    last = await imports.touched_since(sql, actor.id, steps.last_event)
    here = {each.id: each for each in await tickets.in_view(sql, actor.id, "all")}
    untouched = {each.id: each.before for each in steps.tickets if last.get(each.id) == each.last_event}
    for number in [each for each in untouched if await ledger.closing(sql, here[each])]:
        del untouched[number]
    added = {number for number, before in untouched.items() if before is None and not here[number].thread}
    # A ticket that stays keeps its blockers.
    waiting = {each.id: each.blocked_by for each in await tickets.waiting(sql)}
    ahead = [number for number in waiting if number not in added]
    while ahead:
        needed = added.intersection(waiting.get(ahead.pop(), ()))
        added -= needed
        ahead += needed
    await imports.drop_tickets(sql, list(added))
    for number, before in untouched.items():
        if before:
            await imports.drop_events(sql, number, steps.last_event)
            await tickets.save(sql, replace(before, thread=here[number].thread), desk.common.zone)
    return [each.id for each in steps.tickets if not (each.id in added or untouched.get(each.id))]


async def _candidates(sql: Sql, steps: Undo) -> int:
    states = await imports.candidate_states(sql) if steps.candidates else {}
    untouched = [each for each in steps.candidates if states.get(each.id) == (each.status, True)]
    await imports.restore_candidates(sql, untouched)
    return len(steps.candidates) - len(untouched)


async def _memories(sql: Sql, actor: Actor, steps: Undo) -> int:
    """Delete imported memories, except those that the user has since edited or said again. Returns how many stay."""
    added = await memories.by_ids(sql, actor.id, steps.memories)
    untouched = [each.id for each in added if all(source.way == "imported" for source in each.provenance)]
    if untouched:
        await memories.delete(sql, untouched)
        await memories.delete_summary(sql, actor.id)
    return len(added) - len(untouched)
