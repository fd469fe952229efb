"""`dawnpost mcp`."""

import asyncio
from contextlib import suppress

import click

from dawnpost.cli.running import as_option, load_settings, worded_errors
from dawnpost.plugins import extras


@click.command("mcp")
@as_option
@click.option("--name", default="", help="What the history calls the agent.  [default: the client's own name]")
def command(user: int | None, name: str) -> None:
    """Serve the desk to a coding agent over MCP. It speaks on standard input and output."""
    with worded_errors(), suppress(KeyboardInterrupt):
        extras.require("mcp")
        from dawnpost.doors.mcp_server import McpDoor

        asyncio.run(McpDoor(load_settings, user, name).serve())
