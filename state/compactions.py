"""Each session's compressed state, and which of its events still wait for compaction or extraction."""

from datetime import datetime

from dawnpost.core.assistant.sessions import Image, Session, SessionEvent
from dawnpost.core.assistant.traces import Trace
from dawnpost.core.memory.compaction import Compaction
from dawnpost.state import traces
from dawnpost.state.sql import Sql


class Waiting(Session, frozen=True, kw_only=True):
    last_event: int
    ticket_closed_at: datetime | None


async def get(sql: Sql, session: int) -> Compaction:
    """A session's compaction, or an empty one. The caller must already have checked who may see the session."""
    return await sql.one(Compaction, "SELECT * FROM compactions WHERE session = ?", session) or Compaction(session)


async def save(sql: Sql, session: int, **changes: object) -> None:
    """Updates a session's compaction. Does nothing for a session that was erased meanwhile."""
    await sql.rows("INSERT OR IGNORE INTO compactions (session) SELECT id FROM sessions WHERE id = ?", session)
    columns = ", ".join(f"{name} = ?" for name in changes)
    await sql.rows(f"UPDATE compactions SET {columns} WHERE session = ?", *changes.values(), session)


async def waiting(sql: Sql, since: datetime) -> list[Waiting]:
    """The sessions, active since then, with events that have not been both compacted and read for memories."""
    query = """SELECT s.*, (SELECT max(id) FROM session_events WHERE session = s.id) AS last_event,
            (SELECT closed_at FROM tickets WHERE id = s.ticket) AS ticket_closed_at
        FROM sessions s INDEXED BY sessions_recent LEFT JOIN compactions d ON d.session = s.id
        WHERE last_at > ? AND place NOT LIKE 'import:%' AND last_event > coalesce(min(compacted, extracted), 0)"""
    return await sql.readable(Waiting, query, since)


async def events(sql: Sql, session: int, after: int, limit: int) -> list[SessionEvent]:
    query = "SELECT * FROM session_events WHERE session = ? AND id > ? ORDER BY id LIMIT ?"
    return await sql.all(SessionEvent, query, session, after, limit)


async def events_through(sql: Sql, session: int, last: int, limit: int) -> list[SessionEvent]:
    query = "SELECT * FROM session_events WHERE session = ? AND id <= ? ORDER BY id DESC LIMIT ?"
    return (await sql.all(SessionEvent, query, session, last, limit))[::-1]


async def images(sql: Sql, event: SessionEvent) -> list[Image]:
    return await sql.all(Image, "SELECT * FROM event_images WHERE event = ? ORDER BY rowid", event.id)


async def delete_images(sql: Sql, session: int, through: int) -> None:
    query = "DELETE FROM event_images WHERE event <= ? AND (SELECT session FROM session_events WHERE id = event) = ?"
    await sql.rows(query, through, session)


async def traces_between(sql: Sql, session: int, start: datetime, end: datetime) -> list[Trace]:
    return await traces.where(sql, "session = ? AND at BETWEEN ? AND ?", session, start, end)


async def traces_after(sql: Sql, last: int, limit: int) -> list[Trace]:
    return await traces.where(sql, "id > ? ORDER BY id LIMIT ?", last, limit)
