"""What a kind of check is. The built-in kinds are written on these same types."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Generic

from msgspec import Struct

from dawnpost.core.checks import Outcome, Scope
from dawnpost.core.errors import Phrase
from dawnpost.plugins.source_kind import OptionsT
from dawnpost.plugins.web import Web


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
    """`why` is shown to users whatever the outcome, so it holds no token."""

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
