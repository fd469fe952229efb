"""Expands one recurrence rule on the clock face, with dateutil, in bounded time."""

import re
from dataclasses import dataclass
from datetime import MAXYEAR, datetime, timedelta

from dateutil.relativedelta import relativedelta
from dateutil.rrule import rrulestr

from dawnpost.plugins.parsers.ics.values import DAY, Stamp, moved, read_stamp, rough_day

MOST_PER_DAY = 300
MOST_STEPS = 50_000

_SECONDS = {"SECONDLY": 1, "MINUTELY": 60, "HOURLY": 3600, "DAILY": 86_400, "WEEKLY": 604_800}
_MONTHS = {"MONTHLY": 1, "YEARLY": 12}
_TIME_PARTS = {"BYHOUR", "BYMINUTE", "BYSECOND"}
_DATE_PARTS = {"BYMONTHDAY", "BYYEARDAY", "BYWEEKNO", "BYSETPOS"}
_KNOWN_PARTS = {"FREQ", "INTERVAL", "WKST", "BYDAY", "BYMONTH"} | _TIME_PARTS | _DATE_PARTS
_DEFAULTS = ("RSCALE=GREGORIAN", "SKIP=OMIT")


class TooFrequent(ValueError):
    """The rule is past `MOST_PER_DAY` or `MOST_STEPS`."""


def rough_last_day(text: str, first_day: int) -> float:
    """A day's ordinal that no occurrence starts after, give or take a zone. Works on a broken rule too."""
    parts = dict(re.findall(r"([A-Z]+)=([^;]*)", text.upper()))
    if until := rough_day(parts.get("UNTIL", "")):
        return until
    count, interval = parts.get("COUNT", ""), parts.get("INTERVAL", "1")
    steady = parts.get("FREQ") in ("DAILY", "WEEKLY") and not parts.keys() & {"BYMONTH", *_DATE_PARTS}
    if steady and re.fullmatch(r"[1-9]\d{0,8} \d{1,9}", f"{count} {interval}"):
        return first_day + 7 * int(count) * int(interval)
    return float("inf")


def _numbered(weekdays: str, weeks: int) -> str:
    """Spells MO as 1MO,2MO,…: given both kinds (MO,1TU), dateutil keeps only days that match both."""
    return re.sub(r"\b[A-Z]{2}", lambda day: ",".join(f"{week + 1}{day[0]}" for week in range(weeks)), weekdays)


@dataclass(frozen=True)
class Rule:
    parts: dict[str, str]
    count: int | None
    until: Stamp | None

    @classmethod
    def read(cls, text: str, *, all_day: bool = False) -> "Rule":
        parts: dict[str, str] = {}
        for part in "".join(text.upper().split()).removeprefix("RRULE:").replace("\\", "").split(";"):
            name, equals, value = part.partition("=")
            ignored = name.startswith("X-") or part in _DEFAULTS or (all_day and name in _TIME_PARTS)
            if part and not ignored and (value or not equals):
                parts[name] = value.strip(",")
        count, until = int(parts.pop("COUNT", 0)), parts.pop("UNTIL", "")
        frequency = parts.get("FREQ", "")
        if frequency not in _SECONDS | _MONTHS or parts.keys() - _KNOWN_PARTS or int(parts.get("INTERVAL", 1)) < 1:
            raise ValueError("not a rule")
        if frequency in ("SECONDLY", "MINUTELY", "HOURLY") and parts.keys() & _DATE_PARTS:
            raise TooFrequent  # dateutil could search second by second for a date that never comes.
        if frequency in _MONTHS and re.search(r"\d", parts.get("BYDAY", "")):
            parts["BYDAY"] = _numbered(parts["BYDAY"], 53 if frequency == "YEARLY" and "BYMONTH" not in parts else 5)
        return cls(parts, count if count > 0 else None, read_stamp(until) if until else None)

    def between(self, start: datetime, first: datetime, last: datetime, *, counts_start: bool = True) -> list[datetime]:
        """The times from `first` to `last`. They may run two days past `until`, whose meaning depends on a zone."""
        if self.until:
            last = min(last, moved(self.until.wall, 2 * DAY))
        if last < max(start, first):
            return []
        origin = start if self.count else self._skip_ahead(start, first)
        # dateutil seeks a next match up to the year 9999, which takes seconds when there is none (30 February).
        # The calendar repeats every 400 years, so the rule is run in the last such cycle.
        years = (MAXYEAR - last.year) // 400 * 400
        text = ";".join(f"{name}={value}" for name, value in self.parts.items())
        limit = MOST_PER_DAY * ((last - max(start, first)).days + 1)
        left = self.count
        found: list[datetime] = []
        for step, late in enumerate(rrulestr(text, dtstart=origin.replace(year=origin.year + years))):
            wall = late.replace(year=late.year - years)
            if left is not None:
                # DTSTART is the first occurrence even when it is off the rule's pattern.
                left -= 2 if counts_start and step == 0 and wall != start else 1
            if wall > last or (left is not None and left < 0):
                break
            if wall >= first:
                found.append(wall)
            if step - len(found) >= MOST_STEPS or len(found) > limit:
                raise TooFrequent
        return found

    def _skip_ahead(self, start: datetime, first: datetime) -> datetime:
        """A later start that gives the same times from `first` on."""
        frequency, interval = self.parts["FREQ"], int(self.parts.get("INTERVAL", 1))
        if frequency in _SECONDS:
            period = timedelta(seconds=_SECONDS[frequency] * interval)
            return start + max((first - start) // period - 1, 0) * period
        if start.day > 28:  # Not every month has that day.
            return start
        months = _MONTHS[frequency] * interval
        periods = ((first.year - start.year) * 12 + first.month - start.month) // months
        later: datetime = start + relativedelta(months=max(periods - 1, 0) * months)
        return later
