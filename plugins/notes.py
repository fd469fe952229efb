"""What a plugin's job or panel is. It is shown the day's facts, and answers with a few lines of plain text."""

from collections.abc import Awaitable, Callable, Sequence
from datetime import datetime
from typing import Generic
from zoneinfo import ZoneInfo

from msgspec import Struct

from dawnpost.core.facts import Event
from dawnpost.core.time import When
from dawnpost.plugins.source_kind import OptionsT
from dawnpost.plugins.web import Web


class Line(Struct, frozen=True):
    text: str
    url: str = ""


class Note(Struct, frozen=True):
    """Its text is shown as it is written: it cannot format anything or mention anyone."""

    title: str
    lines: Sequence[Line | str] = ()


class OpenTicket(Struct, frozen=True):
    id: int
    title: str
    status: str
    due: When | None


class NoteRequest(Struct, frozen=True, kw_only=True):
    """It holds only what the note's reader may see."""

    now: datetime
    zone: ZoneInfo
    language: str
    tickets: Sequence[OpenTicket]
    events: Sequence[Event]
    """Today's."""
    web: Web


class JobKind(Struct, Generic[OptionsT], frozen=True):
    """A kind of `[[jobs]]` entry."""

    name: str
    options: type[OptionsT]
    run: Callable[[OptionsT, NoteRequest], Awaitable[Note | None]]
    """Gives None to stay silent. It may be run again for the same slot after a crash."""


class Panel(Struct, frozen=True):
    """A private panel, offered on the dashboard under its name."""

    name: str
    draw: Callable[[NoteRequest], Awaitable[Note]]
