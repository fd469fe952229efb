"""Searches memories and past conversations."""

from dawnpost.core.assistant.sessions import SessionEvent
from dawnpost.core.memory.records import Memory
from dawnpost.core.search.words import overlap
from dawnpost.desk.desk import Desk
from dawnpost.desk.memory import meaning
from dawnpost.state import memories, sessions
from dawnpost.state.search import batches, items, titled
from dawnpost.state.search.finding import Finder, Hit

_LINKS_FOLLOWED = 3


async def find(desk: Desk, shelves: list[str], query: str, limit: int, *, by_meaning: bool = True) -> list[Hit]:
    compare = await meaning.comparer(desk, shelves) if by_meaning else None
    return await Finder(desk.db.read, shelves).search(query, limit, desk.now().astimezone(desk.zone), compare)


async def index_events(desk: Desk) -> None:
    await batches.work_off(desk.db, items.events_wait, items.add_waiting_events, items.skip_event, items.EVENTS_AT_ONCE)


async def search_history(desk: Desk, user: int, viewer: int, query: str, limit: int = 10) -> list[SessionEvent]:
    """Search past conversations, best match first.

    `viewer` is the user, or the desk where others will read the answer.
    """
    await index_events(desk)
    hits = await find(desk, items.conversation_shelves(user, viewer), query, limit)
    return await sessions.past_events(desk.db.read, viewer, [hit.item for hit in hits])


async def search_memories(desk: Desk, viewer: int, query: str, limit: int = 10) -> list[Memory]:
    """The active memories that match, best first, and then those about whatever the best of them link to."""
    found = await _matching(desk, viewer, query, limit)
    entities = [name for each in found[:_LINKS_FOLLOWED] if each.link for name in (each.link.subject, each.link.object)]
    names = [name for name in entities if name and overlap(name, query) < 1]
    about = await _matching(desk, viewer, " ".join(names), limit, by_meaning=False) if names else []
    linked = [each for each in about if any(overlap(name, each.searchable) == 1 for name in names)]
    ordered = [*found[:_LINKS_FOLLOWED], *linked, *found[_LINKS_FOLLOWED:]]
    return list({each.id: each for each in ordered}.values())[:limit]


async def _matching(desk: Desk, viewer: int, query: str, limit: int, *, by_meaning: bool = True) -> list[Memory]:
    shelves = items.shelves("memory", viewer)
    compare = await meaning.comparer(desk, shelves) if by_meaning else None
    _, found = await titled.search(desk.db.read, shelves, query, limit, compare)
    return await memories.by_ids(desk.db.read, viewer, [each.item for each in found[:limit]])
