"""Each user's last import: what was accepted, between its preview and their click, and how to take it back."""

from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from datetime import datetime

from msgspec import Struct
from msgspec.structs import asdict

from dawnpost.core import codec
from dawnpost.core.candidates import Status
from dawnpost.core.imports import Seen, Skipped, TicketFile
from dawnpost.core.memory.records import Memory
from dawnpost.core.tickets import Ticket
from dawnpost.state import key_values
from dawnpost.state.database import Database
from dawnpost.state.sql import Sql, among


class Accepted(Struct, frozen=True):
    candidates: list[Seen] = []
    memories: list[Memory] = []
    tickets: TicketFile | None = None
    skipped: list[Skipped] = []
    """Of the candidates or memories, for the receipt."""


class TicketStep(Struct, frozen=True):
    id: int
    last_event: int
    """If its history has grown past this, someone has worked on it since."""
    before: Ticket | None
    """None for one that the import added."""


class CandidateStep(Struct, frozen=True):
    id: int
    status: Status
    before: tuple[Status, bool] | None
    """Its status, and whether it counted as imported. None for one that the import added."""


class Undo(Struct, frozen=True):
    last_event: int = 0
    """The tickets' last before the import."""
    tickets: list[TicketStep] = []
    candidates: list[CandidateStep] = []
    memories: list[int] = []


class _Rehearsed(Exception):
    """Rolls the preview's transaction back."""


@asynccontextmanager
async def attempt(db: Database, *, for_real: bool) -> AsyncIterator[Sql]:
    """A transaction that is rolled back unless `for_real`."""
    with suppress(_Rehearsed):
        async with db.transaction() as sql:
            yield sql
            if not for_real:
                raise _Rehearsed


async def keep(sql: Sql, user: int, accepted: Accepted) -> int:
    return await sql.insert("imports", {"user": user, **asdict(accepted)}, replace=True)


async def take(sql: Sql, user: int, import_id: int) -> Accepted | None:
    """Removes a waiting import and returns it. Only one caller gets it."""
    return await sql.one(Accepted, "DELETE FROM imports WHERE id = ? AND user = ? RETURNING *", import_id, user)


async def keep_undo(sql: Sql, user: int, now: datetime, undo: Undo) -> int:
    return await sql.insert("import_undos", {"user": user, "at": now, "undo": undo}, replace=True)


async def take_undo(sql: Sql, user: int, undo_id: int) -> Undo | None:
    undo = await sql.value("DELETE FROM import_undos WHERE id = ? AND user = ? RETURNING undo", undo_id, user)
    return codec.convert(undo, Undo) if undo else None


async def desk_id(sql: Sql) -> str:
    return await key_values.get(sql, "desk.id", str) or ""


async def origins(sql: Sql, viewer: int) -> dict[str, list[int]]:
    """The imported tickets, oldest first, by each mark of the row that they came from."""
    query = """SELECT origin.value, ticket FROM ticket_events JOIN tickets ON tickets.id = ticket,
        json_each(CAST(detail AS TEXT), '$.origins') AS origin
        WHERE kind = 'import' AND audience IN (0, ?) ORDER BY ticket"""
    marked: dict[str, list[int]] = {}
    for origin, ticket in await sql.rows(query, viewer):
        marked.setdefault(origin, []).append(ticket)
    return marked


async def without_origin(sql: Sql) -> set[int]:
    """The tickets that were imported before the marks of their rows were kept."""
    query = """SELECT ticket FROM ticket_events WHERE kind = 'import'
        AND NOT EXISTS (SELECT 1 FROM json_each(CAST(detail AS TEXT)) WHERE key IN ('origins', 'set'))"""
    return {row[0] for row in await sql.rows(query)}


async def last_event(sql: Sql) -> int:
    return int(await sql.value("SELECT coalesce(max(id), 0) FROM ticket_events"))


async def touched_since(sql: Sql, viewer: int, event: int) -> dict[int, int]:
    """The last event of each ticket that has one past `event`."""
    query = """SELECT ticket, max(ticket_events.id) FROM ticket_events JOIN tickets ON tickets.id = ticket
        WHERE ticket_events.id > ? AND audience IN (0, ?) GROUP BY ticket"""
    return {row[0]: row[1] for row in await sql.rows(query, event, viewer)}


async def drop_events(sql: Sql, ticket: int, after: int) -> None:
    await sql.rows("DELETE FROM ticket_events WHERE ticket = ? AND id > ?", ticket, after)


async def drop_tickets(sql: Sql, ids: list[int]) -> None:
    await sql.rows("DELETE FROM tickets WHERE id IN (SELECT value FROM json_each(?))", among(ids))


async def candidate_states(sql: Sql) -> dict[int, tuple[Status, bool]]:
    """The status of each of the desk's candidates, and whether it counts as imported."""
    rows = await sql.rows("SELECT id, status, imported FROM candidates WHERE audience = 0")
    return {number: (status, bool(imported)) for number, status, imported in rows}


async def restore_candidates(sql: Sql, steps: Iterable[CandidateStep]) -> None:
    """Puts candidates back as they were before an import.

    One that the import added is deleted, unless a source has listed it since, or it has a ticket.
    """
    query = "UPDATE candidates SET status = ?, imported = ? WHERE id = ?"
    steps = list(steps)
    await sql.many(query, ((*(each.before or ("candidate", False)), each.id) for each in steps))
    query = """DELETE FROM candidates WHERE id IN (SELECT value FROM json_each(?)) AND ticket IS NULL AND NOT by_hand
        AND NOT EXISTS (SELECT 1 FROM sightings WHERE candidate = candidates.id)"""
    await sql.rows(query, among(each.id for each in steps if not each.before))
