"""Keeps conversations. Every event is stored through `store`, so that none holds a secret."""

import asyncio
from collections import deque
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from weakref import WeakValueDictionary

from msgspec.structs import replace

from dawnpost.core import markup
from dawnpost.core.assistant.sessions import SessionEvent
from dawnpost.core.credentials import redact_secrets
from dawnpost.core.people import Actor
from dawnpost.desk.desk import Desk
from dawnpost.state import sessions
from dawnpost.state.sql import Sql


def clean(desk: Desk, text: str) -> str:
    return redact_secrets(markup.printable(text), desk.settings.secrets)


async def store(desk: Desk, sql: Sql, events: Iterable[SessionEvent]) -> list[SessionEvent]:
    """Store events and return the added ones, with their ids. Empty events and repeated external ids are skipped."""
    added = []
    for event in events:
        text = clean(desk, event.text).strip()
        if text and (stored := await sessions.append(sql, replace(event, text=text))):
            added.append(stored)
    for session, at in {event.session: event.at for event in added}.items():
        await sessions.touch(sql, session, at)
    return added


async def start_afresh(desk: Desk, actor: Actor, place: str) -> None:
    async with desk.db.transaction() as sql:
        await sessions.end(sql, place, actor.id, desk.now())


class Turns:
    """The turns that are under way in this process: one at a time in a conversation, and each can be stopped."""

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
        """Ask a user's running turn to stop, and return whether there was one."""
        if event := self._stops.get((user, key)):
            event.set()
        return event is not None

    def is_known(self, key: int) -> bool:
        """Whether this process started the turn recently."""
        return key in self._started

    def stop_all(self) -> None:
        for event in self._stops.values():
            event.set()
