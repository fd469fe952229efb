"""Answers a short read on the spot, because a trip to a thread and back costs more than an indexed query."""

import asyncio
import sqlite3
from pathlib import Path

import aiosqlite

from dawnpost.state.sql import Sql

_STEPS = 2_000
_ROUNDS = 100
"""A read may take so many rounds of `_STEPS` of SQLite's instructions, a few milliseconds, on the event loop."""
_IN_A_ROW = 20
"""After so many reads, other tasks get their turn."""


class Reader(Sql):
    """A read that runs long, would wait for a lock or fails is begun again on the thread, which also words errors."""

    def __init__(self, patient: aiosqlite.Connection, path: Path) -> None:
        super().__init__(patient, path)
        self._reads = self._rounds = 0
        self._quick = sqlite3.connect(path, timeout=0, isolation_level=None)
        self._quick.row_factory = sqlite3.Row
        self._sized = False
        self._quick.set_progress_handler(self._is_long, _STEPS)

    def close(self) -> None:
        self._quick.close()

    async def drop_caches(self) -> None:
        """Of both its connections."""
        await self.rows("PRAGMA shrink_memory")
        await super()._fetch("PRAGMA shrink_memory", [])

    def _is_long(self) -> bool:
        self._rounds += 1
        return self._rounds > _ROUNDS

    async def _fetch(self, query: str, values: list[object]) -> list[sqlite3.Row]:
        self._reads += 1
        if self._reads % _IN_A_ROW == 0:
            await asyncio.sleep(0)
        self._rounds = 0
        try:
            if not self._sized:  # Not on opening: it reads the schema, which another process may be writing.
                self._quick.execute("PRAGMA cache_size = -1000")
                self._sized = True
            return self._quick.execute(query, values).fetchall()
        except sqlite3.Error:
            return await super()._fetch(query, values)
