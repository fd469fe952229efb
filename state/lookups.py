"""What the assistant asks of the stored rows: whose words a ticket holds, which ones fit, what was delivered."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Literal

from msgspec import Struct

from dawnpost.core.candidates import Candidate
from dawnpost.core.dates.runs import Run
from dawnpost.core.tickets import Ticket, TicketEvent
from dawnpost.state.sql import Sql, among
from dawnpost.state.tickets import DueRange

RECENT = 500
"""Only this many of the latest candidates are read, so that a big desk is as quick as a new one."""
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


State = Literal["active", "closed", "opened", "overdue", "unassigned", "blocked", "started", "urgent", "due"]

_ACTIVE = "closed_at IS NULL"
_DUE = "iif(length(due) = 10, due BETWEEN ?4 AND ?5, due >= ?6 AND due < ?7)"
_STATES: dict[State, tuple[str, str]] = {
    "active": (_ACTIVE, "urgency, id"),
    "closed": ("closed_at >= ?8 AND closed_at < ?9", "closed_at DESC"),
    "opened": ("opened_at >= ?8 AND opened_at < ?9", "id DESC"),
    "overdue": (f"{_ACTIVE} AND {_DUE}", "urgency DESC"),
    "due": (f"{_ACTIVE} AND {_DUE}", "urgency, id"),
    "unassigned": (f"{_ACTIVE} AND assignee IS NULL", "urgency, id"),
    "blocked": ("status = 'blocked'", "updated_at DESC, id"),
    "started": ("status = 'in_progress'", "urgency, id"),
    "urgent": (f"{_ACTIVE} AND priority IN ('urgent', 'high')", "priority DESC, urgency, id"),
}


class Which(Struct, frozen=True):
    state: State
    period: DueRange
    """When they are due, or were closed or opened. The other states ignore it."""
    people: tuple[int, ...] = ()
    """Any of them is responsible."""
    labels: tuple[str, ...] = ()


async def tickets_where(sql: Sql, viewer: int, which: Which, limit: int) -> tuple[list[Ticket], int]:
    """The first tickets of that kind, and how many there are."""
    test, order = _STATES[which.state]
    if which.people:
        test += " AND responsible IN (SELECT value FROM json_each(?2))"
    if which.labels:
        test += " AND EXISTS (SELECT 1 FROM json_each(CAST(labels AS TEXT)) JOIN json_each(?3) USING (value))"
    rows, period = f"FROM tickets WHERE audience IN (0, ?1) AND {test}", which.period
    values = (viewer, among(which.people), among(which.labels), *period, period.start.value, period.end.value)
    found = await sql.all(Ticket, f"SELECT * {rows} ORDER BY {order} LIMIT ?10", *values, limit)
    more = len(found) == limit and await sql.value(f"SELECT count(*) {rows} LIMIT ?10", *values, 1)
    return found, more or len(found)


async def workloads(sql: Sql, viewer: int) -> list[tuple[int | None, int]]:
    """Each assignee with their number of active tickets, the busiest first."""
    query = f"SELECT assignee, count(*) FROM tickets WHERE audience IN (0, ?) AND {_ACTIVE} GROUP BY 1 ORDER BY 2 DESC"
    return [(user, count) for user, count in await sql.rows(query, viewer)]


class Step(TicketEvent, frozen=True, kw_only=True):
    """A line of some ticket's history."""

    ticket: int


async def activity(
    sql: Sql, viewer: int, kinds: Sequence[str], start: datetime, end: datetime, people: Sequence[int], limit: int
) -> list[Step]:
    """What was done to tickets in that time, by these people or by anyone. The latest first."""
    query = """SELECT step.* FROM (SELECT * FROM ticket_events ORDER BY id DESC LIMIT 5000) AS step
        JOIN tickets ON tickets.id = ticket WHERE audience IN (0, ?1) AND at >= ?2 AND at < ?3
        AND kind IN (SELECT value FROM json_each(?4)) AND (?5 = '[]' OR actor IN (SELECT value FROM json_each(?5)))
        ORDER BY step.id DESC LIMIT ?6"""
    return await sql.all(Step, query, viewer, start, end, among(kinds), among(people), limit)


async def latest_new(sql: Sql, viewer: int, after: int, limit: int) -> list[Candidate]:
    """The undecided candidates that are news since that id: the latest read first, each in its source's order."""
    query = f"SELECT * FROM (SELECT * {_NEW} ORDER BY id DESC LIMIT ?) ORDER BY found_at DESC, id LIMIT ?"
    return await sql.all(Candidate, query, after, viewer, RECENT, limit)


async def latest_from(sql: Sql, viewer: int, sources: Iterable[str], limit: int) -> list[int]:
    """The ids of the last candidates that these sources found, if they are among the desk's latest."""
    query = """SELECT id FROM (SELECT id, source, audience FROM candidates ORDER BY id DESC LIMIT ?)
        WHERE audience IN (0, ?) AND source IN (SELECT value FROM json_each(?)) LIMIT ?"""
    return [row[0] for row in await sql.rows(query, RECENT, viewer, among(sources), limit)]


async def count_new(sql: Sql, viewer: int, after: int) -> int:
    """Counts the new candidates after that id, up to `RECENT`."""
    return int(await sql.value(f"SELECT count(*) FROM (SELECT 1 {_NEW} LIMIT ?)", after, viewer, RECENT))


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
