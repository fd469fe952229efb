"""Alerts and stand-ups when Discord fails."""

import pytest

from tests.bot.test_accidents import move_the_desk
from tests.standins.discord import CHANNEL, MEMBER, OTHER_CHANNEL, OWNER
from tests.support.desks import entry

QUIET = '[schedule]\nquiet_hours = "22:00-09:00"\n'


@pytest.mark.parametrize("fault", ["deleted", "hidden"])
async def test_a_critical_alert_whose_channel_is_closed_comes_by_dm_at_once(monitor, discord, fault):
    await monitor.start(tables=QUIET, notify=[MEMBER], escalate_minutes=0)
    if fault == "deleted":
        discord.world.delete_channel(CHANNEL)
    else:
        discord.faults.status("send", 403, code=50001, times=None, when=lambda call: call.id("channel") == CHANNEL)
    for title in ("Disk full", "Replica lag"):  # The second waits behind the first.
        await monitor.send(title, severity="critical")
        assert title in discord.dms(MEMBER)[-1].notification
    await monitor.wait(20, 5)
    assert len(discord.dms(MEMBER)) == 2


async def test_so_does_a_watchs_whose_own_channel_is_deleted(monitor, discord, proof):
    watch = entry("jobs", "site", "watch", cron="0 8 * * *", check="proof", channel=OTHER_CHANNEL, urgent=True)
    await monitor.start(tables=proof.tables + watch + QUIET)
    discord.world.delete_channel(OTHER_CHANNEL)
    await monitor.wait(30)
    [told] = discord.dms(OWNER)
    assert "failing" in told.notification


async def test_a_closed_channel_and_closed_dms_do_not_feed_each_other(monitor, discord):
    await monitor.start(notify=[MEMBER], escalate_minutes=0)
    discord.world.delete_channel(CHANNEL)
    discord.faults.status("send", 403, code=50007, times=None, when=lambda call: call.id("channel") != CHANNEL)
    await monitor.send(severity="critical")
    await monitor.wait(30, 5)
    assert await monitor.desk.db.read.value("SELECT count(*) FROM alert_posts") == 3


async def test_an_alert_and_a_stand_up_follow_the_desk_to_a_new_channel(monitor, discord):
    await monitor.start(tables=entry("jobs", "daily", "standup", cron="0 8 * * *"))
    discord.world.delete_channel(CHANNEL)
    await monitor.send()
    await monitor.wait(40, 20)
    move_the_desk(monitor.service, OTHER_CHANNEL)
    await monitor.wait(10, 5)
    await monitor.send(status="resolved")
    alert, standup, _ = (each.text for each in discord.messages(OTHER_CHANNEL) if not each.pinned)
    assert "🟢" in alert and "Stand-up" in standup


async def test_an_edit_that_is_limited_or_fails_catches_up(monitor, discord):
    await monitor.start()
    await monitor.send(text="가" * 4000)
    discord.faults.status("edit", 503, times=6)
    await monitor.send(status="resolved")
    await monitor.wait(30, 5)
    [message] = monitor.messages
    assert "🟢" in message.text


async def test_a_storm_in_a_closed_channel_is_a_few_dms(monitor, discord, clock):
    await monitor.start(notify=[MEMBER], escalate_minutes=0)
    discord.world.delete_channel(CHANNEL)
    for number in range(12):
        await monitor.send(f"Host {number}", severity="critical")
        clock.advance(seconds=3)
    await monitor.wait(2, 1)
    assert len(dms := discord.dms(MEMBER)) <= 4 and "Host 11" in "".join(each.text for each in dms)
