from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest

from dawnpost.core.errors import SourceError
from dawnpost.plugins.protocols import SourceRequest
from dawnpost.plugins.sources.calendar import CalendarOptions, plugin
from dawnpost.plugins.web import Web
from dawnpost.templates.texts import Texts
from tests.standins.calendars import calendar, event, read
from tests.standins.site import Answer

NOW = datetime(2026, 3, 9, tzinfo=UTC)
SEOUL = ZoneInfo("Asia/Seoul")


async def fetch(path, text):
    path.write_text(text, encoding="utf-8")
    async with Web() as web:
        days = {"first_day": date(2026, 3, 9), "last_day": date(2026, 3, 10)}
        request = SourceRequest(now=NOW, zone=SEOUL, memo={}, conditional=False, web=web, **days)
        return await plugin.read(CalendarOptions(path=path), request)


async def test_a_file_gives_the_wanted_days_in_the_desks_zone(tmp_path):
    harvest = await fetch(tmp_path / "work.ics", calendar(event("DTSTART:20260101T093000", "RRULE:FREQ=DAILY")))
    assert [found.start.iso(SEOUL) for found in harvest.events] == [f"2026-03-{d}T09:30:00+09:00" for d in ("09", "10")]


async def test_a_sign_in_page_fails_with_its_own_reason(tmp_path):
    with pytest.raises(SourceError, match=r"calendar\.not_a_calendar"):
        await fetch(tmp_path / "work.ics", "<html>Sign in</html>")


@pytest.mark.parametrize("language", ["en", "ko"])
def test_each_warning_names_its_cause(language):
    broken = event("DTSTART:soon", uid="a", title="<b>Broken</b>")
    dense = event("DTSTART:20260310T090000Z", "RRULE:FREQ=SECONDLY", uid="b", title="Dense")
    problems = read(calendar(broken, dense, event("DTSTART;TZID=Nowhere:20260310T090000"))).problems
    texts = Texts(language, SEOUL, lambda: NOW)
    for problem, cause in zip(problems, ["&lt;b&gt;Broken", "300", "Nowhere"], strict=True):
        assert cause in texts.phrase(problem)


async def test_a_google_address_names_whose_refusals_count(site, read_source):
    path = "/calendar/ical/jun%40lab.example/private-0a/basic.ics"
    declined = event("DTSTART:20260311T090000Z", "ATTENDEE;PARTSTAT=DECLINED:mailto:jun@lab.example")
    for spelling in path, path.replace("%40", "@"):
        site.serve(spelling, Answer(calendar("X-WR-CALNAME:Jun Park", declined)))
    harvest = await read_source(plugin, url=site.url + path)
    assert not harvest.events and len(harvest.left_out) == 1
