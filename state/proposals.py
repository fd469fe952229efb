"""Proposed changes. A change of status is a conditional update, so that of two clicks one wins."""

from msgspec.structs import asdict, replace

from dawnpost.core.assistant.proposals import Proposal, Status
from dawnpost.state.sql import Sql


async def add(sql: Sql, proposal: Proposal) -> Proposal:
    row = asdict(proposal) | {"id": None, "description": str(proposal.description)}
    return replace(proposal, id=await sql.insert("proposals", row))


async def of_trace(sql: Sql, viewer: int, trace: int) -> list[Proposal]:
    query = "SELECT * FROM proposals WHERE trace = ? AND audience IN (0, ?) ORDER BY id"
    return await sql.all(Proposal, query, trace, viewer)


async def claim(sql: Sql, proposal: Proposal, before: Status, after: Status) -> bool:
    query = "UPDATE proposals SET status = ? WHERE id = ? AND status = ? RETURNING id"
    return bool(await sql.rows(query, after, proposal.id, before))


async def settle(sql: Sql, proposal: Proposal) -> None:
    outcome = {"status": proposal.status, "receipt": str(proposal.receipt), "undo": proposal.undo}
    await sql.update("proposals", proposal.id, outcome | {"own_words": proposal.own_words})
