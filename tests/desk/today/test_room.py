"""What gets the room in a briefing and on the dashboard."""

import random

import pytest

from dawnpost.core.errors import Phrase
from dawnpost.cron import runner
from dawnpost.desk.jobs import jobs
from dawnpost.desk.panels import dashboard as dashboard_panel
from dawnpost.desk.panels import health, today
from dawnpost.desk.panels.briefing import draw
from dawnpost.desk.sources import sources
from dawnpost.desk.today import briefing, dashboard
from dawnpost.state import outbox, runs
from tests.standins.discord import MEMBER, OWNER
from tests.support.desks import A_MEMBER, THE_OWNER, FeedFile, entry
from tests.support.mornings import Report, brief, meeting

DAILY = "RRULE:FREQ=DAILY"
MORNING = entry("jobs", "morning", "briefing", cron="30 7 * * *")


def event(title, start, end=None, *more, day="09"):
    times = [f"DTSTART;VALUE=DATE:202603{day}"]
    if start:
        times = [f"DTSTART:202603{day}T{start}00", f"DTEND:202603{day}T{end}00"]
    return "\n".join(["BEGIN:VEVENT", f"UID:{title}", f"SUMMARY:{title}", *times, *more, "END:VEVENT"])


@pytest.fixture
def calendar(tmp_path):
    def write(*events):
        (tmp_path / "work.ics").write_text("\n".join(["BEGIN:VCALENDAR", *events, "END:VCALENDAR", ""]), "utf-8")
        return entry("sources", "work", "calendar", path=tmp_path / "work.ics")

    return write


def part(text, heading):
    return next(block for block in text.split("\n\n") if block.startswith(heading)).split("\n  ")[1:]


async def board(desk):
    await sources.refresh(desk, desk.settings.sources)
    return dashboard_panel.draw(desk.texts, dashboard.read(await dashboard.as_json(desk, OWNER)))


async def test_a_crowded_day_keeps_the_changed_and_the_one_offs(calendar, make_desk, clock):
    usual = [
        *(event(title, None, None, DAILY) for title in ("Home", "Duty week")),
        event("Birthday", None),
        event("Run", "0600", "0630"),
        event("Call", "0645", "0715"),
        *(event(f"Routine {hour}", f"{hour}00", f"{hour}15", DAILY) for hour in ("09", "10", "11", "12", "13")),
        event("Board", "1600", "1700"),
        event("Concert", "2000", "2200"),
        event("Exam", "1400", "1500", day="12"),
    ]
    desk = await make_desk(calendar(*usual, event("Dentist", "1800", "1830")))
    await brief(desk, delivered=True)
    clock.advance(minutes=19)
    calendar(*usual, event("Dentist", "1630", "1700"))
    text = await brief(desk)
    assert part(text, "Today") == [
        "all day Birthday · Duty week · Home",
        "09:00 Routine 09",
        "10:00 Routine 10",
        "16:00 Board · clash",
        "16:30 Dentist · clash · moved from today 18:00",
        "20:00 Concert",
        "and 3 more · 2 finished",
    ]
    coming = "\n".join(part(text, "Coming up"))
    assert "Exam · Thursday 14:00" in coming and coming.count("Home") <= 1


async def test_every_event_is_shown_or_counted_and_no_finished_one_takes_another_s_room(tmp_path, make_desk, clock):
    report, chance = Report(tmp_path / "script.json").write(), random.Random(1)
    desk = await make_desk(report.source())
    for _ in range(12):
        clock.advance(minutes=1)
        hours = chance.sample([*range(7), *range(8, 23)], chance.randint(1, 14))
        report.write(events=[meeting(f"At{hour}", f"{hour:02}:00", f"{hour:02}:20") for hour in hours])
        rows = [row for row in part(await brief(desk), "Today") if "cancelled" not in row and "moved" not in row]
        await brief(desk, delivered=True)
        shown = [row for row in rows if " At" in row]
        counts = next((row for row in rows if " At" not in row), "") if len(shown) < len(hours) else ""
        assert len(shown) + sum(int(word) for word in counts.split() if word.isdigit()) == len(hours)
        assert not ("more" in counts and any("finished" in row for row in shown))


async def test_deadlines_and_one_offs_take_turns_in_coming_up(tmp_path, make_desk):
    due = [{"title": f"Essay {number}", "due": "2026-03-10"} for number in range(6)]
    usual = [meeting("Stand-up", "09:30", day=day) for day in ("10", "11", "12")]
    report = Report(tmp_path / "script.json").write(deadlines=due, events=[*usual, meeting("Exam", "14:00", day="12")])
    coming = "\n".join(part(await brief(await make_desk(report.source())), "Coming up"))
    assert "Essay 0" in coming and "Exam · Thursday" in coming and "Stand-up" not in coming


async def test_the_dashboard_shows_the_next_event_all_day_and_then_tomorrow_s(calendar, make_desk, clock):
    meetings = [event(f"Talk {hour}", f"{hour}00", f"{hour}30") for hour in range(10, 19)]
    desk = await make_desk(calendar(event("Stand-up", "0930", "0945", DAILY), *meetings))
    assert "09:30 Stand-up · next" in (await board(desk)).as_text()
    clock.advance(hours=10)
    assert part((await board(desk)).as_text(), "Today") == ["18:00 Talk 18 · next", "9 finished"]
    clock.advance(hours=1, minutes=10)
    evening = await board(desk)
    assert part(evening.as_text(), "Coming up") == ["Stand-up · tomorrow 09:30"]
    clock.advance(hours=2)
    assert await board(desk) == evening


async def test_a_row_links_to_its_call_unless_it_is_someone_else_s_private_one(calendar, make_desk):
    call = "https://zoom.us/j/123"
    secret = event("Doctor", "1100", "1200", "CLASS:PRIVATE", "LOCATION:https://zoom.us/j/999")
    desk = await make_desk(calendar(event("Sync", "1000", "1030", f"LOCATION:{call}"), secret))
    posted = draw(desk.texts, await briefing.on_request(desk, A_MEMBER))
    shared = dashboard_panel.draw(desk.texts, await dashboard.derive(desk, MEMBER))
    for document in posted, shared, await today.panel(desk, A_MEMBER):
        whole = "".join(row.text or "" for section in document.sections for row in section.rows)
        assert f'<a href="{call}">Sync</a>' in whole and "999" not in whole and "zoom" not in document.as_text()


async def test_the_first_meetings_keep_their_long_links_when_not_all_fit(calendar, make_desk):
    link = "https://teams.microsoft.com/l/meetup-join/" + "19%3ameeting_" * 25
    desk = await make_desk(calendar(*(event(f"M{n}", f"{n}00", f"{n}30", f"LOCATION:{link}") for n in range(10, 23))))
    await brief(desk)
    rows = [row.text for section in (await today.panel(desk, THE_OWNER)).sections for row in section.rows if row.text]
    assert link in rows[0] and link not in rows[12]


async def test_a_gap_comes_first_and_its_source_s_rows_are_marked(tmp_path, calendar, make_desk, clock):
    report = Report(tmp_path / "script.json")
    report.write(events=[meeting("Seminar", "15:00")], deadlines=[{"title": "Essay", "due": "2026-03-09"}])
    desk = await make_desk(report.source() + calendar(event("Sync", "1000", "1030")))
    assert "old data" not in await brief(desk)
    report.path.unlink()
    clock.advance(minutes=5)
    for text in await brief(desk), (await board(desk)).as_text(), (await today.panel(desk, THE_OWNER)).as_text():
        assert text.split("\n\n")[1].startswith("⚠ “script” could not be read")
        assert "Seminar · ⚠\xa0old data" in text and "Essay · ⚠\xa0old data" in text and text.count("old data") == 2


async def test_a_job_that_failed_or_was_missed_is_told_once_and_only_to_who_may_know(make_desk, clock):
    desk = await make_desk(
        entry("jobs", "publish", "command", cron="0 3 * * 1", command=["sh", "-c", "exit 3"])
        + entry("jobs", "diary", "reminder", cron="0 3 * * *", text="Write the diary", user=MEMBER)
    )
    await runner.run_now(desk, THE_OWNER, "publish")
    async with desk.db.transaction() as sql:
        await runs.record_missed(sql, "diary", MEMBER, [clock().replace(hour=hour) for hour in (1, 2)])
    clock.advance(minutes=1)
    assert "“Write the diary” was missed 2 times" in await brief(desk, A_MEMBER)
    told = await brief(desk, delivered=True)
    assert "“publish” failed today 07:30: " in told and "3" in told.split("07:30: ")[1] and "diary" not in told
    clock.advance(days=1)
    assert "publish" not in await brief(desk)


async def test_a_briefing_that_speaks_only_of_changes_speaks_of_a_failure(make_desk, clock):
    desk = await make_desk(entry("jobs", "morning", "briefing", cron="30 7 * * *", only_changes=True))

    async def morning():
        clock.advance(minutes=1)
        run = await runner.run_now(desk, THE_OWNER, "morning")
        async with desk.db.transaction() as sql:
            for message in await outbox.pending(sql):
                await outbox.finish(sql, message, "sent")
        return run

    assert [(await morning()).status for _ in range(2)] == ["ok", "silent"]
    async with desk.db.transaction() as sql:
        run = await runs.get(sql, 0, await runs.queue(sql, "dreaming", 0, clock()))
        await runs.finish(sql, run, "failed", clock(), error=Phrase.of("jobs.not_yet"))
    assert "could not be reached yet" in (await morning()).text
    assert (await morning()).status == "silent"


async def test_the_dashboard_and_health_say_that_the_briefing_is_paused(make_desk):
    desk = await make_desk(MORNING)
    for paused in True, False:
        await jobs.set_paused(desk, THE_OWNER, "morning", paused=paused)
        for document in await board(desk), await health.panel(desk, THE_OWNER):
            assert ("The briefing “morning” is paused" in document.as_text()) == paused


async def test_the_dashboard_counts_undecided_candidates_after_they_were_told(feed, make_desk):
    desk = await make_desk(feed.write("One", "Two").source())
    assert "2 undecided · 2 of them new" in (await board(desk)).as_text()
    await brief(desk, delivered=True)
    assert (await board(desk)).as_text().count("Candidates 2 undecided\n") == 1


@pytest.mark.parametrize(("language", "name"), [("en", "memory tidy-up"), ("ko", "기억 정리")])
async def test_the_nightly_tidy_up_is_named_only_when_it_failed(make_desk, clock, language, name):
    desk = await make_desk(language=language)
    async with desk.db.transaction() as sql:
        await runs.record_missed(sql, "dreaming", 0, [clock().replace(hour=4)])
    assert "⏭" not in await brief(desk)
    async with desk.db.transaction() as sql:
        await sql.rows("UPDATE runs SET status = 'failed'")
    assert name in (told := await brief(desk)) and "dreaming" not in told


async def test_new_entries_are_not_called_more_when_none_is_shown(make_desk, clock, feed):
    desk = await make_desk(feed.write(*(f"Entry {number}" for number in range(6))).source(priority=5))
    await brief(desk, delivered=True)
    clock.advance(days=1)
    desk = await make_desk(
        feed.source(priority=5) + FeedFile(feed.path.with_name("b.json")).write("A", "B").source("b")
    )
    assert "Not shown yet" in (told := await brief(desk)) and "2 new" in told
