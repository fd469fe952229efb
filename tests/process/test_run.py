"""The real `dawnpost run` against the stand-in for Discord."""

import asyncio
import json
from datetime import UTC, datetime, timedelta

import pytest

from dawnpost import settings
from dawnpost.cron import scheduler
from dawnpost.wiring import open_desk
from tests.standins.site import Answer, Site
from tests.support.desks import entry


async def owe_a_briefing(processes, tables=""):
    """Leaves the desk as if it had stopped just before a slot that has now passed."""
    slot = datetime.now(UTC) - timedelta(minutes=1)
    job = entry("jobs", "morning", "briefing", cron=f"{slot.minute} {slot.hour} * * *")
    processes.configure(job + tables, zone="UTC")
    async with open_desk(settings.load(processes.path, {}), lambda: slot - timedelta(minutes=2)) as desk:
        await scheduler.plan_slots(desk)


def briefings(discord):
    return [message for message in discord.messages() if "☀️" in message.text]


async def test_a_day_with_a_kill_in_it(processes, discord, feed):
    await owe_a_briefing(processes, feed.write("OpenLIT").source())
    unanswered = discord.faults.hang("edit", stored=True, when=lambda request: "OpenLIT" in json.dumps(request.payload))
    bot = await processes.run_bot()
    briefing = await discord.wait_for_message("OpenLIT")
    assert "Opened #1" in (await discord.slash("ticket open", title="Renew the certificate", due="today")).text
    assert "Opened #2" in (await discord.slash("ticket open", title="Write the report")).text
    assert "Closed #2" in (await discord.slash("ticket close", ticket=2)).text
    await discord.wait_for(discord.pins)

    await processes.kill(bot)
    unanswered.release()
    await processes.run_bot()

    assert "Watching" in (await discord.click(briefing, "Watch")).text
    listed = (await discord.click(discord.pins()[0], "Tickets")).text
    assert "Renew the certificate" in listed and "Write the report" not in listed

    await processes.finish("ticket", "open", "From the command line", "--due", "today", "--assignee", "301")
    await discord.wait_for(lambda: "From the command line" in discord.pins()[0].text)
    await discord.wait_for_message("assigned you")
    assert briefings(discord) == [briefing] and len(discord.messages()) == 4
    assert sum("Your desk is running" in each.text for each in discord.messages()) == 1
    assert json.loads((await processes.finish("brief", "--json"))[1])["candidates"]["new"] == []
    assert len(discord.requests("put_commands")) == 2  # The server's and the DM's.
    assert discord.token not in processes.log and "Traceback" not in processes.log


async def test_a_second_run_is_refused_by_name(processes):
    first = await processes.run_bot()
    status, _ = await processes.finish("run")
    assert status == 1 and f"process {first.pid}" in processes.log and first.returncode is None


async def test_sigterm_in_the_middle_of_a_job_exits_and_the_job_resumes(processes, discord, feed):
    async with Site() as site:
        url = site.serve("/private-feed-address", Answer(drip=True))
        await owe_a_briefing(processes, entry("sources", "slow", "feed", url=url, timeout_seconds=300))
        bot = await processes.run_bot()
        await discord.wait_for(discord.pins)
        bot.terminate()
        assert await asyncio.wait_for(bot.wait(), 60) == 0 and briefings(discord) == []

        site.serve("/private-feed-address", Answer(feed.write("At last").path.read_bytes()))
        await processes.run_bot()
        await discord.wait_for_message("At last")
    assert len(briefings(discord)) == 1 and "private-feed-address" not in processes.log


@pytest.mark.parametrize(("code", "remedy"), [(4004, "Reset Token"), (4014, "Message Content Intent")])
async def test_a_close_that_only_the_operator_can_mend_stops_it_with_the_remedy(processes, discord, code, remedy):
    discord.gateway.close(code)
    status, _ = await processes.finish("run")
    assert status == 2 and remedy in processes.log and "Traceback" not in processes.log


async def test_it_waits_out_a_discord_that_is_down_at_the_start(processes, discord):
    discord.faults.status("me", 503)
    await processes.run_bot()
    assert "cannot be reached" in processes.log and await discord.wait_for(discord.pins)
