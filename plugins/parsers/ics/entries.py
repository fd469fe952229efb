"""One VEVENT: its fields, and a quick test of whether it can matter to the days wanted."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from datetime import date, time, timedelta, tzinfo
from typing import Any

from dawnpost.core.agenda import says_cancelled, says_declined
from dawnpost.core.facts import Event
from dawnpost.core.time import When, day_end, day_start
from dawnpost.plugins.parsers.ics import details
from dawnpost.plugins.parsers.ics.components import Component
from dawnpost.plugins.parsers.ics.rules import rough_last_day
from dawnpost.plugins.parsers.ics.values import (
    DAY,
    Length,
    Stamp,
    moved,
    read_duration,
    read_stamp,
    rough_day,
    split_dates,
)
from dawnpost.plugins.parsers.ics.zones import Zones

MARGIN_DAYS = 2
"""No two zones' dates differ by more."""

_DATE_TYPE = re.compile(r'VALUE="?DATE(?!-)', re.IGNORECASE)


@dataclass(frozen=True)
class Window:
    """The days wanted, both included, in the desk's zone."""

    first_day: date
    last_day: date
    zone: tzinfo

    def near(self, first: float, last: float) -> bool:
        """Whether days with these ordinals may overlap it, in any zone."""
        return first <= self.last_day.toordinal() + MARGIN_DAYS and last >= self.first_day.toordinal() - MARGIN_DAYS

    def holds(self, event: Event) -> bool:
        opens, closes = day_start(self.first_day, self.zone), day_end(self.last_day, self.zone)
        start = event.start.start(self.zone)
        return start < closes and (start >= opens or (event.end is not None and event.end.start(self.zone) > opens))


@dataclass(frozen=True, eq=False, slots=True)
class Entry:
    component: Component
    zones: Zones
    me: Collection[str] = ()
    """The addresses of the calendar's owner."""
    _shared: dict[str, Any] = field(default_factory=dict)
    """What its occurrences have in common, once it has been read."""

    @property
    def cancelled(self) -> bool:
        status = self.component.value("STATUS").upper()
        return status in ("CANCELLED", "CANCELED") or says_cancelled(self.component.text("SUMMARY"))

    def is_declined(self, master: "Entry | None") -> bool:
        """Whether the calendar's owner said no. An override that lists no guests has the answer of its series."""
        invited = master if master and "ATTENDEE" not in self.component.lines else self
        return says_declined(self.component.text("SUMMARY")) or details.is_declined(invited.component, self.me)

    @property
    def private(self) -> bool:
        return self.component.value("CLASS").upper() in ("PRIVATE", "CONFIDENTIAL")

    @property
    def repeats(self) -> bool:
        return bool(self.component.values("RRULE") or self.component.values("RDATE"))

    @property
    def is_override(self) -> bool:
        return any(self.dates("RECURRENCE-ID"))

    @property
    def changes_future(self) -> bool:
        return any("THISANDFUTURE" in line.upper() for line in self.component.lines.get("RECURRENCE-ID", ()))

    @property
    def sequence(self) -> int:
        text = self.component.value("SEQUENCE")
        return int(text[:18]) if text.isdecimal() else 0

    @property
    def modified(self) -> str:
        return self.component.value("LAST-MODIFIED") or self.component.value("DTSTAMP")

    def dates(self, name: str) -> Iterator[tuple[str, str]]:
        """Each value of a property that holds dates, unread, with its parameters."""
        for line in self.component.lines.get(name, ()):
            parameters, texts = split_dates(line)
            yield from ((text, parameters) for text in texts)

    def stamp(self, name: str) -> Stamp | None:
        stamps = {read_stamp(*written) for written in self.dates(name)}
        if len(stamps) > 1:
            raise ValueError(f"more than one {name}")
        return stamps.pop() if stamps else None

    def start(self) -> Stamp:
        start = self.stamp("DTSTART") or self.stamp("RECURRENCE-ID")
        if not start:
            raise ValueError("no start")
        if start.all_day or start.wall.time() != time.min:
            return start
        # Some writers spell whole days as midnight to midnight, and say so elsewhere.
        end = self.stamp("DTEND") or start
        flagged = self.component.value("X-MICROSOFT-CDO-ALLDAYEVENT").upper() == "TRUE"
        typed = any(_DATE_TYPE.search(parameters) for _, parameters in self.dates("DTSTART"))
        return Stamp(start.wall, all_day=True) if flagged or (typed and end.wall.time() == time.min) else start

    def length(self) -> Length:
        if end := self.stamp("DTEND"):
            return self.length_between(self.start(), end)
        return read_duration(self.component.value("DURATION") or "P0D")

    def length_between(self, start: Stamp, end: Stamp) -> Length:
        if start.all_day or end.tzid in ("", start.tzid):
            return Length(wall=max(end.wall - start.wall, timedelta()))
        return Length(exact=max(self.zones.moment(end) - self.zones.moment(start), timedelta()))

    def event(self, start: Stamp, length: Length, key: str, master: "Entry | None") -> Event:
        """The occurrence at `start`. An override that leaves out its title or privacy has those of its series."""
        end: When | None
        if start.all_day:
            begins = When(start.wall.date())
            days = -((length.wall + length.exact) // -DAY)
            end = When(moved(start.wall, days * DAY).date()) if days > 1 else None
        else:
            opens = self.zones.moment(start)
            closes = self.zones.moment(replace(start, wall=moved(start.wall, length.wall))) + length.exact
            begins, end = When(opens), When(closes) if closes > opens else None
        if not self._shared:
            series = master or self
            private = self.private or (series.private and not self.component.value("CLASS"))
            self._shared.update(
                details.fields(self.component, self.component if series.private and not private else series.component),
                title=self.component.text("SUMMARY") or series.component.text("SUMMARY"),
                private=private,
                repeats=series.repeats or (master is None and self.is_override),
            )
        return Event(start=begins, end=end, key=key, **self._shared)

    def may_touch(self, window: Window) -> bool:
        """Whether the entry may fall in the window.

        False only when its dates clearly lie elsewhere. Works on a broken entry too, and needs no zone.
        """
        written = [rough_day(text) for name in ("DTSTART", "DTEND") for text, _ in self.dates(name)]
        days = [day for day in written if day is not None]
        if not days or self.changes_future:
            return True
        first, last = min(days), float(max(days))
        if duration := self.component.value("DURATION"):
            try:
                length = read_duration(duration)
                last += (length.wall + length.exact).days + 1
            except ValueError:
                last += 31
        span = last - first
        for rule in self.component.values("RRULE"):
            last = max(last, rough_last_day(rule, max(days)) + span)
        for text, _ in self.dates("RDATE"):
            day = rough_day(text)
            if day is None or window.near(day, float("inf") if "/" in text else day + span):
                return True
        return window.near(first, last)
