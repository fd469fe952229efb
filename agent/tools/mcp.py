"""`mcp_tools` and `mcp_call`: two tools for all MCP servers, whose own tools are loaded only when asked for."""

import msgspec
from msgspec.structs import replace

from dawnpost.agent.changes.mcp import KIND
from dawnpost.agent.tools import addresses, mcp_servers
from dawnpost.agent.tools.call import Call, DeskTool
from dawnpost.agent.tools.mcp_servers import ServerCall
from dawnpost.core import markup
from dawnpost.core.assistant.evidence import EvidenceItem
from dawnpost.core.errors import Phrase, Refused
from dawnpost.core.settings.agents import McpServer
from dawnpost.desk.conversations import sessions
from dawnpost.plugins.tools.protocol import Arguments, Tool, ToolResult

RESULT_CHARACTERS = 12_000
LISTED_CHARACTERS = 600
"""Of all servers' descriptions together."""


class Loading(Arguments):
    server: str
    tool: str = ""


def _usable(call: Call) -> list[McpServer]:
    usable = mcp_servers.usable(call.desk, call.actor, call.viewer)
    return [each for each in usable if not call.specialist or each.name in call.specialist.servers]


def tools(call: Call) -> list[DeskTool]:
    if not (usable := _usable(call)):
        return []
    share = max(LISTED_CHARACTERS // len(usable), 1)
    listed = {each.name: markup.shorten(each.description, share) for each in usable}
    return [Tool("mcp_tools", Phrase.of("servers.about.tools", servers=listed), Loading, mcp_tools), _CALLING]


async def mcp_tools(loading: Loading, call: Call) -> ToolResult:
    """List an MCP server's tools.

    What a server says of its tools is outside text too, so it comes as an item and never as a definition.
    """
    server = mcp_servers.named(_usable(call), loading.server)
    found = [each for each in await mcp_servers.tools_of(call.desk, server) if loading.tool in ("", each.name)]
    if not found:
        raise Refused("servers.no_tool", name=server.name)
    say = call.texts.plain

    def listing(*, whole: bool) -> str:
        return "\n".join(
            say(
                "servers.tool",
                name=each.name,
                read_only=each.name in server.read_only,
                text=each.description if whole else markup.shorten(markup.one_line(each.description), 80),
                schema=msgspec.json.encode(each.schema).decode() if whole else "",
            )
            for each in found
        )

    if len(text := listing(whole=True)) <= RESULT_CHARACTERS // 2 or loading.tool:
        return _claim(call, server.name, text)
    return _claim(call, server.name, listing(whole=False), Phrase("servers.names_only"))


async def mcp_call(asked: ServerCall, call: Call) -> ToolResult:
    server = mcp_servers.named(_usable(call), asked.server)
    mcp_servers.check(call.desk, server, asked)
    # A tool that reads an address of the model's making would carry whatever is written into that address.
    if asked.tool in server.read_only and addresses.are_supplied(asked.arguments, call):
        answer = await mcp_servers.run(call.desk, server, asked)
        note = Phrase("servers.reported_error") if answer.failed else None
        return _claim(call, f"{server.name}/{asked.tool}", answer.text, note)
    writes, may_propose = call.shared.writes, call.pack.route.side_effect_permission != "none"
    if not (writes and may_propose and call.shared.offer(replace(_CALLING, writes=True))):
        raise Refused("servers.no_proposals")
    return await writes.request(KIND, asked, call)


def _claim(call: Call, origin: str, text: str, note: Phrase | None = None) -> ToolResult:
    item = EvidenceItem(
        text=sessions.clean(call.desk, text[: 2 * RESULT_CHARACTERS])[:RESULT_CHARACTERS],
        origin=origin,
        captured_at=call.now,
        source="command",
        freshness="live",
        trust="external_claim",
    )
    cut = Phrase.of("specialists.cut", most=RESULT_CHARACTERS) if len(text) > RESULT_CHARACTERS else None
    return ToolResult([item] if text.strip() else [], note, cut)


_CALLING: DeskTool = Tool(KIND.name, KIND.description, ServerCall, mcp_call)
