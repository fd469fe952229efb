"""Limits on how often something may happen, or be tried again."""

from collections import defaultdict, deque
from datetime import datetime, timedelta
from math import ceil

# A limit on how often something may happen.


MINUTE = timedelta(minutes=1)


class Rate:
    """Counts for each key apart. Keys come from the settings or from code, so there are few."""

    def __init__(self) -> None:
        self._times: defaultdict[str, deque[datetime]] = defaultdict(deque)

    def wait(self, key: str, now: datetime, per_minute: int) -> int:
        """0 when it may happen now, which counts. Otherwise the seconds until it may."""
        times = self._times[key]
        if times and now < times[-1]:  # The clock was set back.
            times.clear()
        while times and times[0] <= now - MINUTE:
            times.popleft()
        if len(times) >= per_minute:
            return ceil((times[-per_minute] + MINUTE - now).total_seconds())
        times.append(now)
        return 0


# Keeps a chore that has failed from trying again at every wake.


class Pauses:
    """By the chore's name. The desk keeps one."""

    def __init__(self) -> None:
        self._since: dict[str, datetime] = {}

    def begin(self, chore: str, now: datetime) -> None:
        self._since[chore] = now

    def holds(self, chore: str, now: datetime, length: timedelta) -> bool:
        """A clock that was set back by more than `length` ends it too."""
        return chore in self._since and abs(now - self._since[chore]) < length
