"""The ledger of each ticket that the question is about, and that ticket's skill."""

from dawnpost.agent.context.items import tickets as items
from dawnpost.agent.context.part import Part, Priority
from dawnpost.agent.context.parts import memories
from dawnpost.agent.context.resolving import Resolved
from dawnpost.core.assistant.evidence import EvidenceItem
from dawnpost.core.memory.dreams import likeness, title_terms
from dawnpost.core.tickets import Ledger, Ticket
from dawnpost.desk.desk import Desk
from dawnpost.desk.memory import retrieval
from dawnpost.state import dreams, ledger, tickets
from dawnpost.state.search import items as search_items


async def gather(desk: Desk, asked: Resolved) -> list[Part]:
    parts: list[Part] = []
    for number in asked.route.tickets:
        if ticket := await tickets.get(desk.db.read, asked.viewer, number):
            parts += parts_of(desk, await ledger.of(desk.db.read, ticket))
            if ticket.skill and ticket.skill not in asked.route.skills:
                parts.append(memories.skills_part(desk, (ticket.skill,)))
    return parts


def parts_of(desk: Desk, kept: Ledger) -> list[Part]:
    ticket = kept.ticket
    return [
        Part(
            compartment="working_state",
            items=items.binding(desk, kept),
            no_touch=ticket.no_touch,
            verification=items.verification(desk, ticket) if ticket.active else (),
        ),
        Part(items=[items.of_result(desk, ticket, result) for result in kept.results]),
        Part(
            # While the assistant works on it, they are all that its next step has of the last.
            priority=Priority.POINTED_AT if kept.work else Priority.RELATED,
            compartment="working_state",
            items=items.checkpoints(desk, kept),
        ),
        Part(
            priority=Priority.RELATED,
            compartment="artifact_context",
            items=[items.of_artifact(desk, each) for each in reversed(kept.artifacts)],
        ),
    ]


_ALIKE = 0.4


async def gather_workflows(desk: Desk, asked: Resolved) -> list[Part]:
    ticket = await tickets.get(desk.db.read, asked.viewer, asked.route.tickets[0]) if asked.route.tickets else None
    offered = await workflow_items(desk, asked.viewer, ticket) if ticket else []
    return [Part(priority=Priority.RELATED, compartment="durable_memory", items=offered)]


async def workflow_items(desk: Desk, viewer: int, ticket: Ticket) -> list[EvidenceItem]:
    """How a similar ticket reached a verified close, as evidence. At most one item, and none for a closed ticket."""
    if not ticket.active:
        return []
    hits = await retrieval.find(desk, search_items.shelves("workflow", viewer), ticket.title, 10, by_meaning=False)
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
