"""Lists and calls the tools of an MCP server. It needs the `mcp` extra, so import it only when it is used.

Each use has a connection, and over stdio a process, of its own: nothing runs while idle, nothing of one user's call
is left for the next, and a server that died is simply started again.
"""

import asyncio
import logging
import os
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, TextIO, TypeVar

import anyio
import msgspec
from mcp import Client, StdioServerParameters, stdio_client, types
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import ConnectionClosedError, MCPError

from dawnpost.core.credentials import redact_secrets
from dawnpost.core.errors import Refused
from dawnpost.core.settings.agents import McpServer
from dawnpost.plugins.peers.line import Line

log = logging.getLogger(__name__)

T = TypeVar("T")

_MOST_PAGES = 20
_LOGGED_BYTES = 4000


@dataclass(frozen=True)
class Listed:
    name: str
    description: str
    schema: dict[str, Any]


@dataclass(frozen=True)
class Answer:
    text: str
    failed: bool


async def list_tools(server: McpServer, folder: Path) -> list[Listed]:
    """The server's tools that the settings allow. `folder` is where a command runs."""

    async def work(client: Client) -> list[Listed]:
        found: dict[str, Listed] = {}
        cursor = None
        for _ in range(_MOST_PAGES):
            page = await client.list_tools(cursor=cursor)
            found |= {each.name: Listed(each.name, each.description or "", each.input_schema) for each in page.tools}
            if not (cursor := page.next_cursor):
                break
        return [each for each in found.values() if server.allows(each.name)]

    return await _use(server, folder, work)


async def call_tool(server: McpServer, folder: Path, tool: str, arguments: dict[str, Any]) -> Answer:
    """Calls a tool.

    The server's own complaint is an answer, since it is outside text. Raises `Refused` when there is none.
    """

    async def work(client: Client) -> Answer:
        try:
            result = await client.call_tool(tool, arguments)
        except ConnectionClosedError:
            raise
        except MCPError as error:
            return Answer(error.error.message, failed=True)
        texts = [_text_of(each) for each in result.content]
        if not texts and result.structured_content is not None:
            texts = [msgspec.json.encode(result.structured_content).decode()]
        return Answer("\n".join(texts), result.is_error)

    return await _use(server, folder, work)


def _text_of(block: types.ContentBlock) -> str:
    if isinstance(block, types.TextContent):
        return block.text
    if isinstance(block, types.EmbeddedResource) and isinstance(block.resource, types.TextResourceContents):
        return block.resource.text
    return f"{block.name}: {block.uri}" if isinstance(block, types.ResourceLink) else f"[{block.type}]"


async def _use(server: McpServer, folder: Path, work: Callable[[Client], Awaitable[T]]) -> T:
    """Runs `work` with a connection to the server.

    The SDK ends its process only under anyio's cancellation, so asyncio's is turned into that.
    """
    scope = anyio.CancelScope(deadline=anyio.current_time() + server.timeout_seconds)
    task = asyncio.create_task(_connected(server, folder, work, scope))
    try:
        return await asyncio.shield(task)
    except asyncio.CancelledError:
        scope.cancel()
        await asyncio.shield(asyncio.gather(task, return_exceptions=True))
        raise


async def _connected(
    server: McpServer, folder: Path, work: Callable[[Client], Awaitable[T]], scope: anyio.CancelScope
) -> T:
    line, results = Line(server), []
    failure: Exception = TimeoutError()
    with TemporaryFile("w+") as errors:
        try:
            with scope:
                async with AsyncExitStack() as exits:
                    results.append(await work(await _connect(line, server, folder, errors, exits)))
        except Exception as error:
            failure = error
        if results and not line.refusal:  # Trouble in hanging up does not undo an answer.
            return results[0]
        size = os.fstat(errors.fileno()).st_size
        if last := os.pread(errors.fileno(), _LOGGED_BYTES, max(size - _LOGGED_BYTES, 0)).strip():
            lines = last.decode(errors="replace").splitlines()[size > _LOGGED_BYTES :]
            log.error("the MCP server %s wrote: %s", server.name, redact_secrets("\n".join(lines)))
    raise line.explain(failure) from None


async def _connect(line: Line, server: McpServer, folder: Path, errors: TextIO, exits: AsyncExitStack) -> Client:
    if not server.command:
        http = await exits.enter_async_context(await line.client())
        return await exits.enter_async_context(Client(streamable_http_client(line.url, http_client=http)))
    # The SDK adds only HOME, LOGNAME, PATH, SHELL, TERM and USER to these.
    env = {name: value.reveal() for name, value in server.env.items()}
    program, *arguments = server.command
    parameters = StdioServerParameters(command=program, args=arguments, env=env, cwd=folder)
    try:
        return await exits.enter_async_context(Client(stdio_client(parameters, errors)))
    except OSError as error:
        raise Refused("subprocess.cannot_start", program=Path(program).name, reason=error.strerror) from None
