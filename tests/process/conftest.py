import pytest

from tests.standins.discord import DiscordStandIn
from tests.support.processes import Processes


@pytest.fixture
async def discord():
    """On the wall clock, like the process, and patient with a busy machine."""
    async with DiscordStandIn(timeout=60, deadline=60) as standin:
        yield standin


@pytest.fixture
async def processes(tmp_path, discord):
    async with Processes(tmp_path, discord) as started:
        yield started
