"""The list of what was forgotten. Each database lists the erasures that it has had; a file beside it outlasts it."""

import asyncio
import os
from collections.abc import AsyncIterator, Iterable
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path

import msgspec

from dawnpost.core import codec
from dawnpost.core.errors import Refused
from dawnpost.core.memory.erasures import Erasure
from dawnpost.state import key_values
from dawnpost.state.disk import explained, locked, replacing
from dawnpost.state.sql import Sql

FILE_NAME = "forgotten.json"
_KEY = "forgotten"


async def applied(sql: Sql) -> list[Erasure]:
    """The erasures that this database has had, oldest first. They are in `key_values`, which every format has."""
    return await key_values.get(sql, _KEY, list[Erasure]) or []


async def note(sql: Sql, erasures: Iterable[Erasure]) -> None:
    """Records erasures as applied. Call it in the transaction that erases, so that every later copy says so too."""
    await key_values.put(sql, _KEY, [*await applied(sql), *erasures])


def without(erasures: Iterable[Erasure], had: Iterable[Erasure]) -> list[Erasure]:
    ids = {each.id for each in had}
    return [each for each in erasures if each.id not in ids]


def read(data_dir: Path) -> list[Erasure]:
    """The erasures listed in the file. Empty if it is missing or damaged: it is then written anew from the database."""
    path = data_dir / FILE_NAME
    with explained(path):
        try:
            return codec.decode(path.read_bytes(), list[Erasure])
        except (FileNotFoundError, msgspec.DecodeError, UnicodeDecodeError):
            return []


def keep(data_dir: Path, erasures: Iterable[Erasure]) -> list[Erasure]:
    """Adds erasures to the file, and returns all that it lists. It blocks."""
    known = read(data_dir)
    if added := without(erasures, known):
        with explained(data_dir), replacing(data_dir / FILE_NAME) as draft, draft.open("wb") as file:
            file.write(codec.encode([*known, *added]))
            file.flush()
            os.fsync(file.fileno())
    return [*known, *added]


@asynccontextmanager
async def lock(data_dir: Path) -> AsyncIterator[None]:
    """Makes forgetting, backing up and restoring take turns across processes, so that no copy misses an erasure."""
    taken = Refused("state.busy", path=str(data_dir))
    with ExitStack() as held:
        while True:
            try:
                held.enter_context(locked(data_dir / "backups.lock", lambda: taken))
                break
            except Refused as refused:
                if refused is not taken:
                    raise
            await asyncio.sleep(0.05)
        yield
