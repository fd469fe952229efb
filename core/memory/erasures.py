"""The record of something forgotten, by which it is found in a backup. It holds places and times, and no words."""

import hashlib
import zlib
from collections.abc import Iterable
from datetime import datetime

from msgspec import Struct

from dawnpost.core.memory.records import Memory


class Cut(Struct, frozen=True, array_like=True):
    """What was taken out of one message."""

    event: int
    at: datetime
    length: int
    spans: tuple[tuple[int, int], ...]

    @classmethod
    def of(cls, event: int, at: datetime, text: str, taken: Iterable[str]) -> "Cut":
        spans = {(start, start + len(each)) for each in taken if (start := text.find(each)) >= 0}
        return cls(event, at, len(text), tuple(sorted(spans, key=lambda span: span[0] - span[1])))

    def phrases_in(self, text: str) -> list[str]:
        """The phrases that were cut, the longest first. A text other than the one measured is taken whole."""
        return [text[start:end] for start, end in self.spans] if len(text) == self.length else [text]


class Erasure(Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str
    at: datetime
    audience: str
    """A `pseudonym`, so that the record does not name a user who was erased."""
    author: str = ""
    memories: tuple[int, ...] = ()
    """The memory and its versions. With none, it is the whole user that was erased."""
    tickets: tuple[tuple[int, datetime], ...] = ()
    """The user's private ones, each with when it was opened: a backup may hold one from before it was made private."""
    jobs: tuple[tuple[int, datetime], ...] = ()
    """Likewise their jobs, each with when it was drafted: one in a restricted channel is stored as shared."""
    said_at: tuple[datetime, ...] = ()
    checksums: tuple[int, ...] = ()
    cuts: tuple[Cut, ...] = ()

    def covers(self, memory: Memory) -> bool:
        """Whether this erasure applies to the memory.

        An id is used again after a restore, and two memories may have merged into one, so an id is not enough.
        """
        was_said_then = any(source.at in self.said_at for source in memory.provenance)
        return was_said_then and (memory.id in self.memories or checksum(memory.text) in self.checksums)


def pseudonym(erasure: str, user: int) -> str:
    return hashlib.sha256(f"{erasure}:{user}".encode()).hexdigest()[:16]


def checksum(text: str) -> int:
    """A two-byte checksum: enough to tell a few sentences apart, and too little to recover one from."""
    return zlib.crc32(text.encode()) & 0xFFFF
