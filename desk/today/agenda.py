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
from dawnpost.state.snapshots import Snapshot, Sourced

EventT = TypeVar("EventT", bound=Event)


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
        return (event.end.start(zone) if event.end else event.start.end(zone)) > start

    found = [each for each in events if overlaps(each.fact)]
    return sorted(found, key=lambda each: (each.fact.start.start(zone), not each.fact.start.all_day, each.fact.title))


async def stored_events(desk: Desk, viewer: int, first: date, last: date) -> list[Sourced[Event]]:
    """The stored events of those days, as their sources gave them. Pass them through `as_seen` before showing them."""
    names = sources.names(desk, viewer)
    near = await snapshots.events(desk.db.read, viewer, names, day_start(first, desk.zone), day_end(last, desk.zone))
    return overlapping(near, first, last, desk.zone)


async def fetch(desk: Desk, viewer: int, day: date, since: datetime | None = None) -> Agenda:
    """Read the sources now and return one day's agenda.

    A day far from today is not stored, so that the snapshots keep serving today.
    """
    calendars = sources.timed(desk, viewer)
    first, last = sources.stored_days(desk)
    if first <= day <= last:
        await sources.refresh(desk, calendars)
        seen = await as_seen(desk, viewer, await stored_events(desk, viewer, day, day), (day, day), since)
        return Agenda(day, *seen, await sources.states(desk, calendars))
    reads = await sources.read_once(desk, calendars, (day, day))
    events = (Sourced(state.name, event, state.audience) for state, harvest in reads for event in harvest.events)
    seen = await as_seen(desk, viewer, overlapping(events, day, day, desk.zone), (day, day), None)
    return Agenda(day, *seen, [state for state, _ in reads])


async def as_seen(
    desk: Desk, viewer: int, events: Sequence[Sourced[Event]], days: Days, since: datetime | None
) -> tuple[list[Sourced[Appointment]], list[Sourced[Shift]]]:
    """The events as the viewer should see them, and what was moved or cancelled on those days since `since`."""
    shifts = await _shifts(desk, viewer, days, since) if since else []
    moves = {(each.source, each.fact.to, each.fact.event.key): each.fact.event.start for each in shifts}
    moves |= {(each.source, each.fact.to, each.fact.event.title): each.fact.event.start for each in shifts}
    owners = {source.name: _owner(desk, source) for source in sources.visible(desk, viewer)}
    clashes: set[int] = set()
    for owner in set(owners.values()):
        places = [place for place, each in enumerate(events) if owners.get(each.source) == owner]
        clashes |= {places[at] for at in rules.clashing([events[place].fact for place in places], desk.zone)}

    def masked(source: str, event: Event) -> Event:
        if not event.private or owners.get(source) == viewer:
            return event
        return Event(title=desk.texts.plain("today.busy"), start=event.start, end=event.end, private=True)

    def moved_from(source: str, event: Event) -> When | None:
        names = filter(None, (event.key, event.title))
        return next(filter(None, (moves.get((source, event.start, name)) for name in names)), None)

    def marked(place: int, each: Sourced[Event]) -> Sourced[Appointment]:
        before = moved_from(each.source, each.fact) if moves else None
        shown = Appointment(**asdict(masked(each.source, each.fact)), clash=place in clashes, moved_from=before)
        return Sourced(each.source, shown, each.audience)

    return (
        [marked(place, each) for place, each in enumerate(events)],
        [replace(each, fact=Shift(masked(each.source, each.fact.event), each.fact.to)) for each in shifts],
    )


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
