"""A restore takes back what people stored, and repeats nothing that was posted."""

import shutil
from datetime import date, timedelta

import pytest

from dawnpost.core.dates.nights import outdated
from dawnpost.cron import chores
from dawnpost.desk.transfer import backups
from tests.standins.discord import MEMBER, ROLE
from tests.support.desks import MORNING, THE_OWNER, entry


async def remind(discord, what, when):
    await discord.click(await discord.slash("remind", what=what, when=when), "Save")


async def after(service, clock, **amount):
    clock.advance(**amount)
    await service.tick()


def count(messages, words):
    return sum(words in message.text and not message.pinned for message in messages)


@pytest.fixture
def copy(tmp_path):
    return tmp_path / "copy.db"


@pytest.fixture(params=["beside the bot", "on another machine"])
def restore(request, copy, start_bot, clock, tmp_path):
    async def restore(service):
        if request.param == "beside the bot":
            await backups.restore(copy, service.desk.settings.data_dir, clock())
            await service.tick()
            return service
        await backups.restore(copy, tmp_path / "moved", clock())
        return await start_bot(top='data_dir = "moved"')

    return restore


async def test_an_old_button_never_acts_on_something_new(start_bot, discord, clock, copy, restore):
    service = await start_bot()
    await backups.back_up(service.desk, THE_OWNER, copy)
    await remind(discord, "Water the plants", "in 10 minutes")
    await discord.slash("ticket open", title="First")
    await after(service, clock, minutes=10)

    service = await restore(service)
    await remind(discord, "Renew the passport", "in 10 minutes")
    await discord.click(discord.dms()[0], "Done")
    await after(service, clock, minutes=10)

    assert count(discord.dms(), "passport") == 1
    assert "#1 " not in (await discord.slash("ticket open", title="Second")).text


async def test_only_the_reminder_that_is_owed_comes(start_bot, discord, clock, copy, restore):
    service = await start_bot()
    await discord.slash("preferences", notices="1h")
    await discord.slash("ticket open", title="Tax", due="today 9:30")
    for what, when in (("Snoozed", "7:40"), ("Sent", "8:00"), ("Owed", "9:00")):
        await remind(discord, what, when)
    await after(service, clock, minutes=10)
    await discord.click(discord.dms()[0], "In 10 min")
    await backups.back_up(service.desk, THE_OWNER, copy)
    await after(service, clock, minutes=60)
    assert len(discord.dms()) == 4
    clock.advance(minutes=30)

    await after(await restore(service), clock, minutes=1)

    assert len(discord.dms()) == 5 and "Owed" in discord.dms()[-1].text


async def test_one_dashboard_is_left(start_bot, discord, clock, copy, restore):
    service = await start_bot()
    await backups.back_up(service.desk, THE_OWNER, copy)
    discord.delete(discord.pins()[0])
    service = await start_bot()

    await after(await restore(service), clock, minutes=1)

    assert len(discord.pins()) == len(discord.messages()) == 1


async def test_a_reminder_that_was_done_stays_done(start_bot, discord, clock, copy):
    service = await start_bot()
    await remind(discord, "Stretch", "8:00")
    await backups.back_up(service.desk, THE_OWNER, copy)
    await after(service, clock, hours=1)
    await discord.click(discord.dms()[0], "Done")

    await backups.restore(copy, service.desk.settings.data_dir, clock())
    await after(service, clock, hours=1)

    assert len(discord.dms()) == 1


async def test_news_is_told_once_across_a_rename_and_a_restore(start_bot, discord, clock, copy, feed):
    service = await start_bot(MORNING + feed.write("Otter").source())
    await backups.back_up(service.desk, THE_OWNER, copy)
    service = await start_bot(MORNING.replace("morning", "dawn") + feed.write("Otter", "Walrus").source("press"))
    await after(service, clock, days=1)
    feed.write("Otter", "Walrus", "Heron")
    await after(service, clock, hours=3)

    await backups.restore(copy, service.desk.settings.data_dir, clock())
    await service.tick()
    await after(service, clock, hours=21)

    assert [count(discord.messages(), word) for word in ("☀️", "Otter", "Walrus", "Heron")] == [2, 1, 1, 1]


def test_ids_do_not_go_back_over_a_new_empty_desk(cli, copy, tmp_path):
    cli("ticket", "open", "Kept")
    cli("backup", copy)
    cli("ticket", "open", "Lost")
    shutil.rmtree(tmp_path / "data")
    cli("ticket", "list")
    cli("restore", copy)
    assert cli("ticket", "open", "New", "--json").json["id"] > 2


async def test_a_clock_that_is_years_ahead_pushes_out_no_true_backup(make_desk, clock):
    desk = await make_desk(entry("jobs", "dreaming", "dreaming", enabled=False), top="backups_kept = 3")

    async def nights(start, count):
        clock.set(f"{start}T04:00+09:00")
        for _ in range(count):
            await chores.back_up(desk)
            clock.advance(days=1)
        return sorted(path.stem[8:] for path in (desk.settings.data_dir / "backups").iterdir())

    true = await nights("2026-03-01", 3)
    assert (await nights("2036-03-04", 4))[:3] == true
    assert await nights("2026-03-08", 1) == [*true[1:], "2026-03-08"]


@pytest.mark.parametrize(("step", "most"), [(1, 7), (10, 15)])
def test_backups_from_before_a_long_pause_go_in_the_end(step, most):
    days, stretch = set(), None
    for number in (*range(7), *range(100, 100 + 40 * step, step)):
        today = date(2026, 1, 1) + timedelta(days=number)
        days.add(today)
        stretch, gone = outdated(days, today, 7, stretch)
        days -= set(gone)
    assert len(days) <= most and sorted(days)[-7] == today - timedelta(days=6 * step)


async def test_news_that_was_only_counted_still_waits(start_bot, clock, copy, feed):
    service = await start_bot(MORNING + feed.source())
    await backups.back_up(service.desk, THE_OWNER, copy)
    feed.write(*(f"Entry {number}" for number in range(30)))
    await after(service, clock, days=1)
    query = "SELECT count(*) FROM waiting"
    waiting = await service.desk.db.read.value(query)

    await backups.restore(copy, service.desk.settings.data_dir, clock())

    assert await service.desk.db.read.value(query) == waiting > 0


@pytest.mark.parametrize("copied_after", [0, 1])
async def test_a_stand_up_goes_on_across_a_rename_and_a_restore(start_bot, discord, clock, copy, copied_after):
    def standup(name):
        return entry("jobs", name, "standup", cron="30 8 * * *", members=[MEMBER, ROLE], nudge_minutes=30)

    service = await start_bot(standup("daily"))
    for hours in (0, 1):
        await after(service, clock, hours=hours)
        if hours == copied_after:
            await backups.back_up(service.desk, THE_OWNER, copy)
    [card] = discord.dms(MEMBER)
    await discord.submit(await discord.click(card, "Add my words", user=MEMBER), next="Paint the shed")
    service = await start_bot(standup("sync"))
    posted = len(discord.messages())

    await backups.restore(copy, service.desk.settings.data_dir, clock())
    await after(service, clock, minutes=40)
    assert len(discord.messages()) == posted and len(discord.dms(MEMBER)) == 1
    assert count(discord.messages(), "Paint the shed") == 1
    assert await service.desk.db.read.value("SELECT count(*) FROM standup_turns WHERE answered_at NOT NULL") == 1

    await after(service, clock, hours=23, minutes=20)
    assert sum(f"<@&{ROLE}>" in each.text for each in discord.messages()) == 1
