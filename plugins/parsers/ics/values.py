"""Reads dates, times and lengths as calendars write them. What cannot be read raises ValueError."""

import re
from dataclasses import dataclass
from datetime import date, datetime, timedelta

DAY = timedelta(days=1)

_DATE = r"(\d{4})-?(\d\d)-?(\d\d)"
_STAMP = re.compile(_DATE + r"(?:[T ]?(\d\d):?(\d\d)(?::?(\d\d)(?:\.\d+)?)?)?(Z|[+-]\d\d:?\d\d)?", re.IGNORECASE)
_ROUGH_DATE = re.compile(_DATE)
# A zone's name may hold colons, and lack its quotes or have them misplaced, so the value is found by its own shape.
_VALUE_START = re.compile(r":\s*(?=\d{4}-?\d\d-?\d\d)")
_TZID = re.compile(r';\s*(?:TZID=)+("[^"]*"|.*?)(?=;[\w-]+=|;?$)', re.IGNORECASE)
_DURATION = re.compile(r"([+-]?)PT?(?:(\d+)W)?(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)S)?")
_OFFSET = re.compile(r"([+-])\s*(\d\d?)(?:[:.]?(\d\d)(?::?(\d\d))?)?")


@dataclass(frozen=True, slots=True)
class Stamp:
    """A date or a time as it is written."""

    wall: datetime
    """Has no zone. Midnight for a date."""
    tzid: str = ""
    """Empty for a date and for a floating time."""
    all_day: bool = False


@dataclass(frozen=True, slots=True)
class Length:
    """A duration. `wall` is added on the clock face, so a day may have 23 hours; `exact` is added after that."""

    wall: timedelta = timedelta()
    exact: timedelta = timedelta()


def moved(wall: datetime, by: timedelta) -> datetime:
    """Adds a duration to a wall time.

    Stops a year short of the ends of time, which writers use for "always", so that zones can still be applied.
    """
    earliest, latest = datetime.min + 366 * DAY, datetime.max - 366 * DAY  # noqa: DTZ901
    return wall + max(earliest - wall, min(by, latest - wall))


def midnight(day: date) -> datetime:
    return datetime.fromordinal(day.toordinal())


def split_dates(line: str) -> tuple[str, list[str]]:
    """The parameters of a property that holds dates, and each of its values."""
    start = _VALUE_START.search(line)
    parameters, values = (line[: start.start()], line[start.end() :]) if start else line.rpartition(":")[::2]
    return parameters, [text for value in values.split(",") if (text := value.strip('" \t'))]


def read_stamp(text: str, parameters: str = "") -> Stamp:
    match = _STAMP.fullmatch(text)
    if not match:
        raise ValueError("not a date")
    hour, minute, second = (int(part or 0) for part in match.group(4, 5, 6))
    if minute > 59 or second > 60 or (hour, minute, second) > (24, 0, 0):
        raise ValueError("not a time of day")
    day = midnight(date(int(match[1]), int(match[2]), int(match[3])))
    clock = timedelta(hours=hour, minutes=minute, seconds=min(second, 59))
    if not match[4]:
        return Stamp(moved(day, timedelta()), all_day=True)
    if match[7]:
        return Stamp(moved(day, clock), "UTC" if match[7] in "Zz" else match[7])
    named = _TZID.search(parameters)
    return Stamp(moved(day, clock), named[1].strip('" ') if named else "")


def rough_day(text: str) -> int | None:
    """The ordinal of the date that `text` starts with, or about where an impossible one (30 February) would be."""
    match = _ROUGH_DATE.match(text)
    if not match:
        return None
    return date(max(int(match[1]), 1), min(max(int(match[2]), 1), 12), 1).toordinal() + int(match[3]) - 1


def read_duration(text: str) -> Length:
    """Reads an iCalendar duration. A negative one counts as zero."""
    match = _DURATION.fullmatch(text.upper())
    if not match:
        raise ValueError("not a duration")
    if match[1] == "-":
        return Length()
    weeks, days, hours, minutes, seconds = (min(int(part or 0), 10**8) for part in match.groups()[1:])
    return Length(timedelta(weeks=weeks, days=days), timedelta(hours=hours, minutes=minutes, seconds=seconds))


def read_offset(text: str) -> timedelta:
    match = _OFFSET.fullmatch(text if text.startswith(("+", "-")) else f"+{text}")
    if not match or int(match[2]) > 23:
        raise ValueError("not an offset")
    size = timedelta(hours=int(match[2]), minutes=int(match[3] or 0), seconds=int(match[4] or 0))
    return -size if match[1] == "-" else size
