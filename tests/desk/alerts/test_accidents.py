"""Alerts and stand-ups when Discord fails."""

import pytest

from tests.standins.discord import CHANNEL, MEMBER, OTHER_CHANNEL, OWNER
from tests.bot.test_accidents import move_the_desk
from tests.support.desks import entry

QUIET = '[schedule]\nquiet_hours = "22:00-09:00"\n'


@pytest.mark.parametrize("channel", [CHANNEL, OTHER_CHANNEL])
@pytest.mark.parametrize("fault", ["deleted", "hidden"])
async def test_a_critical_alert_whose_channel_is_closed_comes_by_dm_at_once(monitor, discord, channel, fault):
    await monitor.start(tables=QUIET, channel=channel, notify=[MEMBER], escalate_minutes=0)
    if fault == "deleted":
        discord.world.delete_channel(channel)
    else:
        discord.faults.status("send", 403, code=50001, times=None, when=lambda call: call.id("channel") == channel)
    await monitor.send(severity="critical")
    await monitor.wait(20, 5)
    assert sum("Disk full" in each.notification for each in discord.dms(MEMBER)) == 1


async def test_an_alert_and_a_stand_up_follow_the_desk_to_a_new_channel(monitor, discord):
    await monitor.start(tables=entry("jobs", "daily", "standup", cron="0 8 * * *"))
    discord.world.delete_channel(CHANNEL)
    await monitor.send()
    await monitor.wait(40, 20)
    move_the_desk(monitor.service, OTHER_CHANNEL)
    await monitor.wait(10, 5)
    await monitor.send(status="resolved")
    alert, standup = (each.text for each in discord.messages(OTHER_CHANNEL) if not each.pinned)
    assert "🟢" in alert and "Stand-up" in standup


async def test_an_edit_that_is_limited_or_fails_catches_up(monitor, discord):
    await monitor.start()
    await monitor.send(text="가" * 4000)
    discord.faults.status("edit", 503, times=6)
    await monitor.send(status="resolved")
    await monitor.wait(30, 5)
    [message] = monitor.messages
    assert "🟢" in message.text
