import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dawnpost.core.errors import SourceError
from tests.standins.calendars import calendar, event, read, zone

START = "DTSTART:20260310T090000Z"
CLEAN = calendar(event(START, "LOCATION:본관 302호", title="주간 회의"))
TWO = calendar(event(START), event(START, "RRULE:FREQ=DAILY", uid="two"))


@pytest.mark.parametrize(
    "saved",
    [
        *(CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-16-be", "cp949")),
        *(CLEAN.replace("\r\n", ending) for ending in ("\n", "\r", "\r\r\n", "\n\n", "  \n", "\n  ")),
        CLEAN.lower(),
        "\n \n" + CLEAN.strip(),
        CLEAN.encode().replace("회".encode(), b"\xed\r\n \x9a\n\t\x8c"),
        CLEAN.replace("END:VEVENT\r\n", ""),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(saved):
    assert read(saved) == read(CLEAN)
    assert read(saved).events[0].title == "주간 회의"


def test_fields_are_kept_as_plain_text_and_an_alarm_lends_none():
    alarm = ["BEGIN:VALARM", "UID:alarm", "SUMMARY:Ring", "DURATION:PT5M", "END:VALARM"]
    fields = [r"SUMMARY;LANGUAGE=en:A\, B\; C:\\new\nline", 'LOCATION;ALTREP="http://x/y":Lab', "URL:https://e.org/a,b"]
    [found] = read(calendar(event(*alarm, START, *fields, title=""))).events
    assert (found.title, found.location, found.url) == (r"A, B; C:\new line", "Lab", "https://e.org/a,b")
    assert (found.key, found.end) == ("one", None)


@pytest.mark.parametrize(("word", "private"), [("PRIVATE", True), ("confidential", True), ("PUBLIC", False)])
def test_class_sets_privacy(word, private):
    assert read(calendar(event(START, f"CLASS:{word}"))).events[0].private is private


@pytest.mark.parametrize("joint", ["", "\r\n", "\n\ufeff"])
def test_joined_calendars_keep_their_own_zones(joint):
    start = "DTSTART;TZID=Custom:20260310T090000"
    files = [calendar(zone("Custom", offset), event(start, uid=offset)).strip() for offset in ("+0300", "+0100")]
    harvest = read(joint.join(files))
    assert ([found.start.value.hour for found in harvest.events], harvest.problems) == ([6, 8], [])


@pytest.mark.parametrize(
    ("data", "key"),
    [(" \n", "empty"), ("<html>Sign in</html>", "not_a_calendar"), ("BEGIN:VCARD\nEND:VCARD", "not_a_calendar")],
)
def test_what_is_not_a_calendar_fails(data, key):
    with pytest.raises(SourceError, match=f"calendar.{key}"):
        read(data)


def test_a_calendar_with_no_events_is_fine():
    harvest = read(calendar())
    assert harvest.events == harvest.problems == []


def test_a_file_cut_anywhere_is_never_whole_and_gives_no_half_event():
    for size in range(len(TWO.strip())):
        with contextlib.suppress(SourceError):
            harvest = read(TWO[:size])
            assert [problem.key for problem in harvest.problems] == ["calendar.cut_short"]
            assert len(harvest.events) in (1, 7)


@pytest.mark.parametrize(
    "lines",
    [
        ["DTSTART:20260310T256100Z"],
        ["DTSTART:soon"],
        [],
        [START, "DTSTART:20260311T090000Z"],
        [START, "DURATION:an hour"],
        [START, "RRULE:FREQ=SOMETIMES"],
        [START, "RRULE:FREQ=DAILY;INTERVAL=0"],
        [START, "RRULE:RSCALE=CHINESE;FREQ=YEARLY"],
        [START, "RRULE:FREQ=DAILY", "EXDATE:never"],
    ],
)
def test_broken_events_are_counted_and_hide_no_other(lines):
    harvest = read(calendar(event(*lines, uid="a", title="Bad"), event(START), event(*lines, uid="b")))
    assert [found.key for found in harvest.events] == ["one"]
    assert [(p.key, p.values) for p in harvest.problems] == [("calendar.unreadable", {"count": 2, "title": "Bad"})]


@pytest.mark.parametrize(
    "lines",
    [
        ["DTSTART:20190230T090000Z"],
        ["DTSTART;TZID=Nowhere:20190201T090000", "RRULE:FREQ=MONTHLY;COUNT=3"],
        ["DTSTART:20190201T090000Z", "RRULE:FREQ=SOMETIMES;UNTIL=20200101"],
        ["DTSTART:20190201T090000Z", "RRULE:FREQ=WEEKLY;BYDAY=XX;COUNT=3"],
        ["DTSTART:20300201T090000Z", "RRULE:FREQ=SOMETIMES"],
        ["DTSTART:soon", "STATUS:CANCELLED"],
    ],
)
def test_a_broken_event_that_cannot_touch_the_days_is_no_warning(lines):
    assert read(calendar(event(*lines))).problems == []


def test_a_warning_never_names_a_private_event():
    [problem] = read(calendar(event("DTSTART:soon", "CLASS:PRIVATE", title="Clinic"))).problems
    assert problem.values["title"] == ""


DATES = st.sampled_from(["20260310", "20260310T090000", "20260311T000000Z", "00010101T000000", "99991231T235959", "x"])
LINES = st.builds(
    "{}{}:{}".format,
    st.sampled_from(["DTSTART", "DTSTART", "DTEND", "EXDATE", "RDATE", "RECURRENCE-ID"]),
    st.sampled_from(["", ";VALUE=DATE", ";TZID=Custom", ";TZID=Asia/Seoul", ";TZID=Asia/../x", ";RANGE=THISANDFUTURE"]),
    DATES,
) | st.sampled_from(["DURATION:P99999999999W", "RRULE:FREQ=MONTHLY;BYDAY=53MO", "RRULE:FREQ=WEEKLY", "SEQUENCE:x"])


@given(st.lists(st.lists(LINES, max_size=4), max_size=3))
def test_no_neighbours_can_hide_a_good_event(neighbours):
    data = calendar(zone("Custom"), *(event(*lines) for lines in neighbours), event(START, uid="good"))
    assert "good" in [found.key for found in read(data).events]
