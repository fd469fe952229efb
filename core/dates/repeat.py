"""When a job repeats: a crontab expression, thinned to every few days, weeks or months, between two days."""

import re
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

from msgspec import Struct

from dawnpost.core.dates import crontab
from dawnpost.core.dates.days import YEARS
from dawnpost.core.errors import BadInput
from dawnpost.core.time import day_end, day_start

LONGEST_INTERVAL = 366

_DAY, _SECOND = timedelta(days=1), timedelta(seconds=1)
_WALL = ZoneInfo("UTC")
"""Its clocks never change, so it stands for the wall clock of any zone."""


class Repeat(Struct, frozen=True):
    """Days are those of the job's zone, so a clock change moves no run to another day or week."""

    cron: str
    interval: str = ""
    """Such as `2 weeks`. It is counted from the first day on or after `starts` that `cron` matches."""
    starts: date | None = None
    until: date | None = None
    """The last day, which is included."""
    timezone: str = ""
    """A zone that was typed with the schedule. Whoever stores the schedule gives it to the job."""

    def check(self) -> None:
        crontab.check(self.cron)
        if self.interval and not (self.step[0] in range(1, LONGEST_INTERVAL + 1) and self.starts):
            raise BadInput("repeats.bad_interval", limit=LONGEST_INTERVAL)
        first, last = self._first_and_last()
        if first > last or first.year not in YEARS or last.year not in YEARS:
            raise BadInput("repeats.bad_bounds", first=YEARS[0], last=YEARS[-1])

    @property
    def step(self) -> tuple[int, str]:
        """The interval's count and its unit: `day`, `week` or `month`. The count is 0 if there is none."""
        match = re.fullmatch(r"(\d{1,4}) ?(day|week|month)s?", self.interval.strip().lower())
        return (int(match[1]), match[2]) if match else (0, "")

    def table(self) -> dict[str, str]:
        """The keys of a `[[jobs]]` entry that say this."""
        return {key: str(value) for key in self.__struct_fields__ if (value := getattr(self, key))}

    def runs_after(self, zone: ZoneInfo, after: datetime) -> Iterator[datetime]:
        """The runs that are later than `after`: in UTC, in order, each once."""
        first, last = self._first_and_last()
        runs = crontab.runs_after(self.cron, zone, max(after, day_start(first, zone) - _SECOND))
        while (run := next(runs, None)) and (day := self._day_of(run, zone)) <= last:
            if self._runs_on(day):
                yield run
                continue
            day += _DAY
            while not self._runs_on(day):
                day += _DAY
            runs = crontab.runs_after(self.cron, zone, max(run, day_start(day, zone) - _SECOND))

    def last_run(self, zone: ZoneInfo, before: datetime) -> datetime | None:
        """The latest run at or before that instant, in UTC."""
        first, last = self._first_and_last()
        before = min(before, day_end(last, zone))
        while (run := crontab.last_run(self.cron, zone, before)) and (day := self._day_of(run, zone)) >= first:
            if day <= last and self._runs_on(day):
                return run
            before = min(run - _SECOND, day_start(day, zone))
        return None

    def _first_and_last(self) -> tuple[date, date]:
        return self.starts or date(YEARS[0], 1, 1), self.until or date(YEARS[-1], 12, 31)

    def _runs_on(self, day: date) -> bool:
        if self.starts is None:
            return True
        count, unit = self.step
        if day < self.starts or not count:
            return day >= self.starts
        return (_number(day, unit) - _number(_first_match(self.cron, self.starts), unit)) % count == 0

    def _day_of(self, run: datetime, zone: ZoneInfo) -> date:
        """The day that a run is for. That is the day before, if the clocks skipped from its time past midnight."""
        local, earlier = run.astimezone(zone), (run - _SECOND).astimezone(zone)
        if local.date() == earlier.date() or local.utcoffset() == earlier.utcoffset():
            return local.date()
        return min(local.date(), next(crontab.runs_after(self.cron, _WALL, earlier.replace(tzinfo=_WALL))).date())


@lru_cache(maxsize=256)
def _first_match(cron: str, starts: date) -> date:
    match = next(crontab.runs_after(cron, _WALL, day_start(starts, _WALL) - _SECOND), None)
    return match.date() if match else starts


def _number(day: date, unit: str) -> int:
    """Numbers the days, the weeks from Monday, or the months."""
    return day.year * 12 + day.month if unit == "month" else (day.toordinal() - 1) // (7 if unit == "week" else 1)
