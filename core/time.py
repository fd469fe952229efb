"""The clock that is passed in, and the value that is either a whole day or a moment."""

from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import TypeVar

from dawnpost.core.errors import BadInput

DayT = TypeVar("DayT", bound=date)
Clock = Callable[[], datetime]
"""Gives the present moment, with a zone."""


def usable(given: DayT) -> DayT:
    """Refuses a day or a time from outside that is so far off that zones and arithmetic could overflow on it."""
    if not 1900 <= given.year <= 2999:
        raise BadInput("cli.bad_time", text=given.isoformat())
    return given


def system_clock() -> datetime:
    return datetime.now(UTC)


def day_start(day: date, zone: tzinfo) -> datetime:
    """The first moment of a local day, in UTC, so that arithmetic on it crosses clock changes rightly."""
    return datetime.combine(day, time.min, zone).astimezone(UTC)


def day_end(day: date, zone: tzinfo) -> datetime:
    """The first moment after a local day, in UTC."""
    return day_start(day + timedelta(days=1), zone)


class When:
    """A whole day, which is the same day in every zone, or a moment, which is kept in UTC.

    A floating time (a wall time with no zone) is neither: whoever reads one must give it a zone first.
    """

    __slots__ = ("value",)

    def __init__(self, value: date | datetime) -> None:
        if isinstance(value, datetime):
            if value.tzinfo is None:
                raise ValueError("a time needs a zone; pass a date for a whole day")
            value = value.astimezone(UTC)
        self.value: date | datetime = value

    @classmethod
    def from_iso(cls, text: str) -> "When":
        return cls(date.fromisoformat(text) if len(text) == 10 else datetime.fromisoformat(text))

    @property
    def all_day(self) -> bool:
        return not isinstance(self.value, datetime)

    def day(self, zone: tzinfo) -> date:
        return self.value.astimezone(zone).date() if isinstance(self.value, datetime) else self.value

    def start(self, zone: tzinfo) -> datetime:
        return self.value if isinstance(self.value, datetime) else day_start(self.value, zone)

    def end(self, zone: tzinfo) -> datetime:
        """When something due at this time becomes overdue."""
        return self.value if isinstance(self.value, datetime) else day_end(self.value, zone)

    def iso(self, zone: tzinfo = UTC) -> str:
        if isinstance(self.value, datetime):
            return self.value.astimezone(zone).isoformat(timespec="seconds")
        return self.value.isoformat()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, When) and self.value == other.value

    def __hash__(self) -> int:
        return hash(self.value)

    def __repr__(self) -> str:
        return f"When({self.iso()})"
