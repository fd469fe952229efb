import asyncio
import json
import logging
from contextlib import AsyncExitStack

import pytest
from click.testing import CliRunner
from hypothesis import settings

from dawnpost.bot import command_list
from dawnpost.cli.main import main
from dawnpost.plugins import addresses
from dawnpost.service import Service
from dawnpost.state import key_values
from dawnpost.wiring import open_desk
from tests.standins.blog import Blog
from tests.standins.discord import DiscordStandIn
from tests.standins.model import model  # noqa: F401 (a fixture)
from tests.standins.site import Site
from tests.support.desks import FakeClock, FeedFile, load_settings, write_settings
from tests.support.proof import Proof

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture
def clock():
    return FakeClock()


@pytest.fixture
async def make_desk(tmp_path, clock):
    """`await make_desk(tables, team=False, language="ko", environ={…})`. Desks of one test share a data folder."""
    async with AsyncExitStack() as exits:

        async def make(tables="", **keys):
            return await exits.enter_async_context(open_desk(load_settings(tmp_path, tables, **keys), clock))

        yield make


@pytest.fixture
async def desk(make_desk):
    return await make_desk()


@pytest.fixture
def feed(tmp_path):
    return FeedFile(tmp_path / "news.json").write()


@pytest.fixture
async def site():
    async with Site() as serving:
        yield serving


@pytest.fixture
def blog(tmp_path, site):
    return Blog(tmp_path, site)


@pytest.fixture
def proof(tmp_path):
    return Proof(tmp_path)


@pytest.fixture
def public(monkeypatch):
    """Lets the test's own server count as public."""
    monkeypatch.setattr(addresses, "is_public", lambda address: address == "127.0.0.1")


@pytest.fixture
async def discord(clock):
    async with DiscordStandIn(clock=clock, timeout=30, deadline=30) as standin:  # A busy machine takes its time.
        yield standin


@pytest.fixture
async def start_bot(discord, make_desk):
    """`service = await start_bot(tables, …)` connects the real bot to the stand-in; `service.tick()` does what is due.

    Starting another stops the one before it, as a restart would. Only with `new=True` is the desk welcomed.
    """
    running = []

    async def stop():
        while running:
            service, serving = running.pop()
            await service.stop()
            serving.cancel()
            await asyncio.wait([serving])

    async def start(tables="", new=False, **keys):
        await stop()
        urls = f'api_url = "{discord.api_url}"\ngateway_url = "{discord.gateway_url}"\n' + keys.pop("discord", "")
        service = Service(await make_desk(tables, discord=urls, **keys))
        async with service.desk.db.transaction() as sql:
            if not (new or await key_values.get(sql, command_list.SENT, str)):
                await key_values.put(sql, command_list.SENT, "of an earlier release")
        running.append((service, asyncio.create_task(service.bot.serve(discord.token))))
        await discord.ready(identifies=discord.gateway.identifies + 1)
        await asyncio.wait_for(service.bot.wait_until_ready(), 10)
        await service.tick()
        return service

    yield start
    await stop()


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Runs the command line in this process on tmp_path's settings; `.json` is its output. Not for async tests."""
    for name in ("DISCORD_TOKEN", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "GITHUB_TOKEN", "DAWNPOST_CONFIG"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(logging.root, "handlers", logging.root.handlers[:])
    path = write_settings(tmp_path)

    def run(*args, input=None):
        result = CliRunner().invoke(main, ["--config", str(path), *map(str, args)], input=input, catch_exceptions=False)
        result.json = json.loads(result.stdout) if "--json" in args and result.stdout.count("\n") == 1 else None
        return result

    return run
