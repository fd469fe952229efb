"""How a ticket like this one was brought to a verified close."""

from dawnpost.agent.context.part import Part, Priority
from dawnpost.agent.context.question import Question
from dawnpost.core.assistant.evidence import EvidenceItem
from dawnpost.core.assistant.pack import Route
from dawnpost.core.memory.dreams import likeness, title_terms
from dawnpost.core.tickets import Ticket
from dawnpost.desk.desk import Desk
from dawnpost.desk.memory import retrieval
from dawnpost.state import dreams, tickets
from dawnpost.state.search import items

_ALIKE = 0.4


async def gather(desk: Desk, question: Question, route: Route) -> list[Part]:
    ticket = await tickets.get(desk.db.read, question.viewer, route.tickets[0]) if route.tickets else None
    offered = await items_for(desk, question.viewer, ticket) if ticket else []
    return [Part(priority=Priority.RELATED, compartment="durable_memory", items=offered)]


async def items_for(desk: Desk, viewer: int, ticket: Ticket) -> list[EvidenceItem]:
    """At most one, and none for a ticket that is closed."""
    if not ticket.active:
        return []
    hits = await retrieval.find(desk, items.shelves("workflow", viewer), ticket.title, 10, by_meaning=False)
    found = await dreams.workflows(desk.db.read, viewer, [hit.item for hit in hits])
    return [
        EvidenceItem(
            text=desk.texts.plain("recall.workflow", workflow=each),
            origin=f"#{each.ticket}",
            captured_at=each.verified_at,
            source="ticket",
            freshness="unknown",
            trust="local_state",
            use_as="background",
            caveat=desk.texts.plain("recall.workflow_caveat"),
            # Its steps are notes, which anyone may have written or pasted.
            quotes_outside=True,
        )
        for each in found
        if likeness(title_terms(each.title), title_terms(ticket.title)) >= _ALIKE
    ][:1]
