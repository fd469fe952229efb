"""From Today to any day or week."""

from tests.standins.calendars import calendar, event
from tests.standins.discord import MEMBER
from tests.support.desks import entry
from tests.support.mornings import Report


async def test_today_leads_to_any_day_or_week_and_reads_no_source(start_bot, discord, tmp_path):
    own = tmp_path / "own.ics"
    own.write_text(
        calendar(
            event("DTSTART:20260310T003000Z", "RRULE:FREQ=HOURLY;INTERVAL=6;COUNT=24", title="Pills"),
            event("DTSTART:20260616T010000Z", uid="exam", title="Final exam"),
            event("DTSTART:20260617T010000Z", "CLASS:PRIVATE", "LOCATION:https://zoom.us/j/1", uid="x", title="Doctor"),
        )
    )
    school = Report(tmp_path / "school.json").write(deadlines=[{"title": "Essay", "due": "2026-06-19T23:59"}])
    service = await start_bot(entry("sources", "own", "calendar", path=own) + school.source())
    await discord.slash("ticket open", title="Return books", due="2026-06-21")
    await service.tick()
    own.unlink()

    async def today(user=None):
        return await discord.click(discord.pins()[0], "Today", user=user)

    async def go(words, user=None):
        return await discord.submit(await discord.click(await today(user), "Go to…"), day=words)

    tomorrow = await discord.click(await today(), "Tomorrow")
    assert "Tuesday 10 March" in tomorrow.text and tomorrow.text.count("Pills") == 3
    week = await discord.click(tomorrow, "Week")
    assert week.text.count("Pills") == 18 and (await discord.click(week, "Next ›")).text.count("Pills") == 5

    day = await go("June 16")
    assert "Final exam" in day.text and "Doctor" not in day.text and "⚠" not in day.text
    week = await discord.click(day, "Week")
    assert all(title in week.text for title in ("Final exam", "Doctor", "Essay", "Return books"))
    day = await discord.select(week, "2026-06-19")
    assert "Essay" in day.text
    assert "Nothing is planned or due." in (await discord.click(day, "Day after ›")).text

    theirs = (await go("6월 17일", MEMBER)).text
    assert "Busy" in theirs and "Doctor" not in theirs and "zoom" not in theirs
    assert "in what could be read" in (await go("2028-01-05")).text
    assert "names no day" in (await go("soonish")).text
