"""Puts the day and the time of a typed due date together, in the desk's zone."""

import re
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from dawnpost.core.dates.days import parse_day
from dawnpost.core.dates.times import split_time
from dawnpost.core.dates.words import LATER, LENGTH_LIMIT, normalize
from dawnpost.core.errors import BadInput
from dawnpost.core.markup import one_line
from dawnpost.core.time import When, day_end

YEARS = range(1970, 2200)

_DAY = timedelta(days=1)
_ISO = (
    r"(?P<day>\d{4}-\d\d-\d\d)(?P<joint>[t ])(?P<clock>\d\d:\d\d)(?:(?P<seconds>:\d\d)(?:\.\d+)?)?"
    r" ?(?P<offset>z|utc|gmt|[+-]\d\d(?::?[0-5]\d)?)?"
)
_ELAPSED = (
    r"(?!\d\d? ?h$)"  # A bare `14h` is also how many write 14:00.
    r"(?:(?:with)?in |\+)?(?=\d)"
    r"(?:(?P<hours>\d{1,4}(?:\.\d\d?)?) ?(?:hours?|hrs?|h|시간)(?P<half> ?반)?(?: and(?= \d))? ?)?"
    rf"(?:(?P<minutes>\d{{1,4}}) ?(?:minutes?|mins?|m|분))? ?{LATER}?"
)


def parse_when(text: str, now: datetime, zone: ZoneInfo, language: str = "en") -> When:
    """Reads a typed date or time.

    A whole day when no time is given. Raises BadInput for what is unknown, impossible or ambiguous. Both languages are
    always read; `language="ko"` only settles that `3/4` has its month first.
    """
    if len(text) > LENGTH_LIMIT:
        raise BadInput("dates.too_long", limit=LENGTH_LIMIT)
    phrase, now = normalize(text), now.astimezone(UTC)
    if not phrase:
        raise BadInput("dates.empty")
    month_first = language == "ko" or re.search("[가-힣ᄀ-ᇿ]", text) is not None
    when = _iso(phrase, zone) or _elapsed(phrase, now) or _day_and_time(phrase, now, zone, month_first)
    if when is None:
        raise BadInput("dates.unknown", text=one_line(text))
    return when


def _iso(phrase: str, zone: ZoneInfo) -> When | None:
    if not (match := re.fullmatch(_ISO, phrase)):
        return None
    offset = match["offset"] or ""
    if offset.startswith("-") and match["joint"] == " " and not match["seconds"]:
        return None  # `09:00-10:00` is more likely a range than an offset.
    try:
        midnight = datetime.fromisoformat(f"{match['day']}T00:00{'Z' if offset.isalpha() else offset}")
    except ValueError:
        raise BadInput("dates.no_such_day") from None
    day, (clock, _) = _in_range(midnight.date()), split_time(match["clock"] + (match["seconds"] or ""))
    assert clock is not None
    return When(midnight + clock if offset else _moment(day, clock, zone))


def _elapsed(phrase: str, now: datetime) -> When | None:
    if not (match := re.fullmatch(_ELAPSED, phrase)):
        return None
    hours = float(match["hours"] or 0) + (0.5 if match["half"] else 0)
    return When((now + timedelta(hours=hours, minutes=int(match["minutes"] or 0))).replace(microsecond=0))


def _day_and_time(phrase: str, now: datetime, zone: ZoneInfo, month_first: bool) -> When | None:
    today = now.astimezone(zone).date()
    clock, rest = split_time(phrase)
    day = parse_day(rest or "today", today, month_first=month_first)
    if day is None:
        return None
    _in_range(day)
    if clock is None:
        return When(day)
    small_hours_of_tonight = day == today and clock >= _DAY and rest in ("today", "오늘")
    if not rest or small_hours_of_tonight:  # The next time that the clock shows it.
        day = today if max(_passes(today, clock % _DAY, zone)) > now else today + _DAY
        day -= _DAY * clock.days
    return When(_moment(day, clock, zone))


def _in_range(day: date) -> date:
    if day.year not in YEARS:
        raise BadInput("dates.out_of_range", year=day.year, first=YEARS[0], last=YEARS[-1])
    return day


def _passes(day: date, clock: timedelta, zone: ZoneInfo) -> list[datetime]:
    """The wall time by the offsets before and after a clock change: in order if repeated, reversed if skipped."""
    wall = datetime.combine(day, time.min, zone) + clock
    return [wall.replace(fold=fold).astimezone(UTC) for fold in (0, 1)]


def _moment(day: date, clock: timedelta, zone: ZoneInfo) -> datetime:
    if clock == _DAY:  # Every day ends, even where the clocks skip 00:00.
        return day_end(day, zone)
    first, second = _passes(day, clock, zone)
    if first == second:
        return first
    earlier, later = (moment.astimezone(zone).isoformat(timespec="minutes") for moment in sorted((first, second)))
    key = "dates.repeated_time" if first < second else "dates.skipped_time"
    raise BadInput(key, zone=str(zone), earlier=earlier, later=later)
