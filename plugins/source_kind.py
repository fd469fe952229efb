"""What a kind of source is. The built-in kinds are written on these same types."""

from collections.abc import Awaitable, Callable, Mapping
from datetime import date, datetime
from pathlib import Path
from typing import Any, Generic, TypeVar
from zoneinfo import ZoneInfo

from msgspec import Struct

from dawnpost.core.errors import Phrase
from dawnpost.core.facts import Harvest
from dawnpost.core.tables import Options
from dawnpost.plugins.web import Web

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
