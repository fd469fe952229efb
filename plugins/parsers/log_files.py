"""Follows a log file across rotation. `read` runs in a parser child."""

import gzip
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from hashlib import sha256
from pathlib import Path

from msgspec import Struct

from dawnpost.core.errors import Phrase
from dawnpost.core.facts import LoggedError
from dawnpost.core.markup import COLOUR_CODE
from dawnpost.core.text import decode_text
from dawnpost.plugins.location import opened
from dawnpost.plugins.parsers.log_lines import errors_in

READ_LIMIT = 16 << 20
"""Of one file in one read, from its end."""
MOST_ROTATED = 10
_PRINT_BYTES = 512
_WIDE_BREAKS = {b"\xff\xfe": b"\n\0", b"\xfe\xff": b"\0\n"}


class Cursor(Struct, frozen=True):
    """How far the log was read. The file is known by its bytes, which follow it through a rename, a copy or gzip."""

    offset: int
    fingerprint: str
    modified: int


class Lines(Struct, frozen=True):
    cursor: Cursor
    errors: list[LoggedError] = []
    problems: list[Phrase] = []


def is_unchanged(path: Path, cursor: Cursor | None) -> bool:
    with suppress(OSError):
        found = path.stat()
        return cursor is not None and (found.st_size, found.st_mtime_ns) == (cursor.offset, cursor.modified)
    return False


class _File:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.skipped = False

    def _slice(self, start: int, length: int) -> bytes:
        with opened(self.path) as raw:
            file = gzip.GzipFile(fileobj=raw) if self.path.suffix == ".gz" else raw
            try:
                file.seek(start)
                return file.read(length)
            except (gzip.BadGzipFile, EOFError, zlib.error):
                return b""

    def fingerprint(self, offset: int) -> str:
        length = min(offset, _PRINT_BYTES)
        return sha256(self._slice(0, length) + self._slice(offset - length, length)).hexdigest()

    def text_from(self, offset: int, *, whole_lines: bool = False) -> tuple[str, int]:
        """The text, and where it ended."""
        mark = self._slice(0, 2)
        line_break = _WIDE_BREAKS.get(mark, b"\n")
        tail = (self.path.stat().st_size - READ_LIMIT) // 2 * 2  # Even, for UTF-16.
        start = offset if self.path.suffix == ".gz" else max(offset, tail)
        data = self._slice(start, READ_LIMIT + 2)
        self.skipped = start > offset or len(data) > READ_LIMIT + 1
        if whole_lines:
            data = data[: data.rfind(line_break) + len(line_break)] if line_break in data else b""
        end = start + len(data)
        if start > offset:  # The first line is cut, perhaps inside a character.
            data = data.partition(line_break)[2]
        data = re.sub(COLOUR_CODE.encode(), b"", data)  # With these, chardet takes a log for a binary file.
        return decode_text((mark if start and mark in _WIDE_BREAKS else b"") + data), end


def read(path: Path, cursor: Cursor | None, include: Sequence[str], exclude: Sequence[str], now: datetime) -> Lines:
    """Reads what was added to a log since the cursor.

    The first read takes only what is from yesterday on, as far as the file and its lines tell.
    """
    log = _File(path)
    log.fingerprint(0)  # Raises for a file that cannot be read.
    found = path.stat()
    unread, lost = _unread(log, cursor) if cursor else ([(log, 0)], False)
    # A file that was written just now may end in the middle of a line.
    busy = abs(found.st_mtime - now.timestamp()) < 2 and cursor is not None
    texts = [file.text_from(offset, whole_lines=busy and file is log) for file, offset in unread]
    end, yesterday = texts[-1][1], now - timedelta(days=1)
    text = "\n".join(text for text, _ in texts) if cursor or found.st_mtime > yesterday.timestamp() else ""
    problems = [Phrase.of("logs.lost")] * lost
    if cursor and any(file.skipped for file, _ in unread):
        problems.append(Phrase.of("logs.skipped", megabytes=READ_LIMIT >> 20))
    errors = errors_in(text, include, exclude, now, None if cursor else yesterday.date())
    return Lines(Cursor(end, log.fingerprint(end), found.st_mtime_ns), errors, problems)


def _unread(log: _File, cursor: Cursor) -> tuple[list[tuple[_File, int]], bool]:
    """The files to read, oldest first, each from an offset; and whether the one that was being read is gone."""
    if cursor.offset and log.fingerprint(cursor.offset) == cursor.fingerprint:
        return [(log, cursor.offset)], False
    later = [(log, 0)]
    for modified, file in _rotated(log.path):
        if cursor.offset and file.fingerprint(cursor.offset) == cursor.fingerprint:
            return [(file, cursor.offset), *later], False
        if modified > cursor.modified:
            later.insert(0, (file, 0))
    return later, cursor.offset > 0


def _rotated(path: Path) -> Iterator[tuple[int, _File]]:
    """A log's rotated files (app.log.1, app.log-20260309.gz, app.1.log and the like), the newest first."""
    number = r"[._-](?:\d[\d._T-]*|old)"
    stem, suffix = re.escape(path.stem), re.escape(path.suffix)
    pattern = re.compile(rf"{stem}(?:{suffix}{number}|{number}{suffix})(?:\.gz)?")
    found = []
    with suppress(OSError):
        found = [(each.stat().st_mtime_ns, each) for each in path.parent.iterdir() if pattern.fullmatch(each.name)]
    found.sort(key=lambda each: (-each[0], each[1].name))
    return ((modified, _File(each)) for modified, each in found[:MOST_ROTATED] if each.is_file())
