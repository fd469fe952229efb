"""Messages waiting for Discord. A row is written with the work that made it, and delivered as a separate step."""

import os
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from dawnpost.core.candidates import DeliveryCursor
from dawnpost.core.dates.runs import DeliveryStatus
from dawnpost.core.documents import Document
from dawnpost.core.errors import Phrase
from dawnpost.core.people import DESK
from dawnpost.state import candidates, live_messages
from dawnpost.state.sql import Sql, among

_OWNER = "coalesce(nullif(audience, 0), (SELECT audience FROM runs WHERE runs.id = run), 0)"
_JOB = "(SELECT job FROM runs WHERE runs.id = run)"
_OUTGOING = f"""SELECT *, (SELECT count(*) FROM outbox_parts WHERE outbox = id) AS parts_sent, {_OWNER} AS owner,
    {_JOB} AS job, coalesce((SELECT revision FROM live_messages WHERE outbox = id), 0) AS revision FROM outbox"""


class Queued(Struct, frozen=True, kw_only=True):
    """Where a message is going, without its content."""

    id: int
    channel: int | None
    """None is the desk's channel or, for a row with an audience, that user's DM."""
    audience: int
    """Whose view it shows."""
    owner: int
    """Who may know of it: its audience, or else that of its run."""
    job: str | None
    error: Phrase | None
    """Why the last try failed."""


class Outgoing(Queued, frozen=True, kw_only=True):
    nonce: str
    document: Document
    told: DeliveryCursor | None
    expires_at: datetime | None
    attempts: int
    first_tried_at: datetime | None
    """Set before the first send. From then on, Discord may hold a part that we have no record of."""
    retry_at: datetime | None
    parts_sent: int
    revision: int
    """How often it has been redrawn."""


class _Tried(Struct, frozen=True):
    id: int
    error: Phrase


class Backlog(Struct, frozen=True):
    count: int
    oldest: datetime | None
    error: Phrase | None


async def add(
    sql: Sql,
    document: Document,
    now: datetime,
    *,
    channel: int | None = None,
    audience: int = DESK,
    told: DeliveryCursor | None = None,
    run: int | None = None,
    expires_at: datetime | None = None,
    held_until: datetime | None = None,
    topic: str = "",
) -> None:
    """`told` is recorded only when the message has arrived. A held message does not age, or hold up others.

    With a `topic`, `live_messages.redraw` can change it later.
    """
    nonce = os.urandom(9).hex()
    row: dict[str, object] = {"nonce": nonce, "channel": channel, "document": document, "told": told, "run": run}
    if held_until:
        row |= {"status": "held", "retry_at": held_until}
        expires_at = expires_at and expires_at + (held_until - now)
    message = await sql.insert("outbox", row | {"created_at": now, "expires_at": expires_at, "audience": audience})
    if topic:
        await sql.insert("live_messages", {"outbox": message, "topic": topic})


async def any_to_release(sql: Sql, now: datetime) -> bool:
    return bool(await sql.value("SELECT 1 FROM outbox WHERE status = 'held' AND retry_at <= ? LIMIT 1", now))


async def release(sql: Sql, now: datetime) -> None:
    await sql.rows(
        "UPDATE outbox SET status = 'pending', created_at = ?1 WHERE status = 'held' AND retry_at <= ?1", now
    )


async def supersede(sql: Sql, job: str, now: datetime) -> None:
    """A job's scheduled news that is still unsent is not worth sending once it has been gathered anew.

    One that was tried is first looked for in its channel.
    """
    query = """UPDATE outbox SET expires_at = ?, status = iif(first_tried_at IS NULL, 'expired', status)
        WHERE run IN (SELECT id FROM runs WHERE job = ? AND slot IS NOT NULL)
        AND status IN ('held', 'pending') AND told IS NOT NULL"""
    await sql.rows(query, now, job)


async def news_in_doubt(sql: Sql, job: str) -> bool:
    """Whether Discord may already have a message of this job that is not yet recorded as told."""
    query = """SELECT 1 FROM outbox JOIN runs ON runs.id = run
        WHERE outbox.status = 'pending' AND told IS NOT NULL AND first_tried_at IS NOT NULL AND job = ?"""
    return bool(await sql.value(query, job))


async def queue(sql: Sql) -> list[Queued]:
    """A message whose error cannot be read is listed without it."""
    query = f"""SELECT id, channel, audience, NULL AS error, {_OWNER} AS owner, {_JOB} AS job FROM outbox
        WHERE status = 'pending' ORDER BY id"""
    if not (listed := await sql.readable(Queued, query)):
        return []
    tried = await sql.readable(_Tried, "SELECT id, error FROM outbox WHERE status = 'pending' AND error NOT NULL")
    errors = {each.id: each.error for each in tried}
    return [replace(each, error=errors.get(each.id)) for each in listed]


async def pending(sql: Sql) -> list[Outgoing]:
    return await sql.readable(Outgoing, f"{_OUTGOING} WHERE status = 'pending' ORDER BY id")


async def if_pending(sql: Sql, message: Queued) -> Outgoing | None:
    """As it is stored now."""
    return await sql.one(Outgoing, f"{_OUTGOING} WHERE status = 'pending' AND id = ?", message.id)


async def unsent(sql: Sql) -> list[Outgoing]:
    return await sql.all(Outgoing, f"{_OUTGOING} WHERE status IN ('pending', 'held')")


async def rewrite(sql: Sql, message: Outgoing, document: Document) -> None:
    await sql.update("outbox", message.id, {"document": document})
    await sql.rows("UPDATE live_messages SET first = NULL WHERE outbox = ?", message.id)


async def redirect(sql: Sql, message: Queued, channel: int | None, audience: int) -> None:
    """To another destination, where it begins again."""
    await sql.rows("DELETE FROM outbox_parts WHERE outbox = ?", message.id)
    fresh = {"nonce": os.urandom(9).hex(), "attempts": 0, **dict.fromkeys(("first_tried_at", "retry_at", "error"))}
    await sql.update("outbox", message.id, fresh | {"channel": channel, "audience": audience})


async def set_first_try(sql: Sql, message: Outgoing, at: datetime | None) -> None:
    """None says that Discord has nothing of it after all."""
    await sql.update("outbox", message.id, {"first_tried_at": at})
    await live_messages.set_shown(sql, message.id, message.revision)


async def record_part(sql: Sql, message: int, part: int, message_id: int) -> None:
    """Does nothing for a message whose reader was erased meanwhile."""
    query = "REPLACE INTO outbox_parts (outbox, part, message) SELECT id, ?, ? FROM outbox WHERE id = ?"
    await sql.rows(query, part, message_id, message)


async def postpone(sql: Sql, message: Outgoing, retry_at: datetime, error: Phrase) -> None:
    await sql.update("outbox", message.id, {"attempts": message.attempts + 1, "retry_at": retry_at, "error": error})


async def finish(sql: Sql, message: Queued, status: DeliveryStatus, error: Phrase | None = None) -> None:
    await sql.update("outbox", message.id, {"status": status, "error": error})
    if status == "sent" and isinstance(message, Outgoing) and message.told:
        await candidates.advance_cursor(sql, message.told)


async def last_dm_failed(sql: Sql, user: int) -> bool:
    query = """SELECT status = 'failed' FROM outbox WHERE audience = ? AND channel IS NULL
        AND status IN ('sent', 'failed') ORDER BY id DESC LIMIT 1"""
    return bool(await sql.value(query, user))


async def oldest_pending(sql: Sql) -> datetime | None:
    """Whoever it is for: only its age is shown."""
    oldest = await sql.value("SELECT min(created_at) FROM outbox WHERE status = 'pending'")
    return datetime.fromisoformat(oldest) if oldest else None


async def backlog(sql: Sql, viewer: int) -> Backlog:
    query = f"""SELECT count(*) AS count, min(created_at) AS oldest, error FROM outbox
        WHERE status = 'pending' AND {_OWNER} IN (0, ?)"""
    return await sql.one(Backlog, query, viewer) or Backlog(0, None, None)


async def latest_sent(sql: Sql, jobs: list[str], after: int, since: datetime) -> int | None:
    """The id of these jobs' latest message that has arrived, if it is above `after` and was made after `since`."""
    query = """SELECT max(outbox.id) FROM outbox JOIN runs ON runs.id = run WHERE outbox.id > ? AND created_at > ?
        AND outbox.status = 'sent' AND job IN (SELECT value FROM json_each(?))"""
    latest: int | None = await sql.value(query, after, since, among(jobs))
    return latest
