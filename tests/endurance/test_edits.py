"""A new zone, a new name, a pause or a snooze repeats nothing, and Jobs tells the truth about it."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from dawnpost.desk.jobs import jobs
from dawnpost.state import runs
from tests.support.desks import MORNING, THE_OWNER, entry

SEOUL, NEW_YORK = "Asia/Seoul", "America/New_York"
RENT = entry("jobs", "rent", "ticket", cron="0 9 10 * *", title="Rent {date}", pile_up=True)


def count(discord, words):
    return sum(words in each.text and not each.pinned for each in (*discord.messages(), *discord.dms()))


async def visit(service, clock, *moments):
    for moment in moments:
        clock.set(f"2026-{moment}+09:00")
        await service.tick()


async def remind(discord, when):
    await discord.click(await discord.slash("remind", what="Stretch", when=when), "Save")


@pytest.mark.parametrize(
    ("old", "new"),
    [(SEOUL, NEW_YORK), (NEW_YORK, SEOUL), ("Pacific/Kiritimati", "Pacific/Pago_Pago")],
)
@pytest.mark.parametrize("own", [False, True], ids=["the desk's", "the job's"])
async def test_a_slot_runs_once_for_its_local_date(start_bot, discord, clock, old, new, own):
    def start(zone):
        return start_bot(f'{RENT}timezone = "{zone}"') if own else start_bot(RENT, zone=zone)

    await visit(await start(old), clock, "03-10T04:00", "03-10T10:00")
    service = await start(new)
    [coming] = await jobs.coming(service.desk, await jobs.find(service.desk, THE_OWNER, "rent"), 1)
    await visit(service, clock, "03-10T23:00", "03-11T12:00")
    assert count(discord, "Rent 2026-03-10") == count(discord, "Rent") == 1 and coming.month == 4


async def test_a_users_new_zone_repeats_no_reminder_or_notice(start_bot, discord, clock):
    service = await start_bot()
    await discord.slash("preferences", notices="12h")
    await discord.slash("ticket open", title="Tax", due="today")
    await remind(discord, "daily 8:00")
    await visit(service, clock, "03-09T08:00")
    await discord.slash("preferences", timezone=NEW_YORK)
    await visit(service, clock, "03-09T08:01", "03-09T21:00", "03-10T21:00")
    assert (count(discord, "Stretch"), count(discord, "Tax")) == (2, 1)


async def test_a_zone_changed_on_a_clock_that_is_behind_repeats_nothing(start_bot, discord, clock):
    await visit(await start_bot(RENT), clock, "03-10T09:00", "01-20T09:00")
    await visit(await start_bot(RENT, zone=NEW_YORK), clock, "03-10T10:00", "03-10T22:00")
    assert count(discord, "Rent 2026-03-10") == 1


async def test_a_job_that_runs_round_the_clock_just_goes_on(start_bot, discord, clock):
    hourly = entry("jobs", "up", "reminder", cron="0 * * * *", text="Stretch")
    await visit(await start_bot(hourly), clock, "03-09T08:00")
    await visit(await start_bot(hourly, zone=NEW_YORK), clock, "03-09T09:00")
    assert count(discord, "Stretch") == 2


async def test_a_one_time_reminder_keeps_its_moment(start_bot, discord, clock):
    once = entry("jobs", "once", "reminder", at="2026-03-09T12:00:00", text="Stretch")
    await start_bot(once)
    service = await start_bot(once, zone=NEW_YORK)
    await visit(service, clock, "03-09T12:00")
    assert count(discord, "Stretch") == 1
    await visit(service, clock, "03-10T12:00")
    assert count(discord, "Stretch") == 1


@pytest.mark.parametrize("upgraded", [False, True])
async def test_renamed_entries_are_the_same_entries(start_bot, discord, clock, feed, upgraded):
    def tables(end):
        return (
            feed.write({"title": "Walrus", "url": ""}).source(f"news{end}")
            + entry("jobs", f"digest{end}", "digest", cron="0 8 * * *", sources=[f"news{end}"])
            + entry("jobs", f"once{end}", "reminder", at="2026-03-09T08:00:00", text="Stretch")
            + entry("jobs", f"nag{end}", "reminder", cron="0 9 * * *", text="Nag")
        )

    service = await start_bot(tables(""))
    await jobs.set_paused(service.desk, THE_OWNER, "nag", True)
    await visit(service, clock, "03-09T08:00")
    if upgraded:
        async with service.desk.db.transaction() as sql:
            await sql.rows("DELETE FROM marks WHERE key GLOB 'known.*'")

    service = await start_bot(tables("2"))
    await visit(service, clock, "03-10T08:00", "03-10T09:00")

    assert [count(discord, word) for word in ("Walrus", "Stretch", "Nag")] == [1, 1, 0]
    old = next(each for each in discord.messages() if "Stretch" in each.text and not each.pinned)
    assert "Snoozed until" in (await discord.click(old, "In 10 min")).text


async def test_two_jobs_can_swap_names_while_the_bot_runs(start_bot, discord, clock):
    tables = "".join(entry("jobs", name, "reminder", cron="0 9 * * *", text=f"Say {name}") for name in "ab")
    service = await start_bot(tables)
    await jobs.set_paused(service.desk, THE_OWNER, "a", True)
    path = service.desk.settings.path
    path.write_text(path.read_text().replace('"a"', '"c"').replace('"b"', '"a"').replace('"c"', '"b"') + "\n")
    await visit(service, clock, "03-09T09:00")
    assert (count(discord, "Say a"), count(discord, "Say b")) == (0, 1)


async def test_a_snooze_is_listed_and_waits_while_paused(start_bot, discord, clock):
    service = await start_bot()
    await remind(discord, "daily 8:00")
    await visit(service, clock, "03-09T08:02")
    await discord.click(discord.dms()[0], "dp1:reminder.snooze:reminder#1:1440", forged=True)
    await visit(service, clock, "03-10T08:00")
    assert "runs today 08:02" in (await discord.slash("schedule list")).text

    await jobs.set_paused(service.desk, THE_OWNER, "reminder#1", True)
    assert "is paused" in (await discord.click(discord.dms()[1], "In 10 min")).text
    await visit(service, clock, "03-10T08:05")
    assert len(discord.dms()) == 2
    await jobs.set_paused(service.desk, THE_OWNER, "reminder#1", False)
    await service.tick()
    assert len(discord.dms()) == 3


async def test_done_on_another_copy_leaves_the_promised_reminder(start_bot, discord, clock):
    service = await start_bot()
    await remind(discord, "8:00")
    await visit(service, clock, "03-09T08:00")
    await discord.click(discord.dms()[0], "In 10 min")
    await visit(service, clock, "03-09T08:10")
    await discord.click(discord.dms()[1], "In 1 hour")
    assert "comes again on Monday 9 March 09:10" in (await discord.click(discord.dms()[0], "Done")).text
    await visit(service, clock, "03-09T09:10")
    assert len(discord.dms()) == 3


@pytest.mark.parametrize(("language", "words"), [("en", "delivered today 11:00"), ("ko", "11:00에 전달함")])
async def test_a_late_delivery_shows_its_own_time(start_bot, discord, clock, language, words):
    await visit(await start_bot(MORNING, language=language), clock, "03-10T11:00")
    assert words in (await discord.slash("schedule list")).text


async def test_a_later_run_from_a_third_zone_keeps_its_slot(start_bot, clock):
    service, slot = await start_bot(RENT), datetime(2026, 4, 10, 9, tzinfo=ZoneInfo("Europe/London"))
    async with service.desk.db.transaction() as sql:
        await runs.record_missed(sql, "rent", 0, [slot])
        await sql.rows("UPDATE runs SET status = 'ok'")
    service = await start_bot(RENT, zone=NEW_YORK)
    assert [run.slot for run in await runs.history(service.desk.db.read, 0, "rent", 5)] == [slot]
