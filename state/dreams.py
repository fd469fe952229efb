"""Dreaming's reports, its questions, and the workflows that it keeps."""

from collections.abc import Sequence
from datetime import datetime

from msgspec.structs import asdict

from dawnpost.core.memory.dreams import Dream, DreamQuestion, Walkthrough, Workflow
from dawnpost.core.people import DESK
from dawnpost.state.search import items
from dawnpost.state.sql import Sql, among

_OPEN = """SELECT q.* FROM dream_questions q LEFT JOIN memories m ON m.id = q.memory
    WHERE q.audience IN (SELECT value FROM json_each(?1)) AND expires_at > ?2
    AND (kind = 'skill' OR (m.status = 'active' AND m.confirmed_at < asked_at))"""


async def add(sql: Sql, dream: Dream) -> None:
    await sql.insert("dreams", asdict(dream), replace=True)


async def since(sql: Sql, viewer: int, moment: datetime) -> list[Dream]:
    """The dreams since that moment, the latest first."""
    query = "SELECT * FROM dreams WHERE audience IN (0, ?) AND at > ? ORDER BY at DESC, audience DESC"
    return await sql.all(Dream, query, viewer, moment)


async def activity(sql: Sql, moment: datetime) -> dict[int, int]:
    """How many sessions were active since then, for the desk and each user with any, a closed ticket or a memory."""
    query = """SELECT audience, count(*) FROM sessions
        WHERE last_at > ?1 AND place NOT LIKE 'import:%' GROUP BY audience
        UNION ALL SELECT audience, 0 FROM tickets WHERE closed_at > ?1
        UNION ALL SELECT 0, 0 UNION ALL SELECT DISTINCT audience, 0 FROM memories ORDER BY 2"""
    return {row[0]: row[1] for row in await sql.rows(query, moment)}


async def walkthroughs(sql: Sql, moment: datetime, sole_user: int, limit: int) -> list[Walkthrough]:
    """Questions and their answers since that moment, the latest first.

    Only from where the whole desk could read: on a desk of one, that user's channels.
    """
    query = """SELECT asked.text AS asked, answer.text AS answer, asked.at FROM sessions s
        JOIN session_events asked ON asked.session = s.id AND asked.role = 'user' AND NOT asked.outside
        JOIN session_events answer ON answer.role = 'assistant'
            AND answer.id = (SELECT min(id) FROM session_events WHERE session = s.id AND id > asked.id)
        WHERE s.audience IN (0, ?2) AND (place LIKE 'channel:%' OR place LIKE 'ticket:%' AND s.audience = 0)
            AND last_at > ?1 AND asked.at > ?1 AND answer.text GLOB '*2[.)] *'
        ORDER BY asked.id DESC LIMIT ?3"""
    return await sql.all(Walkthrough, query, moment, sole_user, limit)


async def ask(sql: Sql, question: DreamQuestion) -> None:
    await sql.insert("dream_questions", asdict(question) | {"id": None})


async def open_questions(sql: Sql, audiences: Sequence[int], now: datetime) -> list[DreamQuestion]:
    """The questions still waiting for an answer.

    One about a memory is answered by whatever confirms, replaces or forgets that memory.
    """
    return await sql.all(DreamQuestion, f"{_OPEN} ORDER BY q.id", among(audiences), now)


async def close(sql: Sql, question: DreamQuestion, now: datetime) -> None:
    await sql.update("dream_questions", question.id, {"expires_at": now})


async def asked_since(sql: Sql, audience: int, moment: datetime) -> list[DreamQuestion]:
    return await sql.all(
        DreamQuestion, "SELECT * FROM dream_questions WHERE audience = ? AND asked_at > ?", audience, moment
    )


async def most_put_to_anyone(sql: Sql, audience: int, moment: datetime) -> int:
    """The most questions put since then to any one person in this audience. An owner gets the desk's as well."""
    query = "SELECT audience, count(*) FROM dream_questions WHERE asked_at > ? GROUP BY audience"
    counts: dict[int, int] = {row[0]: row[1] for row in await sql.rows(query, moment)}
    desks = counts.pop(DESK, 0)
    return desks + (max(counts.values(), default=0) if audience == DESK else counts.get(audience, 0))


async def keep_workflow(sql: Sql, workflow: Workflow) -> None:
    await sql.rows("DELETE FROM workflows WHERE ticket = ?", workflow.ticket)
    await sql.insert("workflows", asdict(workflow))
    shelf = items.shelf("workflow", workflow.audience)
    item = items.Item(workflow.ticket, workflow.ticket, shelf, workflow.verified_at, workflow.title)
    await items.add(sql, "workflow", [item])


async def workflows(sql: Sql, viewer: int, tickets: Sequence[int]) -> list[Workflow]:
    """These tickets' workflows in the order given, less those whose ticket has been reopened since."""
    query = """SELECT w.* FROM json_each(?) AS wanted CROSS JOIN workflows w ON w.ticket = wanted.value
        JOIN tickets t ON t.id = w.ticket AND t.closed_at = w.verified_at
        WHERE w.audience IN (0, ?) ORDER BY wanted.key"""
    return await sql.all(Workflow, query, among(tickets), viewer)
