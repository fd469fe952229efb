"""Stores alerts, and finds those that are open, due to be told of, or of a period."""

from collections.abc import Iterable
from datetime import datetime

from msgspec import Struct
from msgspec.structs import asdict, astuple, replace

from dawnpost.core.alerts import Alert, Origin
from dawnpost.state.sql import Sql, among

WORST_FIRST = """status = 'resolved', status != 'firing', status != 'resolved' AND severity != 'critical', id DESC"""

_OPEN = "alerts INDEXED BY alerts_open WHERE status != 'resolved'"
_SAVE = f"UPDATE alerts SET {', '.join(f'{name} = ?' for name in Alert.__struct_fields__)} WHERE id = ?"


class Listing(Struct, frozen=True):
    """The first few alerts of a list, and how long it is."""

    first: list[Alert] = []
    total: int = 0


async def add(sql: Sql, alert: Alert) -> Alert:
    return replace(alert, id=await sql.insert("alerts", asdict(alert) | {"id": None}))


async def save(sql: Sql, alerts: Iterable[Alert]) -> None:
    """Saves alerts, and marks the messages that show them as out of date."""
    listed = list(alerts)
    await sql.many(_SAVE, ((*astuple(each), each.id) for each in listed))
    query = """UPDATE alert_posts SET stale = 1
        WHERE id IN (SELECT post FROM posted_alerts WHERE alert IN (SELECT value FROM json_each(?)))"""
    await sql.rows(query, among(each.id for each in listed))


async def get(sql: Sql, viewer: int, alert: int) -> Alert | None:
    return await sql.one(Alert, "SELECT * FROM alerts WHERE id = ? AND audience IN (0, ?)", alert, viewer)


async def latest(sql: Sql, origin: Origin, keys: Iterable[str]) -> dict[str, Alert]:
    """The latest alert of each of these keys. One of another audience is not this origin's to continue."""
    query = """SELECT * FROM alerts WHERE id IN (SELECT max(id) FROM alerts INDEXED BY alerts_key
        WHERE origin = ? AND key IN (SELECT value FROM json_each(?)) AND audience = ? GROUP BY key)"""
    return {each.key: each for each in await sql.readable(Alert, query, origin.stored, among(keys), origin.audience)}


async def open_of(sql: Sql, origin: Origin, keys: Iterable[str]) -> list[Alert]:
    query = """SELECT * FROM alerts INDEXED BY alerts_key
        WHERE origin = ? AND key IN (SELECT value FROM json_each(?)) AND status != 'resolved'"""
    return await sql.readable(Alert, query, origin.stored, among(keys))


async def listed(sql: Sql, viewer: int, *, resolved: bool = False, limit: int = -1, offset: int = 0) -> Listing:
    """The open alerts, the worst first, and with `resolved` the others after them."""
    where = f"{'alerts WHERE true' if resolved else _OPEN} AND audience IN (0, ?)"
    return await _listing(sql, where, (viewer,), limit, offset)


async def cleared_since(sql: Sql, viewer: int, since: datetime, limit: int = -1) -> Listing:
    """The alerts that were resolved since then, the latest first."""
    return await _listing(sql, "alerts WHERE resolved_at > ? AND audience IN (0, ?)", (since, viewer), limit, 0)


async def _listing(sql: Sql, where: str, values: tuple[object, ...], limit: int, offset: int) -> Listing:
    query = f"SELECT * FROM {where} ORDER BY {WORST_FIRST} LIMIT ? OFFSET ?"
    first = await sql.readable(Alert, query, *values, limit, offset)
    is_whole = len(first) != limit and not offset
    return Listing(first, len(first) if is_whole else await sql.value(f"SELECT count(*) FROM {where}", *values))


async def fired_between(sql: Sql, viewer: int, start: datetime, end: datetime) -> list[Alert]:
    """The alerts that began in a period, oldest first."""
    query = "SELECT * FROM alerts WHERE fired_at >= ? AND fired_at < ? AND audience IN (0, ?) ORDER BY fired_at, id"
    return await sql.readable(Alert, query, start, end, viewer)


async def any_news(sql: Sql, viewer: int, since: datetime) -> bool:
    query = "SELECT 1 FROM alerts WHERE (fired_at > ?1 OR resolved_at > ?1) AND audience IN (0, ?2) LIMIT 1"
    return bool(await sql.value(query, since, viewer))


async def any_due(sql: Sql, now: datetime) -> bool:
    query = """SELECT EXISTS (SELECT 1 FROM alerts WHERE announce_at <= ?1)
        OR EXISTS (SELECT 1 FROM alerts WHERE status = 'firing' AND escalate_at <= ?1)"""
    return bool(await sql.value(query, now))


async def to_announce(sql: Sql, now: datetime) -> list[Alert]:
    return await sql.readable(Alert, "SELECT * FROM alerts WHERE announce_at <= ? ORDER BY +id", now)


async def to_escalate(sql: Sql, now: datetime) -> list[Alert]:
    query = "SELECT * FROM alerts WHERE status = 'firing' AND escalate_at <= ? ORDER BY +id"
    return await sql.readable(Alert, query, now)


async def with_closed_ticket(sql: Sql, key_prefix: str) -> list[Alert]:
    """The open alerts whose key starts so, and whose ticket is closed or gone."""
    query = f"""SELECT * FROM {_OPEN} AND key GLOB ? || '*'
        AND NOT EXISTS (SELECT 1 FROM tickets WHERE id = ticket AND closed_at IS NULL)"""
    return await sql.readable(Alert, query, key_prefix)


async def prune(sql: Sql, before: datetime) -> None:
    await sql.rows("DELETE FROM alerts WHERE resolved_at < ?", before)
    await sql.rows("DELETE FROM alert_posts WHERE NOT EXISTS (SELECT 1 FROM posted_alerts WHERE post = id)")
