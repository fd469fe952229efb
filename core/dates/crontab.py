"""When a crontab expression fires, with the meaning that Debian's cron gives it at a clock change.

cronsim only finds the matching wall times. Turning them into instants is done here, because given a zone it returns
past runs from inside a repeated hour, and skips runs where the clocks move by half an hour.
"""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from heapq import heappop, heappush
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

from dawnpost.core.errors import BadInput
from dawnpost.core.markup import one_line

LENGTH_LIMIT = 500
_HORIZON_YEARS = 50
_FIELDS = ("minute", "hour", "day", "month", "weekday")
_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}


@lru_cache(maxsize=1024)  # The stored jobs are read, and so checked, at every wake-up.
def check(expression: str) -> None:
    """Raises BadInput unless this is five crontab fields, or a nickname such as `@daily`, and fires some day."""
    fields, start = split_fields(expression), datetime(2000, 1, 1, tzinfo=UTC)
    for position, (name, field) in enumerate(zip(_FIELDS, fields, strict=True)):
        try:
            CronSim(" ".join(field if other == position else "*" for other in range(5)), start)
        except (CronSimError, AssertionError):  # cronsim asserts on a step after `5L`.
            raise BadInput(f"crontab.bad_{name}", field=expression.split()[position]) from None
    try:
        next(CronSim(" ".join(fields), start))
    except (CronSimError, StopIteration):
        raise BadInput("crontab.never", expression=one_line(expression)) from None


def runs_after(expression: str, zone: ZoneInfo, after: datetime) -> Iterator[datetime]:
    """The runs of a checked expression that are later than `after`: in UTC, in order, each once."""
    latest = after.astimezone(UTC)
    for run in _in_order(_matches(expression, zone, min(_wall_bounds(latest, zone)), reverse=False)):
        if run > latest:
            latest = run
            yield run


def last_run(expression: str, zone: ZoneInfo, before: datetime) -> datetime | None:
    """The latest run of a checked expression at or before that instant, in UTC."""
    before = before.astimezone(UTC)
    start = max(_wall_bounds(before, zone)) + timedelta(seconds=1)
    found: list[datetime] = []
    for runs in _matches(expression, zone, start, reverse=True):
        found += (run for run in runs if run <= before)
        if runs[-1] <= before:  # Until then, an earlier wall time may have a later second pass.
            break
    return max(found, default=None)


def split_fields(expression: str) -> list[str]:
    """The five fields in lower case, with a nickname such as `@daily` written out."""
    if len(expression) > LENGTH_LIMIT:
        raise BadInput("crontab.too_long", limit=LENGTH_LIMIT)
    text = expression.strip().lower()
    if text.startswith("@") and text not in _NICKNAMES:
        raise BadInput("crontab.bad_nickname", expression=one_line(expression))
    fields = _NICKNAMES.get(text, text).split()
    if len(fields) != len(_FIELDS):
        raise BadInput("crontab.field_count", expression=one_line(expression), count=len(fields))
    # cronsim reads `sun` as 0 even at the end of a range, which makes `sat-sun` run backwards.
    fields[4] = re.sub(r"(?<!sun)(?<!0)-sun", "-7", fields[4])
    return fields


def _wall_bounds(instant: datetime, zone: ZoneInfo) -> list[datetime]:
    """The instant's wall time by the offset of each pass of a repeated hour; outside one, the two are equal."""
    local = instant.astimezone(zone)
    bare = instant.replace(tzinfo=None, microsecond=0)
    return [bare + (local.replace(fold=fold).utcoffset() or timedelta()) for fold in (0, 1)]


def _matches(expression: str, zone: ZoneInfo, start: datetime, *, reverse: bool) -> Iterator[list[datetime]]:
    """The runs of each matching wall time beyond `start`, for those that have any."""
    fields = split_fields(expression)
    fixed = not fields[0].startswith("*") and not fields[1].startswith("*")
    year = start.year
    for wall in CronSim(" ".join(fields), start, reverse=reverse):
        if runs := _runs_at(wall, zone, fixed):
            year = wall.year
            yield runs
        elif abs(wall.year - year) > _HORIZON_YEARS:  # Every match is in the hour that the clocks skip.
            return


def _runs_at(wall: datetime, zone: ZoneInfo, fixed: bool) -> list[datetime]:
    """The instants at which a wall time runs.

    A job at a fixed time runs exactly once for it; one with a wildcard runs whenever the clock shows it.
    """
    while True:
        first, second = (wall.replace(tzinfo=zone, fold=fold).astimezone(UTC) for fold in (0, 1))
        if first <= second:
            return [first] if fixed or first == second else [first, second]
        if not fixed:
            return []
        wall += timedelta(minutes=1)


def _in_order(matches: Iterator[list[datetime]]) -> Iterator[datetime]:
    """Yields the runs in order of time, even through a repeated hour.

    Holds each second pass back until the first passes before it are out.
    """
    waiting: list[datetime] = []
    for runs in matches:
        for run in runs:
            heappush(waiting, run)
        while waiting and waiting[0] <= runs[0]:
            yield heappop(waiting)
    yield from sorted(waiting)
