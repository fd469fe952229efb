import pytest
from msgspec.structs import replace

from dawnpost.core.tables import read_table
from dawnpost.plugins.web import Web
from tests.standins.site import source_request


@pytest.fixture
async def web():
    async with Web() as web:
        yield web


@pytest.fixture
def read_source(web, tmp_path):
    """`await read_source(plugin, last_harvest, **keys)` reads as the desk would on 9 March 2026, 07:30 UTC."""

    async def read(plugin, last=None, *, conditional=True, **table):
        options = read_table(table, plugin.options, where="sources", base=tmp_path)
        request = replace(source_request(web, last, conditional=conditional), folder=tmp_path)
        return await plugin.read(options, request)

    return read
