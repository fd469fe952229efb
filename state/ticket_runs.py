"""The runs of runners on tickets."""

from datetime import datetime

from msgspec.structs import asdict, replace

from dawnpost.core.ticket_runs import RunLine, TicketRun
from dawnpost.core.tickets import Ticket
from dawnpost.state import key_values, tickets
from dawnpost.state.sql import Sql

RESTORED = "ticket_runs.restored"
"""The key that is true from a restore until the runs' messages have been redrawn."""


async def get(sql: Sql, run_id: int) -> TicketRun | None:
    return await sql.one(TicketRun, "SELECT * FROM ticket_runs WHERE id = ?", run_id)


async def latest(sql: Sql, ticket: Ticket) -> TicketRun | None:
    return await sql.one(TicketRun, "SELECT * FROM ticket_runs WHERE ticket = ? ORDER BY id DESC LIMIT 1", ticket.id)


async def unfinished(sql: Sql) -> list[TicketRun]:
    """The runs that have not ended, the oldest first."""
    return await sql.readable(TicketRun, "SELECT * FROM ticket_runs WHERE ended_at IS NULL ORDER BY id")


async def recent(sql: Sql, viewer: int, since: datetime) -> list[tuple[TicketRun, Ticket]]:
    """Each ticket's latest run, if it is under way or has ended since then and the viewer may see it. Oldest first."""
    query = """SELECT * FROM ticket_runs AS run WHERE (ended_at IS NULL OR ended_at > ?)
        AND id = (SELECT max(id) FROM ticket_runs WHERE ticket = run.ticket) ORDER BY id"""
    runs = await sql.readable(TicketRun, query, since)
    return [(run, ticket) for run in runs if (ticket := await tickets.get(sql, viewer, run.ticket))]


async def lines(sql: Sql, viewer: int, since: datetime) -> list[RunLine]:
    return [RunLine(each.id, each.title, run.runner, run.state) for run, each in await recent(sql, viewer, since)]


async def ticket_of(sql: Sql, run: TicketRun) -> Ticket | None:
    """A run's ticket, whoever may see it. It is for the background work, which serves every audience."""
    return await sql.one(Ticket, "SELECT * FROM tickets WHERE id = ?", run.ticket)


async def save(sql: Sql, run: TicketRun) -> TicketRun:
    run = replace(run, version=run.version + 1)
    return replace(run, id=await sql.insert("ticket_runs", asdict(run) | {"id": run.id or None}, replace=True))


async def is_from_outside(sql: Sql, ticket: Ticket) -> bool:
    """Whether it was made of a feed's or a monitor's words, whoever clicked."""
    query = "SELECT 1 FROM candidates WHERE ticket = ?1 UNION SELECT 1 FROM alerts WHERE ticket = ?1"
    return bool(await sql.value(query, ticket.id))


async def awaits_thread(sql: Sql, run: TicketRun) -> bool:
    return bool(await sql.value("SELECT 1 FROM wanted_threads WHERE ticket = ?", run.ticket))


async def stop_all(sql: Sql, now: datetime) -> None:
    """Stops the unfinished runs of a restored backup, which may have been pushed since."""
    await sql.rows("UPDATE ticket_runs SET ending = 'stopped', ended_at = ? WHERE ended_at IS NULL", now)
    await key_values.put(sql, RESTORED, True)
