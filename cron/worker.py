"""Runs one piece of background work whenever it is woken, never two at once."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable

log = logging.getLogger(__name__)


class Worker:
    """Does a round of work each time it is woken.

    Wake-ups that come while it works lead to one more round. Nothing is left waiting between rounds.
    """

    def __init__(self, name: str, work: Callable[[], Awaitable[None]]) -> None:
        self._name = name
        self._work = work
        self._task: asyncio.Task[None] | None = None
        self._wanted = False
        self._stopped = False
        self.last_round: float | None = None
        """When its work last came to an end without an error, by the monotonic clock."""

    @property
    def busy(self) -> bool:
        return self._task is not None and not self._task.done()

    def wake(self) -> None:
        self._wanted = True
        if not (self.busy or self._stopped):
            self._task = asyncio.create_task(self._rounds(), name=self._name)

    async def wait(self) -> None:
        if self._task:
            await asyncio.wait([self._task])

    async def stop(self) -> None:
        self._stopped = True
        if self._task:
            self._task.cancel()
        await self.wait()

    async def _rounds(self) -> None:
        while self._wanted:
            self._wanted = False
            try:
                await self._work()
                self.last_round = time.monotonic()
            except Exception:
                log.exception("%s failed, and will be tried again", self._name)
                return
