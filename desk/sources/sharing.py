"""What reads of sources that overlap in one process share: the read itself, connections and parser processes."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine, Hashable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from dawnpost.plugins.web import Web

JOIN_WITHIN = timedelta(seconds=5)
"""A read that began longer ago may lack what the asker has just changed."""


@dataclass
class _Read:
    task: asyncio.Task[None]
    began: datetime
    waiting: int = 0


@dataclass
class _Lent:
    web: Web
    users: int = 0


class Reads:
    """The reads that are under way. The desk keeps one."""

    def __init__(self) -> None:
        self._reads: dict[Hashable, _Read] = {}
        self._webs: dict[bool, _Lent] = {}

    async def share(self, key: Hashable, now: datetime, start: Callable[[], Coroutine[Any, Any, None]]) -> None:
        """Wait for the read of `key` that has just begun, or start one. It is cancelled when nobody waits for it."""
        read = self._reads.get(key)
        if read is None or read.task.done() or abs(now - read.began) > JOIN_WITHIN:
            read = self._reads[key] = _Read(asyncio.create_task(start()), now)
        read.waiting += 1
        try:
            await asyncio.shield(read.task)
        finally:
            read.waiting -= 1
            if not read.waiting:
                if self._reads.get(key) is read:
                    del self._reads[key]
                read.task.cancel()
                await asyncio.wait([read.task])

    @asynccontextmanager
    async def web(self, *, public_only: bool) -> AsyncIterator[Web]:
        """Lend the `Web` that other reads are using, or a new one. The last to give it back closes it."""
        if public_only not in self._webs:
            self._webs[public_only] = _Lent(Web(public_only=public_only))
        lent = self._webs[public_only]
        lent.users += 1
        try:
            yield lent.web
        finally:
            lent.users -= 1
            if not lent.users:
                await self._webs.pop(public_only).web.__aexit__()
