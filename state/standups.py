"""Stand-ups, the turns in them, and the work on shared tickets that fills a turn in."""

from collections.abc import Iterable
from datetime import date, datetime

from msgspec.structs import asdict, replace

from dawnpost.core.standups import Fact, Standup, Turn
from dawnpost.core.tickets import ISSUE_AGENT
from dawnpost.state.sql import Sql, among

MOST_FACTS = 50
"""Of each kind."""
_VISIBLE = "(audience IN (0, ?1) OR user = ?1)"
_TURNS = "standup_turns AS turn JOIN standups ON standups.id = standup"


async def get(sql: Sql, standup: int) -> Standup | None:
    return await sql.one(Standup, "SELECT * FROM standups WHERE id = ?", standup)


async def of_day(sql: Sql, job: str, day: date) -> Standup | None:
    return await sql.one(Standup, "SELECT * FROM standups WHERE job = ? AND day = ?", job, day)


async def latest(sql: Sql, job: str, until: date) -> Standup | None:
    """The job's last stand-up of that day or before, or a later one that was called early."""
    query = "SELECT * FROM standups WHERE job = ? AND (day <= ? OR called_at NOT NULL) ORDER BY day DESC LIMIT 1"
    return await sql.one(Standup, query, job, until)


async def between(sql: Sql, viewer: int, first: date, last: date) -> list[Standup]:
    """Those that have begun, the latest first."""
    query = "SELECT * FROM standups WHERE audience IN (0, ?) AND day BETWEEN ? AND ? AND posted ORDER BY day DESC, id"
    return await sql.readable(Standup, query, viewer, first, last)


async def to_keep_up(sql: Sql, first: date) -> list[Standup]:
    """Those since that day, and older ones that have lost an answer."""
    query = "SELECT * FROM standups WHERE day >= ? UNION SELECT * FROM standups WHERE stale ORDER BY day, id"
    return await sql.readable(Standup, query, first)


async def is_stale(sql: Sql, standup: Standup) -> bool:
    return bool(await sql.value("SELECT stale FROM standups WHERE id = ?", standup.id))


async def add(sql: Sql, standup: Standup, users: Iterable[int]) -> Standup:
    added = replace(standup, id=await sql.insert("standups", asdict(standup) | {"id": None}))
    await join(sql, added, users)
    return added


async def update(sql: Sql, standup: Standup, **changes: object) -> None:
    await sql.update("standups", standup.id, changes)


async def join(sql: Sql, standup: Standup, users: Iterable[int]) -> None:
    query = "INSERT OR IGNORE INTO standup_turns (standup, user) VALUES (?, ?)"
    await sql.many(query, ((standup.id, user) for user in users))


async def turns(sql: Sql, standup: Standup) -> list[Turn]:
    """A stand-up's turns, in the order of their answers."""
    return await sql.readable(
        Turn, "SELECT * FROM standup_turns WHERE standup = ? ORDER BY answered_at, id", standup.id
    )


async def turn(sql: Sql, turn_id: int) -> Turn | None:
    return await sql.one(Turn, "SELECT * FROM standup_turns WHERE id = ?", turn_id)


async def update_turn(sql: Sql, changed: Turn, **changes: object) -> None:
    await sql.update("standup_turns", changed.id, changes)


async def turn_before(sql: Sql, standup: Standup, user: int, *, answered: bool) -> Turn | None:
    """The user's last earlier turn that they answered, or else that they were asked for."""
    test = "answered_at" if answered else "asked_at"
    query = f"SELECT turn.* FROM {_TURNS} WHERE job = ? AND day < ? AND user = ? AND {test} NOT NULL ORDER BY day DESC"
    return await sql.one(Turn, f"{query} LIMIT 1", standup.job, standup.day, user)


async def is_overtaken(sql: Sql, standup: Standup, user: int) -> bool:
    """Whether the user has been asked for a later stand-up of the job, or has answered one."""
    query = (
        f"SELECT 1 FROM {_TURNS} WHERE job = ? AND day > ? AND user = ? AND coalesce(asked_at, answered_at) NOT NULL"
    )
    return bool(await sql.value(query, standup.job, standup.day, user))


async def answered(
    sql: Sql, viewer: int, users: Iterable[int], first: date, last: date, limit: int
) -> list[tuple[Standup, Turn]]:
    """The answers of those days, by these users or by anyone. The latest first."""
    query = f"""SELECT turn.* FROM {_TURNS} WHERE {_VISIBLE} AND answered_at NOT NULL AND day BETWEEN ?3 AND ?4
        AND (?2 = '[]' OR user IN (SELECT value FROM json_each(?2))) ORDER BY day DESC, answered_at LIMIT ?5"""
    found = await sql.readable(Turn, query, viewer, among(users), first, last, limit)
    query = "SELECT * FROM standups WHERE id IN (SELECT value FROM json_each(?))"
    held = {each.id: each for each in await sql.readable(Standup, query, among({each.standup for each in found}))}
    return [(held[each.standup], each) for each in found if each.standup in held]


async def tickets_seen(sql: Sql, viewer: int, ids: Iterable[int]) -> set[int]:
    query = "SELECT id FROM tickets WHERE audience IN (0, ?) AND id IN (SELECT value FROM json_each(?))"
    return {ticket for (ticket,) in await sql.rows(query, viewer, among(ids))}


async def work_of(sql: Sql, user: int, start: datetime, end: datetime) -> list[Fact]:
    """What the user closed and noted in that time, and has under way, among the tickets that all may see."""
    closed = """SELECT 'closed' AS kind, title, id AS ticket FROM tickets
        WHERE closed_at > ?2 AND closed_at <= ?3 AND +status = 'done' AND +audience = 0 AND (
            SELECT (actor = ?1 AND agent != ?5) OR assignee IS ?1 FROM ticket_events
            WHERE ticket = tickets.id AND kind = 'close' ORDER BY id DESC
        ) ORDER BY closed_at LIMIT ?4"""
    noted = """SELECT 'noted' AS kind, title, ticket, max(step.id),
            json_extract(CAST(detail AS TEXT), '$.text') AS text
        FROM (SELECT * FROM ticket_events ORDER BY id DESC LIMIT 5000) AS step JOIN tickets ON tickets.id = ticket
        WHERE actor = ?1 AND agent = '' AND kind IN ('note', 'decision') AND at > ?2 AND at <= ?3 AND audience = 0
        GROUP BY ticket ORDER BY max(step.id) LIMIT ?4"""
    standing = """SELECT iif(status = 'blocked', 'blocked', 'started') AS kind, title, id AS ticket,
            iif(status = 'blocked', blocked_reason, '') AS text
        FROM tickets WHERE closed_at IS NULL AND responsible = ? AND audience = 0 AND status = ?
        ORDER BY urgency, id LIMIT ?"""
    facts = await sql.all(Fact, closed, user, start, end, MOST_FACTS, ISSUE_AGENT)
    facts += await sql.all(Fact, noted, user, start, end, MOST_FACTS)
    for status in ("in_progress", "blocked"):
        facts += await sql.all(Fact, standing, user, status, MOST_FACTS)
    return facts
