"""The vectors of indexed items, as bytes. They are made in the background, so the newest items may have none."""

from collections.abc import Iterable
from typing import NamedTuple

from dawnpost.state import key_values
from dawnpost.state.sql import Sql

_KEY = "search.model"


class Unembedded(NamedTuple):
    key: int
    item: int
    text: str


class Stored(NamedTuple):
    id: int
    key: int
    vector: bytes


async def model(sql: Sql) -> str | None:
    """The name of the model that made the stored vectors."""
    return await key_values.get(sql, _KEY, str)


async def start_over(sql: Sql, name: str) -> None:
    await sql.rows("DELETE FROM search_vectors")
    await sql.rows("UPDATE search_items SET embedded = 0 WHERE embedded")
    await key_values.put(sql, _KEY, name)


async def count_unembedded(sql: Sql) -> int:
    return int(await sql.value("SELECT count(*) FROM search_items WHERE NOT embedded"))


async def unembedded(sql: Sql, limit: int) -> list[Unembedded]:
    query = """SELECT key, item, CASE kind WHEN 'event' THEN (SELECT text FROM session_events WHERE id = item)
        WHEN 'memory' THEN (SELECT text FROM memories WHERE id = item)
        WHEN 'ticket' THEN (SELECT title FROM tickets WHERE id = item)
        WHEN 'candidate' THEN (SELECT title FROM candidates WHERE id = item)
        WHEN 'fact' THEN (SELECT title FROM search_facts WHERE id = item)
        ELSE (SELECT title FROM workflows WHERE ticket = item) END
        FROM search_items WHERE NOT embedded ORDER BY key DESC LIMIT ?"""
    return [Unembedded(*row) for row in await sql.rows(query, limit)]


async def add(sql: Sql, made: Iterable[tuple[Unembedded, bytes]]) -> None:
    """Stores vectors. An item that was forgotten or embedded meanwhile is passed over."""
    rows = [(each.key, each.item, vector) for each, vector in made]
    query = """INSERT INTO search_vectors (key, shelf, vector)
        SELECT key, shelf, ?3 FROM search_items WHERE key = ?1 AND item = ?2 AND NOT embedded"""
    await sql.many(query, rows)
    await sql.many("UPDATE search_items SET embedded = 1 WHERE key = ? AND item = ?", [row[:2] for row in rows])


async def erasures(sql: Sql, shelf: str) -> int:
    return int(await sql.value("SELECT times FROM search_erasures WHERE shelf = ?", shelf) or 0)


async def after(sql: Sql, shelf: str, last: int) -> list[Stored]:
    query = "SELECT id, key, vector FROM search_vectors WHERE shelf = ? AND id > ? ORDER BY id"
    return [Stored(*row) for row in await sql.rows(query, shelf, last)]
