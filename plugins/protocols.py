"""What a kind of source, check, job or panel is. The built-in sources and checks are written on these same types."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from datetime import date, datetime
from pathlib import Path
from typing import Any, Generic, TypeVar
from zoneinfo import ZoneInfo

from msgspec import Struct

from dawnpost.core.checks import Outcome, Scope
from dawnpost.core.errors import Phrase
from dawnpost.core.facts import Event, Harvest
from dawnpost.core.tables import Options
from dawnpost.core.time import When
from dawnpost.plugins.web import Web

# Kinds of source. The built-in kinds are written on these same types.


OptionsT = TypeVar("OptionsT", bound=Options)


class SourceRequest(Struct, frozen=True, kw_only=True):
    """One read of one source."""

    now: datetime
    zone: ZoneInfo
    first_day: date
    last_day: date
    """Events and deadlines are wanted from `first_day` to `last_day`, both included, and older open work too."""
    memo: Mapping[str, Any]
    """The `memo` of the last good harvest; empty at first and after the source's settings change."""
    conditional: bool
    """Whether the stored snapshot may stand if nothing changed. False once a day, and when other days are wanted."""
    web: Web
    folder: Path = Path()
    """Where the settings file is."""
    private: bool = False
    """Whether the source is one user's alone."""


class SourceKind(Struct, Generic[OptionsT], frozen=True):
    """A kind of `[[sources]]` entry."""

    name: str
    options: type[OptionsT]
    read: Callable[[OptionsT, SourceRequest], Awaitable[Harvest | None]]
    """Gives None when the request is conditional and nothing changed. Raises `SourceError` when it cannot read."""
    caveat: Phrase | None = None
    """What this source's facts do not mean."""
    timed: bool = True
    """False for a kind that gives no events or deadlines, so that an agenda does not read it."""


# Kinds of check.


class CheckRequest(Struct, frozen=True, kw_only=True):
    """One run of one check."""

    now: datetime
    folder: Path
    """The folder of the settings file."""
    timeout: float
    commit: str
    """The hash that the ticket records, perhaps abbreviated; empty when there is none."""
    not_before: datetime | None = None
    """A commit that was made before this moment is no proof. None when an owner gave the commit."""
    values: Mapping[str, str]
    """A value for each of the kind's `parameters`, already checked against its type."""
    web: Web
    """It follows no redirect to another host."""


class Verdict(Struct, frozen=True):
    """A check's result. `why` is shown to users whatever the outcome, so it holds no token."""

    outcome: Outcome
    why: Phrase
    output: str = ""


class CheckKind(Struct, Generic[OptionsT], frozen=True):
    """A kind of `[[checks]]` entry."""

    name: str
    options: type[OptionsT]
    run: Callable[[OptionsT, CheckRequest], Awaitable[Verdict]]
    """Looks now, and remembers nothing. Raising `SourceError` or any other `Problem` is a failure with that phrase."""
    scope: Scope
    """Whether a pass is proof from this machine or from outside it."""
    parameters: Callable[[OptionsT], Sequence[str]] | None = None
    """Which of `path`, `branch` and `text` the entry leaves to each ticket; see `core.checks.placeholders`."""
    needs_commit: bool = False
    """It then fails, without being run, for a ticket that records no commit."""
    target: Callable[[OptionsT], str] | None = None
    """What it looks at, such as a path, for whoever picks the ticket up. Models read it, so it holds no token."""


# Plugins' jobs and panels. Each is shown the day's facts, and answers with a few lines of plain text.


class Line(Struct, frozen=True):
    text: str
    url: str = ""


class Note(Struct, frozen=True):
    """What a plugin's job or panel answers.

    Its text is shown as it is written: it cannot format anything or mention anyone.
    """

    title: str
    lines: Sequence[Line | str] = ()


class OpenTicket(Struct, frozen=True):
    id: int
    title: str
    status: str
    due: When | None


class NoteRequest(Struct, frozen=True, kw_only=True):
    """What a plugin's job or panel is given. It holds only what the note's reader may see."""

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
