"""The `logs` source: the errors that are added to a log file, in groups."""

import asyncio
from datetime import datetime, timedelta
from pathlib import Path

import msgspec
from msgspec import Struct

from dawnpost.core import codec
from dawnpost.core.errors import BadInput, Phrase
from dawnpost.core.facts import Harvest, LoggedError
from dawnpost.core.tables import Options
from dawnpost.plugins.parsers.log_files import Cursor, Lines, is_unchanged
from dawnpost.plugins.protocols import SourceKind, SourceRequest

KEPT = timedelta(days=14)
MOST_KEPT = 2000


class LogOptions(Options, kw_only=True):
    path: Path
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not all(word.strip() for word in self.include + self.exclude):
            raise BadInput("feed.empty_word")


class _Memo(Struct):
    cursor: Cursor | None = None
    errors: list[LoggedError] = []
    losses: list[tuple[datetime, Phrase]] = []
    """Admitted for a day, since the read that noticed one is seldom the briefing's."""


async def read(options: LogOptions, request: SourceRequest) -> Harvest | None:
    """Reads a log's errors.

    Each harvest holds the earlier ones too, since readers were last briefed at different times.
    """
    last = codec.convert(request.memo, _Memo)
    unchanged = await asyncio.to_thread(is_unchanged, options.path, last.cursor)
    if last.cursor and unchanged:
        if request.conditional and not last.losses:
            return None
        added = Lines(last.cursor)
    else:
        words = options.include, options.exclude
        call = "dawnpost.plugins.parsers.log_files:read", options.path, last.cursor, *words, request.now
        added = await request.web.children.call(*call, returns=Lines)
    errors = [each for each in (*last.errors, *added.errors) if each.at > request.now - KEPT][-MOST_KEPT:]
    losses = [
        (at, why) for at, why in last.losses if at > request.now - timedelta(days=1) and why not in added.problems
    ]
    losses += [(request.now, why) for why in added.problems]
    memo = msgspec.to_builtins(_Memo(added.cursor, errors, losses))
    return Harvest(errors=errors, problems=[why for _, why in losses], memo=memo)


plugin = SourceKind("logs", LogOptions, read, caveat=Phrase.of("logs.caveat"), timed=False)
