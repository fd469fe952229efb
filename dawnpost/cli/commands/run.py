"""`dawnpost run`."""

import asyncio
import logging
from contextlib import suppress

import click

from dawnpost import heap
from dawnpost.cli.running import load_settings, worded_errors
from dawnpost.core.settings import Settings
from dawnpost.logs import redact_logs, word_problems
from dawnpost.wiring import open_desk


async def _serve(settings: Settings) -> None:
    from dawnpost.service import Service

    async with open_desk(settings) as desk:
        redact_logs(lambda: desk.settings.secrets)
        word_problems(lambda phrase: desk.texts.plain_phrase(phrase))
        service = Service(desk)
        heap.set_code_aside()
        await service.run()


@click.command("run")
def command() -> None:
    """Run the bot until it is stopped.

    Exit status 2 means that a restart will not help: the token or the settings must be mended.
    """
    heap.share_between_threads()
    with worded_errors(), suppress(KeyboardInterrupt):
        asyncio.run(_serve(load_settings(logging.INFO)))
