"""Several calendars on one desk, a year ahead, and what changes in them that is no news."""

from datetime import date

import pytest

from dawnpost.desk.sources import sources
from dawnpost.desk.today import agenda, duties
from tests.standins.calendars import calendar, event
from tests.standins.discord import MEMBER, OWNER
from tests.standins.schools import PLANNER, planner_item
from tests.standins.site import Answer
from tests.support.desks import MONDAY, entry, write_settings
from tests.support.mornings import Report, brief

NOON = "DTSTART:20260309T030000Z", "DURATION:PT1H"
UID = "040000008200E00074C5B7101A82E008"
CALL = "https://zoom.us/j/4242"


@pytest.fixture
def source(tmp_path):
    def write(name, *parts, **keys):
        (path := tmp_path / f"{name}.ics").write_text(calendar(*parts), encoding="utf-8")
        return entry("sources", name, "calendar", path=path, **keys)

    return write


@pytest.mark.parametrize(
    ("copy", "rows"),
    [
        (event(*NOON, uid=UID, title="점심 회의"), 1),
        (event("DTSTART;TZID=Korea Standard Time:20260309T120000", "DURATION:PT1H", title="team  SYNC"), 1),
        (event(*NOON, "LOCATION:Busan", title="Team sync"), 2),
        (event(*NOON, title="Dentist"), 2),
    ],
)
async def test_copies_of_a_meeting_are_one_row(source, make_desk, copy, rows):
    first = event(*NOON, "LOCATION:Room 4", uid=UID, title="Team sync")
    desk = await make_desk(source("a", first) + source("b", copy.replace("END:V", f"URL:{CALL}\r\nEND:V")))
    found = [each.fact for each in (await agenda.fetch(desk, OWNER, desk.today())).events]
    assert len(found) == rows and sum(each.join_url == CALL for each in found) == 1
    assert rows == 2 or not found[0].clash


async def test_a_free_entry_neither_clashes_nor_is_clashed_with(source, make_desk):
    free = event(*NOON, "TRANSP:TRANSPARENT", uid="free", title="Parcel")
    text = await brief(await make_desk(source("a", free, event(*NOON))))
    assert "Parcel" in text and "Meeting" in text and "clash" not in text


@pytest.mark.parametrize(
    ("now", "keys", "cancelled"),
    [
        (event(*NOON, "ATTENDEE;PARTSTAT=DECLINED:mailto:jun@lab.example"), {}, False),
        (event(*NOON), {"exclude": ["meeting"]}, False),
        (event(*NOON, title="취소됨: Meeting"), {}, True),
    ],
)
async def test_what_is_declined_or_excluded_was_not_cancelled(source, make_desk, clock, now, keys, cancelled):
    await brief(await make_desk(source("a", event(*NOON), me=["jun@lab.example"])), delivered=True)
    clock.advance(hours=1)
    text = await brief(await make_desk(source("a", now, me=["jun@lab.example"], **keys)))
    assert ("Meeting" in text, "cancelled" in text) == (cancelled, cancelled)


async def test_events_and_deadlines_are_stored_a_year_ahead(source, make_desk, tmp_path):
    script = Report(tmp_path / "school.json").write(deadlines=[{"title": "Thesis", "due": "2027-03-01"}])
    desk = await make_desk(source("a", event("DTSTART:20260302T030000Z", "RRULE:FREQ=MONTHLY")) + script.source())
    await sources.refresh_stale(desk)
    days = date(2026, 3, 9), date(2027, 3, 9)
    assert len(await agenda.stored_events(desk, OWNER, *days)) == 12
    assert [duty.title for duty in (await duties.within(desk, OWNER, *days))[0]] == ["Thesis"]


def test_a_private_event_gives_no_detail_to_anyone_else(source, cli, tmp_path):
    details = f"LOCATION:{CALL}", "DESCRIPTION:Biopsy", "ATTENDEE;CN=Dr Han:mailto:a@clinic.example"
    write_settings(tmp_path, source("a", event(*NOON, "CLASS:CONFIDENTIAL", *details)))

    def given(*command):
        shown = str(cli(*command, "--json", "--at", MONDAY).json)
        return [word for word in (CALL, "Biopsy", "Dr Han") if word in shown]

    assert len(given("agenda")) == 3
    for command in ["brief"], ["agenda"], ["dashboard"], ["ask", "what is on today?", "--dry-run"]:
        assert given(*command, "--as", str(MEMBER)) == []


async def test_canvas_s_exam_in_december_is_stored_once_beside_its_calendar_entry(source, site, make_desk):
    exam = planner_item(7, "Final", due="2026-12-15T01:00:00Z")
    site.serve(PLANNER, Answer([exam]))
    entries = source("a", event("DTSTART:20261215T010000Z", uid="event-assignment-7", title="Final [Algorithms]"))
    desk = await make_desk(entry("sources", "school", "canvas", url=site.url, token="canvas-token") + entries)
    await sources.refresh_stale(desk)
    due, _ = await duties.within(desk, OWNER, date(2026, 12, 14), date(2026, 12, 20))
    assert [(duty.title, duty.submission) for duty in due] == [("Final", "not_submitted")]
