"""The assistant's turns. A trace is added when its turn starts, so one that was killed is seen as unfinished."""

from collections.abc import Iterable
from typing import Any

from msgspec.structs import asdict, replace

from dawnpost.core.assistant.traces import Proposal, Status, Trace, token_count
from dawnpost.state.sql import Sql, among


async def add(sql: Sql, trace: Trace) -> Trace:
    return replace(trace, id=await sql.insert("traces", asdict(trace) | {"id": None}))


async def save(sql: Sql, trace: Trace) -> None:
    await sql.update("traces", trace.id, {"turn": trace.turn, "running": False})


async def is_running(sql: Sql, trace: Trace) -> bool:
    return bool(await sql.value("SELECT running FROM traces WHERE id = ?", trace.id))


async def users(sql: Sql, traces: Iterable[int]) -> list[int]:
    """The user who asked, for each of these traces that is still stored."""
    rows = await sql.rows("SELECT user FROM traces WHERE id IN (SELECT value FROM json_each(?))", among(traces))
    return [user for (user,) in rows]


async def claim_sharing(sql: Sql, trace: Trace) -> bool:
    """Marks an answer as shared. True only the first time."""
    return bool(await sql.rows("UPDATE traces SET shared = 1 WHERE id = ? AND NOT shared RETURNING id", trace.id))


async def get(sql: Sql, viewer: int, trace: int) -> Trace | None:
    return next(iter(await where(sql, "id = ? AND audience IN (0, ?)", trace, viewer)), None)


async def latest(sql: Sql, viewer: int, limit: int) -> list[Trace]:
    return await where(sql, "audience IN (0, ?) ORDER BY id DESC LIMIT ?", viewer, limit)


async def where(sql: Sql, condition: str, *values: object) -> list[Trace]:
    """The traces that meet a condition, which comes from code. One that cannot be read is left out."""
    return await sql.readable(Trace, f"SELECT * FROM traces WHERE {condition}", *values, mend=_mend)


def _mend(row: dict[str, Any]) -> None:
    """Give tools' names and counts of tokens their types. A database of format 8 holds them as the model sent them."""
    turns = [row["turn"]]
    for turn in turns:
        turns += turn.get("consulted", ())
        for use in turn.get("tools", ()):
            use["name"] = use["name"] if isinstance(use["name"], str) else "?"
        turn["usage"] = {
            name: (count or 0) if name == "usd" else token_count(count) for name, count in turn.get("usage", {}).items()
        }


# Proposed changes. A change of status is a conditional update, so that of two clicks one wins.


async def add_proposal(sql: Sql, proposal: Proposal) -> Proposal:
    row = asdict(proposal) | {"id": None, "description": str(proposal.description)}
    return replace(proposal, id=await sql.insert("proposals", row))


async def proposals_of(sql: Sql, viewer: int, trace: int) -> list[Proposal]:
    query = "SELECT * FROM proposals WHERE trace = ? AND audience IN (0, ?) ORDER BY id"
    return await sql.all(Proposal, query, trace, viewer)


async def claim_proposal(sql: Sql, proposal: Proposal, before: Status, after: Status) -> bool:
    query = "UPDATE proposals SET status = ? WHERE id = ? AND status = ? RETURNING id"
    return bool(await sql.rows(query, after, proposal.id, before))


async def settle_proposal(sql: Sql, proposal: Proposal) -> None:
    outcome = {"status": proposal.status, "receipt": str(proposal.receipt), "undo": proposal.undo}
    await sql.update("proposals", proposal.id, outcome | {"own_words": proposal.own_words})
