"""The turns that are under way in this process: one at a time in a conversation, and each can be stopped."""

import asyncio
from collections import deque
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from weakref import WeakValueDictionary


class Turns:
    def __init__(self) -> None:
        self._locks: WeakValueDictionary[Hashable, asyncio.Lock] = WeakValueDictionary()
        self._stops: dict[tuple[int, int], asyncio.Event] = {}
        self._started: deque[int] = deque(maxlen=500)
        self.unmasked: deque[tuple[int, str]] = deque(maxlen=100)
        """By its message, what was to be remembered but was masked, until "Remember anyway" stores it as typed."""

    def lock(self, conversation: Hashable) -> asyncio.Lock:
        return self._locks.setdefault(conversation, asyncio.Lock())

    @contextmanager
    def stoppable(self, user: int, key: int) -> Iterator[asyncio.Event]:
        self._stops[user, key] = asyncio.Event()
        self._started.append(key)
        try:
            yield self._stops[user, key]
        finally:
            del self._stops[user, key]

    def stop(self, user: int, key: int) -> bool:
        """Whether that user had such a turn."""
        if event := self._stops.get((user, key)):
            event.set()
        return event is not None

    def is_known(self, key: int) -> bool:
        """Whether this process started it, lately."""
        return key in self._started

    def stop_all(self) -> None:
        for event in self._stops.values():
            event.set()
