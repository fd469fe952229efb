"""Finds the errors in a log's text, and groups those that differ only in times, ids and numbers."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from hashlib import sha256

from dawnpost.core.credentials import redact_secrets
from dawnpost.core.emails import without_emails
from dawnpost.core.facts import LoggedError
from dawnpost.core.markup import one_line, shorten, without_colours
from dawnpost.plugins.parsers.feed_text import WordFilter

LINE_LIMIT = 2000
TEXT_LENGTH = 200
MOST_GROUPS = 50

_BAD = "error|err|fatal|critical|crit|severe|panic|emerg|alert"
_LEVELS = f"{_BAD}|warning|warn|notice|info|debug|trace"
# A level is in capitals, in brackets, named as one, or before a colon. The first in a line counts.
_LEVEL = re.compile(
    rf"\b({_LEVELS.upper()})\b|(?i:[\[<](?:\w+:)?({_LEVELS})[\]>]|\blevel=\"?({_LEVELS})\b|(?<![\w/.-])({_LEVELS}):)"
)
_IS_BAD = re.compile(_BAD, re.IGNORECASE)
_EXPLAINED = re.compile(f"{_BAD}|warning|warn", re.IGNORECASE)
_PINO_ERROR = 50
_TRACEBACK = "Traceback (most recent call last)"
_CHAINED = ("During handling of the above exception", "The above exception was the direct cause")
_DAY = re.compile(r"\W{0,2}(\d{4})[-/](\d\d)[-/](\d\d)")
_STAMP = re.compile(r"^\W{0,2}(?:[A-Z][a-z]{2} +){0,2}\d[\d\s:.,/TZ+-]{7,}\W?")
_VARYING = re.compile(r"\b(?=[a-f-]*\d)[0-9a-f-]{6,}\b|0x[0-9a-f]+|\d+", re.IGNORECASE)
_ADDRESS = re.compile(r"(?i)\b([a-z][a-z0-9+]{1,15}://)(?:[^\s/]*@)?([^\s/?#\"']*)[^\s\"']*")


def errors_in(
    text: str, include: Sequence[str], exclude: Sequence[str], now: datetime, first_day: date | None = None
) -> list[LoggedError]:
    """The errors in a log's text, grouped.

    With `include`, the lines that have one of those words are the errors. Past the limit, the rest is one group.
    """
    words = WordFilter(include, exclude)
    groups: dict[str, tuple[str, int]] = {}
    for record in _records(text):
        is_old = first_day and record.day and record.day < first_day.isoformat()
        if is_old or not (include or _IS_BAD.fullmatch(record.level)):
            continue
        message = _ADDRESS.sub(r"\1\2", " — ".join(filter(None, (record.message, record.exception))))
        if not (message and words.passes(f"{record.line} {record.exception}")):
            continue
        message = without_emails(message)
        group = _VARYING.sub("#", message)
        if group not in groups and len(groups) >= MOST_GROUPS:
            group = message = "…"
        groups[group] = message, groups.get(group, ("", 0))[1] + 1
    return [
        LoggedError(
            text=shorten(redact_secrets(one_line(message)), TEXT_LENGTH),
            at=now,
            count=count,
            group=sha256(group.encode(errors="replace")).hexdigest()[:16],
        )
        for group, (message, count) in groups.items()
    ]


@dataclass(slots=True)
class _Record:
    line: str
    message: str
    level: str
    day: str
    """The last date that a line began with."""
    exception: str = ""


def _records(text: str) -> Iterator[_Record]:
    """Splits a log into records.

    A Python traceback joins the warning or error before it, or else is an error of its own.
    """
    held = _Record("", "", "", "")
    in_traceback = chained = False
    for whole in without_colours(text).splitlines():
        line = whole[:LINE_LIMIT].lstrip("\ufeff\0")
        dated = _DAY.match(line.lstrip())
        if not line.strip() or (line[0].isspace() and (in_traceback or not dated)):
            continue
        if line.startswith(_CHAINED):
            chained = True
        elif line.startswith(_TRACEBACK):
            if not chained and (held.exception or not _EXPLAINED.fullmatch(held.level)):
                yield held
                held = _Record("", "", "error", held.day)
            in_traceback, chained = True, False
        elif in_traceback:
            held.exception, in_traceback = line, False
        else:
            yield held
            day = "-".join(dated.groups()) if dated else held.day
            held = _Record(line, *_message(whole if line.startswith("{") else line.strip()), day)
    yield held


def _message(line: str) -> tuple[str, str]:
    """What the line says, less its time and level, and that level."""
    if line.startswith("{"):
        with suppress(ValueError, RecursionError):
            record = json.loads(line)
            level = next((record[key] for key in ("level", "levelname", "severity") if key in record), "")
            said = next((record[key] for key in ("message", "msg", "event") if key in record), line)
            return str(said)[:LINE_LIMIT], "error" if isinstance(level, int) and level >= _PINO_ERROR else str(level)
        line = line[:LINE_LIMIT]
    if not (found := _LEVEL.search(line)):
        return _STAMP.sub("", line).strip(), ""
    return line[found.end() :].lstrip(' \t:]|-"') or line, next(filter(None, found.groups()))
