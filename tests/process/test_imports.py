"""What a process has loaded decides how soon it is ready and how much memory it keeps."""

import re

from tests.standins.calendars import calendar
from tests.standins.model import KEY
from tests.standins.site import Answer, Site
from tests.support.desks import MORNING, entry

REPORT = entry("jobs", "weekly", "report", cron="0 17 * * fri")
ON_DEMAND = {"anthropic", "mcp", "a2a", "numpy", "onnxruntime", "selectolax", "dateutil", "rich", "aiohttp.web"}
PARSERS = {"dawnpost.plugins.parsers.ics", "dawnpost.plugins.parsers.feeds"}


def imported(processes):
    return set(re.findall(r"(?m)^import '([\w.]+)'", processes.log))


async def test_ticket_list_loads_no_network_library_and_no_assistant(processes, feed):
    work = entry("sources", "work", "calendar", url="https://example.org/work.ics")
    processes.configure(MORNING + REPORT + work + feed.source())
    await processes.finish("ticket", "open", "Renew the certificate")
    processes.environ["PYTHONVERBOSE"] = "1"

    assert "Renew" in (await processes.finish("ticket", "list"))[1]

    ours = {"dawnpost.agent", "dawnpost.bot", "dawnpost.desk.sources.sources", "dawnpost.desk.tickets.closing"}
    assert "dawnpost.state.tickets" in imported(processes)
    assert imported(processes) & {"discord", "aiohttp", "httpx", "apscheduler", *ours, *ON_DEMAND, *PARSERS} == set()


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
    assert "httpx" in imported(processes)
    assert imported(processes) & {*ours, *ON_DEMAND, *PARSERS} == set()
