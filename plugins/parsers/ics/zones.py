"""Turns the times of one calendar into moments, by its own zone definitions or by the zones' names."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, tzinfo
from functools import cache

from dawnpost.plugins.parsers.ics.components import Component, unescape
from dawnpost.plugins.parsers.ics.rules import Rule
from dawnpost.plugins.parsers.ics.values import DAY, Stamp, midnight, moved, read_offset, read_stamp, split_dates
from dawnpost.plugins.parsers.ics.zone_names import database_zone, named_zone

Offsets = Callable[[datetime], timedelta | None]
"""Gives the offset from UTC at a time on the clock face."""


def _changes(observance: Component, year: int) -> Iterator[tuple[datetime, timedelta]]:
    """When a STANDARD or DAYLIGHT part takes effect, with its offset: at least the last time before and in `year`."""
    after = read_offset(observance.value("TZOFFSETTO"))
    before = read_offset(observance.value("TZOFFSETFROM") or observance.value("TZOFFSETTO"))
    start = read_stamp(observance.value("DTSTART") or "16010101").wall
    walls = [start]
    for line in observance.lines.get("RDATE", ()):
        walls += [read_stamp(text).wall for text in split_dates(line)[1]]
    for rule in map(Rule.read, observance.values("RRULE")):
        last = midnight(date(year, 12, 31)) + DAY
        if rule.until:
            last = min(last, rule.until.wall + (DAY if rule.until.all_day else max(before, timedelta())))
        walls += rule.between(start, start if rule.count else moved(last, -800 * DAY), last)
    # A time that the clocks skip is read with the earlier offset.
    return ((wall + max(after - before, timedelta()), after) for wall in walls)


def _defined_zone(definition: Component, year: int) -> Offsets:
    observances = definition.parts("STANDARD") + definition.parts("DAYLIGHT")

    @cache
    def changes(year: int) -> list[tuple[datetime, timedelta]]:
        return sorted(change for observance in observances for change in _changes(observance, year))

    if not changes(year):
        raise ValueError("an empty definition")
    earliest = min(observances, key=lambda observance: observance.value("DTSTART"))
    at_first = read_offset(earliest.value("TZOFFSETFROM") or earliest.value("TZOFFSETTO"))
    return lambda wall: next((offset for since, offset in reversed(changes(wall.year)) if since <= wall), at_first)


def _plain(tzid: str) -> str:
    return " ".join(unescape(tzid).strip('" ').split())


class Zones:
    """The time zones of one calendar.

    A zone is looked up when a time first needs it, so `unknown` names only those that mattered.
    """

    def __init__(self, calendar: Component, desk: tzinfo, year: int) -> None:
        self.unknown: set[str] = set()
        self._desk = desk
        self._year = year
        self._home = calendar.text("X-WR-TIMEZONE")
        self._definitions = {
            _plain(tzid).casefold(): part for part in calendar.parts("VTIMEZONE") for tzid in part.values("TZID")
        }
        self._found: dict[str, tuple[Offsets, bool]] = {"": (desk.utcoffset, True), "UTC": (UTC.utcoffset, True)}

    def moment(self, stamp: Stamp) -> datetime:
        """A stamp's moment in UTC. A floating time is read in the desk's zone."""
        offsets, certain = self._zone(stamp.tzid)
        if not certain:
            self.unknown.add(_plain(stamp.tzid))
        return (stamp.wall - (offsets(stamp.wall) or timedelta())).replace(tzinfo=UTC)

    def wall(self, moment: datetime, tzid: str) -> datetime:
        offsets, _ = self._zone(tzid)
        utc = moment.replace(tzinfo=None)
        return utc + (offsets(utc + (offsets(utc) or timedelta())) or timedelta())

    def day_beginning_at(self, utc: datetime) -> date | None:
        """The day that begins just then in a zone that the calendar names as its own, if there is one."""
        for tzid in filter(None, (self._home, *self._definitions)):
            wall = self.wall(utc, tzid)
            if self._zone(tzid)[1] and wall == midnight(wall):
                return wall.date()
        return None

    def _zone(self, tzid: str) -> tuple[Offsets, bool]:
        if tzid not in self._found:
            self._found[tzid] = self._find(_plain(tzid))
        return self._found[tzid]

    def _find(self, name: str) -> tuple[Offsets, bool]:
        # The database comes first because files carry shortened or outdated copies of its zones.
        if known := database_zone(name):
            return known.utcoffset, True
        if definition := self._definitions.get(name.casefold()):
            with suppress(ValueError):  # The name may still tell.
                return _defined_zone(definition, self._year), True
        zone, certain = named_zone(name, self._desk, self._year)
        return zone.utcoffset, certain
