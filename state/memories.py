"""Memories. The active ones that outlast a session are also in the search index."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from msgspec.structs import asdict, replace

from dawnpost.core.memory.records import Form, Memory, Status
from dawnpost.core.memory.statements import gist
from dawnpost.state.search import items
from dawnpost.state.sql import Sql, among

_VISIBLE = "SELECT * FROM memories WHERE audience IN (0, ?1)"
_NEWEST = "ORDER BY confirmed_at DESC, id DESC"


async def save(sql: Sql, memory: Memory) -> Memory:
    """Inserts or updates a memory, and returns it with its id."""
    columns = asdict(memory) | {"gist": gist(memory.text)}
    del columns["id"]
    if memory.id:
        await sql.update("memories", memory.id, columns)
    else:
        memory = replace(memory, id=await sql.insert("memories", columns))
    if memory.status == "active" and memory.form != "summary" and not memory.session:
        shelf = items.shelf("memory", memory.audience)
        await items.add(
            sql, "memory", [items.Item(memory.id, memory.id, shelf, memory.confirmed_at, memory.searchable)]
        )
    return memory


async def get(sql: Sql, viewer: int, memory_id: int) -> Memory | None:
    return await sql.one(Memory, f"{_VISIBLE} AND id = ?2", viewer, memory_id)


async def by_ids(sql: Sql, viewer: int, ids: Sequence[int]) -> list[Memory]:
    """The visible memories with these ids, in the order given."""
    query = """SELECT m.* FROM json_each(?) AS wanted CROSS JOIN memories m ON m.id = wanted.value
        WHERE audience IN (0, ?) ORDER BY wanted.key"""
    return await sql.all(Memory, query, among(ids), viewer) if ids else []


async def with_status(
    sql: Sql, audiences: Sequence[int], status: Status, limit: int = -1, offset: int = 0
) -> list[Memory]:
    """The memories with this status, of just those audiences, the last confirmed first."""
    places = ", ".join("?" * len(audiences))
    query = f"SELECT * FROM memories WHERE audience IN ({places}) AND status = ? {_NEWEST} LIMIT ? OFFSET ?"
    return await sql.all(Memory, query, *audiences, status, limit, offset)


async def set_aside(sql: Sql, audiences: Sequence[int], limit: int, offset: int) -> list[Memory]:
    """The archived and the replaced memories."""
    query = f"""SELECT * FROM memories WHERE audience IN (SELECT value FROM json_each(?))
        AND status IN ('archived', 'superseded') {_NEWEST} LIMIT ? OFFSET ?"""
    return await sql.all(Memory, query, among(audiences), limit, offset)


async def matching(sql: Sql, viewer: int, status: Status, typed: str, limit: int) -> list[Memory]:
    """Finds memories by part of the text, for autocomplete."""
    query = f"{_VISIBLE} AND status = ?2 AND instr(lower(text), lower(?3)) {_NEWEST} LIMIT ?4"
    return await sql.all(Memory, query, viewer, status, typed, limit)


async def with_form(sql: Sql, audience: int, form: Form, limit: int = -1) -> list[Memory]:
    """The active memories of this form that outlast a session."""
    query = f"""SELECT * FROM memories INDEXED BY memories_form
        WHERE audience = ? AND form = ? AND status = 'active' AND session IS NULL {_NEWEST} LIMIT ?"""
    return await sql.all(Memory, query, audience, form, limit)


async def of_session(sql: Sql, session: int, user: int, limit: int) -> list[Memory]:
    """A user's active memories of one session. They were said in that session, so whoever reads it may see them."""
    query = f"""SELECT * FROM memories INDEXED BY memories_session
        WHERE session = ? AND audience = ? AND status = 'active' {_NEWEST} LIMIT ?"""
    return await sql.all(Memory, query, session, user, limit)


async def visible(sql: Sql, viewer: int) -> list[Memory]:
    """All the memories that the viewer may see, of every status."""
    return await sql.all(Memory, f"{_VISIBLE} ORDER BY id", viewer)


async def stated(sql: Sql) -> list[Memory]:
    """Everyone's memories, of every status, without the summaries."""
    return await sql.all(Memory, "SELECT * FROM memories WHERE form != 'summary'")


async def related(sql: Sql, memory: Memory) -> list[Memory]:
    """The other memories of the same scope that have this one's words or one of its topics."""
    same_scope = "SELECT * FROM memories WHERE audience = ?1 AND session IS ?2 AND id != ?3 AND form != 'summary'"
    query = f"{same_scope} AND gist = ?4"
    values = [memory.audience, memory.session, memory.id, gist(memory.text)]
    if memory.claims:
        query += f""" UNION {same_scope} AND length(claims) > 2 AND EXISTS (SELECT 1
            FROM json_each(CAST(claims AS TEXT)) WHERE key IN (SELECT value FROM json_each(?5)))"""
        values.append(among(memory.claims))
    return await sql.all(Memory, query, *values)


async def successors(sql: Sql, memory: Memory) -> list[Memory]:
    """The active memories that replaced this one."""
    query = """SELECT * FROM memories WHERE audience = ? AND status = 'active'
        AND ? IN (SELECT value FROM json_each(CAST(replaces AS TEXT)))"""
    return await sql.all(Memory, query, memory.audience, memory.id)


async def count(sql: Sql, audience: int, status: Status) -> int:
    return int(await sql.value("SELECT count(*) FROM memories WHERE audience = ? AND status = ?", audience, status))


async def mark_used(sql: Sql, ids: Iterable[int], now: datetime) -> None:
    await sql.rows("UPDATE memories SET used_at = ? WHERE id IN (SELECT value FROM json_each(?))", now, among(ids))


async def delete(sql: Sql, ids: Iterable[int]) -> None:
    await sql.rows("DELETE FROM memories WHERE id IN (SELECT value FROM json_each(?))", among(ids))


async def delete_summary(sql: Sql, audience: int) -> None:
    await sql.rows("DELETE FROM memories WHERE audience = ? AND form = 'summary'", audience)
