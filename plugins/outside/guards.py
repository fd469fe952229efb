"""Wraps a plugin so that it runs apart, and so that only a well-formed result comes back from it."""

from collections.abc import Awaitable, Callable
from typing import Any

from msgspec import MsgspecError
from msgspec.structs import replace

from dawnpost.core import codec
from dawnpost.core.errors import Refused
from dawnpost.core.facts import Harvest
from dawnpost.plugins.check_kind import CheckKind, Verdict
from dawnpost.plugins.notes import JobKind, Note, Panel
from dawnpost.plugins.outside.threads import Apart
from dawnpost.plugins.source_kind import SourceKind
from dawnpost.plugins.tools.protocol import Tool, ToolRequest, ToolResult

Work = Callable[..., Awaitable[Any]]
Plugin = SourceKind[Any] | CheckKind[Any] | JobKind[Any] | Panel | Tool[Any, Any]


def guarded(offered: object) -> Plugin | None:
    """None for what is no plugin."""
    match offered:
        case SourceKind():
            return replace(offered, read=_apart(offered.name, offered.read, Harvest | None))
        case CheckKind():
            return replace(offered, run=_apart(offered.name, offered.run, Verdict))
        case JobKind():
            return replace(offered, run=_apart(offered.name, offered.run, Note | None))
        case Panel():
            return replace(offered, draw=_apart(offered.name, offered.draw, Note))
        case Tool():
            return replace(offered, run=_as_outside_text(_apart(offered.name, offered.run, ToolResult)))
    return None


def _apart(name: str, work: Work, returns: Any) -> Work:
    """`work` takes a request last. Connections belong to one event loop, so the request gets a `Web` of its own."""
    apart = Apart(name)

    async def with_own_web(*args: Any) -> object:
        *options, request = args
        if isinstance(request, ToolRequest):
            return await work(*options, ToolRequest(now=request.now, zone=request.zone, language=request.language))
        async with request.web.twin() as web:
            return await work(*options, replace(request, web=web))

    async def call(*args: Any) -> object:
        result = await apart.run(lambda: with_own_web(*args))
        try:
            return codec.decode(codec.encode(result), returns)
        except (MsgspecError, TypeError, ValueError) as error:
            raise Refused("plugins.bad_result", name=name, detail=str(error)) from None

    return call


def _as_outside_text(work: Work) -> Work:
    """Whatever a plugin's tool says of its items, the desk has not established them."""

    async def call(*args: Any) -> ToolResult:
        result: ToolResult = await work(*args)
        claims = [replace(item, trust="external_claim", use_as="evidence") for item in result.items]
        return replace(result, items=claims)

    return call
