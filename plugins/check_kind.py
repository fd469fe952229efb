"""What a kind of check is. The built-in kinds are written on these same types."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Generic

from dawnpost.core.checks import Outcome, Scope
from dawnpost.core.errors import Phrase
from dawnpost.plugins.source_kind import OptionsT

if TYPE_CHECKING:
    from dawnpost.plugins.web import Web


@dataclass(frozen=True, kw_only=True)
class CheckRequest:
    """One run of one check."""

    now: datetime
    folder: Path
    """The folder of the settings file."""
    timeout: float
    commit: str
    """The hash that the ticket records, perhaps abbreviated; empty when there is none."""
    values: Mapping[str, str]
    """A value for each of the kind's `parameters`, already checked against its type."""
    web: "Web"
    """It follows no redirect to another host."""


@dataclass(frozen=True)
class Verdict:
    """`why` is shown to users whatever the outcome, so it holds no token."""

    outcome: Outcome
    why: Phrase
    output: str = ""


@dataclass(frozen=True)
class CheckKind(Generic[OptionsT]):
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
