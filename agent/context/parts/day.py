"""What today and the next days hold, so that "what is on today?" needs no tool."""

from dawnpost.agent.context import freshness
from dawnpost.agent.context.items import days
from dawnpost.agent.context.items import tickets as ticket_items
from dawnpost.agent.context.part import Part, Priority
from dawnpost.agent.context.question import Question
from dawnpost.agent.context.router import GENERAL
from dawnpost.core.assistant.evidence import EvidenceItem
from dawnpost.core.assistant.pack import LeftOut, Route
from dawnpost.desk.desk import Desk
from dawnpost.desk.sources import sources
from dawnpost.desk.today import overview
from dawnpost.state import tickets, webhooks

_TICKETS = 10
_LINES = 60
"""Of each kind; a desk with more has no room for them in a pack."""


async def gather(desk: Desk, question: Question, route: Route) -> list[Part]:
    if {"agenda", GENERAL}.isdisjoint(route.domains):
        return []
    viewer, say = question.viewer, desk.texts.plain
    seen = await overview.gather(desk, viewer)
    last, duties = seen.day + overview.LOOK_AHEAD, seen.duties
    asked = "agenda" in route.domains
    snoozed = [each.duty for each in duties.hidden if not each.snooze.is_tick]
    old = duties.old if asked else []
    wanted = {(duty.source, duty.title, duty.due) for duty in (*duties.now, *snoozed, *old)}
    deadlines = [
        each
        for each in duties.deadlines
        if each.fact.due.day(desk.zone) >= seen.day or (each.source, each.fact.title, each.fact.due) in wanted
    ]
    # The longest overdue come last, and are the first to be left out.
    deadlines.sort(key=lambda each: max((seen.day - each.fact.due.day(desk.zone)).days, 0))
    events = seen.events + seen.later_events
    tasks = [duty for duty in (*duties.now, *duties.assigned, *snoozed) if duty.task]
    lines = [
        *days.deadline_lines(desk, deadlines[:_LINES]),
        *days.event_lines(desk, events[:_LINES]),
        *((duty.source, say("evidence.task", duty=duty), duty.url) for duty in tasks[:_LINES]),
        *((tile.source, say("evidence.tile", tile=tile), tile.url) for tile in seen.tiles[:_LINES]),
    ]
    timed = {source.name for source in sources.timed(desk, viewer)}
    silent = days.silent(desk, [state for state in seen.sources if state.name in timed], lines, (seen.day, last))
    due = [duty.ticket for duty in (*duties.now, *duties.later, *snoozed, *old) if duty.ticket]
    pressing = [ticket for number in due[:_TICKETS] if (ticket := await tickets.get(desk.db.read, viewer, number))]
    unlisted = {
        "agenda": sum(max(len(each) - _LINES, 0) for each in (deadlines, events, tasks, seen.tiles)),
        "due": len(due[_TICKETS:]),
    }
    priority = Priority.ROUTED if asked else Priority.RELATED
    summary = [say("evidence.days", last=last, calendars=len(timed), long_overdue=duties.long_overdue - len(old))]
    summary += [say("today.hidden_evidence", count=len(duties.hidden))] if duties.hidden else []
    return [
        Part(
            priority=priority,
            items=[*silent, *days.of_lines(desk, seen.sources, lines)],
            summary=summary,
            left_out=[LeftOut(say(f"context.origin.{name}"), n, "limit") for name, n in unlisted.items() if n],
        ),
        Part(priority=priority, compartment="working_state", items=await ticket_items.of(desk, pressing)),
    ]


async def gather_published(desk: Desk, question: Question, route: Route) -> list[Part]:
    """The publish results that webhooks reported, wherever the day's other status tiles are in the pack."""
    listener = desk.settings.listener
    if not (listener and listener.webhooks) or {"agenda", GENERAL}.isdisjoint(route.domains):
        return []
    items = [
        EvidenceItem(
            text=desk.texts.plain("evidence.tile", tile=each.tile),
            origin=each.webhook,
            captured_at=each.at,
            source="web",
            freshness=freshness.of_moment(desk, each.at),
            trust="external_claim",
            caveat=desk.texts.plain("listener.caveat"),
            links=(each.tile.url,) if each.tile.url else (),
        )
        for each in await webhooks.published(desk.db.read, question.viewer, [each.name for each in listener.webhooks])
    ]
    return [Part(priority=Priority.RELATED, items=items)]
