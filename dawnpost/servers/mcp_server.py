"""Serves the desk's tools over MCP on standard input and output, for one user."""

import asyncio
import json
import logging
from collections.abc import AsyncIterator, Callable, Mapping
from importlib.metadata import version
from typing import Any, cast

import mcp_types as types
import msgspec
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from dawnpost.core import codec
from dawnpost.core.errors import BadInput, Phrase, Problem, Refused
from dawnpost.core.limits import Rate
from dawnpost.core.secrets import redact
from dawnpost.core.settings import Settings
from dawnpost.core.ticket_runs import TicketRun
from dawnpost.core.time import Clock, system_clock
from dawnpost.desk.desk import Desk
from dawnpost.desk.integrations import agents
from dawnpost.desk.people import desk_for
from dawnpost.plugins.tools.protocol import read_arguments
from dawnpost.servers.mcp_tools import TOOLS, Tool
from dawnpost.state import people
from dawnpost.templates.texts import Texts
from dawnpost.wiring import open_desk

log = logging.getLogger(__name__)

WRITES_PER_MINUTE = 60
"""An agent that is caught in a loop must not fill Discord."""


class DeskServer:
    """The desk as an MCP server.

    A client keeps it running for days, so each call reads the settings and opens the desk anew, like a command.
    """

    tools: Mapping[str, Tool[Any]] = TOOLS
    instructions = "agents.instructions"

    def __init__(self, load: Callable[[], Settings], user: int | None, name: str, clock: Clock = system_clock) -> None:
        self._load = load
        self._settings = load()
        self._user = user
        self._name = name
        self._clock = clock
        self._rate = Rate()
        self._calls: set[asyncio.Task[types.CallToolResult]] = set()

    @property
    def _texts(self) -> Texts:
        return Texts(self._settings.language, self._settings.zone, self._clock, self._settings.templates)

    def server(self) -> Server[Any]:
        return Server(
            "dawnpost",
            version=version("dawnpost"),
            instructions=self._texts.plain(self.instructions),
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
        )

    async def serve(self) -> None:
        """Serve until the client closes standard input. A user who is not a member is refused at once."""
        async with open_desk(self._settings, self._clock) as desk:
            await agents.admit(desk, self._user, self._name)
        server = self.server()
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    async def _list_tools(self, context: ServerRequestContext[Any], params: object) -> types.ListToolsResult:
        t, tools = self._texts, []
        for name, tool in self.tools.items():
            schema = msgspec.json.schema(tool.arguments)["$defs"][tool.arguments.__name__]
            tools.append(
                types.Tool(
                    name=name,
                    description=t.plain(f"mcp_tools.{name}"),
                    input_schema={key: value for key, value in schema.items() if key not in ("title", "description")},
                    annotations=types.ToolAnnotations(read_only_hint=not tool.writes, destructive_hint=False),
                )
            )
        return types.ListToolsResult(tools=tools)

    async def _call_tool(
        self, context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        client = context.session.client_params
        agent = self._name or (client.client_info.name if client else "")
        call = asyncio.create_task(self._answer(agent, params.name, params.arguments or {}))
        self._calls.add(call)
        call.add_done_callback(self._calls.discard)
        # The SDK cancels at every await, which would leave no moment to end a check or close the database.
        return await asyncio.shield(call)

    async def _answer(self, agent: str, name: str, arguments: dict[str, Any]) -> types.CallToolResult:
        try:
            self._settings = self._load()
            async with open_desk(self._settings, self._clock) as desk:
                return await self._run(desk, agent, name, arguments)
        except Problem as problem:
            why = problem.phrase
        except Exception as error:
            log.exception("tool %s raised", name)
            why = Phrase.of("tools.crashed", error=type(error).__name__)
        return self._result(self._texts.plain_phrase(why), failed=True)

    async def _run(self, desk: Desk, agent: str, name: str, arguments: dict[str, Any]) -> types.CallToolResult:
        actor = await agents.admit(desk, self._user, agent)
        if name not in self.tools:
            raise BadInput("tools.unknown", known=", ".join(self.tools))
        tool = self.tools[name]
        typed = read_arguments(arguments, tool.arguments)
        if tool.writes and (seconds := self._rate.wait("writes", desk.now(), WRITES_PER_MINUTE)):
            raise Refused("agents.too_often", limit=WRITES_PER_MINUTE, seconds=seconds)
        # What a write posts is read by the whole desk, so it is in the desk's language.
        result = await tool.run(desk if tool.writes else await desk_for(desk, actor.id), actor, typed)
        data = result.data and json.loads(codec.encode_in_zone(result.data, desk.zone))
        return self._result(result.document.as_text(await people.names(desk.db.read)), data, failed=result.failed)

    def _result(self, text: str, data: Any = None, *, failed: bool) -> types.CallToolResult:
        content = types.TextContent(type="text", text=redact(text, self._settings.secrets))
        return types.CallToolResult(content=[content], structured_content=data, is_error=failed)


class _Lines:
    """A connection, as the text file that the SDK reads and writes."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer

    async def __aiter__(self) -> AsyncIterator[str]:
        async for line in self._reader:
            yield line.decode(errors="replace")

    async def write(self, text: str) -> None:
        self._writer.write(text.encode())

    async def flush(self) -> None:
        await self._writer.drain()


class RunServer(DeskServer):
    """The tools of a runner's agent. It writes to its own ticket, reads nothing, and can neither close nor move it."""

    tools = {name: TOOLS[name] for name in ("ticket_note", "ticket_tick", "ticket_artifact", "ticket_check_inputs")}
    instructions = "runners.task.instructions"

    def __init__(self, desk: Desk, run: TicketRun) -> None:
        super().__init__(lambda: desk.settings, run.actor, run.agent, desk.now)
        self._ticket = run.ticket

    async def serve_on(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        server, lines = self.server(), cast(Any, _Lines(reader, writer))
        async with stdio_server(lines, lines) as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    async def _run(self, desk: Desk, agent: str, name: str, arguments: dict[str, Any]) -> types.CallToolResult:
        if str(arguments.get("id", self._ticket)) != str(self._ticket) or arguments.get("commit"):
            raise Refused("runners.own_ticket", id=self._ticket)
        texts = {
            key: redact(value, desk.settings.secrets) for key, value in arguments.items() if isinstance(value, str)
        }
        return await super()._run(desk, agent, name, arguments | texts | {"id": self._ticket})
