"""Searches the whole desk for one viewer."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import partial

from dawnpost.core.emails import without_emails
from dawnpost.core.errors import Refused
from dawnpost.core.search import asking
from dawnpost.core.search.matching import VERY_NEAR, Terms, stands_out
from dawnpost.core.tickets import Ticket
from dawnpost.desk.desk import Desk
from dawnpost.desk.memory import meaning
from dawnpost.desk.search.things import FACTS, KINDS, LISTED, Hit, Kind, Thing
from dawnpost.desk.sources import sources
from dawnpost.desk.today import agenda
from dawnpost.state import candidates, memories
from dawnpost.state.search import batches, items, records, titled, waiting

_FAIRLY_NEAR = 2.4


class _Analysed(dict[tuple[int, Kind], dict[tuple[str, str], Terms]]):
    """The terms of what was last listed, for each viewer and kind."""


async def catch_up(desk: Desk) -> None:
    """Indexes what has changed. Writes nothing when nothing has."""
    add = partial(waiting.add_some, now=desk.now())
    await batches.work_off(desk.db, waiting.any_wait, add, waiting.skip, waiting.AT_ONCE)


async def search(desk: Desk, viewer: int, text: str, kinds: Collection[Kind] = KINDS, limit: int = 20) -> list[Hit]:
    """What the viewer may see that has something of the text, best first. `relevant` leaves out the strays."""
    if not asking.read(text):
        return []
    with suppress(Refused):  # A desk on a full disk can still be searched.
        await catch_up(desk)
    listed = [each for kind in kinds for each in await _listed(desk, viewer, kind)]
    shelves = _shelves(desk, viewer, kinds)
    compare = await meaning.comparer(desk, shelves)
    query, found = await titled.search(desk.db.read, shelves, text, limit, compare, [terms for _, terms in listed])
    hits = [
        Hit(thing.kind, thing.title, thing.source, thing.record, match)
        for thing, terms in listed
        if (match := query.match(terms))
    ]
    stored: list[Hit] = []
    for start in range(0, len(found), limit):
        if len(stored) < limit:
            stored += (hit for hit in await _read(desk, viewer, found[start : start + limit]) if hit.kind in kinds)
    return sorted(stored + hits, key=lambda hit: (-round(hit.match.score, 3), KINDS.index(hit.kind)))[:limit]


def relevant(hits: Sequence[Hit]) -> list[Hit]:
    """The hits that the text really names."""
    matches = [hit.match for hit in hits]
    return [hit for hit in hits if stands_out(hit.match, matches)]


async def best(desk: Desk, viewer: int, text: str, limit: int, kinds: Collection[Kind] = KINDS) -> list[Hit]:
    """For a search box: what has every word of the text, else what the text names, else what is fairly near."""
    hits = await search(desk, viewer, text, kinds, 2 * limit)
    return (_whole(text, hits) or relevant(hits) or [hit for hit in hits if hit.match.nearness >= _FAIRLY_NEAR])[:limit]


async def tickets(desk: Desk, viewer: int, text: str, limit: int) -> list[Ticket]:
    """The tickets that have every word of the text."""
    return [hit.record for hit in _whole(text, await search(desk, viewer, text, ["ticket"], 2 * limit))[:limit]]


async def fact(desk: Desk, viewer: int, hit_id: int) -> Thing:
    """The facts of an earlier hit, as they are now."""
    if not (thing := (await _facts(desk, viewer, [hit_id])).get(hit_id)):
        raise Refused("search.gone")
    return thing


def _whole(text: str, hits: Sequence[Hit]) -> list[Hit]:
    """The hits that have every word, or are very near in meaning."""
    words = asking.read(text)
    wanted = {word.typed for word in words if not word.light} or {word.typed for word in words}
    near = [hit.match for hit in relevant(hits) if hit.match.nearness >= VERY_NEAR]
    return [hit for hit in hits if wanted <= hit.match.words or hit.match in near]


async def _listed(desk: Desk, viewer: int, kind: Kind) -> list[tuple[Thing, Terms]]:
    things = [each for of, read in LISTED if of == kind for each in await read(desk, viewer)]
    analysed = desk.kept(_Analysed)
    before = analysed.get((viewer, kind), {})
    texts = [(each.title, each.body) for each in things]
    terms = analysed[viewer, kind] = {text: before.get(text) or Terms.of(*text) for text in texts}
    return [(each, terms[each.title, each.body]) for each in things]


def _shelves(desk: Desk, viewer: int, kinds: Collection[Kind]) -> list[str]:
    own: tuple[items.Kind | items.Titled, ...] = ("ticket", "candidate", "memory")
    shelves = [shelf for kind in own if kind in kinds for shelf in items.shelves(kind, viewer)]
    if any(kind in kinds for kind in FACTS):
        shelves += items.shelves("fact", viewer)
    if "event" in kinds:
        shelves += map(waiting.private_shelf, _own_calendars(desk, viewer))
    return shelves


def _own_calendars(desk: Desk, viewer: int) -> list[str]:
    return [source for source, owner in agenda.calendar_owners(desk, viewer).items() if owner == viewer]


async def _facts(desk: Desk, viewer: int, ids: Sequence[int]) -> dict[int, Thing]:
    names, own = sources.names(desk, viewer), _own_calendars(desk, viewer)
    return {
        item: Thing(kind, without_emails(title) if kind == "error" else title, "", tuple(each), source)
        for item, (kind, title, source, each) in (
            await records.facts(desk.db.read, viewer, names, own, ids, desk.now())
        ).items()
    }


async def _read(desk: Desk, viewer: int, found: Sequence[titled.Found]) -> list[Hit]:
    def ids(kind: str) -> list[int]:
        return [each.item for each in found if each.kind == kind]

    sql = desk.db.read
    things: dict[tuple[str, int], tuple[Kind, str, str, object]] = {}
    for item, ticket in (await records.tickets(sql, viewer, ids("ticket"))).items():
        things["ticket", item] = "ticket", ticket.title, "", ticket
    for item, candidate in (await candidates.by_id(sql, viewer, ids("candidate"))).items():
        things["candidate", item] = "candidate", candidate.title, candidate.source, candidate
    for memory in await memories.by_ids(sql, viewer, ids("memory")):
        things["memory", memory.id] = "memory", memory.text, "", memory
    for item, thing in (await _facts(desk, viewer, ids("fact"))).items():
        things["fact", item] = thing.kind, thing.title, thing.source, thing.record
    return [Hit(*things[kind, item], match, item) for kind, item, match in found if (kind, item) in things]
