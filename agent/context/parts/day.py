"""The events and deadlines that the question names, those of the days that it names, and free time."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from dawnpost.agent.context import freshness
from dawnpost.agent.context.items import days
from dawnpost.agent.context.part import Part
from dawnpost.agent.context.resolving import Resolved
from dawnpost.core.agenda import Appointment
from dawnpost.core.assistant.pack import LeftOut
from dawnpost.core.dates.periods import Period
from dawnpost.core.facts import Deadline, Event
from dawnpost.desk.desk import Desk
from dawnpost.desk.roster import Member
from dawnpost.desk.search.things import Hit
from dawnpost.desk.sources import sources
from dawnpost.desk.today import agenda, duties, free_time, overview
from dawnpost.state.snapshots import Snapshot, Sourced

_LINES = 60
"""Of each kind; a desk with more has no room for them in a pack."""
_WEEK = timedelta(6)
_DEADLINES_AHEAD = timedelta(14)
_NEXT_DEADLINES = 8
"""With no day named, so many are given however far off they are."""
_FREE_DAYS = 14
_COMING = 3
_WHOLE = 6
"""Up to so many events come with their links and attendees."""


def asked_days(desk: Desk, asked: Resolved) -> Sequence[Period]:
    """The days whose agenda is wanted. In "errors yesterday" or "move it to Friday", the day is not asked about."""
    named, today = asked.named, desk.today()
    one_thing = named.tickets or asked.labels or asked.names("event", "deadline", "ticket", "job")
    about_days = named.has("agenda", "deadlines", "free", "plan")
    if named.periods:
        if asked.changing or named.tickets:
            return named.periods if named.has("agenda", "free") else ()
        elsewhere = not named.kinds <= {"tickets", "summary", "people", "systems", "urgent", "on_call", "workload"}
        return named.periods if about_days or not (elsewhere or (named.past and named.people)) else ()
    if named.has("free"):
        starts = [each.fact.start.day(desk.zone) for each in _occurrences(desk, asked, asked.of("event"))]
        return [Period(today, min(max([today + _WEEK, *starts[:1]]), today + timedelta(_FREE_DAYS - 1)))]
    if about_days and named.has("before") and not (asked.changing or asked.names("deadline", "ticket")):
        starts = [each.fact.start.day(desk.zone) for each in _occurrences(desk, asked, asked.of("event"))]
        if starts and starts[0] >= today and asked.names("event"):
            return [Period(today, starts[0])]
    if one_thing or asked.changing or not about_days or named.has("overdue"):
        return ()
    if named.has("deadlines"):
        return [Period(today - _WEEK if named.past else today, today + _DEADLINES_AHEAD)]
    if named.has("plan"):
        return [Period(today, today)]
    return [Period(today - _WEEK, today) if named.past else Period(today, today + overview.LOOK_AHEAD)]


async def gather(desk: Desk, asked: Resolved) -> list[Part]:
    named, viewer, say = asked.named, asked.viewer, desk.texts.plain
    periods, hits = asked_days(desk, asked), [*asked.hits, *asked.of_people]
    if not (periods or named.has("overdue") or any(hit.kind in ("event", "deadline") for hit in hits)):
        return []
    every = await duties.all_deadlines(desk, viewer, sources.stored_days(desk)[1])
    deadlines, hidden = _deadlines(desk, asked, periods, every), []
    if named.has("overdue") or any(each.holds(desk.today()) for each in periods):
        hidden = (await duties.until(desk, viewer, desk.today(), 1)).hidden
        deadlines += [each for each in _late(desk, every, hidden) if each not in deadlines]
    # Where no source gives deadlines, people keep them in the calendar.
    only_due = named.has("deadlines") and not named.has("agenda") and bool(deadlines or named.has("tickets"))
    listed = await seen(desk, viewer, [] if only_due else await _of_periods(desk, asked, periods), every)
    events = once_each(desk, listed, series_only=True) if sum(len(each.days) for each in periods) > 7 else listed
    elsewhere = [hit for hit in hits if hit.kind == "event" and (not periods or asked.names("event"))]
    titles = {each.fact.title for each in listed}
    found = await seen(desk, viewer, _occurrences(desk, asked, [h for h in elsewhere if h.title not in titles]), every)

    lines = [*days.deadline_lines(desk, deadlines[:_LINES]), *days.event_lines(desk, found, whole=True)]
    matched = {hit.title for hit in asked.of("event")}
    for each in events[:_LINES]:
        lines += days.event_lines(desk, [each], whole=len(events) <= _WHOLE or each.fact.title in matched)
    states = await sources.states(desk, sources.visible(desk, viewer))
    more = len(events[_LINES:]) + len(deadlines[_LINES:])
    part = Part(
        items=days.of_lines(desk, states, lines),
        records=[*deadlines[:_LINES], *found, *events[:_LINES]],
        summary=[say("today.hidden_evidence", count=len(hidden))] if hidden else [],
        left_out=[LeftOut(say("context.origin.agenda"), more, "limit")] if more else [],
    )
    if not periods:
        return [part]
    timed = {source.name for source in sources.timed(desk, viewer)}
    counted = {"events": None if only_due else len(listed), "thinned": len(events) < len(listed)}
    return [_coverage(desk, [state for state in states if state.name in timed], periods, lines, counted), part]


def _coverage(
    desk: Desk,
    states: Sequence[Snapshot],
    periods: Sequence[Period],
    lines: Sequence[days.Line],
    counted: dict[str, Any],
) -> Part:
    """Which days were looked at, and the sources whose silence about them cannot be trusted."""
    stored, first, last = sources.stored_days(desk), min(periods).first, max(each.last for each in periods)
    known = max(first, stored[0]), min(last, stored[1])
    unsure = [
        state
        for state in states
        if state.status != "ok" or freshness.of_source(desk, state) == "stale" or not all(map(state.covers, known))
    ]
    beyond = None if known == (first, last) else stored
    told = desk.texts.plain("evidence.days", periods=periods, calendars=len(states), stored=beyond, **counted)
    return Part(items=days.silent(desk, unsure, lines, (first, last)), records=unsure, summary=[told])


async def seen(
    desk: Desk, viewer: int, events: Sequence[Sourced[Event]], deadlines: Sequence[Sourced[Deadline]]
) -> list[Sourced[Appointment]]:
    """Stored events as the viewer may see them, without those that stand for one of the deadlines."""
    shown = duties.without_entries(events, deadlines, desk.zone)
    return (await agenda.as_seen(desk, viewer, shown, sources.stored_days(desk), None))[0] if shown else []


def _occurrences(desk: Desk, asked: Resolved, hits: Sequence[Hit]) -> list[Sourced[Event]]:
    """The next times of each event that was found, and the last one if the past is meant or there is no other."""
    found: list[Sourced[Event]] = []
    for hit in hits[: _COMING * 3]:
        over = [each for each in hit.record if (each.fact.end or each.fact.start).day(desk.zone) < desk.today()]
        coming = [each for each in hit.record if each not in over]
        found += [*over, *coming[:1]] if asked.named.past or not coming else coming[:_COMING]
    return sorted(found, key=lambda each: each.fact.start.start(desk.zone))


async def _of_periods(desk: Desk, asked: Resolved, periods: Sequence[Period]) -> list[Sourced[Event]]:
    """The events of those days. If people are named, the calendars of others are left out."""
    if not periods:
        return []
    first, last = min(periods).first, max(each.last for each in periods)
    stored = await agenda.stored_events(desk, asked.viewer, first, last)
    within = {
        id(each): each
        for period in sorted(periods)
        for each in agenda.overlapping(stored, period.first, period.last, desk.zone)
    }
    if not asked.named.people:
        return list(within.values())
    theirs = free_time.calendars_of(desk, asked.viewer, (each.id for each in _meeting(asked)))
    about = {(hit.source, hit.title) for hit in asked.of_people}
    return [each for each in within.values() if each.source in theirs or (each.source, each.fact.title) in about]


def once_each(
    desk: Desk, events: Sequence[Sourced[Appointment]], *, series_only: bool = False
) -> list[Sourced[Appointment]]:
    """One event of each title, the next or else the last, so that a month's stand-ups do not crowd out the rest."""
    chosen: dict[object, Sourced[Appointment]] = {}
    for place, each in enumerate(events):
        name = place if series_only and not each.fact.repeats else (each.source, each.fact.title)
        if name not in chosen or chosen[name].fact.start.day(desk.zone) < desk.today():
            chosen[name] = each
    return sorted(chosen.values(), key=lambda each: each.fact.start.start(desk.zone))


def _deadlines(
    desk: Desk, asked: Resolved, periods: Sequence[Period], every: Sequence[Sourced[Deadline]]
) -> list[Sourced[Deadline]]:
    """Those that are named, or fall on those days."""
    hits = [hit for hit in (*asked.hits, *asked.of_people) if hit.kind == "deadline"]
    named = set() if periods and not asked.names("deadline") else {(hit.source, hit.title) for hit in hits}
    if periods and asked.named.has("deadlines") and not asked.named.periods and not asked.named.has("before"):
        coming = [each for each in every if each.fact.is_open and each.fact.due.day(desk.zone) >= desk.today()]
        named |= {(each.source, each.fact.title) for each in coming[:_NEXT_DEADLINES]}
    return [
        each
        for each in every
        if (each.source, each.fact.title) in named or any(own.holds(each.fact.due.day(desk.zone)) for own in periods)
    ]


def _late(desk: Desk, every: Sequence[Sourced[Deadline]], hidden: Sequence[duties.Hidden]) -> list[Sourced[Deadline]]:
    """The open deadlines that are past and not ticked off, the latest first."""
    ticked = {(each.duty.source, each.duty.title, each.duty.due) for each in hidden if each.snooze.is_tick}
    past = (each for each in reversed(every) if each.fact.is_open and each.fact.due.end(desk.zone) <= desk.now())
    return [each for each in past if (each.source, each.fact.title, each.fact.due) not in ticked]


def _meeting(asked: Resolved) -> list[Member]:
    """Whose time is asked about: those named, with the asker unless only they are meant."""
    named = asked.named
    others = named.people or (asked.roster if named.has("people") else ())
    with_asker = not others or named.has("mine", "together")
    asker = [each for each in asked.roster if with_asker and each.id == asked.question.actor.id]
    return list({each.id: each for each in (*asker, *others)}.values())


async def gather_free(desk: Desk, asked: Resolved) -> list[Part]:
    if not asked.named.has("free") or not sources.timed(desk, asked.viewer):
        return []
    wanted = sorted({day for each in asked_days(desk, asked) for day in each.days if day >= desk.today()})
    if not wanted:
        return []
    members = _meeting(asked) or [Member(id=asked.question.actor.id, names=(), zone=desk.zone)]
    found = await free_time.gaps(desk, asked.viewer, members, wanted[:_FREE_DAYS])
    more = len(wanted[_FREE_DAYS:])
    left_out = [LeftOut(desk.texts.plain("context.origin.agenda"), more, "limit")] if more else []
    return [Part(items=[days.of_free(desk, found, members)], records=found, left_out=left_out)]
