"""Messages that are edited in place. Each was added to the outbox with a topic, by which it is redrawn."""

from datetime import datetime

from msgspec import Struct

from dawnpost.core.documents import Document
from dawnpost.state.sql import Sql

_LIVE = """SELECT id, topic, revision, nonce, channel, audience, created_at, document,
    coalesce(first, document) AS first, (SELECT job FROM runs WHERE runs.id = run) AS job
    FROM live_messages JOIN outbox ON id = outbox"""
STANDING = "status IN ('held', 'pending', 'sent')"
_OUTDATED = f"SELECT id FROM live_messages JOIN outbox ON id = outbox WHERE topic = ? AND {STANDING} AND document != ?"


class Live(Struct, frozen=True, kw_only=True):
    id: int
    topic: str
    revision: int
    nonce: str
    channel: int | None
    audience: int
    created_at: datetime
    job: str | None
    document: Document
    first: Document
    """As it was added."""

    @property
    def is_blanked(self) -> bool:
        """Whether forgetting has emptied it, and it has not been redrawn since."""
        return self.document == Document(None)


async def redraw(sql: Sql, topic: str, document: Document) -> None:
    """Gives the topic's messages this document. One that has not been sent yet goes out as it is now."""
    for (message,) in await sql.rows(_OUTDATED, topic, document):
        await redraw_one(sql, message, document)


async def differs(sql: Sql, topic: str, document: Document) -> bool:
    """Whether `redraw` would change anything."""
    return bool(await sql.rows(_OUTDATED, topic, document))


async def redraw_one(sql: Sql, message: int, document: Document) -> None:
    query = """UPDATE live_messages SET revision = revision + 1,
        first = coalesce(first, (SELECT document FROM outbox WHERE id = ?1)) WHERE outbox = ?1"""
    await sql.rows(query, message)
    await sql.update("outbox", message, {"document": document})


async def last_status(sql: Sql, topic: str) -> str | None:
    """The outbox's status of the topic's last message, or None if it has none."""
    query = "SELECT status FROM live_messages JOIN outbox ON id = outbox WHERE topic = ? ORDER BY id DESC LIMIT 1"
    status: str | None = await sql.value(query, topic)
    return status


async def listed(sql: Sql, prefix: str, since: datetime) -> list[Live]:
    """The messages, sent or to be sent, that were made since then and whose topic starts so. Oldest first."""
    query = f"{_LIVE} WHERE topic >= ?1 AND topic < ?1 || char(1114111) AND {STANDING} AND created_at >= ?2"
    return await sql.readable(Live, f"{query} ORDER BY id", prefix, since)


async def stale(sql: Sql) -> list[int]:
    """The ids of the sent messages that show an earlier drawing."""
    query = """SELECT id FROM live_messages CROSS JOIN outbox ON id = outbox
        WHERE shown != revision AND status = 'sent' ORDER BY outbox"""
    return [message for (message,) in await sql.rows(query)]


async def get(sql: Sql, message: int) -> Live | None:
    return next(iter(await sql.readable(Live, f"{_LIVE} WHERE id = ?", message)), None)


async def parts(sql: Sql, message: Live) -> list[int]:
    """Discord's ids of its parts, in order."""
    query = "SELECT message FROM outbox_parts WHERE outbox = ? ORDER BY part"
    return [part for (part,) in await sql.rows(query, message.id)]


async def drop_part(sql: Sql, message: Live, part: int) -> None:
    await sql.rows("DELETE FROM outbox_parts WHERE outbox = ? AND part = ?", message.id, part)


async def set_shown(sql: Sql, message: int, revision: int) -> None:
    await sql.rows("UPDATE live_messages SET shown = ? WHERE outbox = ?", revision, message)


async def drop(sql: Sql, message: Live) -> None:
    await sql.rows("DELETE FROM live_messages WHERE outbox = ?", message.id)
