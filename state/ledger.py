"""The rows that belong to a ticket. Reads take the ticket, which a caller only has through the audience filter."""

from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct
from msgspec.structs import asdict, replace

from dawnpost.core import codec
from dawnpost.core.checks import CheckResult
from dawnpost.core.tickets import Artifact, Closing, Ledger, Ticket, Work
from dawnpost.state import tickets
from dawnpost.state.sql import Sql


class WantedThread(Struct, frozen=True):
    ticket: int
    since: datetime


async def of(sql: Sql, ticket: Ticket) -> Ledger:
    return Ledger(
        ticket,
        await tickets.history(sql, ticket),
        await results(sql, ticket) if ticket.checks else [],
        await sql.all(Artifact, "SELECT * FROM artifacts WHERE ticket = ? ORDER BY id", ticket.id),
        await closing(sql, ticket) if ticket.checks else None,
        await work(sql, ticket),
    )


async def results(sql: Sql, ticket: Ticket) -> list[CheckResult]:
    stored = await sql.value("SELECT results FROM check_results WHERE ticket = ?", ticket.id)
    return codec.convert(stored or [], list[CheckResult])


async def save_results(sql: Sql, ticket: Ticket, latest: Sequence[CheckResult]) -> None:
    await sql.insert("check_results", {"ticket": ticket.id, "results": latest}, replace=True)


async def closing(sql: Sql, ticket: Ticket) -> Closing | None:
    return await sql.one(Closing, "SELECT * FROM closings WHERE ticket = ?", ticket.id)


async def due_closings(sql: Sql, now: datetime) -> list[Closing]:
    return await sql.readable(Closing, "SELECT * FROM closings WHERE next_at <= ? ORDER BY next_at", now)


async def save_closing(sql: Sql, request: Closing) -> None:
    await sql.insert("closings", asdict(request), replace=True)


async def drop_closing(sql: Sql, ticket_id: int) -> None:
    await sql.rows("DELETE FROM closings WHERE ticket = ?", ticket_id)


async def add_artifact(sql: Sql, artifact: Artifact, copy: bytes | None) -> Artifact:
    columns = asdict(artifact)
    del columns["id"]
    artifact_id = await sql.insert("artifacts", columns)
    if copy is not None:
        await sql.insert("artifact_copies", {"artifact": artifact_id, "bytes": copy})
    return replace(artifact, id=artifact_id)


async def artifact(sql: Sql, viewer: int, artifact_id: int) -> Artifact | None:
    query = """SELECT artifacts.* FROM artifacts JOIN tickets ON tickets.id = ticket
        WHERE artifacts.id = ? AND audience IN (0, ?)"""
    return await sql.one(Artifact, query, artifact_id, viewer)


async def set_final(sql: Sql, of: Artifact, final: bool) -> None:
    await sql.update("artifacts", of.id, {"final": final})


async def drop_artifact(sql: Sql, dropped: Artifact) -> None:
    await sql.rows("DELETE FROM artifacts WHERE id = ?", dropped.id)


async def copy_of(sql: Sql, kept: Artifact) -> bytes | None:
    rows = await sql.rows("SELECT bytes FROM artifact_copies WHERE artifact = ?", kept.id)
    return bytes(rows[0][0]) if rows else None


async def want_thread(sql: Sql, ticket: Ticket, now: datetime) -> None:
    await sql.rows("INSERT OR IGNORE INTO wanted_threads VALUES (?, ?)", ticket.id, now)


async def wanted_threads(sql: Sql) -> list[WantedThread]:
    return await sql.all(WantedThread, "SELECT * FROM wanted_threads ORDER BY ticket")


async def drop_wanted_thread(sql: Sql, ticket: Ticket) -> None:
    await sql.rows("DELETE FROM wanted_threads WHERE ticket = ?", ticket.id)


async def thread_is_gone(sql: Sql, thread: int) -> bool:
    """Whether Discord answered the last message for it with "unknown channel"."""
    error = await sql.value("SELECT error FROM outbox WHERE channel = ? ORDER BY id DESC LIMIT 1", thread)
    return bool(error and error["key"] == "discord.no_channel")


async def concerns_others(sql: Sql, ticket: Ticket) -> bool:
    """Whether anyone but its opener has a part in it, or anything of the desk's leads to it."""
    query = """SELECT 1 FROM ticket_events WHERE ticket = ?1 AND actor != ?2
        UNION SELECT 1 FROM closings WHERE ticket = ?1 AND actor != ?2
        UNION SELECT 1 FROM wanted_threads WHERE ticket = ?1
        UNION SELECT 1 FROM candidates WHERE ticket = ?1 AND audience != ?2"""
    waited_for = any(
        ticket.id in each.blocked_by and each.audience != ticket.opened_by for each in await tickets.waiting(sql)
    )
    shared = ticket.thread or ticket.responsible != ticket.opened_by or waited_for
    return bool(shared or await sql.rows(query, ticket.id, ticket.opened_by))


async def work(sql: Sql, ticket: Ticket) -> Work | None:
    return await sql.one(Work, "SELECT * FROM ticket_work WHERE ticket = ?", ticket.id)


async def waiting_work(sql: Sql) -> list[Work]:
    """The assistant's unfinished work on tickets, the oldest first."""
    return await sql.readable(Work, "SELECT * FROM ticket_work ORDER BY id")


async def save_work(sql: Sql, under_way: Work) -> None:
    await sql.insert("ticket_work", asdict(under_way) | {"id": under_way.id or None}, replace=True)


async def drop_work(sql: Sql, ticket_id: int) -> None:
    await sql.rows("DELETE FROM ticket_work WHERE ticket = ?", ticket_id)
