"""Puts the day and the time of a typed due date together, in the desk's zone."""

import re
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from dawnpost.core.dates.days import SPAN, after_span, check_year, parse_day, span_from_now
from dawnpost.core.dates.refusals import explained
from dawnpost.core.dates.times import split_time
from dawnpost.core.dates.words import LATER, LENGTH_LIMIT, WEEKDAY, normalize
from dawnpost.core.dates.zoned import OFFSET, one_zone, with_any_zone
from dawnpost.core.errors import BadInput
from dawnpost.core.time import When, day_end

_DAY = timedelta(days=1)
_ISO = (
    r"(?P<day>\d{4}-\d\d-\d\d)(?P<joint>[t ])(?P<clock>\d\d:\d\d)(?:(?P<seconds>:\d\d)(?:\.\d+)?)?"
    r" ?(?P<offset>z|utc|gmt|[+-]\d\d(?::?[0-5]\d)?)?"
)
_ELAPSED = (
    r"(?!\d\d? ?h$)"  # A bare `14h` is also how many write 14:00.
    rf"(?:(?:with)?in |after |\+)?(?P<span>{SPAN})?(?=\d)"
    r"(?:(?P<hours>\d{1,4}(?:\.\d\d?)?) ?(?:hours?|hrs?|h|시간)(?P<half> ?반)?(?: and(?= \d))? ?)?"
    r"(?:(?P<minutes>\d{1,4}) ?(?:minutes?|mins?|m|분)(?: and(?= \d))? ?)?"
    rf"(?:(?P<seconds>\d{{1,4}}) ?(?:seconds?|secs?|s|초))? ?{LATER}?"
)
STAMP = r"`?<t:(\d{1,11})(?::[a-z])?>(?: <t:\1(?::[a-z])?>)?`?"
"""Discord's timestamp. It is often pasted twice, as a date and as a distance."""


def parse_when(text: str, now: datetime, zone: ZoneInfo, language: str = "en") -> When:
    """Reads a typed date or time; a whole day if it has no time. Raises BadInput if unknown, impossible or ambiguous.

    Both languages are always read; `language="ko"` only settles that `3/4` has its month first.
    """
    return explained(lambda typed: read_when(typed, now, zone, language), text, now, "date")


def read_when(text: str, now: datetime, zone: ZoneInfo, language: str, *, timed: bool = False) -> When:
    """As `parse_when`, but its refusals are yet to be `explained`.

    If `timed`, a moment to come is wanted: `in 3 days` keeps the time of day, and `tue 7am` is the next one.
    """
    if len(text) > LENGTH_LIMIT:
        raise BadInput("dates.too_long", limit=LENGTH_LIMIT)
    phrase, now = normalize(text), now.astimezone(UTC)
    if not phrase:
        raise BadInput("dates.empty")
    if timed and re.fullmatch(r"\d\d? ?h", phrase):
        phrase = f"in {phrase}"
    if timed and span_from_now(phrase):
        return When(_days_later(phrase, now, zone))
    if when := _stamp(phrase) or _iso(phrase, zone) or _elapsed(phrase, now, zone):
        return when
    month_first = is_month_first(text, language)
    return with_any_zone(lambda rest, named: _day_and_time(rest, now, zone, named, month_first, timed), phrase)


def is_month_first(text: str, language: str) -> bool:
    return language == "ko" or re.search("[가-힣ᄀ-ᇿ]", text) is not None


def _stamp(phrase: str) -> When | None:
    if not (match := re.fullmatch(STAMP, phrase)):
        return None
    moment = datetime.fromtimestamp(int(match[1]), UTC)
    check_year(moment.year)
    return When(moment)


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
    check_year(midnight.year)
    day, (clock, _) = midnight.date(), split_time(match["clock"] + (match["seconds"] or ""))
    assert clock is not None
    return When(midnight + clock if offset else _moment(day, clock, zone))


def _elapsed(phrase: str, now: datetime, zone: ZoneInfo) -> When | None:
    if not (match := re.fullmatch(_ELAPSED, phrase)):
        return None
    hours = float(match["hours"] or 0) + (0.5 if match["half"] else 0)
    elapsed = timedelta(hours=hours, minutes=int(match["minutes"] or 0), seconds=int(match["seconds"] or 0))
    moment = (_days_later(match["span"] or "", now, zone) + elapsed).replace(microsecond=0)
    check_year(moment.year)
    return When(moment)


def _days_later(span: str, now: datetime, zone: ZoneInfo) -> datetime:
    """The present time of day, on a later day. One that the clocks skip then is moved on with them."""
    local = now.astimezone(zone).replace(microsecond=0)
    day = after_span(span, local.date())
    check_year(day.year)
    return datetime.combine(day, local.timetz()).astimezone(UTC)


def _day_and_time(phrase: str, now: datetime, own: ZoneInfo, named: str, month_first: bool, timed: bool) -> When:
    """Reads a day and a time. A named zone is that of the time. `tomorrow` is still the writer's own."""
    today = now.astimezone(own).date()
    clock, rest = split_time(phrase)
    day = parse_day(rest or "today", today, month_first=month_first)
    if day is None or (named and clock is None):
        raise BadInput("dates.unknown")
    if clock is None:
        return When(day)
    zone = _named_zone(named) if named else own
    small_hours_of_tonight = day == today and clock >= _DAY and rest in ("today", "오늘")
    if not rest or small_hours_of_tonight:  # The next time that the clock shows it.
        today = now.astimezone(zone).date()
        day = today if max(_passes(today, clock % _DAY, zone)) > now else today + _DAY
        day -= _DAY * clock.days
    elif timed and re.fullmatch(WEEKDAY, rest) and max(_passes(day, clock, zone)) <= now:
        day += 7 * _DAY
    return When(_moment(day, clock, zone))


def _named_zone(name: str) -> tzinfo:
    """For one moment an offset is exact, though it does not say which zone is meant."""
    if offset := re.fullmatch(OFFSET, name):
        return timezone(timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0)) * int(f"{offset[1]}1"))
    return one_zone(name)


def _passes(day: date, clock: timedelta, zone: tzinfo) -> list[datetime]:
    """The wall time by the offsets before and after a clock change: in order if repeated, reversed if skipped."""
    wall = datetime.combine(day, time.min, zone) + clock
    return [wall.replace(fold=fold).astimezone(UTC) for fold in (0, 1)]


def _moment(day: date, clock: timedelta, zone: tzinfo) -> datetime:
    if clock == _DAY:  # Every day ends, even where the clocks skip 00:00.
        return day_end(day, zone)
    first, second = _passes(day, clock, zone)
    if first == second:
        return first
    earlier, later = (moment.astimezone(zone).isoformat(timespec="minutes") for moment in sorted((first, second)))
    key = "dates.repeated_time" if first < second else "dates.skipped_time"
    raise BadInput(key, zone=str(zone), earlier=earlier, later=later)
