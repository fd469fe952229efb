"""Conversations and their events. An event is never changed once it is added."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from msgspec.structs import asdict, replace

from dawnpost.core.assistant.sessions import Image, Session, SessionEvent
from dawnpost.state.sql import Sql, among


async def get(sql: Sql, viewer: int, session: int) -> Session | None:
    return await sql.one(Session, "SELECT * FROM sessions WHERE id = ? AND audience IN (0, ?)", session, viewer)


async def current(sql: Sql, place: str, user: int, audience: int) -> Session | None:
    query = "SELECT * FROM sessions WHERE place = ? AND user = ? AND audience = ? AND ended_at IS NULL"
    return await sql.one(Session, query, place, user, audience)


async def current_or_new(
    sql: Sql, place: str, user: int, audience: int, now: datetime, ticket: int | None = None
) -> Session:
    if session := await current(sql, place, user, audience):
        return session
    session = Session(id=0, place=place, user=user, ticket=ticket, started_at=now, last_at=now, audience=audience)
    return replace(session, id=await sql.insert("sessions", asdict(session) | {"id": None}))


async def end(sql: Sql, place: str, user: int, now: datetime) -> None:
    """Ends the user's sessions in that place, and the one that is shared there."""
    query = "UPDATE sessions SET ended_at = ? WHERE place = ? AND user IN (0, ?) AND ended_at IS NULL"
    await sql.rows(query, now, place, user)


async def append(sql: Sql, event: SessionEvent) -> SessionEvent | None:
    """Stores an event.

    Only for `desk.sessions.store`, which redacts. None when the session has that external id already.
    """
    row = asdict(event) | {"id": None}
    query = f"INSERT OR IGNORE INTO session_events ({', '.join(row)}) VALUES ({', '.join('?' * len(row))}) RETURNING id"
    added = await sql.value(query, *row.values())
    return replace(event, id=added) if added else None


async def attach(sql: Sql, event: int, images: Iterable[Image]) -> None:
    await sql.many(
        "INSERT INTO event_images VALUES (?, ?, ?)", ((event, each.media_type, each.data) for each in images)
    )


async def touch(sql: Sql, session: int, at: datetime) -> None:
    await sql.rows("UPDATE sessions SET last_at = max(last_at, ?) WHERE id = ?", at, session)


async def latest(sql: Sql, viewer: int, session: int, limit: int, after: int = 0) -> list[SessionEvent]:
    """The last events past the event `after`, oldest first."""
    query = "SELECT * FROM session_events WHERE session = ? AND id > ? AND audience IN (0, ?) ORDER BY id DESC LIMIT ?"
    return (await sql.all(SessionEvent, query, session, after, viewer, limit))[::-1]


async def past_events(sql: Sql, viewer: int, ids: Sequence[int]) -> list[SessionEvent]:
    """Reads past conversations across sessions.

    In the order given.
    """
    query = """SELECT e.* FROM json_each(?) AS wanted CROSS JOIN session_events e ON e.id = wanted.value
        WHERE audience IN (0, ?) ORDER BY wanted.key"""
    return await sql.all(SessionEvent, query, among(ids), viewer)
