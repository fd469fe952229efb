"""Reads past conversations across sessions."""

from collections.abc import Sequence

from dawnpost.core.assistant.sessions import SessionEvent
from dawnpost.state.sql import Sql, among


async def events(sql: Sql, viewer: int, ids: Sequence[int]) -> list[SessionEvent]:
    """In the order given."""
    query = """SELECT e.* FROM json_each(?) AS wanted CROSS JOIN session_events e ON e.id = wanted.value
        WHERE audience IN (0, ?) ORDER BY wanted.key"""
    return await sql.all(SessionEvent, query, among(ids), viewer)
