"""Decisions about events: which are one, clash, were moved or cancelled, or stand for an assignment."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime, timedelta, tzinfo

from msgspec import Struct

from dawnpost.core.facts import Deadline, Event
from dawnpost.core.time import When


class Appointment(Event, frozen=True, kw_only=True, omit_defaults=True):
    """An event as one reader is shown it."""

    clash: bool = False
    moved_from: When | None = None
    stale: bool = False
    """Its source could not be read lately."""


class Shift(Struct, frozen=True):
    """An event as the reader last saw it, and its new time; None when it was cancelled."""

    event: Event
    to: When | None


# How Outlook and Google retitle a meeting that they keep in the calendar.
_CANCELLED = re.compile(
    r"(?i)\s*(?:cancell?ed(?: event)?|취소됨|취소된 일정"
    r"|abgesagt|annulée?|cancelad[oa]|キャンセル済み|已取消)\s*[:\uff1a]"
)
_DECLINED = re.compile(r"(?i)\s*(?:declined|거절됨)\s*[:\uff1a]")
_GLOBAL_KEY = 20
"""A key this long was made to be unique. Short ones, such as `1`, recur from one calendar to the next."""


def says_cancelled(title: str) -> bool:
    return bool(_CANCELLED.match(title))


def says_declined(title: str) -> bool:
    return bool(_DECLINED.match(title))


def folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def meetings(events: Sequence[tuple[object, Event]], zone: tzinfo) -> list[list[int]]:
    """Groups the indexes of events, each given with its calendar, so that one meeting's copies are together.

    Copies are in different calendars and start together. They share a key, or a title and no differing place.
    """
    groups: list[list[int]] = []
    known: dict[tuple[datetime, bool, str], list[int]] = {}

    def joins(calendar: object, event: Event, group: list[int]) -> bool:
        first = events[group[0]][1]
        here, there = folded(event.location), folded(first.location)
        same = here in there or there in here or (bool(event.key) and event.key == first.key)
        return same and all(events[place][0] != calendar for place in group)

    for place, (calendar, event) in enumerate(events):
        names = [folded(event.title), *[event.key] * (len(event.key) >= _GLOBAL_KEY)]
        marks = [(event.start.start(zone), event.start.all_day, name) for name in names if name]
        group = next((known[mark] for mark in marks if mark in known and joins(calendar, event, known[mark])), [])
        if not group:
            groups.append(group)
        group.append(place)
        for mark in marks:
            known.setdefault(mark, group)
    return groups


def clashing(events: Sequence[Event], zone: tzinfo) -> set[int]:
    """The indexes of events that overlap another. Namesakes, day-long events and those marked free do not clash."""
    spans = sorted(
        (event.start.start(zone), event.end.start(zone), event.title.casefold(), place)
        for place, event in enumerate(events)
        if event.end and not (event.start.all_day or event.free)
    )
    found: set[int] = set()
    running: dict[tuple[datetime, str], tuple[datetime, list[int]]] = {}
    for start, end, title, place in spans:
        if not start < end < start + timedelta(days=1):
            continue
        running = {name: each for name, each in running.items() if each[0] > start}
        running[start, title] = end, [*running.get((start, title), (end, []))[1], place]
        if len(running) > 1:
            found.update(place for _, places in running.values() for place in places)
    return found


def shifts(gone: Sequence[Event], known: Sequence[Event], since: Sequence[Event], zone: tzinfo) -> list[Shift]:
    """What became of the `gone` events of one source, which now lists those `known` before and those added `since`.

    Keys are not enough: some calendars make new ones for each export, and a series at a new hour has new ones.
    """
    standing = {(event.title, event.start) for event in (*known, *since)}
    lost = [event for event in gone if (event.title, event.start) not in standing]
    back = {(event.title, event.start) for event in gone}
    arrivals = [event for event in since if (event.title, event.start) not in back]
    successors: dict[int, Event] = {}
    titles = Counter(event.title for event in (*known, *since))
    likenesses: tuple[Callable[[Event], object], ...] = (
        lambda event: event.key,
        lambda event: (event.title, event.start.day(zone)),
        lambda event: titles[event.title] == 1 and event.title,
    )
    for likeness in likenesses:
        free = {likeness(event): event for event in reversed(arrivals)}
        for place, event in enumerate(lost):
            if place not in successors and (mark := likeness(event)) and mark in free:
                successors[place] = free.pop(mark)
                arrivals.remove(successors[place])
    found = [Shift(event, successors[at].start if at in successors else None) for at, event in enumerate(lost)]
    return [shift for shift in found if shift.to != shift.event.start]


# Calendar entries that stand for assignments.


_ASSIGNMENT = re.compile(r"(?:^event-assignment-|#assignment_|/assignments/)(\d+)")
_MOODLE_UID = re.compile(r"\d+@")
_COURSE = re.compile(r"\s*\[([^\[\]]*)\]$")
_DUE = re.compile(r"(?i)\s(?:(?:is\s)?due|(?:제출\s?)?마감일?|제출\s?기한)$")
_NEAR = timedelta(minutes=1)


def as_deadline(event: Event) -> Deadline | None:
    """The deadline that a Canvas or Moodle calendar entry stands for. A calendar cannot know if it was submitted."""
    title, course = _split(event.title)
    from_moodle = _MOODLE_UID.match(event.key) and _DUE.search(title)
    if event.private or event.end or not (from_moodle or _ASSIGNMENT.search(f"{event.key} {event.url}")):
        return None
    return Deadline(title=_DUE.sub("", title), due=event.start, key=event.key, course=course, url=event.url)


class Coursework:
    """Deadlines by id and by name, so that a year of entries is not compared with a year of deadlines."""

    def __init__(self, deadlines: Iterable[Deadline], zone: tzinfo) -> None:
        self._zone = zone
        self._known: dict[str, list[Deadline]] = {}
        for deadline in deadlines:
            self.add(deadline)

    def add(self, deadline: Deadline) -> None:
        for mark in _marks(deadline):
            self._known.setdefault(mark, []).append(deadline)

    def has(self, event: Event) -> bool:
        """Whether a calendar entry stands for one of them."""
        alike = (each for mark in _marks(event) for each in self._known.get(mark, ())) if self._known else ()
        return any(is_entry_for(event, each, self._zone) for each in alike)


def _marks(work: Event | Deadline) -> list[str]:
    assignment = _ASSIGNMENT.search(f"{work.key} {work.url}")
    return [_name(work.title), *([f"#{assignment[1]}"] if assignment else [])]


def is_entry_for(event: Event, deadline: Deadline, zone: tzinfo) -> bool:
    """Whether a calendar entry is this deadline: by the assignment's id, which holds when the calendar lags behind a
    new date; else by title and time.

    An event with a length is an appointment, such as the exam itself, unless its id or its title says otherwise.
    """
    if deadline.review:
        return False
    if event.private or (event.end and not (_ASSIGNMENT.match(event.key) or _DUE.search(_split(event.title)[0]))):
        return False
    ours, theirs = (_ASSIGNMENT.search(f"{each.key} {each.url}") for each in (event, deadline))
    if ours and theirs and ours[1] == theirs[1]:
        return _same_time(event.start, deadline.due, zone) or _name(event.title) == _name(deadline.title)
    if ours and theirs:
        return False
    on_time = _same_time(event.start, deadline.due, zone) or event.end == deadline.due
    return on_time and _name(event.title) == _name(deadline.title)


def moodle_of(deadline: Deadline) -> str:
    """The Moodle site of a deadline made from a calendar entry, whose id ends with the site's address."""
    return deadline.key.partition("@")[2].rstrip("/").lower()


def _split(title: str) -> tuple[str, str]:
    course = _COURSE.search(title[-200:])
    return (title.removesuffix(course[0]) or title, course[1]) if course else (title, "")


def _name(title: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", _DUE.sub("", _split(title)[0])).casefold())


def _same_time(one: When, other: When, zone: tzinfo) -> bool:
    """Whether two due times agree. Canvas exports what is due at 23:59 as a whole day."""
    if one.all_day or other.all_day:
        return one.day(zone) == other.day(zone)
    return abs(one.start(zone) - other.start(zone)) <= _NEAR
