"""Tickets as evidence."""

from collections.abc import Sequence

from dawnpost.agent.context import words
from dawnpost.core.assistant.evidence import EvidenceItem
from dawnpost.core.tickets import Ticket
from dawnpost.desk.desk import Desk
from dawnpost.state import lookups, people, tickets

_NOTES = 5


async def of(desk: Desk, found: Sequence[Ticket], *, whole: bool = False) -> list[EvidenceItem]:
    """A line each; `whole` adds the details, the criteria and the latest notes."""
    if not found:
        return []
    sql, now = desk.db.read, desk.now()
    authorship, names = await lookups.of_tickets(sql, found), await people.names(sql)
    items = []
    for ticket in found:
        overdue = ticket.is_overdue(now, desk.zone)
        assignee = names.get(ticket.assignee or 0, "")
        text = desk.texts.plain("evidence.ticket", ticket=ticket, overdue=overdue, assignee=assignee)
        if whole:
            notes = [each for each in await tickets.history(sql, ticket) if each.kind == "note"][-_NOTES:]
            text += desk.texts.plain("evidence.ticket_body", ticket=ticket, notes=notes, names=names)
        written = authorship[ticket.id]
        item = EvidenceItem(
            text=text,
            origin=f"#{ticket.id}",
            captured_at=now,
            source="ticket",
            freshness="live",
            trust="local_state",
            authors=tuple(sorted({ticket.opened_by, ticket.responsible, *written.authors})),
            quotes_outside=written.outside,
            links=words.links_in(text) if whole else (),
        )
        items.append(item)
    return items
