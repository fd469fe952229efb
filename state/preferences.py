"""Each user's own zone, language, quiet hours and notices, and the notices that they have had."""

from datetime import datetime

from msgspec import Struct

from dawnpost.core.settings import Language
from dawnpost.state.sql import Sql

_PREFERENCES = """SELECT user, max(zone) AS timezone, max(language) AS language, max(quiet_hours) AS quiet_hours,
        coalesce(max(notice_minutes), CAST('[]' AS BLOB)) AS notice_minutes,
        coalesce(max(event_minutes), CAST('[]' AS BLOB)) AS event_minutes
    FROM (SELECT user, NULL AS zone, NULL AS language, quiet_hours, notice_minutes, event_minutes FROM preferences
        UNION ALL
        SELECT audience, json_extract(CAST(claims AS TEXT), '$.zone'), json_extract(CAST(claims AS TEXT), '$.language'),
            NULL, NULL, NULL
        FROM memories INDEXED BY memories_profile WHERE form = 'profile' AND status = 'active' AND session IS NULL)"""


class Preferences(Struct, frozen=True):
    """A user's own settings; None means the desk's. The zone and the language come from their profile in memory."""

    user: int
    timezone: str | None = None
    language: Language | None = None
    quiet_hours: str | None = None
    """Empty for none at all."""
    notice_minutes: tuple[int, ...] = ()
    event_minutes: tuple[int, ...] = ()
    """How long before each timed event they want a DM."""


async def get(sql: Sql, user: int) -> Preferences:
    return await sql.one(Preferences, f"{_PREFERENCES} WHERE user = ? GROUP BY user", user) or Preferences(user)


async def everyone(sql: Sql) -> dict[int, Preferences]:
    return {each.user: each for each in await sql.readable(Preferences, f"{_PREFERENCES} GROUP BY user")}


async def save_hours(sql: Sql, own: Preferences) -> None:
    """Saves a user's quiet hours and notice times."""
    row = {"user": own.user, "quiet_hours": own.quiet_hours, "notice_minutes": own.notice_minutes}
    await sql.insert("preferences", row | {"event_minutes": own.event_minutes}, replace=True)


async def was_noticed(sql: Sql, user: int, duty: str, due: datetime, minutes: int) -> bool:
    """Whether the user already had a notice of this duty at that distance from the due time, or nearer."""
    query = "SELECT 1 FROM due_notices WHERE user = ? AND duty = ? AND due = ? AND minutes <= ?"
    return bool(await sql.value(query, user, duty, due, minutes))


async def record_notice(sql: Sql, user: int, duty: str, due: datetime, minutes: int, now: datetime) -> None:
    await sql.rows("DELETE FROM due_notices WHERE due < ?", now)
    await sql.insert("due_notices", {"user": user, "duty": duty, "due": due, "minutes": minutes}, replace=True)
