"""Which events a reader would most regret missing, for the lists that have no room for all."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta, tzinfo

from dawnpost.core.agenda import Appointment, folded
from dawnpost.core.facts import Event

_UNDER_WAY = timedelta(minutes=30)
"""How long an event with no end is taken to last."""


def is_over(event: Event, now: datetime, zone: tzinfo) -> bool:
    if event.start.all_day:
        return False
    start = event.start.start(zone)
    end = event.end.start(zone) if event.end else start
    return (end if end > start else start + _UNDER_WAY) <= now


def next_of(events: Sequence[Appointment], now: datetime, zone: tzinfo) -> Appointment | None:
    """The first timed event that has not begun, of events in order."""
    return next((each for each in events if not each.start.all_day and each.start.start(zone) > now), None)


def is_changed(event: Appointment) -> bool:
    return event.clash or event.moved_from is not None


class Habits:
    """Tells routines from one-offs. Some calendars list each day of a series alone, so a title that recurs is one."""

    def __init__(self, known: Sequence[Event]) -> None:
        self._counts = Counter(folded(each.title) for each in known)

    def is_routine(self, event: Event) -> bool:
        return event.repeats or self.is_frequent(event)

    def is_frequent(self, event: Event) -> bool:
        """Whether it comes more than once among the known events."""
        return self._counts[folded(event.title)] > 1

    def rank(self, event: Appointment) -> tuple[bool, bool, int, bool]:
        """Sorts the changed and clashing first, then one-offs, then routines from the rarest, and free time last."""
        return not is_changed(event), self.is_routine(event), self._counts[folded(event.title)], event.free
