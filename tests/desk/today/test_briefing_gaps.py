"""The briefing is on time and honest whatever the sources do."""

from zoneinfo import ZoneInfo

import pytest

from dawnpost.desk.sources import sources
from dawnpost.desk.today import overview
from tests.standins.calendars import calendar, event
from tests.standins.discord import OWNER
from tests.standins.site import Answer
from tests.support.desks import MORNING, entry
from tests.support.mornings import Report, brief

GOOD = Answer(calendar(event("DTSTART:20260310T050000Z", title="Thesis meeting")), etag='"1"')
PATH = "/private-0123456789abcdef0123/basic.ics"


@pytest.mark.parametrize(
    ("answer", "why"),
    [
        (Answer(status=503), "HTTP 503"),
        (Answer("<html><form>Sign in</form></html>"), "sign-in page"),
        (Answer("BEGIN:VCALENDAR", drip=True), "no whole answer within 0.2 s"),
    ],
)
async def test_a_source_that_is_down_is_shown_as_it_last_was(site, make_desk, clock, caplog, answer, why):
    url = site.serve(PATH, GOOD, answer)
    await brief(await make_desk(entry("sources", "lab", "calendar", url=url)))
    clock.advance(days=1)
    limit = {"timeout_seconds": 0.2} if answer.drip else {}

    text = await brief(await make_desk(entry("sources", "lab", "calendar", url=url, **limit)))

    assert "14:00 Thesis meeting" in text and why in text and "Shown as of yesterday 07:30" in text
    assert PATH not in text + caplog.text


async def test_a_source_that_was_never_read_is_not_an_empty_day(site, make_desk):
    text = await brief(await make_desk(entry("sources", "lab", "calendar", url=site.serve(PATH, Answer(status=503)))))
    assert "Nothing is shown from it" in text and "Nothing is planned" not in text


async def test_the_warning_ends_when_the_source_is_back(site, make_desk):
    desk = await make_desk(entry("sources", "lab", "calendar", url=site.serve(PATH, GOOD, Answer(status=503), GOOD)))
    assert ["⚠" in await brief(desk) for _ in range(3)] == [False, True, False]


async def test_a_source_is_fetched_unconditionally_once_a_day(site, make_desk, clock):
    desk = await make_desk(entry("sources", "lab", "calendar", url=site.serve(PATH, GOOD)))
    for hours in 1, 23, 0:
        await sources.refresh(desk, desk.settings.sources)
        clock.advance(hours=hours)
    assert ["If-None-Match" in visit.headers for visit in site.visits] == [False, True, False]


async def test_one_bad_record_hides_no_other(site, make_desk):
    both = calendar(event("DTSTART:20260309T050000Z"), event("DTSTART:soon", uid="two", title="Broken"))
    text = await brief(await make_desk(entry("sources", "lab", "calendar", url=site.serve(PATH, Answer(both)))))
    assert "14:00 Meeting" in text and "“lab” was read in part" in text


async def test_reading_an_old_crawl_again_does_not_make_it_fresh(tmp_path, make_desk, clock):
    crawl = Report(tmp_path / "crawl.json").write("2026-03-09T07:30")
    desk = await make_desk(crawl.source(stale_after_hours=2))
    assert "⚠" not in await brief(desk)
    clock.advance(hours=3)
    assert "“crawl” is shown as of today 07:30" in await brief(desk)


async def test_a_reader_in_another_zone_shares_the_desk_s_snapshot(site, make_desk):
    desk = await make_desk(entry("sources", "lab", "calendar", url=site.serve(PATH, GOOD)))
    await brief(desk)
    abroad = desk.reading_as("ko", ZoneInfo("America/New_York"))
    assert "01:00" in await brief(abroad)
    assert "If-None-Match" in site.visits[1].headers and (await overview.gather(abroad, OWNER)).gaps == []


async def test_the_scheduled_briefing_is_posted_with_its_warning(site, start_bot, discord, clock):
    clock.advance(hours=-1)
    url = site.serve(PATH, GOOD, Answer(status=503))
    service = await start_bot(MORNING + entry("sources", "lab", "calendar", url=url))
    clock.advance(hours=1)
    await service.tick()
    [posted] = [message for message in discord.messages() if "☀️" in message.text]
    assert "Thesis meeting" in posted.text and "HTTP 503" in posted.text and "Late" not in posted.text
