import pytest

from tests.standins.discord import MEMBER, OTHER_CHANNEL, OWNER
from tests.support.desks import MORNING, entry


async def saved(discord, command, **options):
    return await discord.click(await discord.slash(command, **options), "Save")


async def after(service, clock, **amount):
    clock.advance(**amount)
    await service.tick()


async def test_a_schedule_shows_its_next_three_runs_and_waits_for_save(start_bot, discord, clock):
    service = await start_bot()
    preview = await discord.slash("remind", what="Bins", when="매주 월요일 9시")
    assert all(f"Monday {day} March 09:00" in preview.text for day in (9, 16, 23))

    await after(service, clock, hours=2)
    assert discord.dms() == []
    assert "over an hour old" in (await discord.click(preview, "Save")).text


async def test_a_reminder_comes_once_as_typed_also_after_a_restart(start_bot, discord, clock):
    await start_bot()
    preview = await discord.slash("remind", what="Call @everyone *now*", when="in 20 minutes")
    for _ in range(2):
        await discord.click(preview, "dp1:schedule.save:1", forged=True)
    clock.advance(days=2)
    await after(await start_bot(), clock, days=1)

    [reminder] = discord.dms()
    assert "Call @" in reminder.text and "\\*now\\*" in reminder.text and "Late" in reminder.text
    assert "Call" not in (await discord.slash("schedule list")).text


async def test_a_snoozed_reminder_comes_once_more_until_it_is_done(start_bot, discord, clock):
    service = await start_bot()
    await saved(discord, "remind", what="Stretch", when="8:00")
    await after(service, clock, minutes=30)
    await discord.click(discord.dms()[0], "In 10 min")
    await discord.click(discord.dms()[0], "dp1:reminder.snooze:reminder#1:60", forged=True)
    await after(service, clock, minutes=59)
    assert len(discord.dms()) == 1 and "runs today 09:00" in (await discord.slash("schedule list")).text

    await after(service, clock, minutes=1)
    await discord.click(await discord.click(discord.dms()[1], "In 1 hour"), "Done")
    assert discord.dms()[1].text == "✅ Stretch\nDone."
    await after(service, clock, days=1)
    assert len(discord.dms()) == 2


async def test_done_leaves_a_repeating_reminder_on_its_schedule(start_bot, discord, clock):
    service = await start_bot()
    await saved(discord, "remind", what="Stand-up", when="daily 8:00", where="here", channel=OTHER_CHANNEL, user=MEMBER)
    await after(service, clock, minutes=30)
    [reminder] = discord.messages(OTHER_CHANNEL)
    assert reminder.pings == {MEMBER}
    assert "again on Tuesday 10 March 08:00" in (await discord.click(reminder, "Done", user=MEMBER)).text

    await after(service, clock, days=1)
    assert len(discord.messages(OTHER_CHANNEL)) == 2


async def test_a_private_job_is_seen_by_its_user_alone(start_bot, discord):
    service = await start_bot()
    await saved(discord, "remind", what="Therapy", when="fridays 5pm", user=MEMBER)
    await service.tick()
    listing = await discord.slash("schedule list", user=OWNER)

    assert "Therapy" in (await discord.slash("schedule list", user=MEMBER)).text
    assert all(word not in listing.text + discord.pins()[0].text for word in ("Therapy", "reminder#1"))
    assert (await discord.autocomplete("schedule remove", job="")).choices == {}
    for action in ("job:reminder#1", "job.remove:reminder#1", "reminder.done:reminder#1", "schedule.save:1"):
        answer = await discord.click(discord.pins()[0], f"dp1:{action}", forged=True)
        assert "Therapy" not in answer.text and "✅" not in answer.text


async def test_a_deleted_job_runs_no_more_and_one_of_the_settings_stays(start_bot, discord, clock):
    service = await start_bot(MORNING)
    await saved(discord, "schedule add", kind="report", every="daily 8:00")
    [name] = (await discord.autocomplete("schedule remove", job="rep")).choices.values()

    assert "is removed" in (await discord.slash("schedule remove", job=name)).text
    assert "comes from the settings" in (await discord.slash("schedule remove", job="morning")).text
    await after(service, clock, hours=1)
    assert discord.dms() == []


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"kind": "briefing", "every": "daily 8:00", "where": "desk"}, "Only an owner"),
        ({"kind": "watch", "every": "hourly", "text": "up", "where": "dm"}, "Only an owner"),
        ({"kind": "prompt", "every": "every minute", "text": "Hello"}, "more often than"),
        ({"kind": "prompt", "every": "hourly"}, "what to ask"),
        ({"kind": "digest", "every": "hourly", "text": "diary"}, "no source named"),
        ({"kind": "briefing", "every": "daily at 5"}, "17:00"),
    ],
)
async def test_a_job_that_cannot_be_added_says_why(start_bot, discord, feed, options, reason):
    await start_bot(entry("checks", "up", "file", path="up.txt") + feed.source("diary", private_to=OWNER))
    answer = await discord.slash("schedule add", user=MEMBER, **options)

    assert reason in answer.text and "Save" not in answer.labels


async def test_a_personal_briefing_has_its_own_zone_language_and_record(start_bot, discord, clock, feed):
    service = await start_bot(MORNING + feed.write("Fresh").source())
    await discord.slash("preferences", timezone="Europe/Berlin", language="ko", user=MEMBER)
    await discord.click(await discord.slash("schedule add", kind="briefing", every="평일 7:30", user=MEMBER), "저장")
    await after(service, clock, hours=8)
    await after(service, clock, hours=16)
    await after(service, clock, hours=8)

    monday, tuesday = discord.dms(MEMBER)
    assert "3월 9일" in monday.text and "Fresh" in monday.text and "Fresh" not in tuesday.text
    assert "Fresh" in discord.messages()[-1].text


async def test_someone_who_left_the_desk_gets_no_more_briefings(start_bot, discord, clock):
    await start_bot()
    await saved(discord, "schedule add", kind="briefing", every="daily 8:00", user=MEMBER)
    await saved(discord, "remind", what="Bins", when="hourly", where="desk", user=MEMBER)
    await after(await start_bot(team=False), clock, hours=1)

    assert discord.dms(MEMBER) == [] and "reminder#2" not in discord.pins()[0].text


async def test_each_notice_comes_once_to_whoever_is_responsible(start_bot, discord, clock):
    service = await start_bot()
    for user in (OWNER, MEMBER):
        await discord.slash("preferences", notices="3h, 1h", user=user)
    await discord.slash("ticket open", title="Submit", due="today 12:00")
    counts = []
    for _ in range(5):
        await after(service, clock, hours=1)
        counts.append(len(discord.dms()))

    assert counts == [0, 1, 1, 2, 2] and discord.dms(MEMBER) == []
    assert "Submit" in discord.dms()[0].text


async def test_a_notice_that_quiet_hours_would_swallow_comes_before_them(start_bot, discord, clock):
    service = await start_bot()
    await discord.slash("preferences", notices="30m", quiet_hours="10pm-7am")
    await discord.slash("ticket open", title="Submit", due="today 23:59")
    await after(service, clock, hours=14, minutes=15)

    assert len(discord.dms()) == 1


async def test_an_hourly_reminder_rests_in_quiet_hours(start_bot, discord, clock):
    service = await start_bot()
    await discord.slash("preferences", quiet_hours="07:00-09:00")
    await saved(discord, "remind", what="Water", when="hourly")
    await after(service, clock, minutes=30)
    await after(service, clock, hours=1)

    assert len(discord.dms()) == 1


async def test_the_panel_leads_to_a_jobs_history_and_each_runs_output(start_bot, discord, clock):
    await after(await start_bot(MORNING), clock, days=2)
    history = await discord.click(await discord.slash("schedule list"), "History", nth=0)
    assert all(part in history.text for part in ("Thursday 12 March 07:30", "ran, delivered", "07:30, missed"))

    assert "Wednesday 11 March" in (await discord.select(history, "today 07:30, ran, delivered")).text


async def test_notices_of_a_whole_day_count_back_from_its_evening(start_bot, discord, clock):
    service = await start_bot()
    await discord.slash("preferences", notices="1d, 1h")
    await discord.slash("ticket open", title="Submit", due="tomorrow")
    counts = []
    for at in "09T17:59", "09T18:00", "10T16:59", "10T17:00", "10T23:00":
        clock.set(f"2026-03-{at}+09:00")
        await service.tick()
        counts.append(len(discord.dms()))

    assert counts == [0, 1, 1, 2, 2]


async def test_a_watch_takes_its_check_s_values_and_is_not_saved_without_them(start_bot, discord, clock):
    service = await start_bot(entry("checks", "page", "file", path="site/{path}"))
    refused = await discord.slash("schedule add", kind="watch", every="hourly", text="page")
    assert "page path=…" in refused.text and "Save" not in refused.labels

    await saved(discord, "schedule add", kind="watch", every="hourly", text="page path=status")
    await after(service, clock, minutes=30)
    assert "page path=status" in discord.messages()[-1].text
