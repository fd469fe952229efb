"""Limits on how often something may happen, or be tried again."""

from collections import defaultdict, deque
from datetime import datetime, timedelta
from math import ceil

MINUTE = timedelta(minutes=1)


class Rate:
    """Limits how often something may happen, for each key. Keys come from the settings or code, so there are few."""

    def __init__(self) -> None:
        self._times: defaultdict[str, deque[datetime]] = defaultdict(deque)

    def wait(self, key: str, now: datetime, per_minute: int) -> int:
        """The seconds until it may happen. 0 means now, and counts as one use."""
        times = self._times[key]
        if times and now < times[-1]:  # The clock was set back.
            times.clear()
        while times and times[0] <= now - MINUTE:
            times.popleft()
        if len(times) >= per_minute:
            return ceil((times[-per_minute] + MINUTE - now).total_seconds())
        times.append(now)
        return 0


class Pauses:
    """Keeps a failed chore, by its name, from trying again at every wake. The desk has one."""

    def __init__(self) -> None:
        self._since: dict[str, datetime] = {}

    def begin(self, chore: str, now: datetime) -> None:
        self._since[chore] = now

    def holds(self, chore: str, now: datetime, length: timedelta) -> bool:
        """Whether the chore is still paused. A clock that was set back by more than `length` ends the pause too."""
        return chore in self._since and abs(now - self._since[chore]) < length
