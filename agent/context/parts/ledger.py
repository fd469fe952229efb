"""The ledger of each ticket that the question is about, and that ticket's skill."""

from dawnpost.agent.context.items import ledger as items
from dawnpost.agent.context.part import Part, Priority
from dawnpost.agent.context.parts import skills
from dawnpost.agent.context.question import Question
from dawnpost.core.assistant.pack import Route
from dawnpost.core.ledger import Ledger
from dawnpost.desk.desk import Desk
from dawnpost.state import ledger, tickets


async def gather(desk: Desk, question: Question, route: Route) -> list[Part]:
    parts: list[Part] = []
    for number in route.tickets:
        if ticket := await tickets.get(desk.db.read, question.viewer, number):
            parts += parts_of(desk, await ledger.of(desk.db.read, ticket))
            if ticket.skill and ticket.skill not in route.skills:
                parts.append(skills.part_with(desk, (ticket.skill,)))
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
