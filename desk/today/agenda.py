"""The events of some days as one viewer may see them, with clashes and with what was moved or cancelled."""

from collections.abc import Iterable, Sequence
from datetime import date, datetime, tzinfo
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import asdict, replace

from dawnpost.core import agenda as rules
from dawnpost.core.agenda import Appointment, Shift
from dawnpost.core.facts import Event
from dawnpost.core.settings import Source
from dawnpost.core.time import When, day_end, day_start
from dawnpost.desk import people
from dawnpost.desk.desk import Desk
from dawnpost.desk.sources import sources
from dawnpost.desk.sources.sources import Days
from dawnpost.state import snapshots
from dawnpost.state.snapshots import Snapshot, Sourced, Title

EventT = TypeVar("EventT", bound=Event)

_FROM_ANY_COPY = ("location", "url", "join_url", "attendees", "description")


class Agenda(Struct, frozen=True):
    day: date
    events: list[Sourced[Appointment]]
    shifts: list[Sourced[Shift]]
    sources: list[Snapshot]


def overlapping(events: Iterable[Sourced[EventT]], first: date, last: date, zone: tzinfo) -> list[Sourced[EventT]]:
    """The events that fall on those days, by start, with a day's all-day events first.

    An end is exclusive, and an event may have no length.
    """
    start, end = day_start(first, zone), day_end(last, zone)

    def overlaps(event: Event) -> bool:
        if (begins := event.start.start(zone)) >= start:
            return begins < end
        return event.ends_at(zone) > start

    found = [each for each in events if overlaps(each.fact)]
    return sorted(found, key=lambda each: (each.fact.start.start(zone), not each.fact.start.all_day, each.fact.title))


async def stored_events(desk: Desk, viewer: int, first: date, last: date) -> list[Sourced[Event]]:
    """The stored events of those days, as their sources gave them. Pass them through `as_seen` before showing them."""
    names = sources.names(desk, viewer)
    near = await snapshots.events(desk.db.read, viewer, names, day_start(first, desk.zone), day_end(last, desk.zone))
    return overlapping(near, first, last, desk.zone)


def concerning(desk: Desk, user: int, events: Iterable[Sourced[Event]]) -> list[Sourced[Event]]:
    """The events of the user's own calendars, and the open ones of those that the settings give to nobody."""
    owners = calendar_owners(desk, user)
    common = {source.name for source in sources.visible(desk, user) if not source.owner}
    return [each for each in events if owners[each.source] == user or (each.source in common and not each.fact.private)]


async def upcoming_titles(desk: Desk, viewer: int) -> list[Title]:
    """Each title of the stored events to come, with its next start. Someone else's private event has none here."""
    owners = calendar_owners(desk, viewer)
    found = await snapshots.titles(desk.db.read, viewer, list(owners), desk.now())
    return [each for each in found if not each.private or owners[each.source] == viewer]


async def fetch(desk: Desk, viewer: int, day: date, since: datetime | None = None) -> Agenda:
    """Read the sources now and return one day's agenda."""
    first, last = sources.stored_days(desk)
    if first <= day <= last:
        await sources.refresh(desk, sources.timed(desk, viewer))
    events, states = await events_of(desk, viewer, (day, day))
    seen, shifts = await as_seen(desk, viewer, events, (day, day), since)
    return Agenda(day, with_staleness(desk, seen, states), shifts, states)


def with_staleness(
    desk: Desk, events: Iterable[Sourced[Appointment]], states: Iterable[Snapshot]
) -> list[Sourced[Appointment]]:
    """The events, with those marked whose source is stale."""
    stale = sources.stale_names(desk, states)
    return [replace(each, fact=replace(each.fact, stale=True)) if each.source in stale else each for each in events]


async def events_of(desk: Desk, viewer: int, days: Days) -> tuple[list[Sourced[Event]], list[Snapshot]]:
    """The events of any days, past ones too, and how their sources stand. Pass them through `as_seen`.

    A source whose snapshot does not reach those days is read for them. That read is not stored, so that the snapshots
    keep serving today.
    """
    calendars, (first, last) = sources.timed(desk, viewer), sources.stored_days(desk)
    states = {state.name: state for state in await sources.states(desk, calendars)}
    events = await stored_events(desk, viewer, *days)
    stored = first <= days[0] and days[1] <= last

    def is_short(state: Snapshot) -> bool:
        return not all(map(state.covers, days)) and not (stored and state.status == "failed")

    for state, harvest in await sources.read_once(desk, [c for c in calendars if is_short(states[c.name])], days):
        states[state.name] = state
        if state.status != "failed":
            events = [each for each in events if each.source != state.name]
            events += (Sourced(state.name, event, state.audience) for event in harvest.events)
    return overlapping(events, *days, desk.zone), list(states.values())


async def as_seen(
    desk: Desk, viewer: int, events: Sequence[Sourced[Event]], days: Days, since: datetime | None
) -> tuple[list[Sourced[Appointment]], list[Sourced[Shift]]]:
    """The events as the viewer should see them, and what was moved or cancelled on those days since `since`.

    A meeting that is in several calendars is given once.
    """
    shifts = await _shifts(desk, viewer, days, since) if since else []
    moves = {(each.source, each.fact.to, each.fact.event.key): each.fact.event.start for each in shifts}
    moves |= {(each.source, each.fact.to, each.fact.event.title): each.fact.event.start for each in shifts}
    owners, groups = calendar_owners(desk, viewer), _meetings(desk, events)
    clashes: set[int] = set()
    for owner in set(owners.values()):
        own = {
            place: each.fact
            for place, group in enumerate(groups)
            for each in (events[at] for at in reversed(group))
            if owners.get(each.source) == owner and not each.fact.free
        }
        places = list(own)
        clashes |= {places[at] for at in rules.clashing(list(own.values()), desk.zone)}

    def masked(source: str, event: Event) -> Event:
        if not event.private or owners.get(source) == viewer:
            return event
        busy = desk.texts.plain("today.busy")
        return Event(title=busy, start=event.start, end=event.end, private=True, repeats=event.repeats)

    def moved_from(each: Sourced[Event]) -> When | None:
        names = filter(None, (each.fact.key, each.fact.title))
        return next(filter(None, (moves.get((each.source, each.fact.start, name)) for name in names)), None)

    def marked(place: int, copies: list[Sourced[Event]]) -> Sourced[Appointment]:
        readable = [each for each in copies if not each.fact.private or owners.get(each.source) == viewer]
        first, *others = readable or copies[:1]
        fields = asdict(masked(first.source, first.fact))
        for other in others:
            fields |= {name: fields[name] or getattr(other.fact, name) for name in _FROM_ANY_COPY}
        before = next(filter(None, map(moved_from, copies)), None) if moves else None
        return Sourced(first.source, Appointment(**fields, clash=place in clashes, moved_from=before), first.audience)

    return (
        [marked(place, [events[at] for at in group]) for place, group in enumerate(groups)],
        [
            replace(each, fact=Shift(masked(each.source, each.fact.event), each.fact.to))
            for each in _once(desk, shifts, events)
        ],
    )


def _meetings(desk: Desk, events: Sequence[Sourced[Event]]) -> list[list[int]]:
    accounts = {source.name for source in desk.settings.sources if source.kind == "caldav"}  # Each has many calendars.
    placed = [(at if each.source in accounts else each.source, each.fact) for at, each in enumerate(events)]
    return rules.meetings(placed, desk.zone)


def _once(desk: Desk, shifts: list[Sourced[Shift]], events: Sequence[Sourced[Event]]) -> list[Sourced[Shift]]:
    """One shift for each meeting. One that another calendar still lists is not cancelled."""
    if not shifts:
        return []
    told = []
    for group in _meetings(desk, [*(Sourced(each.source, each.fact.event, each.audience) for each in shifts), *events]):
        own = [shifts[at] for at in group if at < len(shifts)]
        moved = [each for each in own if each.fact.to]
        if news := moved or (own if len(own) == len(group) else []):
            told.append(min(news, key=lambda each: each.fact.event.private))
    return told


def calendar_owners(desk: Desk, viewer: int) -> dict[str, int | None]:
    return {source.name: _owner(desk, source) for source in sources.visible(desk, viewer)}


def _owner(desk: Desk, source: Source) -> int | None:
    """Whose calendar it is. Unless the settings say, that of the desk's owner, if it has only one."""
    sole = people.operator(desk).id if len(desk.settings.discord.owners) <= 1 else None
    return source.private_to or source.owner or sole


async def _shifts(desk: Desk, viewer: int, days: Days, since: datetime) -> list[Sourced[Shift]]:
    sql, zone = desk.db.read, desk.zone
    ended = await snapshots.listings_ended_since(sql, viewer, sources.names(desk, viewer), since)
    # What has only dropped off the far end of the stored days, or is shown as a deadline, is no news.
    first = sources.stored_days(desk)[0]
    ended = [each for each in ended if each.fact.start.day(zone) > first and not rules.as_deadline(each.fact)]
    ended = [each for each in ended if not rules.says_cancelled(each.fact.title)]

    def matters(when: When | None) -> bool:
        return when is not None and days[0] <= when.day(zone) <= days[1]

    found: list[Sourced[Shift]] = []
    for source, audience in {each.source: each.audience for each in ended}.items():
        standing = await snapshots.standing_listings(sql, viewer, source)
        shifts = rules.shifts(
            gone=[each.fact for each in ended if each.source == source],
            known=[each.fact for each in standing if each.since <= since],
            since=[each.fact for each in standing if each.since > since],
            zone=zone,
        )
        found += [Sourced(source, each, audience) for each in shifts if matters(each.event.start) or matters(each.to)]
    return sorted(found, key=lambda each: each.fact.event.start.start(zone))
