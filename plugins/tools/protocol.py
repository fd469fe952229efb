"""What a tool is. The built-in ones are written on these same types."""

from collections.abc import Awaitable, Callable, Sequence
from datetime import datetime
from typing import Generic, TypeVar
from zoneinfo import ZoneInfo

from msgspec import Struct, ValidationError, convert

from dawnpost.core.assistant.evidence import EvidenceItem
from dawnpost.core.errors import BadInput, Phrase


class Arguments(Struct, kw_only=True, forbid_unknown_fields=True):
    """The base of a tool's arguments. The model gets their schema, and a call that does not fit it is not run."""


class ToolRequest(Struct, frozen=True, kw_only=True):
    now: datetime
    zone: ZoneInfo
    language: str


class ToolResult(Struct, frozen=True):
    items: Sequence[EvidenceItem] = ()
    note: Phrase | None = None
    """The tool's own word to the model, such as that a proposal is waiting. It holds no outside text."""
    cut: Phrase | None = None
    """Set when there was more: what is missing, and how to get it."""


ArgumentsT = TypeVar("ArgumentsT", bound=Arguments)
RequestT = TypeVar("RequestT", bound=ToolRequest)


class Tool(Struct, Generic[ArgumentsT, RequestT], frozen=True):
    name: str
    description: Phrase
    """Also explains the arguments. It is sent with every request that offers the tool, so it is short."""
    arguments: type[ArgumentsT]
    run: Callable[[ArgumentsT, RequestT], Awaitable[ToolResult]]
    """Raises a `Problem` to tell the model why it cannot."""
    writes: bool = False
    """A tool that changes or proposes anything is not offered where the route permits no side effect."""


def read_arguments(given: object, kind: type[ArgumentsT]) -> ArgumentsT:
    """Validates a tool call's arguments. Models often write null for an argument that they mean to leave out."""
    if isinstance(given, dict):
        given = {name: value for name, value in given.items() if value is not None}
    try:
        return convert(given, kind, strict=False)
    except ValidationError as error:
        raise BadInput("tools.bad_arguments", detail=str(error)) from None
