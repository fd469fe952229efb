import pytest

from dawnpost.bot import layout
from dawnpost.core.errors import Phrase
from dawnpost.desk.panels import briefing as briefing_panel
from dawnpost.desk.panels import today
from dawnpost.desk.panels.briefing import draw
from dawnpost.desk.tickets import tickets
from dawnpost.desk.tickets.tickets import Draft
from dawnpost.desk.today import briefing, dashboard, duties, health
from tests.standins.discord import MEMBER, OWNER
from tests.support.desks import A_MEMBER, THE_OWNER, entry
from tests.support.mornings import Report, brief, meeting


@pytest.fixture
def report(tmp_path):
    return Report(tmp_path / "script.json")


async def test_an_empty_day_says_so_and_has_no_other_section(desk):
    assert await brief(desk) == "☀️ Monday 9 March\n\nToday\n  Nothing is planned or due today."


async def test_what_needs_the_reader_comes_first_and_names_the_person(report, make_desk):
    desk = await make_desk(report.write(events=[meeting("Stand-up", "09:30")], candidates=[{"title": "News"}]).source())
    await tickets.open_ticket(desk, THE_OWNER, Draft(title="Renew", due="2026-03-09", assignee=MEMBER))
    text = await brief(desk)
    assert text.index(f"#1 Renew · due today · @{MEMBER}") < text.index("09:30 Stand-up") < text.index("News")


async def test_a_snoozed_row_comes_back_and_a_ticked_one_does_not(report, make_desk, clock):
    desk = await make_desk(
        report.write(deadlines=[{"title": name, "due": "2026-03-09"} for name in ("Essay", "Quiz")]).source()
    )
    essay, quiz = (await briefing.on_request(desk, THE_OWNER)).overview.duties.now
    await duties.snooze(desk, THE_OWNER, essay.key, 1)
    await duties.snooze(desk, THE_OWNER, quiz.key, None)
    assert "Needs you" not in await brief(desk)
    clock.advance(days=1)
    text = await brief(desk)
    assert "Essay" in text and "Quiz" not in text


async def test_what_is_a_week_overdue_folds_into_a_count(report, make_desk, clock):
    desk = await make_desk(report.write(deadlines=[{"title": "Essay", "due": "2026-03-09T23:59"}]).source())
    await tickets.open_ticket(desk, THE_OWNER, Draft(title="Renew", due="2026-03-09"))
    clock.advance(days=7)
    assert (await brief(desk)).count("overdue since") == 2
    clock.advance(days=1)
    text = await brief(desk)
    assert "2 overdue for more than a week" in text and "Essay" not in text and "Renew" not in text


@pytest.mark.parametrize(("cron", "shown"), [("30 7 * * *", "12"), ("30 7 * * 1", "12 13 16")])
async def test_coming_up_reaches_three_days_and_the_next_briefing(report, make_desk, cron, shown):
    report.write(events=[meeting(day, "10:00", day=day) for day in ("12", "13", "16", "17")])
    desk = await make_desk(report.source() + entry("jobs", "morning", "briefing", cron=cron))
    later = (await briefing.on_request(desk, THE_OWNER)).overview.later_events
    assert " ".join(each.fact.title for each in later) == shown


async def test_errors_are_told_once_to_each_recipient(tmp_path, make_desk, clock):
    log = tmp_path / "app.log"
    log.write_text("INFO started\n")
    desk = await make_desk(entry("sources", "app", "logs", path=log))
    await brief(desk, A_MEMBER, delivered=True)
    for number in 1, 2:
        clock.advance(hours=1)
        log.write_text(log.read_text() + f"ERROR job {number} failed\n")
        assert "job" in await brief(desk)
    assert "app: job 2 failed ×2" in await brief(desk, delivered=True)
    clock.advance(hours=1)
    assert "job" not in await brief(desk)
    assert "app: job 2 failed ×2" in await brief(desk, A_MEMBER)
    assert "job 2 failed" in (await today.panel(desk, THE_OWNER)).as_text()


async def test_the_bot_s_own_errors_are_grouped_too(desk):
    for kind in "gateway", "gateway", "delivery":
        await health.record_incident(desk, kind, Phrase.of("discord.unreachable"))
    assert "dawnpost: Discord could not be reached. ×2" in await brief(desk)


async def test_a_status_is_a_tile_that_admits_its_age(report, make_desk):
    status = [{"title": "Blog", "state": "ok"}, {"title": "Backup", "state": "failing", "text": "disk full"}]
    desk = await make_desk(report.write("2026-03-07T22:00", tiles=status).source())
    assert "❌ Backup · disk full (as of Sat 7 Mar 22:00)\n✅ Blog (Sat 7 Mar)" in await brief(desk)
    assert [tile.title for tile in (await dashboard.derive(desk, OWNER)).tiles] == ["Backup", "Blog"]


def crowded(title, url=""):
    def many(count, **more):
        return [{"title": f"{number} {title}", "url": url and f"{url}{number}", **more} for number in range(count)]

    return {
        "deadlines": many(40, due="2026-03-09") + many(40, due="2026-03-10"),
        "events": many(40, start="2026-03-09T10:00", end="2026-03-09T11:00", location=title),
        "candidates": many(40),
        "tiles": many(5, state="failing", text=title) + many(5, state="ok", text=title),
    }


@pytest.mark.parametrize("language", ["en", "ko"])
@pytest.mark.parametrize("title", ["*_`[" * 70, "😀" * 290, "가" * 290], ids=["markdown", "emoji", "korean"])
async def test_the_fullest_briefing_is_one_message(report, make_desk, language, title):
    broken = "".join(entry("sources", f"{'*' * 38}{number}", "feed", path=title[:50]) for number in range(9))
    desk = await make_desk(
        report.write(**crowded(title, "https://example.org/" + "(x" * 115)).source() + broken, language=language
    )
    document = draw(desk.texts, await briefing.on_request(desk, THE_OWNER))
    assert len(layout.views(document)) == len(layout.views(await today.panel(desk, THE_OWNER))) == 1


async def test_lists_give_way_to_fit_the_screen_and_today_has_the_rest(report, make_desk):
    facts = crowded("Item")
    desk = await make_desk(report.write(deadlines=facts["deadlines"][38:], candidates=facts["candidates"]).source())
    document = draw(desk.texts, await briefing.on_request(desk, THE_OWNER))
    assert briefing_panel.height(document) <= briefing_panel.HEIGHT
    assert "(tomorrow) +36" in document.as_text() and "37 more new" in document.as_text()
    pages = [(await today.panel(desk, THE_OWNER, number)).as_text() for number in range(3)]
    assert "".join(pages).count("Item · due") == 42


async def test_slash_brief_uses_up_nothing_and_its_rows_can_be_snoozed(start_bot, discord, feed):
    await start_bot(feed.write("Fresh news").source())
    await discord.slash("ticket open", title="Renew", due="today")
    first, second = await discord.slash("brief"), await discord.slash("brief")
    assert first.ephemeral and "Fresh news" in first.text and "Fresh news" in second.text
    assert "Ask about this" in first.labels

    snoozed = await discord.click(await discord.select(second, "#1 Renew"), "Snooze a day")
    assert "Renew" not in (await discord.slash("brief")).text
    assert "Renew" in (await discord.click(snoozed, "Undo")).text


async def test_tickets_closed_since_a_briefing_of_the_same_day_are_counted_from_its_time(desk, clock):
    clock.set("2026-03-09T07:30:00+09:00")
    await brief(desk, delivered=True)
    clock.set("2026-03-09T09:00:00+09:00")
    ticket = await tickets.open_ticket(desk, THE_OWNER, Draft(title="Renew"))
    await tickets.move(desk, THE_OWNER, ticket.id, "close")
    clock.set("2026-03-09T10:00:00+09:00")
    assert "1 closed since 07:30" in await brief(desk)
    clock.set("2026-03-10T07:30:00+09:00")
    assert "1 closed since yesterday" in await brief(desk)
