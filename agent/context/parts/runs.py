"""What runners are doing with tickets, and how their runs ended."""

import re
from datetime import timedelta

from dawnpost.agent.context.part import Part
from dawnpost.agent.context.resolving import Resolved
from dawnpost.core.assistant.evidence import EvidenceItem
from dawnpost.core.ticket_runs import TicketRun
from dawnpost.core.tickets import Ticket
from dawnpost.core.time import day_start
from dawnpost.desk.desk import Desk
from dawnpost.desk.tickets import run_messages
from dawnpost.state import ticket_runs

_LOOK_BACK = timedelta(days=14)
_MOST = 8


async def gather(desk: Desk, asked: Resolved) -> list[Part]:
    if not desk.settings.runners:
        return []
    named, sql = asked.named, desk.db.read
    names = "|".join(re.escape(runner.name) for runner in desk.settings.runners)
    every = named.has("runners") or bool(re.search(rf"(?ai)\b({names})\b", asked.question.text))
    numbers = {*asked.route.tickets, *(hit.record.id for hit in asked.of("ticket") if isinstance(hit.record, Ticket))}
    attention = named.has("failed") or asked.wants_attention(desk.today())
    if not (every or numbers or attention):
        return []
    since = min([desk.now() - _LOOK_BACK, *(day_start(each.first, desk.zone) for each in named.periods)])
    found = [
        (run, ticket)
        for run, ticket in reversed(await ticket_runs.recent(sql, asked.viewer, since))
        if every or ticket.id in numbers or (attention and ticket.active and (run.needs_click or run.faults))
    ]
    summary = [desk.texts.plain("runners.evidence.count", count=len(found), since=since)] if every else []
    return [Part(items=[_item(desk, *each) for each in found[:_MOST]], summary=summary)]


def _item(desk: Desk, run: TicketRun, ticket: Ticket) -> EvidenceItem:
    return EvidenceItem(
        text=desk.texts.plain("runners.evidence.run", run=run, ticket=ticket, status=run_messages.status(desk, run)),
        origin=f"#{ticket.id} {run.runner}",
        captured_at=desk.now(),
        source="ticket",
        freshness="live",
        trust="local_state",
        quotes_outside=True,  # The agent chose the files' names, and anyone may have written the title.
    )
