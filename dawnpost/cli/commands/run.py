"""`run` and `mcp`: the commands that keep serving."""

import asyncio
import logging
from contextlib import suppress

import click

from dawnpost.cli.running import as_option, load_settings, worded_errors
from dawnpost.core.settings import Settings
from dawnpost.logs import redact_logs, word_problems
from dawnpost.plugins import extras
from dawnpost.wiring import open_desk


async def _serve(settings: Settings) -> None:
    from dawnpost.service import Service

    async with open_desk(settings) as desk:
        redact_logs(lambda: desk.settings.secrets)
        word_problems(lambda phrase: desk.texts.plain_phrase(phrase))
        await Service(desk).run()


@click.command("run")
def run_command() -> None:
    """Run the bot until it is stopped.

    Exit status 2 means that a restart will not help: the token or the settings must be mended.
    """
    with worded_errors(), suppress(KeyboardInterrupt):
        asyncio.run(_serve(load_settings(logging.INFO)))


@click.command("mcp")
@as_option
@click.option("--name", default="", help="What the history calls the agent.  [default: the client's own name]")
def mcp_command(user: int | None, name: str) -> None:
    """Serve the desk to a coding agent over MCP. It speaks on standard input and output."""
    with worded_errors(), suppress(KeyboardInterrupt):
        extras.require("mcp")
        from dawnpost.servers.mcp_server import DeskServer

        asyncio.run(DeskServer(load_settings, user, name).serve())
