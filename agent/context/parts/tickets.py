"""The tickets that the question names, and those of the state, person, label or period that it asks for."""

from datetime import date, timedelta

from dawnpost.agent.context.items import tickets as items
from dawnpost.agent.context.items.jobs import of_state
from dawnpost.agent.context.part import Part, Priority
from dawnpost.agent.context.parts import day
from dawnpost.agent.context.resolving import Resolved
from dawnpost.core.assistant.pack import LeftOut
from dawnpost.core.dates.periods import Period
from dawnpost.core.tickets import ACTIVE, Ticket
from dawnpost.core.time import When, day_end, day_start
from dawnpost.desk.desk import Desk
from dawnpost.state import lookups, tickets
from dawnpost.state.lookups import State, Which

LISTED = 25
_EACH = 10
"""Of each list, when there are several."""
_WHOLE = 3
_FOUND = 8
STEPS = ("open", "start", "block", "close", "override", "cancel", "reopen", "note", "decision")
_STATES: tuple[State, ...] = ("closed", "opened", "overdue", "unassigned", "blocked", "started", "urgent")
_EVER = date(1900, 1, 1)


async def gather(desk: Desk, asked: Resolved) -> list[Part]:
    sql, viewer, say, named = desk.db.read, asked.viewer, desk.texts.plain, asked.named
    numbered = {number: await tickets.get(sql, viewer, number) for number in named.tickets}
    pointed = list(filter(None, numbered.values()))
    first = Part(
        priority=Priority.POINTED_AT,
        compartment="working_state",
        items=await items.of(desk, pointed, whole=True, decisions=False),
        records=pointed,
        summary=[say("evidence.no_ticket", id=number) for number, ticket in numbered.items() if not ticket],
    )
    hits = [*asked.of("ticket"), *(hit for hit in asked.of_people if hit.kind == "ticket" and hit.record.active)]
    found = list({hit.record.id: hit.record for hit in hits if hit.record.id not in numbered}.values())[:_FOUND]
    if asked.labels:
        found = []
    whole = [*await items.of(desk, found[:_WHOLE], whole=True), *await items.of(desk, found[_WHOLE:])]
    parts = [first, Part(compartment="working_state", items=whole, records=found)]
    shown = {each.id for each in (*pointed, *found)}
    if numbered or named.creating:
        return parts
    parts += await _activity(desk, asked, shown)
    parts += await _workloads(desk, asked) if named.has("workload") else []
    lists = _lists(desk, asked)
    for state, period in lists:
        parts.append(await listing(desk, asked, state, period, LISTED if len(lists) == 1 else _EACH, shown))
    if named.has("tickets", "workload", "summary"):
        counts = await tickets.count_active(sql, viewer)
        parts.append(
            Part(summary=[say("evidence.ticket_counts", counts={each: counts.get(each, 0) for each in ACTIVE})])
        )
    return parts


def _lists(desk: Desk, asked: Resolved) -> list[tuple[State, Period | None]]:
    """The lists that the question asks for."""
    named, today = asked.named, desk.today()
    periods: list[Period | None] = [*named.periods] or [None]
    states = [state for state in _STATES if state in named.cues]
    if asked.names("ticket") and not (asked.labels or named.has("summary") or (states and named.periods)):
        return []  # In "is the lease done?", the state is asked of that one ticket.
    if states:
        timed: list[tuple[State, Period | None]] = []
        timed += [(state, each) for state in states for each in (periods if state in ("closed", "opened") else [None])]
        timed += [("due", each) for each in named.periods if named.has("deadlines") and not named.past]
        return [*timed, ("overdue", None)] if states == ["urgent"] else timed
    if named.has("summary") and not (asked.question.attachments or asked.question.replied_to or asked.question.about):
        week = next(iter(named.periods), Period(today - timedelta(7), today))
        return [("closed", week), ("blocked", None), ("started", None)]
    if named.has("workload", "decisions") or (named.past and named.periods and not named.people):
        return []
    their_work = named.people and (named.has("tickets") or (named.has("plan") and not named.periods))
    if asked.labels or (their_work and not named.has("deadlines")):
        return [("active", None)]
    days = day.asked_days(desk, asked)
    if days and not (named.has("free") or (named.has("agenda") and not named.has("deadlines", "plan"))):
        pressing: list[tuple[State, Period | None]] = [("overdue", None), ("urgent", None)]
        now = any(each.holds(today) for each in days)
        due: list[tuple[State, Period | None]] = [("due", each) for each in days if each.last >= today]
        own_work = named.has("plan") and bool(asked.whose) and not named.periods
        undated = now and (named.has("tickets") or own_work) and not named.has("deadlines")
        plain: list[tuple[State, Period | None]] = [("active", None)] if undated else []
        return [*due, *(pressing[: 1 + named.has("plan")] if now else []), *plain]
    if named.has("tickets") and not (named.has("failed", "jobs") or asked.names()):
        return [("active", None)]
    about_a_person = named.people and not (named.kinds or named.has("when") or asked.names() or asked.changing)
    return [("started" if named.past and named.periods else "active", None)] if about_a_person else []


async def listing(
    desk: Desk, asked: Resolved, state: State, period: Period | None, limit: int, shown: set[int]
) -> Part:
    """The tickets of one state, but for those already shown, and how many there are."""
    say, bounds = desk.texts.plain, bounds_of(desk, state, period)
    whose = () if state == "unassigned" else asked.whose
    limit = limit if period or state not in ("closed", "opened") else _EACH
    found, count = await lookups.tickets_where(
        desk.db.read, asked.viewer, Which(state, bounds, whose, asked.labels), limit
    )
    fresh = [each for each in found if each.id not in shown]
    shown.update(each.id for each in fresh)
    own = whose == (asked.question.actor.id,)
    told = say("evidence.listed", state=state, period=period, whose=whose, own=own, labels=asked.labels, count=count)
    return Part(
        compartment="working_state",
        items=await items.of(desk, fresh),
        records=fresh,
        summary=[told],
        left_out=[LeftOut(say("context.origin.tickets"), count - len(found), "limit")] if count > len(found) else [],
    )


def bounds_of(desk: Desk, state: State, period: Period | None = None) -> tickets.DueRange:
    """The time that a list of tickets covers: the period, or all until today."""
    period = period or Period(_EVER, desk.today())
    start, end = period.bounds(desk.zone)
    if state == "overdue":
        period, end = Period(period.first, desk.today() - timedelta(1)), desk.now().replace(microsecond=0)
    return tickets.DueRange(period.first, period.last, When(start), When(end))


async def _activity(desk: Desk, asked: Resolved, shown: set[int]) -> list[Part]:
    """What was noted, decided and moved in the past days that are asked about, or the latest decisions."""
    named = asked.named
    decisions = named.has("decisions") and not any(
        hit.match.share >= 0.5 or hit.match.in_title for hit in asked.of("ticket")
    )
    # "이번 주에 해치운 거" and "what we tackled this week" are past by a verb that is no cue.
    untensed = asked.lost and any(word.endswith("ed") or not word.isascii() for word in named.words)
    begun = untensed and any(each.first < desk.today() for each in named.periods)
    general = named.kinds <= {"tickets", "summary", "plan"} or (named.kinds == {"candidates"} and not named.words)
    happened = general and (begun or (named.past and (named.periods or named.people or named.has("plan"))))
    if asked.changing or not (decisions or (happened and not asked.names())):
        return []
    periods = named.periods or [Period(_EVER if decisions else desk.today() - timedelta(7), desk.today())]
    start, end = day_start(min(periods).first, desk.zone), day_end(max(each.last for each in periods), desk.zone)
    kinds, whose = (("decision",), ()) if decisions else (STEPS, asked.whose)
    steps = await lookups.activity(desk.db.read, asked.viewer, kinds, start, end, whose, _EACH if decisions else LISTED)
    found, told = await items.of_steps(desk, asked.viewer, steps)
    shown.update(each.id for each in found)
    none = [] if steps else [desk.texts.plain("evidence.no_steps", decisions=decisions)]
    return [Part(compartment="working_state", items=told, records=found, summary=none)]


async def _workloads(desk: Desk, asked: Resolved) -> list[Part]:
    """Each assignee's number of active tickets, with the most pressing of them."""
    sql, names = desk.db.read, {each.id: each.name for each in asked.roster}
    bounds, records, told = bounds_of(desk, "active"), list[Ticket](), []
    for user, count in (await lookups.workloads(sql, asked.viewer))[:_EACH]:
        which = Which("active", bounds, (user,)) if user else Which("unassigned", bounds)
        own = [
            each for each in (await lookups.tickets_where(sql, asked.viewer, which, LISTED))[0] if each.assignee == user
        ]
        text = desk.texts.plain(
            "evidence.workload", name=user and names.get(user, user), count=count, tickets=own[:_EACH]
        )
        told.append(of_state(desk, desk.texts.plain("context.origin.tickets"), text, quotes_outside=True))
        records += own[:_EACH]
    return [Part(compartment="working_state", items=told, records=records)]
