"""Rows of the briefing that someone has put off or ticked off."""

from datetime import UTC, datetime

from msgspec import Struct
from msgspec.structs import asdict

from dawnpost.core.people import DESK
from dawnpost.state.sql import Sql

FOR_GOOD = datetime(9999, 1, 1, tzinfo=UTC)


class Snooze(Struct, frozen=True):
    key: str
    user: int
    """Who pressed it. `DESK` when that was not recorded; such a one holds for everyone."""
    until: datetime
    shared: bool
    """It holds for the shared view too."""

    @property
    def is_tick(self) -> bool:
        return self.until == FOR_GOOD

    def holds_for(self, viewer: int) -> bool:
        return self.shared if viewer == DESK else self.user in (DESK, viewer)


async def put(sql: Sql, snooze: Snooze) -> None:
    await sql.insert("snoozes", asdict(snooze), replace=True)


async def remove(sql: Sql, key: str, user: int) -> None:
    await sql.rows("DELETE FROM snoozes WHERE key = ? AND user IN (0, ?)", key, user)


async def unshare(sql: Sql, key: str) -> None:
    """Ends these snoozes for the shared view. Each still holds for the person who pressed it."""
    await sql.rows("UPDATE snoozes SET shared = 0 WHERE key = ?", key)


async def in_force(sql: Sql, viewer: int, now: datetime) -> list[Snooze]:
    """The viewer's own and the shared snoozes that still hold, the longest last."""
    query = "SELECT * FROM snoozes WHERE (shared OR user = ?) AND until > ? ORDER BY until, user"
    return await sql.all(Snooze, query, viewer, now)
