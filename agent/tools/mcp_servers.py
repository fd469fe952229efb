"""The MCP servers of the settings: who may use which, and what may be sent to one."""

from typing import TYPE_CHECKING, Any

import msgspec

from dawnpost.core.errors import Refused
from dawnpost.core.people import Actor
from dawnpost.core.secrets import redact
from dawnpost.core.settings.agents import McpServer
from dawnpost.desk.desk import Desk
from dawnpost.plugins import extras
from dawnpost.plugins.tools.protocol import Arguments

if TYPE_CHECKING:
    from dawnpost.plugins.peers.mcp_client import Answer, Listed

ARGUMENT_CHARACTERS = 3000
"""A proposal shows them whole, in one message."""


class ServerCall(Arguments):
    server: str
    tool: str
    arguments: dict[str, Any] = {}

    @property
    def shown(self) -> str:
        """The arguments as JSON, with what a reader could not see spelled out."""
        text = msgspec.json.format(msgspec.json.encode(self.arguments), indent=0).decode()
        return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def usable(desk: Desk, actor: Actor, viewer: int) -> list[McpServer]:
    return [each for each in desk.settings.mcp_servers if each.serves(actor, viewer)]


def named(servers: list[McpServer], name: str) -> McpServer:
    for server in servers:
        if server.name == name:
            return server
    raise Refused("servers.unknown", known=", ".join(each.name for each in servers))


def check(desk: Desk, server: McpServer, call: ServerCall) -> None:
    if not (server.allows(call.tool) and call.tool.isprintable() and 0 < len(call.tool) <= 128):
        raise Refused("servers.no_tool", name=server.name)
    if len(call.shown) > ARGUMENT_CHARACTERS:
        raise Refused("servers.too_long", limit=ARGUMENT_CHARACTERS)
    if redact(call.shown, desk.settings.secrets) != call.shown:
        raise Refused("servers.secret")


async def tools_of(desk: Desk, server: McpServer) -> "list[Listed]":
    await extras.load("dawnpost.plugins.peers.mcp_client", "mcp")
    from dawnpost.plugins.peers import mcp_client

    return await mcp_client.list_tools(server, desk.settings.path.parent)


async def run(desk: Desk, server: McpServer, call: ServerCall) -> "Answer":
    await extras.load("dawnpost.plugins.peers.mcp_client", "mcp")
    from dawnpost.plugins.peers import mcp_client

    return await mcp_client.call_tool(server, desk.settings.path.parent, call.tool, call.arguments)
