"""Who has set a reminder for whom, and who takes none from whom."""

from datetime import datetime

from msgspec import Struct
from msgspec.structs import asdict

from dawnpost.state.sql import Sql


class Sent(Struct, frozen=True):
    job: str
    batch: int
    """The same for the copies of one reminder."""
    audience: int
    """The sender."""
    user: int
    role: int | None
    sent_at: datetime


async def add(sql: Sql, sent: Sent) -> None:
    await sql.insert("sent_reminders", asdict(sent))


async def of_job(sql: Sql, job: str) -> Sent | None:
    return await sql.one(Sent, "SELECT * FROM sent_reminders WHERE job = ?", job)


async def by(sql: Sql, sender: int) -> list[Sent]:
    """The records of what that user has sent, the latest first."""
    return await sql.readable(Sent, "SELECT * FROM sent_reminders WHERE audience = ? ORDER BY batch DESC, user", sender)


async def prune(sql: Sql, before: datetime) -> None:
    """Deletes the older records whose jobs are gone."""
    query = "DELETE FROM sent_reminders WHERE sent_at < ? AND job NOT IN (SELECT 'reminder#' || id FROM added_jobs)"
    await sql.rows(query, before)


async def muted_by(sql: Sql, user: int) -> list[int]:
    return [sender for (sender,) in await sql.rows("SELECT sender FROM muted_senders WHERE user = ?", user)]


async def set_muted(sql: Sql, user: int, sender: int, muted: bool) -> None:
    query = (
        "REPLACE INTO muted_senders VALUES (?, ?)"
        if muted
        else "DELETE FROM muted_senders WHERE user = ? AND sender = ?"
    )
    await sql.rows(query, user, sender)
