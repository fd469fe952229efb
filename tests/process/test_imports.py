"""What a process has loaded decides how soon it is ready and how much memory it keeps."""

from tests.standins.calendars import calendar
from tests.standins.model import KEY
from tests.standins.site import Answer, Site
from tests.support.desks import MORNING, entry
from tests.support.modules import loaded_among

REPORT = entry("jobs", "weekly", "report", cron="0 17 * * fri")
ON_DEMAND = {"anthropic", "mcp", "a2a", "numpy", "onnxruntime", "selectolax", "dateutil"}
PARSERS = {"dawnpost.plugins.parsers.ics", "dawnpost.plugins.parsers.feeds"}


async def test_ticket_list_loads_neither_discord_nor_an_sdk_nor_a_parser(processes, feed):
    work = entry("sources", "work", "calendar", url="https://example.org/work.ics")
    processes.configure(MORNING + REPORT + work + feed.source())
    await processes.finish("ticket", "open", "Renew the certificate")
    processes.environ["PYTHONVERBOSE"] = "1"

    assert "Renew" in (await processes.finish("ticket", "list"))[1]

    unwanted = {"discord", "aiohttp", "apscheduler", *ON_DEMAND, *PARSERS}
    assert loaded_among({"dawnpost.state.tickets", *unwanted}, processes.log) == {"dawnpost.state.tickets"}


async def test_a_bot_that_has_read_its_sources_has_loaded_no_parser_and_no_sdk(processes, discord, feed):
    async with Site() as site:
        work = entry("sources", "work", "calendar", url=site.serve("/work", Answer(calendar())))
        processes.configure(work + feed.source())
        processes.environ |= KEY | {"PYTHONVERBOSE": "1"}
        await processes.run_bot()
        [dashboard] = await discord.wait_for(discord.pins)
        await discord.click(await discord.click(dashboard, "Health"), "dp1:health.read")

    assert loaded_among({"httpx", *ON_DEMAND, *PARSERS}, processes.log) == {"httpx"}
