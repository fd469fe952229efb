"""Each user's own zone, language, quiet hours and notices, and the notices that they have had."""

from datetime import datetime

from msgspec import Struct
from msgspec.structs import asdict

from dawnpost.core.settings import Language
from dawnpost.state.sql import Sql


class Preferences(Struct, frozen=True):
    """None keeps the desk's own."""

    user: int
    timezone: str | None = None
    language: Language | None = None
    quiet_hours: str | None = None
    """Empty for none at all."""
    notice_minutes: tuple[int, ...] = ()


async def get(sql: Sql, user: int) -> Preferences:
    return await sql.one(Preferences, "SELECT * FROM preferences WHERE user = ?", user) or Preferences(user)


async def everyone(sql: Sql) -> dict[int, Preferences]:
    return {each.user: each for each in await sql.all(Preferences, "SELECT * FROM preferences")}


async def save(sql: Sql, preferences: Preferences) -> None:
    await sql.insert("preferences", asdict(preferences), replace=True)


async def was_noticed(sql: Sql, user: int, duty: str, due: datetime, minutes: int) -> bool:
    """At that distance from the due time, or nearer."""
    query = "SELECT 1 FROM due_notices WHERE user = ? AND duty = ? AND due = ? AND minutes <= ?"
    return bool(await sql.value(query, user, duty, due, minutes))


async def record_notice(sql: Sql, user: int, duty: str, due: datetime, minutes: int, now: datetime) -> None:
    await sql.rows("DELETE FROM due_notices WHERE due < ?", now)
    await sql.insert("due_notices", {"user": user, "duty": duty, "due": due, "minutes": minutes})
