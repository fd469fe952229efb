"""Puts items into the index. Triggers take them out, when their rows are deleted or rewritten."""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, date, datetime
from typing import Literal, NamedTuple

from dawnpost.core.people import DESK
from dawnpost.core.search.rank import TURNS, cues_of
from dawnpost.core.search.words import index_terms
from dawnpost.state import key_values
from dawnpost.state.sql import Sql

Kind = Literal["event", "memory", "workflow"]
Titled = Literal["ticket", "fact", "candidate"]
"""The kinds that have a title, and no neighbours."""
SETTLED = 1 << 10
"""The cues of a titled item that is closed or dismissed."""

_TITLED: tuple[Titled, ...] = ("ticket", "fact", "candidate")
_KINDS: tuple[Kind, ...] = ("event", "memory", "workflow")
_KEY = "search.indexed_event"
EVENTS_AT_ONCE = 250


class Item(NamedTuple):
    id: int
    group: int
    """Items of one group are each other's neighbours, in the order in which they were added."""
    shelf: str
    at: datetime
    text: str
    author: str = ""


class Entry(NamedTuple):
    """A row of the index."""

    key: int
    kind: Kind | Titled
    item: int
    shelf: str
    author: str
    at: int
    cues: int
    terms: list[str]


def key_of(kind: Titled, item: int) -> int:
    """A titled item's key. They are negative, so that the others' keys have all the room above."""
    return item - ((_TITLED.index(kind) + 1) << 48)


def shelf(kind: Kind | Titled, audience: int) -> str:
    return f"{kind[0]}{audience}"


def shelves(kind: Kind | Titled, viewer: int) -> list[str]:
    return [shelf(kind, audience) for audience in sorted({DESK, viewer})]


def conversation_shelves(user: int, viewer: int) -> list[str]:
    """The shelves to search: the shared conversations, the user's own open ones and, where the user is the viewer, the
    private ones.
    """
    return [*shelves("event", viewer), f"o{user}"]


def month_term(day: date) -> str:
    return f"§{day.year}{day.month:02}"


async def add(sql: Sql, kind: Kind, items: Sequence[Item]) -> None:
    next_keys: dict[int, int] = {}
    entries = []
    for item in items:
        if item.group not in next_keys:
            first = (item.group * len(_KINDS) + _KINDS.index(kind)) * TURNS
            query = "SELECT max(key) + 1 FROM search_items WHERE key >= ? AND key < ?"
            next_keys[item.group] = await sql.value(query, first, first + TURNS) or first
        key = next_keys[item.group]
        next_keys[item.group] += 1
        terms = [month_term(item.at.astimezone(UTC)), *index_terms(item.text)]
        at = int(item.at.timestamp())
        entries.append(Entry(key, kind, item.id, item.shelf, item.author, at, cues_of(item.text), terms))
    await store(sql, entries)


async def store(sql: Sql, entries: Sequence[Entry]) -> None:
    entries = [each for each in entries if each.terms]
    rows = [(*each[:-1], " ".join(each.terms)) for each in entries]
    postings = [(each.key, [f"{each.shelf}§{term}" for term in ("", *each.terms)]) for each in entries]
    await sql.many(
        "INSERT INTO search_items (key, kind, item, shelf, author, at, cues, terms) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        rows,
    )
    await sql.many(
        "INSERT INTO search_postings (rowid, terms) VALUES (?, ?)",
        [(key, " ".join(posted)) for key, posted in sorted(postings)],
    )
    await sql.many(
        "INSERT INTO search_counts VALUES (?, ?) ON CONFLICT DO UPDATE SET items = items + excluded.items",
        Counter(term for _, posted in postings for term in posted).items(),
    )


async def events_wait(sql: Sql) -> bool:
    query = "SELECT 1 FROM session_events WHERE id > ? LIMIT 1"
    return bool(await sql.value(query, await _last_indexed(sql)))


async def _last_indexed(sql: Sql) -> int:
    query = "SELECT max(item) FROM search_items WHERE kind = 'event'"
    return await key_values.get(sql, _KEY, int) or await sql.value(query) or 0


async def skip_event(sql: Sql) -> str:
    event = await sql.value("SELECT min(id) FROM session_events WHERE id > ?", await _last_indexed(sql))
    await key_values.put(sql, _KEY, event)
    return f"message {event}"


async def add_waiting_events(sql: Sql, most: int = EVENTS_AT_ONCE) -> None:
    """Indexes the next few events that are waiting; only a few, so that the transaction is short."""
    query = """SELECT e.id, session, at, text, name, e.audience, user FROM session_events e
        JOIN sessions s ON s.id = session WHERE e.id > ? ORDER BY e.id LIMIT ?"""
    rows = await sql.rows(query, await _last_indexed(sql), most)
    items = []
    for event, session, at, text, name, audience, user in rows:
        place = f"o{user}" if user and not audience else shelf("event", audience)
        items.append(Item(event, session, place, datetime.fromisoformat(at), text, name))
    if items:
        await add(sql, "event", items)
        await key_values.put(sql, _KEY, items[-1].id)


async def reshelve(sql: Sql, session: int, audience: int) -> None:
    """Indexes a conversation's events again, for their new audience."""
    indexed = "FROM session_events WHERE session = ? AND id <= ?"
    values = session, await _last_indexed(sql)
    await sql.rows(f"DELETE FROM search_items WHERE kind = 'event' AND item IN (SELECT id {indexed})", *values)
    rows, place = await sql.rows(f"SELECT id, at, text, name {indexed} ORDER BY id", *values), shelf("event", audience)
    events = [Item(event, session, place, datetime.fromisoformat(at), text, name) for event, at, text, name in rows]
    await add(sql, "event", events)


async def purge(sql: Sql) -> None:
    """Removes deleted terms from the index for good. FTS5 only marks a deleted term until its segments are merged."""
    await sql.rows("INSERT INTO search_postings (search_postings) VALUES ('optimize')")
