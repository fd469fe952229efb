"""`tickets`, `agenda`, `candidates`, `job_runs` and `recall`: tools for stored state that the pack left out."""

from datetime import date, timedelta
from typing import Annotated, Literal

from msgspec import Meta
from msgspec.structs import replace

from dawnpost.agent.context import freshness
from dawnpost.agent.context.items import candidates as candidate_items
from dawnpost.agent.context.items import days
from dawnpost.agent.context.items import jobs as job_items
from dawnpost.agent.context.items import tickets as ticket_items
from dawnpost.agent.memory import packs
from dawnpost.agent.tools.call import Call, DeskTool
from dawnpost.core.candidates import Status
from dawnpost.core.errors import Phrase, Refused
from dawnpost.desk.jobs import jobs
from dawnpost.desk.memory import retrieval
from dawnpost.desk.search import finding
from dawnpost.desk.sources import sources
from dawnpost.desk.sources.news import changes_since
from dawnpost.desk.today import briefing
from dawnpost.plugins.tools.protocol import Arguments, Tool, ToolResult
from dawnpost.state import candidates, lookups, runs, tickets

ROWS = 20
MOST_DAYS = 31

_RUNS = 10
_RUN_TEXT = 6000
_AGENDA_ITEMS = 25

Skip = Annotated[int, Meta(ge=0)]


class TicketQuery(Arguments):
    id: int = 0
    search: str = ""
    view: Literal["active", "blocked", "mine", "closed"] | None = None
    skip: Skip = 0


class Period(Arguments):
    first: date
    last: date | None = None


class CandidateQuery(Arguments):
    search: str = ""
    status: Status | None = None
    skip: Skip = 0


class JobQuery(Arguments):
    job: str = ""


def tools(call: Call) -> list[DeskTool]:
    offered: list[DeskTool] = [
        Tool("tickets", Phrase("tools.about.tickets"), TicketQuery, find_tickets),
        Tool("candidates", Phrase("tools.about.candidates"), CandidateQuery, find_candidates),
        Tool("job_runs", Phrase("tools.about.job_runs"), JobQuery, job_runs),
    ]
    if sources.timed(call.desk, call.viewer):
        offered.append(Tool("agenda", Phrase("tools.about.agenda"), Period, agenda))
    return offered


async def find_tickets(query: TicketQuery, call: Call) -> ToolResult:
    sql, viewer = call.desk.db.read, call.viewer
    if query.id:
        if not (ticket := await tickets.get(sql, viewer, query.id)):
            raise Refused("evidence.no_ticket", id=query.id)
        [item] = await ticket_items.of(call.desk, [ticket], whole=True)
        # The model itself may have just written a link into it.
        return ToolResult([replace(item, links=()) if ticket.updated_at >= call.now else item])
    if query.search:
        found = (await finding.tickets(call.desk, viewer, query.search, query.skip + ROWS + 1))[query.skip :]
    elif query.view == "mine":
        found = await lookups.tickets_of(sql, viewer, call.actor.id, ROWS + 1, query.skip)
    else:
        found = await tickets.in_view(sql, viewer, query.view or "active", ROWS + 1, query.skip)
    return ToolResult(await ticket_items.of(call.desk, found[:ROWS]), cut=_more(len(found), query.skip))


async def agenda(period: Period, call: Call) -> ToolResult:
    """The agenda of a period.

    It comes from the snapshots, so that a model cannot make the desk read a source for days of its choosing.
    """
    desk, first = call.desk, period.first
    stored_from, stored_until = sources.stored_days(desk)
    wanted = max(period.last or first, first)
    if wanted < stored_from or first > stored_until:
        raise Refused("tools.days_unknown", first=stored_from.isoformat(), last=stored_until.isoformat())
    first = max(first, stored_from)
    last = min(wanted, stored_until, first + timedelta(days=MOST_DAYS - 1))
    await freshness.refresh(desk, sources.timed(desk, call.viewer))
    items = await days.of_period(desk, call.viewer, first, last)
    whole = (first, last) == (period.first, wanted) and len(items) <= _AGENDA_ITEMS
    cut = Phrase.of("tools.cut.agenda", first=first.isoformat(), last=last.isoformat(), full=len(items) > _AGENDA_ITEMS)
    return ToolResult(items[:_AGENDA_ITEMS], cut=None if whole else cut)


async def find_candidates(query: CandidateQuery, call: Call) -> ToolResult:
    desk, viewer = call.desk, call.viewer
    if query.search:
        found = (await candidates.matching(desk.db.read, viewer, query.search, query.skip + ROWS + 1))[query.skip :]
    else:
        found = await candidates.with_status(desk.db.read, viewer, query.status, ROWS + 1, query.skip)
    cursor = await briefing.last_cursor(desk, call.actor)
    changes = await changes_since(desk, viewer, cursor)
    items = await candidate_items.of(desk, viewer, found[:ROWS], cursor, changes)
    return ToolResult(items, cut=_more(len(found), query.skip))


async def job_runs(query: JobQuery, call: Call) -> ToolResult:
    desk = call.desk
    history = await runs.history(desk.db.read, call.viewer, query.job, _RUNS + 1)
    if not history or query.job in await jobs.hidden_from(desk, call.viewer):
        note = Phrase("tools.no_runs") if query.job else None
        return ToolResult(await job_items.standings(desk, call.viewer), note=note)
    written = [run for run in history if run.text][:1]
    items = [job_items.of_runs(desk, query.job, history[:_RUNS])]
    items += [job_items.reused(desk, run, _RUN_TEXT) for run in written]
    whole = len(history) <= _RUNS and all(len(run.text) <= _RUN_TEXT for run in written)
    return ToolResult(items, cut=None if whole else Phrase.of("tools.cut.runs", most=_RUNS, characters=_RUN_TEXT))


def _more(found: int, skipped: int) -> Phrase | None:
    return Phrase.of("tools.cut.rows", skip=skipped + ROWS) if found > ROWS else None


# `recall`: searches the asker's memories and past conversations.


_MEMORIES = 8
_MESSAGES = 10
_MESSAGE_TOKENS = 250


class Recall(Arguments):
    search: str


def recall_tools(call: Call) -> list[DeskTool]:
    return [Tool("recall", Phrase("recall.about"), Recall, recall)]


async def recall(query: Recall, call: Call) -> ToolResult:
    desk = call.desk
    found = await retrieval.search_memories(desk, call.viewer, query.search, _MEMORIES + 1)
    said = await retrieval.search_history(desk, call.actor.id, call.viewer, query.search, _MESSAGES + 2)
    said = [event for event in said if event.text != call.question.text]
    messages = [packs.of_event(event, _MESSAGE_TOKENS) for event in said[:_MESSAGES]]
    memories = [packs.of_memory(desk, each) for each in found[:_MEMORIES]]
    cut = Phrase("recall.cut") if len(found) > _MEMORIES or len(said) > _MESSAGES else None
    return ToolResult([*memories, *messages], Phrase("recall.then") if said else None, cut)
