"""Reads a file of past conversations: JSON Lines of `{"id", "session", "author", "at", "text"}`."""

import re
from datetime import UTC, datetime, tzinfo

import msgspec

from dawnpost.core import markup
from dawnpost.core.errors import BadInput
from dawnpost.core.text import decode_text

SIZE_LIMIT = 100 << 20
LINE_LIMIT = 200_000
_NAME_LIMIT = 200
_LONE_SURROGATE = r"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f].."


class _Line(msgspec.Struct):
    id: str | int
    session: str | int
    author: str | int
    at: str | float
    text: str | None


class PastMessage(msgspec.Struct, frozen=True):
    id: str
    session: str
    author: str
    at: datetime
    text: str


def read_messages(data: bytes, zone: tzinfo) -> list[PastMessage]:
    """Reads a file of past messages, in order of time.

    A time with no offset is in `zone`. One bad line refuses the whole file, and the error gives its number.
    """
    if len(data) > SIZE_LIMIT:
        raise BadInput("history.too_large", limit=SIZE_LIMIT >> 20)
    # Not `splitlines`, which also cuts at characters that JSON allows inside a string.
    lines = (line.strip().strip("\ufeff\x1a") for line in re.split(r"\r\n?|\n", decode_text(data)))
    messages: dict[tuple[str, str], PastMessage] = {}
    for number, line in enumerate(lines, 1):
        if line:
            message = _message(line, number, zone)
            if messages.setdefault((message.session, message.id), message) != message:
                raise BadInput("history.repeated_id", line=number, id=message.id)
    return sorted(messages.values(), key=lambda message: message.at)


def _message(line: str, number: int, zone: tzinfo) -> PastMessage:
    if len(line) > LINE_LIMIT:
        raise BadInput("history.long_line", line=number, limit=LINE_LIMIT)
    # An exporter that cuts text in the middle of an emoji leaves half of a pair.
    line = re.sub(_LONE_SURROGATE, lambda found: found[1] or "\ufffd", line, flags=re.IGNORECASE)
    try:
        read = msgspec.json.decode(line, type=_Line)
    except (msgspec.DecodeError, RecursionError) as error:
        raise BadInput("history.bad_line", line=number, detail=str(error)) from None
    names = [markup.one_line(str(each)) for each in (read.id, read.session, read.author)]
    if not names[0] or max(map(len, names)) > _NAME_LIMIT:
        raise BadInput("history.bad_name", line=number, limit=_NAME_LIMIT)
    if (at := _moment(read.at, zone)) is None:
        raise BadInput("history.bad_time", line=number, text=str(read.at))
    return PastMessage(names[0], names[1], names[2], at, read.text or "")


def _moment(value: str | float, zone: tzinfo) -> datetime | None:
    try:
        if isinstance(value, str):
            moment = datetime.fromisoformat(value.strip().upper())
        else:
            # Unix time in seconds would be past the year 5000 here, so it is in milliseconds.
            moment = datetime.fromtimestamp(value / 1000 if value > 1e11 else value, UTC)
    except (ValueError, OverflowError, OSError):
        return None
    return moment.replace(tzinfo=moment.tzinfo or zone) if 1971 <= moment.year <= 2999 else None
