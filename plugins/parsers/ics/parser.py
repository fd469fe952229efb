"""Turns the bytes of an iCalendar file into the events of some days, and says what could not be read."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta
from functools import cache
from zoneinfo import ZoneInfo

from dawnpost.core.errors import Phrase, SourceError
from dawnpost.core.facts import Event, Harvest
from dawnpost.plugins.parsers.feed_text import WordFilter
from dawnpost.plugins.parsers.ics.components import read_calendars
from dawnpost.plugins.parsers.ics.details import own_addresses
from dawnpost.plugins.parsers.ics.entries import Entry, Window
from dawnpost.plugins.parsers.ics.rules import MOST_PER_DAY, MOST_STEPS, TooFrequent
from dawnpost.plugins.parsers.ics.series import Series
from dawnpost.plugins.parsers.ics.zones import Zones
from dawnpost.plugins.payload import Payload

MOST_REPEATS = 10_000
"""With more occurrences of series than this, they are followed for fewer days, down to `_LEAST_SPAN`."""
_LEAST_SPAN = timedelta(days=56)


def _example(entries: list[Entry]) -> str:
    """A title by which to find one of them. Warnings are shown to everyone, so never a private one."""
    titles = (entry.component.text("SUMMARY") for entry in entries if not (entry.private or entry.is_override))
    return next(filter(None, titles), "")[:60]


def _problems(faults: dict[Entry, Exception], unknown_zones: set[str], whole: bool) -> list[Phrase]:
    problems = [] if whole else [Phrase("calendar.cut_short")]
    if broken := [entry for entry, error in faults.items() if not isinstance(error, TooFrequent)]:
        problems.append(Phrase.of("calendar.unreadable", count=len(broken), title=_example(broken)))
    if dense := [entry for entry, error in faults.items() if isinstance(error, TooFrequent)]:
        limits = {"per_day": MOST_PER_DAY, "steps": MOST_STEPS}
        problems.append(Phrase.of("calendar.too_frequent", count=len(dense), title=_example(dense), **limits))
    if unknown_zones:
        problems.append(Phrase.of("calendar.unknown_zone", count=len(unknown_zones), zone=min(unknown_zones)[:60]))
    return problems


def parse(
    payload: Payload,
    first_day: str,
    last_day: str,
    zone: str,
    me: Sequence[str] = (),
    exclude: Sequence[str] = (),
) -> Harvest:
    """Every occurrence that overlaps the days, both included, in order. The arguments cross a process as JSON."""
    window = Window(date.fromisoformat(first_day), date.fromisoformat(last_day), ZoneInfo(zone))
    calendars, whole = read_calendars(payload.data)
    if not calendars:
        raise SourceError("calendar.not_a_calendar" if payload.data.strip() else "calendar.empty")
    zones = {calendar: Zones(calendar, window.zone, window.first_day.year) for calendar in calendars}
    owners = {calendar: me or own_addresses(calendar) for calendar in calendars}
    entries = [
        Entry(part, zones[calendar], owners[calendar]) for calendar in calendars for part in calendar.parts("VEVENT")
    ]
    if not whole and not entries:
        raise SourceError("calendar.cut_short")

    groups: dict[str | Entry, list[Entry]] = {}
    for entry in entries:
        groups.setdefault(entry.component.value("UID") or entry, []).append(entry)
    events: dict[str, Event] = {}
    left_out: list[Event] = []
    faults: dict[Entry, Exception] = {}
    passes, reach, repeats = cache(WordFilter((), exclude).passes), window, 0
    for group in groups.values():
        days = reach if any(entry.repeats for entry in group) else window
        if not any(entry.may_touch(days) for entry in group):
            continue
        series = Series(group[0].component.value("UID"), group, days)
        events |= {event.key: event for event in series.events if passes(event.title)}
        unwanted = series.declined + [event for event in series.events if not passes(event.title)]
        left_out += (Event(title=each.title, start=each.start, key=each.key, repeats=each.repeats) for each in unwanted)
        faults |= series.faults
        repeats += sum(event.repeats for event in (*series.events, *series.declined))
        while repeats > MOST_REPEATS and (span := reach.last_day - reach.first_day) > _LEAST_SPAN:
            reach = replace(reach, last_day=reach.first_day + max(span * 0.7, _LEAST_SPAN))
            events = {key: each for key, each in events.items() if not each.repeats or reach.holds(each)}
            left_out = [each for each in left_out if not each.repeats or reach.holds(each)]
            repeats = sum(event.repeats for event in (*events.values(), *left_out))
    return Harvest(
        events=sorted(events.values(), key=lambda event: (event.start.start(window.zone), event.title, event.key)),
        left_out=left_out,
        whole_until=None if reach is window else reach.last_day,
        problems=_problems(faults, {name for each in zones.values() for name in each.unknown}, whole),
    )
