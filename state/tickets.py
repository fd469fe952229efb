"""Tickets and their history."""

from collections.abc import Iterable, Sequence
from datetime import date, datetime, tzinfo
from typing import Any, Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import asdict, replace

from dawnpost.core.tickets import ACTIVE, Priority, Status, Ticket, TicketEvent
from dawnpost.core.time import When
from dawnpost.state.sql import Sql, among

View = Literal["mine", "active", "blocked", "closed", "all"]

_VISIBLE = "SELECT * FROM tickets WHERE audience IN (0, ?1)"
_VIEWS: dict[View, str] = {
    "mine": "AND closed_at IS NULL AND responsible = ?1 ORDER BY urgency, id",
    "active": "AND closed_at IS NULL ORDER BY urgency, id",
    "blocked": "AND status = 'blocked' ORDER BY updated_at DESC, id",
    "closed": "AND closed_at IS NOT NULL ORDER BY closed_at DESC, id DESC",
    "all": "ORDER BY id",
}
_HEADING = "id, title, iif(unverified, 'unverified', status), priority, due, assignee, responsible, audience"

_ACTIVE = "FROM tickets WHERE audience IN (0, ?1) AND closed_at IS NULL"
_WHOLE_DAY, _TIMED = f"{_ACTIVE} AND length(due) = 10", f"{_ACTIVE} AND length(due) = 25"
_PRESSING = (f"{_WHOLE_DAY} AND due BETWEEN ?2 AND ?3", f"{_TIMED} AND due >= ?4 AND due < ?5")
_EARLIER = (f"{_WHOLE_DAY} AND due < ?2", f"{_TIMED} AND due < ?4")


class Heading(Struct, frozen=True):
    """As much of a ticket as a line of a list shows, which is much quicker to read than the whole."""

    id: int
    title: str
    standing: str
    priority: Priority
    due: When | None
    assignee: int | None
    responsible: int
    audience: int


class DueRange(NamedTuple):
    """A range of due dates for one reader.

    Days and moments have their own bounds, as `due_at` is in the desk's zone.
    """

    first_day: date
    last_day: date
    start: When
    end: When
    """Exclusive."""


def _columns(ticket: Ticket, zone: tzinfo) -> dict[str, object]:
    columns = asdict(ticket) | {"due_at": ticket.due.end(zone) if ticket.due else None}
    del columns["id"]
    return columns


async def add(sql: Sql, ticket: Ticket, zone: tzinfo) -> Ticket:
    """Stores a new ticket and returns it with its id."""
    return replace(ticket, id=await sql.insert("tickets", _columns(ticket, zone)))


async def save(sql: Sql, ticket: Ticket, zone: tzinfo) -> None:
    await sql.update("tickets", ticket.id, _columns(ticket, zone))


async def get(sql: Sql, viewer: int, ticket_id: int) -> Ticket | None:
    return await sql.one(Ticket, f"{_VISIBLE} AND id = ?2", viewer, ticket_id)


async def of_thread(sql: Sql, viewer: int, thread: int) -> Ticket | None:
    return await sql.one(Ticket, f"{_VISIBLE} AND thread = ?2", viewer, thread)


def _in_view(columns: str, view: View) -> str:
    labelled = "AND (?4 = '' OR ?4 IN (SELECT value FROM json_each(CAST(labels AS TEXT))))"
    return f"SELECT {columns} FROM tickets WHERE audience IN (0, ?1) {labelled} {_VIEWS[view]} LIMIT ?2 OFFSET ?3"


async def in_view(
    sql: Sql, viewer: int, view: View, limit: int = -1, offset: int = 0, *, label: str = ""
) -> list[Ticket]:
    return await sql.all(Ticket, _in_view("*", view), viewer, limit, offset, label)


async def headings(
    sql: Sql, viewer: int, view: View, limit: int = -1, offset: int = 0, *, label: str = ""
) -> list[Heading]:
    return _headings(await sql.rows(_in_view(_HEADING, view), viewer, limit, offset, label))


def _headings(rows: Iterable[Sequence[Any]]) -> list[Heading]:
    return [
        Heading(number, title, standing, priority, due and When.from_iso(due), assignee, responsible, audience)
        for number, title, standing, priority, due, assignee, responsible, audience in rows
    ]


async def labels(sql: Sql, viewer: int) -> list[str]:
    """The labels in use, the most used first."""
    query = """SELECT value FROM tickets, json_each(CAST(labels AS TEXT)) WHERE audience IN (0, ?)
        GROUP BY value ORDER BY count(*) DESC, value"""
    return [row[0] for row in await sql.rows(query, viewer)]


async def waiting(sql: Sql) -> list[Ticket]:
    """The active tickets that have blockers, whoever may see them: a close must release them all."""
    return await sql.readable(Ticket, "SELECT * FROM tickets WHERE blocked_by != x'5b5d' AND closed_at IS NULL")


async def waiting_for(sql: Sql, viewer: int, blocker: int) -> list[Ticket]:
    query = f"{_VISIBLE} AND blocked_by != x'5b5d' AND closed_at IS NULL ORDER BY id"
    return [each for each in await sql.all(Ticket, query, viewer) if blocker in each.blocked_by]


async def matching(sql: Sql, viewer: int, typed: str, *, active: bool | None, limit: int) -> list[Ticket]:
    """Finds tickets by part of the title or the start of the id, for autocomplete."""
    query = f"""{_VISIBLE} AND (?2 IS NULL OR (closed_at IS NULL) = ?2)
        AND (instr(lower(title), lower(?3)) OR instr(id, ?3) = 1)
        ORDER BY id = ?3 DESC, closed_at IS NULL DESC, updated_at DESC LIMIT ?4"""
    return await sql.all(Ticket, query, viewer, active, typed, limit)


_WANTED = "id NOT IN (SELECT value FROM json_each(?6))"


def _first_of_each(parts: Sequence[str]) -> str:
    return " UNION ALL ".join(
        f"SELECT * FROM (SELECT {_HEADING} {each} AND {_WANTED} ORDER BY due, urgency, id LIMIT ?7)" for each in parts
    )


def _count_of_all(parts: Sequence[str]) -> str:
    return " + ".join(f"(SELECT count(*) {each} AND {_WANTED})" for each in parts)


async def pressing(sql: Sql, viewer: int, period: DueRange, but: list[int], most: int | None) -> list[Heading]:
    """The tickets due in the period: up to `most` that are due on a whole day, and as many due at a moment."""
    return _headings(await sql.rows(_first_of_each(_PRESSING), viewer, *period, among(but), most or -1))


async def due_before(sql: Sql, viewer: int, period: DueRange, but: list[int], most: int | None) -> list[Heading]:
    """As `pressing`, for those due before the period."""
    return _headings(await sql.rows(_first_of_each(_EARLIER), viewer, *period, among(but), most or -1))


async def count_pressing(sql: Sql, viewer: int, period: DueRange, but: list[int]) -> tuple[int, int]:
    """How many are due in the period, and how many were due before it."""
    [(count, earlier)] = await sql.rows(
        f"SELECT {_count_of_all(_PRESSING)}, {_count_of_all(_EARLIER)}", viewer, *period, among(but)
    )
    return count, earlier


async def urgent(sql: Sql, viewer: int) -> list[Heading]:
    return _headings(
        await sql.rows(f"SELECT {_HEADING} {_ACTIVE} AND priority = 'urgent' ORDER BY urgency, id", viewer)
    )


async def active_among(sql: Sql, viewer: int, ids: list[int]) -> list[Heading]:
    query = f"SELECT {_HEADING} {_ACTIVE} AND id IN (SELECT value FROM json_each(?2))"
    return _headings(await sql.rows(query, viewer, among(ids))) if ids else []


async def count_active(sql: Sql, viewer: int) -> dict[Status, int]:
    query = """SELECT status, sum(count) FROM status_counts
        WHERE kind = 'tickets' AND audience IN (0, ?) GROUP BY status"""
    return {status: count for status, count in await sql.rows(query, viewer) if status in ACTIVE}


async def opened_between(sql: Sql, viewer: int, start: datetime, end: datetime) -> list[Ticket]:
    return await sql.all(Ticket, f"{_VISIBLE} AND opened_at > ?2 AND opened_at <= ?3 ORDER BY id", viewer, start, end)


async def closed_between(sql: Sql, viewer: int, start: datetime, end: datetime) -> list[Ticket]:
    """The tickets that were done or cancelled in that period."""
    query = f"{_VISIBLE} AND closed_at > ?2 AND closed_at <= ?3 ORDER BY closed_at"
    return await sql.all(Ticket, query, viewer, start, end)


async def writings(sql: Sql, viewer: int) -> dict[tuple[int, str], list[str]]:
    """The notes and the decisions, by ticket and kind."""
    query = """SELECT ticket, kind, json_extract(CAST(detail AS TEXT), '$.text') FROM ticket_events
        JOIN tickets ON tickets.id = ticket WHERE kind IN ('note', 'decision') AND audience IN (0, ?)
        ORDER BY ticket_events.id"""
    written: dict[tuple[int, str], list[str]] = {}
    for ticket_id, kind, text in await sql.rows(query, viewer):
        written.setdefault((ticket_id, kind), []).append(text)
    return written


async def record(sql: Sql, ticket_id: int, event: TicketEvent) -> None:
    await sql.insert("ticket_events", {"ticket": ticket_id, **asdict(event)})


async def history(sql: Sql, ticket: Ticket) -> list[TicketEvent]:
    """A ticket's events, oldest first. It takes a ticket, not an id, so the caller has passed the audience filter."""
    return await sql.all(TicketEvent, "SELECT * FROM ticket_events WHERE ticket = ? ORDER BY id", ticket.id)
