"""Works out the occurrences of the entries that share a UID: a series, its exceptions and its overrides."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import date, datetime, timedelta
from functools import partial
from hashlib import sha256

from dawnpost.core.facts import Event
from dawnpost.plugins.parsers.ics.entries import MARGIN_DAYS, Entry, Window
from dawnpost.plugins.parsers.ics.rules import Rule
from dawnpost.plugins.parsers.ics.values import (
    DAY,
    Length,
    Stamp,
    midnight,
    moved,
    read_duration,
    read_stamp,
    rough_day,
)

Slot = date | datetime
"""Names an occurrence by where the series put it: a day, a moment, or a floating time."""


def _identity(entry: Entry) -> tuple[str, str]:
    return entry.component.text("SUMMARY"), entry.component.value("DTSTART")


def _current(versions: list[Entry]) -> list[Entry]:
    """Drops outdated versions. Several remain when a careless writer gave different events one UID."""
    top = max((entry.sequence for entry in versions), default=0)
    kept: dict[tuple[str, str], Entry] = {}
    newest: dict[str, str] = {}
    for entry in sorted(versions, key=lambda entry: entry.modified)[::-1]:
        identity = _identity(entry)
        if entry.sequence == top and all(
            newest.setdefault(part, entry.modified) == entry.modified for part in identity
        ):
            kept.setdefault(identity, entry)
    return list(kept.values())


def _slot(stamp: Stamp, written_in: Entry, start: Stamp) -> Slot:
    """The occurrence that an EXDATE or RECURRENCE-ID means, whose type and zone may differ from the series' `start`."""
    zones = written_in.zones
    if start.all_day and stamp.tzid == "UTC":  # The writer's midnight, converted.
        return zones.day_beginning_at(stamp.wall) or (stamp.wall + timedelta(hours=11)).date()
    if start.all_day or stamp.all_day:
        return stamp.wall.date()
    return zones.moment(replace(stamp, tzid=stamp.tzid or start.tzid)) if start.tzid else stamp.wall


def _within(until: Stamp | None, stamp: Stamp, entry: Entry) -> bool:
    if until is None:
        return True
    if stamp.all_day and until.tzid == "UTC":
        # Exchange writes the last day's midnight in UTC; Google writes the second before the next one.
        if day := entry.zones.day_beginning_at(until.wall):
            return stamp.wall.date() <= day
        if day := entry.zones.day_beginning_at(until.wall + timedelta(seconds=1)):
            return stamp.wall.date() < day
    if stamp.all_day or until.all_day:
        return stamp.wall.date() <= until.wall.date()
    if until.tzid and stamp.tzid:
        return entry.zones.moment(stamp) <= entry.zones.moment(until)
    return stamp.wall <= until.wall


def _expand(master: Entry, name: str, first: datetime, last: datetime) -> Iterator[Stamp]:
    start = master.start()
    includes = name == "RRULE"
    rules = [Rule.read(text, all_day=start.all_day) for text in master.component.values(name)]
    own = [start.wall] if includes and first <= start.wall <= last else []
    if not rules:
        yield from (start for _ in own)
    for rule in rules:
        for wall in own + rule.between(start.wall, first, last, counts_start=includes):
            stamp = replace(start, wall=midnight(wall) if start.all_day else wall)
            if _within(rule.until, stamp, master):
                yield stamp


def _instances(master: Entry, first: datetime, last: datetime) -> dict[Slot, tuple[Stamp, Length | None]]:
    """What the rules and lists of dates give from about `first` to `last`, with a length where one has its own."""
    start = master.start()
    found: dict[Slot, tuple[Stamp, Length | None]] = {
        _slot(stamp, master, start): (stamp, None) for stamp in _expand(master, "RRULE", first, last)
    }

    def near(text: str) -> bool:
        day = rough_day(text)
        return day is None or ((first.toordinal() - 1 <= day or "/" in text) and day <= last.toordinal() + 1)

    for text, parameters in master.dates("RDATE"):
        if not near(text):
            continue
        begins, _, ends = text.partition("/")
        stamp, length = read_stamp(begins, parameters), None
        if ends[:1].isdigit():
            length = master.length_between(stamp, read_stamp(ends, parameters))
        elif ends:
            length = read_duration(ends)
        if start.all_day and not ends:
            stamp = replace(start, wall=midnight(_slot(stamp, master, start)))
        elif stamp.all_day:
            stamp = replace(start, wall=datetime.combine(stamp.wall, start.wall.time()))
        else:
            stamp = replace(stamp, tzid=stamp.tzid or start.tzid)
        found[_slot(stamp, master, start)] = stamp, length
    if not found:
        return found
    days = {stamp.wall.toordinal() + by for stamp, _ in found.values() for by in range(-MARGIN_DAYS, MARGIN_DAYS + 1)}
    stamps = [
        read_stamp(*written) for written in master.dates("EXDATE") if (rough_day(written[0]) or min(days)) in days
    ]
    excluded = {_slot(stamp, master, start) for stamp in (*stamps, *_expand(master, "EXRULE", first, last))}
    return {slot: value for slot, value in found.items() if not {slot, value[0].wall.date()} & excluded}


def _is_older(override: Entry, master: Entry) -> bool:
    """Whether the series was edited after its override. Each counts its own SEQUENCE, so a later day also counts."""
    if (override.sequence, override.modified or master.modified) < (master.sequence, master.modified):
        return True
    own, series = (each.component.value("LAST-MODIFIED")[:8] for each in (override, master))
    return "" < own < series


def _was_removed(override: Entry, slot: Slot, master: Entry, start: Stamp) -> bool:
    """Whether a series has dropped an occurrence since it was overridden. Some writers leave the override behind."""
    if not _is_older(override, master):
        return False
    wall = _wall(slot, master, start)

    def lists(name: str) -> bool:
        near = (each for each in master.dates(name) if abs((rough_day(each[0]) or 0) - wall.toordinal()) <= MARGIN_DAYS)
        slots = {_slot(read_stamp(text.partition("/")[0], more), master, start) for text, more in near}
        return bool(slots & {slot, wall.date()})

    def is_over(rule: Rule) -> bool:
        if rule.count and not rule.between(start.wall, midnight(wall), moved(wall, 366 * DAY)):
            return True
        return not _within(rule.until, replace(start, wall=wall), master)

    if master.cancelled or lists("EXDATE"):
        return True
    rules = [Rule.read(text, all_day=start.all_day) for text in master.component.values("RRULE")]
    return bool(rules) and all(map(is_over, rules)) and not lists("RDATE")


def _wall(slot: Slot, master: Entry, start: Stamp) -> datetime:
    """A slot on the clock face of its series."""
    if not isinstance(slot, datetime):
        return datetime.combine(slot, start.wall.time())
    return master.zones.wall(slot, start.tzid) if slot.tzinfo else slot


class Series:
    """The entries that share one UID.

    `events` and `declined` hold what overlaps the window, and `faults` the errors of the entries that might have.
    """

    def __init__(self, uid: str, entries: list[Entry], window: Window) -> None:
        self.events: list[Event] = []
        self.declined: list[Event] = []
        self._declines: dict[Entry, bool] = {}
        self.faults: dict[Entry, Exception] = {}
        self._window = window
        self._only_slot: Slot | None = None
        overrides = [entry for entry in entries if entry.is_override]
        masters = _current([entry for entry in entries if not entry.is_override])
        masters.sort(key=lambda entry: not entry.repeats)
        for master in masters or (None,):
            self._key = uid
            if not uid or len(masters) > 1:
                self._key += "#" + sha256(repr(_identity(master or entries[0])).encode()).hexdigest()[:16]
            self._read(master, overrides)
            overrides = []

    @contextmanager
    def _guard(self, entry: Entry) -> Iterator[None]:
        try:
            yield
        except (ValueError, OverflowError, IndexError) as error:  # dateutil raises the last for BYDAY=9MO and such.
            if not entry.cancelled and entry.may_touch(self._window):
                self.faults.setdefault(entry, error)

    def _read(self, master: Entry | None, overrides: list[Entry]) -> None:
        start = self._only_slot = None
        if master:
            with self._guard(master):
                start = master.start()
                self._only_slot = None if master.repeats else _slot(start, master, start)
        versions: dict[Slot, list[Entry]] = {}
        for override in overrides:
            with self._guard(override):
                original = read_stamp(*next(override.dates("RECURRENCE-ID")))
                versions.setdefault(_slot(original, override, start or original), []).append(override)
        replaced = {slot: _current(entries)[0] for slot, entries in versions.items()}
        for slot, override in replaced.items():
            if not override.cancelled and override.may_touch(self._window):
                removed = False
                if master and start:
                    with self._guard(master):
                        removed = _was_removed(override, slot, master, start)
                with self._guard(override):
                    if not removed:
                        self._add(override, override.start(), override.length(), slot, master)
        if master and start and not master.cancelled:
            with self._guard(master):
                self._follow_rules(master, start, replaced)

    def _follow_rules(self, master: Entry, start: Stamp, replaced: dict[Slot, Entry]) -> None:
        """Adds the occurrences that the series' rules give.

        A THISANDFUTURE override stands in for the master from its slot on, so the series is read in stretches.
        """
        wall = partial(_wall, master=master, start=start)
        turns = {wall(slot): entry for slot, entry in replaced.items() if entry.changes_future}
        for since, model in [(None, master), *turns.items()]:
            if model.cancelled:
                continue
            before = min((turn for turn in turns if since is None or turn > since), default=None)
            shift = model.start().wall - since if since else timedelta()
            length = model.length()
            first = moved(midnight(self._window.first_day), -MARGIN_DAYS * DAY - shift - length.wall - length.exact)
            last = moved(midnight(self._window.last_day), (MARGIN_DAYS + 1) * DAY - shift)
            for slot, (stamp, own_length) in _instances(master, first, last).items():
                if slot in replaced or stamp.wall.date() in replaced or (before and wall(slot) >= before):
                    continue
                if since is None:
                    self._add(master, stamp, own_length or length, slot, master)
                elif wall(slot) > since:
                    self._add(model, replace(model.start(), wall=wall(slot) + shift), length, slot, master)

    def _add(self, entry: Entry, start: Stamp, length: Length, slot: Slot, master: Entry | None) -> None:
        key = self._key if slot == self._only_slot else f"{self._key}/{slot.isoformat()}"
        event = entry.event(start, length, key, master)
        if self._window.holds(event):
            if entry not in self._declines:
                self._declines[entry] = entry.is_declined(master)
            (self.declined if self._declines[entry] else self.events).append(event)
