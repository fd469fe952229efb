import pytest

from dawnpost.desk.today import briefing
from tests.standins.calendars import calendar, event
from tests.standins.schools import PLANNER, Moodle, planner_item
from tests.standins.site import Answer
from tests.support.desks import THE_OWNER, entry
from tests.support.mornings import Report, brief

CANVAS_ENTRY = event("DTSTART;VALUE=DATE:20260309", uid="event-assignment-7", title="HW 3 [CS 201]")
MOODLE_ENTRY = event("DTSTART:20260309T145900Z", "DTEND:20260309T145900Z", uid="7@moodle.example", title="HW 3 is due")


@pytest.fixture
def school(tmp_path, site, make_desk):
    def make(kind, *entries):
        (tmp_path / "school.ics").write_text(calendar(*entries), encoding="utf-8")
        api = entry("sources", "school", kind, url=site.url, token="school-token") if kind else ""
        return make_desk(entry("sources", "timetable", "calendar", path="school.ics") + api)

    return make


async def told(desk):
    """Every deadline with its state, and today's events."""
    found = (await briefing.on_request(desk, THE_OWNER)).overview
    deadlines = [(each.fact.title, each.fact.submission) for each in found.duties.deadlines]
    return deadlines, [each.fact.title for each in found.events]


@pytest.mark.parametrize("written", [CANVAS_ENTRY, MOODLE_ENTRY], ids=["canvas", "moodle"])
async def test_with_only_a_calendar_the_state_is_unknown_and_nothing_is_overdue(school, clock, written):
    desk = await school(None, written)
    assert await told(desk) == ([("HW 3", "unknown")], [])
    clock.advance(days=1)
    assert await told(desk) == ([], [])


@pytest.mark.parametrize(
    "written",
    [
        CANVAS_ENTRY,
        event("DTSTART:20260309T145900Z", title="hw 3 due"),
        event("DTSTART:20260309T140000Z", "DTEND:20260309T145900Z", title="HW 3 due"),
        event("DTSTART:20260309T145900Z", "DURATION:PT30M", uid="event-assignment-7", title="HW 3"),
    ],
    ids=["exported", "typed", "ending then", "given a length"],
)
async def test_a_calendar_entry_is_merged_with_its_assignment(site, school, written):
    site.serve(PLANNER, Answer([planner_item(7, "HW 3")]))
    assert await told(await school("canvas", written)) == ([("HW 3", "not_submitted")], [])


async def test_a_calendar_that_lags_behind_an_extension_adds_nothing(site, school):
    site.serve(PLANNER, Answer([planner_item(7, "HW 3", due="2026-03-20T14:59:00Z")]))
    assert await told(await school("canvas", CANVAS_ENTRY)) == ([], [])


async def test_namesakes_and_appointments_are_not_merged(site, school):
    site.serve(PLANNER, Answer([planner_item(8, "HW 3", submitted=True)]))
    session = event("DTSTART:20260309T145900Z", "DURATION:PT1H", title="HW 3")
    assert await told(await school("canvas", CANVAS_ENTRY, session)) == (
        [("HW 3", "submitted"), ("HW 3", "unknown")],
        ["HW 3"],
    )


@pytest.mark.parametrize("flag", ["submitted", "excused"])
async def test_work_that_is_in_stops_nagging(site, school, flag):
    site.serve(PLANNER, Answer([planner_item(7, "HW 3")]), Answer([planner_item(7, "HW 3", **{flag: True})]))
    desk = await school("canvas", CANVAS_ENTRY)
    assert "HW 3 · due today 23:59 · not submitted" in await brief(desk)
    assert "HW 3" not in await brief(desk)


async def test_work_that_left_moodle_s_timeline_does_not_come_back_through_the_calendar(site, school):
    Moodle(site).add(7, "HW 3", "submitted")
    assert "HW 3" not in await brief(await school("moodle", MOODLE_ENTRY))


async def test_a_moodle_that_offers_only_its_timeline_stops_the_calendar_s_nagging_too(site, school):
    moodle = Moodle(site)
    del moodle.functions[1:]
    moodle.add(7, "HW 3", "submitted")
    own = MOODLE_ENTRY.replace("moodle.example", site.url.removeprefix("http://"))
    desk = await school("moodle", own, MOODLE_ENTRY.replace("HW 3", "Elsewhere"))
    text = await brief(desk)
    assert "HW 3" not in text and "Elsewhere" in text

    moodle.functions.clear()
    assert "HW 3 · due today 23:59 · submission unknown" in await brief(desk)


async def test_after_a_failed_read_nothing_is_called_not_submitted(site, school):
    site.serve(PLANNER, Answer([planner_item(7, "HW 3"), planner_item(8, "Lab", submitted=True)]), Answer(status=401))
    desk = await school("canvas")
    await told(desk)
    assert await told(desk) == ([("HW 3", "unknown"), ("Lab", "submitted")], [])


@pytest.mark.parametrize(("at", "state"), [("2026-03-09T07:00", "not_submitted"), ("2026-03-07T07:00", "unknown")])
async def test_an_old_crawl_cannot_say_not_submitted(tmp_path, make_desk, at, state):
    work = {"title": "HW 3", "due": "2026-03-09", "submission": "not_submitted"}
    desk = await make_desk(Report(tmp_path / "crawl.json").write(at, deadlines=[work]).source())
    assert await told(desk) == ([("HW 3", state)], [])
