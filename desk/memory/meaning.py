"""Search by meaning, where `[memory.embeddings]` asks for it. The model is loaded on first use, off the event loop."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from dawnpost.core.errors import Refused
from dawnpost.core.settings.assistant import Embeddings
from dawnpost.desk.desk import Desk
from dawnpost.state.search import vectors
from dawnpost.state.search.finding import Compare

if TYPE_CHECKING:
    from dawnpost.core.search.nearness import Matrix
    from dawnpost.plugins.encoder import Encoder

_AT_ONCE = 32
_BATCHES_FOR_A_COMMAND = 10
_QUERY_TOKENS = 36
"""Enough for a long question. Of a pasted paragraph, the rest is searched by its words."""


class _Copy(NamedTuple):
    erasures: int
    last: int
    matrix: "Matrix | None"


@dataclass
class Loaded:
    """The loaded embedding model, and a copy of the vectors of each shelf that has been searched."""

    settings: Embeddings | None = None
    encode: "Encoder | None" = None
    copies: dict[str, _Copy] = field(default_factory=dict)
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


def _name(settings: Embeddings) -> str:
    return f"{settings.folder.name if settings.folder else settings.model} {settings.file} {settings.pooling}"


def _open(settings: Embeddings) -> "Encoder":
    try:
        from dawnpost.plugins.encoder import Encoder
    except ImportError:
        raise Refused("history.no_extra") from None
    return Encoder(settings)


async def _encoder(desk: Desk, settings: Embeddings) -> "Encoder":
    loaded = desk.kept(Loaded)
    async with loaded.lock:
        if loaded.encode is None or loaded.settings != settings:
            loaded.encode, loaded.settings = await asyncio.to_thread(_open, settings), settings
        return loaded.encode


async def waiting(desk: Desk) -> int:
    """How many items have no vector from the model that the settings name."""
    settings = desk.settings.memory.embeddings
    if settings is None:
        return 0
    if await vectors.model(desk.db.read) != _name(settings):
        async with desk.db.transaction() as sql:
            await vectors.start_over(sql, _name(settings))
    return await vectors.count_unembedded(desk.db.read)


async def embed(desk: Desk) -> AsyncIterator[int]:
    """Compute and store the missing vectors, yielding the size of each batch. Call `waiting` first."""
    settings = desk.settings.memory.embeddings
    while settings and (batch := await vectors.unembedded(desk.db.read, _AT_ONCE)):
        made = await asyncio.to_thread(_packed, await _encoder(desk, settings), batch)
        async with desk.db.transaction() as sql:
            await vectors.add(sql, zip(batch, made, strict=True))
        yield len(batch)


def _packed(encode: "Encoder", batch: list[vectors.Unembedded]) -> list[bytes]:
    from dawnpost.core.search.nearness import pack

    return [pack(encode(each.text)) for each in batch]


async def comparer(desk: Desk, shelves: list[str]) -> Compare | None:
    """A function that compares a query with the shelves by meaning.

    It is None until the model has loaded, so that a search uses words alone instead of waiting.
    """
    settings, loaded = desk.settings.memory.embeddings, desk.kept(Loaded)
    encode = loaded.encode if loaded.settings == settings else None
    if settings is None or encode is None or await vectors.model(desk.db.read) != _name(settings):
        return None
    from dawnpost.core.search.nearness import Nearness

    matrices = [matrix for shelf in shelves if (matrix := await _matrix(desk, shelf))]
    return lambda query, count: asyncio.get_running_loop().run_in_executor(
        None, lambda: Nearness(matrices, encode(query, _QUERY_TOKENS), count)
    )


async def load(desk: Desk) -> None:
    if settings := desk.settings.memory.embeddings:
        await _encoder(desk, settings)


async def prepare(desk: Desk) -> None:
    """For a command that may have no bot beside it: loads the model, and makes the next few missing vectors."""
    await load(desk)
    batches = embed(desk)
    for _ in range(_BATCHES_FOR_A_COMMAND if await waiting(desk) else 0):
        await anext(batches, None)


async def _matrix(desk: Desk, shelf: str) -> "Matrix | None":
    from dawnpost.core.search.nearness import Matrix

    copies, erasures = desk.kept(Loaded).copies, await vectors.erasures(desk.db.read, shelf)
    copy = copies[shelf] if shelf in copies and copies[shelf].erasures == erasures else _Copy(erasures, 0, None)
    if new := await vectors.after(desk.db.read, shelf, copy.last):
        keys, packed = [each.key for each in new], [each.vector for each in new]
        copy = _Copy(erasures, new[-1].id, await asyncio.to_thread(Matrix.of, keys, packed, copy.matrix))
    copies[shelf] = copy
    return copy.matrix
