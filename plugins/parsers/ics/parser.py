"""Turns the bytes of an iCalendar file into the events of some days, and says what could not be read."""

from datetime import date
from zoneinfo import ZoneInfo

from dawnpost.core.errors import Phrase, SourceError
from dawnpost.core.facts import Event, Harvest
from dawnpost.plugins.parsers.ics.components import read_calendars
from dawnpost.plugins.parsers.ics.entries import Entry, Window
from dawnpost.plugins.parsers.ics.rules import MOST_PER_DAY, MOST_STEPS, TooFrequent
from dawnpost.plugins.parsers.ics.series import Series
from dawnpost.plugins.parsers.ics.zones import Zones
from dawnpost.plugins.payload import Payload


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


def parse(payload: Payload, first_day: str, last_day: str, zone: str) -> Harvest:
    """Every occurrence that overlaps the days, both included, in order. The arguments cross a process as JSON."""
    window = Window(date.fromisoformat(first_day), date.fromisoformat(last_day), ZoneInfo(zone))
    calendars, whole = read_calendars(payload.data)
    if not calendars:
        raise SourceError("calendar.not_a_calendar" if payload.data.strip() else "calendar.empty")
    zones = {calendar: Zones(calendar, window.zone, window.first_day.year) for calendar in calendars}
    entries = [Entry(part, zones[calendar]) for calendar in calendars for part in calendar.parts("VEVENT")]
    if not whole and not entries:
        raise SourceError("calendar.cut_short")

    groups: dict[str | Entry, list[Entry]] = {}
    for entry in entries:
        groups.setdefault(entry.component.value("UID") or entry, []).append(entry)
    events: dict[str, Event] = {}
    faults: dict[Entry, Exception] = {}
    for group in groups.values():
        if any(entry.may_touch(window) for entry in group):
            series = Series(group[0].component.value("UID"), group, window)
            events |= {event.key: event for event in series.events}
            faults |= series.faults
    return Harvest(
        events=sorted(events.values(), key=lambda event: (event.start.start(window.zone), event.title, event.key)),
        problems=_problems(faults, {name for each in zones.values() for name in each.unknown}, whole),
    )
