"""A call of an MCP server's tool as a proposal. It always waits for a click, since nothing here can undo it."""

import hashlib
from typing import Any

from dawnpost.agent.changes.kind import Asker, ChangeKind, Done, Plan
from dawnpost.agent.tools import mcp_servers
from dawnpost.agent.tools.mcp_servers import ServerCall
from dawnpost.core.errors import Phrase, Refused
from dawnpost.core.settings.agents import McpServer
from dawnpost.desk.conversations import sessions
from dawnpost.desk.desk import Desk

_RECEIPT_CHARACTERS = 1500


def _server(asker: Asker, call: ServerCall) -> McpServer:
    return mcp_servers.named(mcp_servers.usable(asker.desk, asker.actor, asker.viewer), call.server)


async def _plan(asker: Asker, call: ServerCall) -> Plan[ServerCall]:
    server = _server(asker, call)
    mcp_servers.check(asker.desk, server, call)
    where = server.url.reveal() if server.url else "\0".join(server.command)
    description = asker.desk.texts("servers.proposal", call=call)
    return Plan(call, description, basis=hashlib.sha256(where.encode()).hexdigest())


async def _apply(asker: Asker, call: ServerCall) -> Done:
    try:
        answer = await mcp_servers.run(asker.desk, _server(asker, call), call)
    except Refused as refusal:
        if refusal.phrase.key in ("peers.timeout", "peers.broken", "peers.too_big"):
            raise Refused("servers.uncertain", why=refusal.phrase) from None
        raise
    text = sessions.clean(asker.desk, answer.text[: 10 * _RECEIPT_CHARACTERS])
    said = Phrase.of("servers.said", name=call.server, text=text, most=_RECEIPT_CHARACTERS, failed=answer.failed)
    if answer.failed:
        raise Refused(said)
    return Done(asker.desk.texts("servers.receipt", call=call, said=said))


# It is no tool by itself: `mcp_call` asks for it, for a tool that is not marked read-only.
KIND = ChangeKind("mcp_call", Phrase("servers.about.call"), ServerCall, _plan, _apply, is_tool=False, any_link=True)


def kinds(desk: Desk) -> list[ChangeKind[Any]]:
    return [KIND]
