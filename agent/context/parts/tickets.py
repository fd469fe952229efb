"""The count of tickets, those that the question names, and the blocked and pressing ones when it is about tickets."""

from dawnpost.agent.context import words
from dawnpost.agent.context.items import tickets as items
from dawnpost.agent.context.part import Part, Priority
from dawnpost.agent.context.question import Question
from dawnpost.core.assistant.pack import LeftOut, Route
from dawnpost.core.tickets import ACTIVE, Ticket
from dawnpost.desk.desk import Desk
from dawnpost.state import lookups, tickets

_BLOCKED = 15
_LISTED = 10
_FOUND = 3


async def gather(desk: Desk, question: Question, route: Route) -> list[Part]:
    sql, viewer, say = desk.db.read, question.viewer, desk.texts.plain
    counts = await tickets.count_active(sql, viewer)
    named = {number: await tickets.get(sql, viewer, number) for number in route.tickets}
    shown = {number for number, ticket in named.items() if ticket}
    parts = [
        Part(
            priority=Priority.POINTED_AT,
            compartment="working_state",
            items=await items.of(desk, list(filter(None, named.values())), whole=True),
            summary=[
                say("evidence.ticket_counts", counts={status: counts.get(status, 0) for status in ACTIVE}),
                *(say("evidence.no_ticket", id=number) for number in named if number not in shown),
            ],
        )
    ]
    if named:
        return parts
    ids = await lookups.tickets_named(sql, viewer, words.keywords(question.text), _FOUND)
    found = [ticket for number in ids if (ticket := await tickets.get(sql, viewer, number))]
    if "tickets" not in route.domains or route.risk_level == "medium":
        return [*parts, Part(priority=Priority.RELATED, compartment="working_state", items=await items.of(desk, found))]
    listed: list[Ticket] = [*found, *await tickets.in_view(sql, viewer, "blocked", _BLOCKED)]
    listed += await lookups.tickets_of(sql, viewer, question.actor.id, _LISTED)
    listed += await tickets.in_view(sql, viewer, "active", _LISTED)
    listed = list({ticket.id: ticket for ticket in listed}.values())
    others = sum(counts.values()) - sum(ticket.active for ticket in listed)
    left_out = [LeftOut(say("context.origin.tickets"), others, "limit")] if others > 0 else []
    return [*parts, Part(compartment="working_state", items=await items.of(desk, listed), left_out=left_out)]
