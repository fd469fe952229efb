import json

import pytest

from dawnpost.cron import scheduler
from dawnpost.desk.jobs import jobs
from dawnpost.state import runs
from tests.standins.discord import CHANNEL, OTHER_CHANNEL
from tests.standins.site import Answer, Site
from tests.support.desks import MORNING, THE_OWNER, entry


def briefings(discord, channel=CHANNEL):
    return [message for message in discord.messages(channel) if "☀️" in message.text and not message.pinned]


async def statuses(service, name="morning"):
    return [run.status for run in reversed(await runs.history(service.desk.db.read, 0, name, 1000))]


@pytest.fixture(autouse=True)
def before_the_briefing(clock):
    clock.set("2026-03-09T07:00:00+09:00")


async def test_a_slot_runs_once_however_often_the_bot_wakes(start_bot, discord, clock):
    service = await start_bot(MORNING)
    clock.advance(minutes=30)
    for _ in range(5):
        discord.gateway.send_ready()
        await service.tick()
    await start_bot(MORNING)

    [briefing] = briefings(discord)
    assert "Late" not in briefing.text


async def test_a_briefing_slept_through_comes_once_marked_late(start_bot, discord, clock):
    await (await start_bot(MORNING)).bot.close()
    clock.advance(minutes=70)
    await start_bot(MORNING)

    [briefing] = briefings(discord)
    assert "Late: this briefing was due today 07:30" in briefing.text


async def test_three_days_down_give_one_briefing_and_a_record_of_the_rest(start_bot, discord, clock):
    service = await start_bot(MORNING)
    clock.advance(days=3, hours=2)
    await service.tick()

    [briefing] = briefings(discord)
    assert "Thursday 12 March" in briefing.text
    assert await statuses(service) == ["missed", "missed", "missed", "ok"]


async def test_a_briefing_is_not_caught_up_in_the_evening(start_bot, discord, clock):
    service = await start_bot(MORNING)
    clock.advance(hours=12)
    await service.tick()

    assert (briefings(discord), await statuses(service)) == ([], ["missed"])


async def test_jobs_are_caught_up_in_slot_order_each_in_its_channel(start_bot, discord, clock):
    weekly = entry("jobs", "weekly", "report", cron="10 7 * * 1", channel=OTHER_CHANNEL)
    service = await start_bot(MORNING + weekly + entry("jobs", "later", "report", cron="40 7 * * 1"))
    clock.advance(hours=2)
    await service.tick()

    assert ["☀️" in each.text for each in discord.messages() if not each.pinned] == [True, False]
    assert "📊" in discord.messages(OTHER_CHANNEL)[0].text


async def test_a_woken_laptop_gives_its_network_a_moment(start_bot, discord, clock):
    feed = {"version": "https://jsonfeed.org/version/1.1", "title": "News", "items": []}
    async with Site() as site:
        source = entry("sources", "news", "feed", url=site.serve("/feed", Answer(json.dumps(feed))))
        service = await start_bot(MORNING + source)
        site.serve("/feed", Answer(status=503))
        clock.advance(hours=1)
        await service.tick()
        assert briefings(discord) == []

        site.serve("/feed", Answer(json.dumps(feed)))
        clock.advance(seconds=20)
        await service.tick()

    [briefing] = briefings(discord)
    assert "⚠" not in briefing.text


async def test_a_clock_set_back_repeats_no_slot(start_bot, discord, clock):
    service = await start_bot(MORNING)
    for minutes in (31, -20, 25):
        clock.advance(minutes=minutes)
        await service.tick()

    assert len(briefings(discord)) == 1


async def test_a_clock_that_was_a_year_ahead_does_not_stop_the_schedule(start_bot, clock):
    service = await start_bot(MORNING)
    for at in ("2027-03-09T20:00", "2026-03-09T07:10", "2026-03-09T07:30"):
        clock.set(f"{at}+09:00")
        await service.tick()

    assert await statuses(service) == ["ok"]


async def test_the_slots_of_a_pause_are_not_caught_up(start_bot, discord, clock):
    service = await start_bot(MORNING)
    await jobs.set_paused(service.desk, THE_OWNER, "morning", paused=True)
    clock.advance(hours=1)
    await service.tick()
    await jobs.set_paused(service.desk, THE_OWNER, "morning", paused=False)
    await service.tick()

    assert briefings(discord) == []


@pytest.mark.parametrize(
    ("cron", "start", "hours", "expected"),
    [
        ("0 9 * * 1-5", "2026-03-06T08:00-05:00", 75, ["03-06 14:00", "03-09 13:00"]),
        ("30 2 * * *", "2026-03-07T12:00-05:00", 48, ["03-08 07:00", "03-09 06:30"]),
        ("30 1 * * *", "2026-10-31T12:00-04:00", 48, ["11-01 05:30", "11-02 06:30"]),
    ],
    ids=["weekdays", "skipped hour", "repeated hour"],
)
async def test_slots_have_crontabs_meaning(make_desk, clock, cron, start, hours, expected):
    clock.set(start)
    desk = await make_desk(entry("jobs", "job", "report", cron=cron), zone="America/New_York")
    for _ in range(hours):
        await scheduler.plan_slots(desk)
        clock.advance(hours=1)

    assert [f"{run.slot:%m-%d %H:%M}" for run in reversed(await runs.history(desk.db.read, 0, "job", 9))] == expected
