"""Gathers what the checks look at."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from msgspec.structs import replace

from dawnpost.bot import server_info
from dawnpost.bot.server_info import Server, ServerInfo
from dawnpost.core.errors import Phrase, Problem
from dawnpost.core.settings import Settings
from dawnpost.desk.desk import Desk
from dawnpost.desk.jobs import jobs
from dawnpost.wiring import open_desk


@dataclass(frozen=True)
class Result:
    """One finding of a check. A failure or a warning names its remedy. Only a failure changes the exit status."""

    status: Literal["ok", "warning", "failed"]
    says: Phrase


@dataclass(frozen=True)
class Setup:
    desk: Desk
    data_problem: Phrase | None
    """Why the data folder cannot be used. `desk` then has an empty one that is thrown away."""
    server_info: ServerInfo | None
    discord_problem: Phrase | None

    @property
    def server(self) -> Server | None:
        return self.server_info.server if self.server_info else None


async def channels_in_use(desk: Desk) -> list[int]:
    discord = desk.settings.discord
    named = (discord.channel, discord.dashboard_channel, *(job.channel for job in await jobs.listed(desk, None)))
    return [channel for channel in dict.fromkeys(named) if channel]


@asynccontextmanager
async def prepare(settings: Settings) -> AsyncIterator[Setup]:
    async with AsyncExitStack() as exits:
        data_problem = None
        try:
            desk = await exits.enter_async_context(open_desk(settings))
            async with desk.db.transaction():
                pass  # Taking the lock shows that it can be written.
        except Problem as problem:
            data_problem = problem.phrase
            try:
                scratch = Path(exits.enter_context(TemporaryDirectory()))
                desk = await exits.enter_async_context(open_desk(replace(settings, data_dir=scratch)))
            except (Problem, OSError):  # The temporary folder may be on the same full disk.
                raise problem from None
        yield Setup(desk, data_problem, *await _ask_discord(desk))


async def _ask_discord(desk: Desk) -> tuple[ServerInfo | None, Phrase | None]:
    settings = desk.settings
    if not settings.discord_token:
        return None, Phrase.of("discord.no_token")
    try:
        return await server_info.fetch(
            settings.discord, settings.discord_token, channels=await channels_in_use(desk)
        ), None
    except Problem as problem:
        return None, problem.phrase
