"""What a process has loaded decides how soon it is ready and how much memory it keeps."""

from tests.standins.calendars import calendar
from tests.standins.model import KEY
from tests.standins.site import Answer, Site
from tests.support.desks import MORNING, entry
from tests.support.modules import loaded_among

REPORT = entry("jobs", "weekly", "report", cron="0 17 * * fri")
ON_DEMAND = {"anthropic", "mcp", "a2a", "numpy", "onnxruntime", "selectolax", "dateutil", "aiohttp.web"}
PARSERS = {"dawnpost.plugins.parsers.ics", "dawnpost.plugins.parsers.feeds"}


async def test_ticket_list_loads_no_network_library_and_no_assistant(processes, feed):
    work = entry("sources", "work", "calendar", url="https://example.org/work.ics")
    processes.configure(MORNING + REPORT + work + feed.source())
    await processes.finish("ticket", "open", "Renew the certificate")
    processes.environ["PYTHONVERBOSE"] = "1"

    assert "Renew" in (await processes.finish("ticket", "list"))[1]

    ours = {"dawnpost.agent", "dawnpost.bot", "dawnpost.desk.sources.sources", "dawnpost.desk.tickets.closing"}
    unwanted = {"discord", "aiohttp", "httpx", "apscheduler", *ours, *ON_DEMAND, *PARSERS}
    assert loaded_among({"dawnpost.state.tickets", *unwanted}, processes.log) == {"dawnpost.state.tickets"}


async def test_a_bot_that_has_read_its_sources_has_loaded_no_parser_and_no_assistant(processes, discord, feed):
    async with Site() as site:
        work = entry("sources", "work", "calendar", url=site.serve("/work", Answer(calendar())))
        processes.configure(work + feed.source())
        processes.environ |= KEY | {"PYTHONVERBOSE": "1"}
        await processes.run_bot()
        [dashboard] = await discord.wait_for(discord.pins)
        await discord.click(await discord.click(dashboard, "Health"), "dp1:health.read")

    ours = {
        "dawnpost.agent.turn",
        "dawnpost.agent.model",
        "dawnpost.desk.transfer.imports",
        "dawnpost.desk.tickets.files.importing",
    }
    assert loaded_among({"httpx", *ours, *ON_DEMAND, *PARSERS}, processes.log) == {"httpx"}
