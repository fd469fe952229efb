"""What the assistant asks of the stored rows: whose words a ticket holds, what a question names, what was delivered."""

from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct

from dawnpost.core.candidates import Candidate
from dawnpost.core.dates.runs import Run
from dawnpost.core.tickets import Ticket
from dawnpost.state.sql import Sql, among

RECENT = 500
"""A question's words are looked for in this many of the latest rows, so that a big desk is as quick as a new one."""
_NEW = "FROM candidates WHERE status = 'candidate' AND id > ? AND audience IN (0, ?) AND NOT imported"


class Authorship(Struct, frozen=True):
    ticket: int
    authors: tuple[int, ...]
    outside: bool
    """It was made from a candidate, or an agent or a webhook wrote in it."""


async def of_tickets(sql: Sql, tickets: Sequence[Ticket]) -> dict[int, Authorship]:
    query = """SELECT value AS ticket,
        CAST((SELECT json_group_array(DISTINCT actor) FROM ticket_events WHERE ticket = value) AS BLOB) AS authors,
        EXISTS (SELECT 1 FROM candidates WHERE ticket = value)
        OR EXISTS (SELECT 1 FROM ticket_events WHERE ticket = value AND agent != '') AS outside FROM json_each(?)"""
    return {each.ticket: each for each in await sql.all(Authorship, query, among(each.id for each in tickets))}


async def tickets_of(sql: Sql, viewer: int, user: int, limit: int, offset: int = 0) -> list[Ticket]:
    """The active tickets that a user is responsible for, also where the viewer is the whole desk."""
    query = """SELECT * FROM tickets WHERE audience IN (0, ?) AND closed_at IS NULL AND responsible = ?
        ORDER BY urgency, id LIMIT ? OFFSET ?"""
    return await sql.all(Ticket, query, viewer, user, limit, offset)


async def tickets_named(sql: Sql, viewer: int, words: Sequence[str], limit: int) -> list[int]:
    """The ids of tickets whose titles have these words, the best match first."""
    rows = "SELECT id, title FROM tickets WHERE audience IN (0, ?1) ORDER BY id DESC LIMIT ?2"
    return await _named(sql, rows, viewer, words, limit)


async def candidates_named(sql: Sql, viewer: int, words: Sequence[str], limit: int) -> list[int]:
    """The ids of candidates whose titles have these words.

    It searches the latest of each status, since what the user applied to may be far older than the newest finds.
    """
    latest = "SELECT * FROM (SELECT id, title FROM candidates WHERE status = '{}' AND audience IN (0, ?1) {})"
    statuses = ("applied", "watch", "dismissed", "candidate")
    rows = " UNION ALL ".join(latest.format(status, "ORDER BY id DESC LIMIT ?2") for status in statuses)
    return await _named(sql, rows, viewer, words, limit)


async def latest_new(sql: Sql, viewer: int, after: int, limit: int) -> list[Candidate]:
    """The undecided candidates that are news since that id: the latest read first, each in its source's order."""
    query = f"SELECT * FROM (SELECT * {_NEW} ORDER BY id DESC LIMIT ?) ORDER BY found_at DESC, id LIMIT ?"
    return await sql.all(Candidate, query, after, viewer, RECENT, limit)


async def count_new(sql: Sql, viewer: int, after: int) -> int:
    """Counts the new candidates after that id, up to `RECENT`."""
    return int(await sql.value(f"SELECT count(*) FROM (SELECT 1 {_NEW} LIMIT ?)", after, viewer, RECENT))


async def _named(sql: Sql, rows: str, viewer: int, words: Sequence[str], limit: int) -> list[int]:
    if not words:
        return []
    score = " + ".join(f"(title LIKE ?{number})" for number in range(4, 4 + len(words)))
    query = f"SELECT id FROM ({rows}) WHERE {score} ORDER BY {score} DESC, id DESC LIMIT ?3"
    return [row[0] for row in await sql.rows(query, viewer, RECENT, limit, *(f"%{word}%" for word in words))]


async def delivered(
    sql: Sql, viewer: int, hidden: Sequence[str], since: datetime, until: datetime, limit: int
) -> list[Run]:
    """Each job's last run of the period whose message arrived, or is on its way. The latest first."""
    query = """SELECT *, max(id) FROM (
            SELECT *, (SELECT status FROM outbox WHERE run = recent.id ORDER BY id DESC) AS delivery
            FROM (SELECT * FROM runs WHERE audience IN (0, ?) ORDER BY id DESC LIMIT 200) AS recent
            WHERE text != '' AND finished_at BETWEEN ? AND ? AND job NOT IN (SELECT value FROM json_each(?))
        ) WHERE delivery IN ('sent', 'pending') GROUP BY job ORDER BY id DESC LIMIT ?"""
    return await sql.all(Run, query, viewer, since, until, among(hidden), limit)
