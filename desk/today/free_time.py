"""When some members are all free, worked out from the calendars that one viewer may see."""

from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime, time, timedelta

from msgspec import Struct

from dawnpost.core.facts import Event
from dawnpost.core.time import day_end, day_start
from dawnpost.desk.desk import Desk
from dawnpost.desk.roster import Member
from dawnpost.desk.sources import sources
from dawnpost.desk.today import agenda

WAKING = (time(8), time(22))
"""A gap lies within these hours for each person, in their own zone."""
SHORTEST = timedelta(minutes=15)

Span = tuple[datetime, datetime]


class FreeDay(Struct, frozen=True):
    day: date
    gaps: list[Span]
    whole_day_events: int
    """They are not counted as busy: one may be a holiday, and another a birthday."""
    known: bool
    """Every calendar that counts was read for this day, and is current."""


def calendars_of(desk: Desk, viewer: int, users: Iterable[int]) -> list[str]:
    """The visible calendars that bind these users: their own, and those of nobody in particular."""
    theirs = {None, *users}
    return [each.name for each in sources.timed(desk, viewer) if (each.private_to or each.owner or None) in theirs]


async def gaps(desk: Desk, viewer: int, members: Sequence[Member], days: Sequence[date]) -> list[FreeDay]:
    """The gaps that the members share on each of those days of the reader's, from now on."""
    zone, names = desk.zone, calendars_of(desk, viewer, (each.id for each in members))
    stored = await agenda.stored_events(desk, viewer, min(days), max(days))
    events = [each for each in stored if each.source in names]
    states = await sources.states(desk, [each for each in sources.timed(desk, viewer) if each.name in names])
    found = []
    for day in days:
        own = [each.fact for each in agenda.overlapping(events, day, day, zone)]
        start, end = day_start(day, zone), day_end(day, zone)
        closed = [*_busy(desk, own), *(night for member in members for night in _nights(member, day))]
        known = all(state.covers(day) and not sources.is_stale(desk, state) for state in states)
        free = between((max(start, desk.now()), end), closed)
        found.append(FreeDay(day, free, sum(each.start.all_day for each in own), known))
    return found


def between(whole: Span, taken: Iterable[Span]) -> list[Span]:
    """What is left of a span without those that are taken, and without slivers."""
    (since, until), left = whole, []
    for start, end in [*sorted(taken), (until, until)]:
        if min(start, until) - since >= SHORTEST:
            left.append((since, min(start, until)))
        since = max(since, end)
    return left


def _busy(desk: Desk, events: Iterable[Event]) -> list[Span]:
    timed = (each for each in events if not (each.free or each.start.all_day))
    return [(each.start.start(desk.zone), each.end.start(desk.zone)) for each in timed if each.end]


def _nights(member: Member, around: date) -> list[Span]:
    def at(step: int, hour: time) -> datetime:
        return datetime.combine(around + timedelta(step), hour, member.zone).astimezone(UTC)

    return [(at(step, WAKING[1]), at(step + 1, WAKING[0])) for step in range(-3, 3)]
