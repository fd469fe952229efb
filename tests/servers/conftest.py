from contextlib import asynccontextmanager

import pytest
from mcp import Client

from dawnpost import settings
from dawnpost.servers.mcp_server import DeskServer
from tests.support.callers import Agent, Port


@pytest.fixture
def port():
    return Port()


@pytest.fixture
def connect(tmp_path, clock):
    """`async with connect(user) as agent:` is an MCP client of the settings that `make_desk` last wrote."""

    @asynccontextmanager
    async def connected(user=None):
        served = DeskServer(lambda: settings.load(tmp_path / "dawnpost.toml", {}), user, "coder", clock)
        async with Client(served.server()) as client:
            yield Agent(client)

    return connected
