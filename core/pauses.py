"""Keeps a chore that has failed from trying again at every wake."""

from datetime import datetime, timedelta


class Pauses:
    """By the chore's name. The desk keeps one."""

    def __init__(self) -> None:
        self._since: dict[str, datetime] = {}

    def begin(self, chore: str, now: datetime) -> None:
        self._since[chore] = now

    def holds(self, chore: str, now: datetime, length: timedelta) -> bool:
        """A clock that was set back by more than `length` ends it too."""
        return chore in self._since and abs(now - self._since[chore]) < length
