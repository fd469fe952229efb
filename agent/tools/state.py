"""`tickets`, `agenda`, `candidates`, `job_runs`, `health` and `recall`: for stored state that the pack left out."""

from contextlib import suppress
from datetime import date, timedelta
from typing import Annotated, Literal

from msgspec import Meta
from msgspec.structs import replace

from dawnpost.agent.context import freshness
from dawnpost.agent.context.items import candidates as candidate_items
from dawnpost.agent.context.items import days
from dawnpost.agent.context.items import desk as desk_items
from dawnpost.agent.context.items import jobs as job_items
from dawnpost.agent.context.items import systems as system_items
from dawnpost.agent.context.items import tickets as ticket_items
from dawnpost.agent.context.parts.tickets import STEPS, bounds_of
from dawnpost.agent.memory import packs
from dawnpost.agent.tools.call import Call, DeskTool
from dawnpost.core.candidates import Status
from dawnpost.core.dates.periods import Period, find_periods
from dawnpost.core.errors import Phrase, Refused
from dawnpost.core.settings.entries import shown_name
from dawnpost.core.tickets import clean_labels
from dawnpost.core.time import day_end, day_start
from dawnpost.desk import roster
from dawnpost.desk.jobs import jobs
from dawnpost.desk.memory import retrieval
from dawnpost.desk.search import finding
from dawnpost.desk.sources import sources
from dawnpost.desk.sources.news import changes_since
from dawnpost.desk.today import briefing, free_time, health, systems
from dawnpost.plugins.tools.protocol import Arguments, Tool, ToolResult
from dawnpost.state import candidates, lookups, runs, tickets
from dawnpost.state.lookups import State, Which

ROWS = 20
MOST_DAYS = 31

_RUNS = 10
_RUN_TEXT = 6000
_AGENDA_ITEMS = 25
_SIFTED = 1000
"""So many rows are read where a second condition is applied to them here."""

Skip = Annotated[int, Meta(ge=0)]
Person = int | str


class TicketQuery(Arguments):
    id: int = 0
    search: str = ""
    view: Literal["active", "mine", "overdue", "unassigned", "blocked", "closed", "opened", "history"] | None = None
    who: Person = ""
    label: str = ""
    period: str = ""
    skip: Skip = 0


class AgendaQuery(Arguments):
    first: str
    last: str = ""
    who: list[Person] = []
    free: bool = False


class CandidateQuery(Arguments):
    search: str = ""
    status: Status | None = None
    period: str = ""
    skip: Skip = 0


class JobQuery(Arguments):
    job: str = ""
    period: str = ""


class HealthQuery(Arguments):
    of: Literal["errors", "sources", "tiles", "spend"]
    period: str = ""


def tools(call: Call) -> list[DeskTool]:
    offered: list[DeskTool] = [
        Tool("tickets", Phrase("tools.about.tickets"), TicketQuery, find_tickets),
        Tool("candidates", Phrase("tools.about.candidates"), CandidateQuery, find_candidates),
        Tool("job_runs", Phrase("tools.about.job_runs"), JobQuery, job_runs),
        Tool("health", Phrase("tools.about.health"), HealthQuery, look_at_health),
    ]
    if sources.timed(call.desk, call.viewer):
        offered.append(Tool("agenda", Phrase("tools.about.agenda"), AgendaQuery, agenda))
    return offered


def _period(call: Call, typed: str, *, past: bool) -> Period:
    """The days from the first to the last that an argument names, in the asker's zone."""
    with suppress(ValueError):
        day = min(max(date.fromisoformat(typed), date(1900, 1, 1)), date(2999, 1, 1))
        return Period(day, day)
    found, _ = find_periods(typed[:200].replace("..", " to "), call.desk.today(), past=past)
    if not found:
        raise Refused("tools.bad_period")
    return Period(min(found).first, max(each.last for each in found))


def _past(call: Call, typed: str) -> Period | None:
    return _period(call, typed, past=True) if typed else None


async def find_tickets(query: TicketQuery, call: Call) -> ToolResult:
    desk, sql, viewer = call.desk, call.desk.db.read, call.viewer
    if query.id:
        if not (ticket := await tickets.get(sql, viewer, query.id)):
            raise Refused("evidence.no_ticket", id=query.id)
        [item] = await ticket_items.of(desk, [ticket], whole=True)
        # The model itself may have just written a link into it.
        return ToolResult([replace(item, links=()) if ticket.updated_at >= call.now else item])
    who = query.who or ("me" if query.view == "mine" else "")
    whose = ((await roster.find(desk, call.actor, str(who))).id,) if who else ()
    if query.view == "history":
        return await _history(query, call, whose)
    state: State = "active" if query.view in (None, "mine") else query.view
    past = state in ("closed", "opened")
    period = _period(call, query.period, past=past) if query.period else None
    if period and state in ("unassigned", "blocked", "overdue"):
        raise Refused("tools.no_period", view=state)
    state = "due" if period and state == "active" else state
    which = Which(state, bounds_of(desk, state, period), whose, clean_labels(filter(None, [query.label])))
    if not query.search:
        found, _ = await lookups.tickets_where(sql, viewer, which, min(query.skip, _SIFTED) + ROWS + 1)
    else:
        found = [hit.record for hit in await finding.best(desk, viewer, query.search, 5 * ROWS, ["ticket"])]
        if query.view or whose or period or query.label:
            fitting = {each.id for each in (await lookups.tickets_where(sql, viewer, which, _SIFTED))[0]}
            found = [each for each in found if each.id in fitting]
    found = found[query.skip :]
    return ToolResult(await ticket_items.of(desk, found[:ROWS]), cut=_more(len(found), query.skip))


async def _history(query: TicketQuery, call: Call, whose: tuple[int, ...]) -> ToolResult:
    """What was noted, decided and moved, by default in the last week."""
    desk, today = call.desk, call.desk.today()
    period = _past(call, query.period) or Period(today - timedelta(7), today)
    start, end = period.bounds(desk.zone)
    steps = await lookups.activity(
        desk.db.read, call.viewer, STEPS, start, end, whose, min(query.skip, _SIFTED) + ROWS + 1
    )
    _, items = await ticket_items.of_steps(desk, call.viewer, steps[query.skip :][:ROWS])
    return ToolResult(items, cut=_more(len(steps) - query.skip, query.skip))


async def agenda(query: AgendaQuery, call: Call) -> ToolResult:
    """The agenda of a period, or the time in it that some members all have free.

    It comes from the snapshots, so that a model cannot make the desk read a source for days of its choosing.
    """
    desk, viewer, wanted = call.desk, call.viewer, _period(call, query.first, past=False)
    if query.last:
        wanted = Period(wanted.first, max(wanted.first, _period(call, query.last, past=False).last))
    stored_from, stored_until = sources.stored_days(desk)
    if wanted.last < stored_from or wanted.first > stored_until:
        raise Refused("tools.days_unknown", first=stored_from.isoformat(), last=stored_until.isoformat())
    first = max(wanted.first, stored_from)
    shown = Period(first, min(wanted.last, stored_until, first + timedelta(days=MOST_DAYS - 1)))
    named = query.who[:ROWS] or (["me"] if query.free else [])
    members = [await roster.find(desk, call.actor, str(each)) for each in named]
    await freshness.refresh(desk, sources.timed(desk, viewer))
    if query.free:
        items = [days.of_free(desk, await free_time.gaps(desk, viewer, members, shown.days), members)]
    else:
        items = await days.of_period(desk, viewer, shown.first, shown.last)
        if members:
            theirs = set(map(shown_name, free_time.calendars_of(desk, viewer, (each.id for each in members))))
            items = [each for each in items if each.origin in theirs]
    full = len(items) > _AGENDA_ITEMS
    cut = Phrase.of("tools.cut.agenda", first=shown.first.isoformat(), last=shown.last.isoformat(), full=full)
    note = Phrase("tools.visible_calendars") if query.who else None
    return ToolResult(items[:_AGENDA_ITEMS], note, cut if full or shown != wanted else None)


async def find_candidates(query: CandidateQuery, call: Call) -> ToolResult:
    desk, viewer, period = call.desk, call.viewer, _past(call, query.period)
    if query.search:
        hits = await finding.best(desk, viewer, query.search, 5 * ROWS, ["candidate"])
        found = [hit.record for hit in hits if query.status in (None, hit.record.status)]
        found = [each for each in found if not period or period.holds(desk.day_of(each.found_at))][query.skip :]
    else:
        between = period.bounds(desk.zone) if period else None
        found = await candidates.with_status(desk.db.read, viewer, query.status, ROWS + 1, query.skip, found=between)
    cursor = await briefing.last_cursor(desk, call.actor)
    changes = await changes_since(desk, viewer, cursor)
    items = await candidate_items.of(desk, viewer, found[:ROWS], cursor, changes)
    return ToolResult(items, cut=_more(len(found), query.skip))


async def job_runs(query: JobQuery, call: Call) -> ToolResult:
    desk, period = call.desk, _past(call, query.period)
    history = await runs.history(desk.db.read, call.viewer, query.job, _SIFTED if period else _RUNS + 1)
    if not history or query.job in await jobs.hidden_from(desk, call.viewer):
        note = Phrase("tools.no_runs") if query.job else None
        return ToolResult(await job_items.standings(desk, call.viewer), note=note)
    if period and not (history := [run for run in history if period.holds(desk.day_of(run.slot or run.due_at))]):
        return ToolResult()
    written = [run for run in history if run.text][:1]
    items = [job_items.of_runs(desk, query.job, history[:_RUNS])]
    items += [job_items.reused(desk, run, _RUN_TEXT) for run in written]
    whole = len(history) <= _RUNS and all(len(run.text) <= _RUN_TEXT for run in written)
    return ToolResult(items, cut=None if whole else Phrase.of("tools.cut.runs", most=_RUNS, characters=_RUN_TEXT))


async def look_at_health(query: HealthQuery, call: Call) -> ToolResult:
    desk, viewer, period = call.desk, call.viewer, _past(call, query.period)
    if query.of == "spend":
        return ToolResult([await desk_items.of_spend(desk, [period] if period else [])])
    states = await sources.states(desk, sources.visible(desk, viewer))
    if query.of == "sources":
        items = system_items.of_sources(desk, sorted(states, key=lambda state: state.status == "ok"))
    elif query.of == "tiles":
        items = await system_items.of_tiles(desk, viewer, states, await systems.tiles(desk, viewer, states))
    else:
        since = day_start(period.first, desk.zone) if period else desk.now() - timedelta(days=1)
        errors = await systems.errors(desk, viewer, since, day_end(period.last, desk.zone) if period else None)
        failed = {each.job.name for each in await jobs.standings(desk, viewer) if health.has_failed(each)}
        items = [each for each in await job_items.standings(desk, viewer) if each.origin in failed]
        items += system_items.of_errors(desk, states, errors)
    return ToolResult(items[:ROWS], cut=Phrase.of("tools.cut.worst", most=ROWS) if len(items) > ROWS else None)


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
