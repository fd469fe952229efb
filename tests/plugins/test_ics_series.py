from datetime import datetime, timedelta
from itertools import takewhile

import pytest
from dateutil.rrule import rrulestr
from hypothesis import given
from hypothesis import strategies as st

from dawnpost.plugins.parsers.ics.rules import Rule
from tests.standins.calendars import calendar, event, read, starts, zone

SEOUL = "DTSTART;TZID=Asia/Seoul:20260310T080000"
THRICE = "RRULE:FREQ=DAILY;COUNT=3"


def seoul(*parts):
    return starts(*parts, tz="Asia/Seoul")


def test_a_series_keeps_its_wall_time_across_a_clock_change():
    series = event("DTSTART;TZID=America/New_York:19990101T090000", "RRULE:FREQ=DAILY")
    assert starts(series, first="2026-03-07", last="2026-03-08") == ["03-07 14:00", "03-08 13:00"]


@pytest.mark.parametrize("until", ["20260310T230000Z", "20260311T080000", "20260311", "20260311T225959Z"])
def test_until_is_inclusive_in_every_form(until):
    assert seoul(event(SEOUL, f"RRULE:FREQ=DAILY;UNTIL={until};")) == ["03-10 08:00", "03-11 08:00"]


@pytest.mark.parametrize(
    ("home", "until"),
    [
        (zone("Mine"), "20260310T230000Z"),
        ("X-WR-TIMEZONE:America/New_York", "20260312T035959Z"),
        ("", "20260311T235959Z"),
    ],
)
def test_a_utc_until_on_whole_days_means_the_writers_day(home, until):
    assert starts(home, event("DTSTART:20260310", f"RRULE:FREQ=DAILY;UNTIL={until}")) == ["03-10", "03-11"]


@pytest.mark.parametrize(
    "value", [":20260310T230000Z", ":20260311T080000", ";VALUE=DATE:20260311", ";TZID=Europe/Paris:20260311T000000"]
)
def test_an_occurrence_may_be_named_in_any_form(value):
    assert seoul(event(SEOUL, THRICE, f"EXDATE{value}")) == ["03-10 08:00", "03-12 08:00"]
    moved = event(f"RECURRENCE-ID{value}", "DTSTART:20260314T000000Z")
    assert seoul(moved, event(SEOUL, THRICE)) == ["03-10 08:00", "03-12 08:00", "03-14 09:00"]
    assert seoul(event(SEOUL, f"RDATE{value}")) == ["03-10 08:00", "03-11 08:00"]


@pytest.mark.parametrize("value", [":20260310T150000Z", ":20260311T080000Z", ";TZID=Nowhere:20260311T000000"])
def test_a_whole_day_may_be_named_by_a_midnight(value):
    assert starts(event("DTSTART:20260310", THRICE, f"EXDATE{value}")) == ["03-10", "03-12"]


def test_a_period_has_its_own_length():
    periods = "RDATE;VALUE=PERIOD:20260201T000000Z/20260310T000000Z,20260202T000000Z/PT1H"
    assert starts(event("DTSTART:20250101T000000Z", periods)) == ["02-01 00:00"]


@pytest.mark.parametrize("rule", ["MONTHLY;BYDAY=MO,2TU", "YEARLY;BYDAY=MO,10TU", "YEARLY;BYMONTH=3;BYDAY=2TU,MO"])
def test_plain_and_numbered_weekdays_add_up(rule):
    assert starts(event("DTSTART:20250303", f"RRULE:FREQ={rule}")) == ["03-09", "03-10"]


def test_exrule_removes_occurrences():
    assert seoul(event(SEOUL, THRICE, "EXRULE:FREQ=WEEKLY;BYDAY=WE")) == ["03-10 08:00", "03-12 08:00"]


def test_a_start_off_the_pattern_is_the_first_of_the_count():
    assert starts(event("DTSTART:20260310", "RRULE:FREQ=WEEKLY;BYDAY=TH,FR;COUNT=2")) == ["03-10", "03-12"]


@pytest.mark.parametrize("change", ["STATUS:CANCELLED", "DTSTART:20270101T000000Z"])
def test_an_occurrence_cancelled_or_moved_far_is_gone(change):
    assert seoul(event(SEOUL, THRICE), event("RECURRENCE-ID:20260310T230000Z", change)) == [
        "03-10 08:00",
        "03-12 08:00",
    ]


@pytest.mark.parametrize("master", ["", event("DTSTART:20250101T000000Z", THRICE)])
def test_an_override_shows_though_its_series_is_absent_or_long_over(master):
    assert starts(master, event("RECURRENCE-ID:20250102T000000Z", "DTSTART:20260310T100000Z")) == ["03-10 10:00"]


def test_this_and_future_moves_the_rest_until_the_next_such_change():
    series = event("DTSTART;TZID=Asia/Seoul:20260101T080000", "RRULE:FREQ=DAILY")
    later = event("RECURRENCE-ID;RANGE=THISANDFUTURE:20260131T230000Z", "DTSTART;TZID=Asia/Seoul:20260211T100000")
    ended = event("RECURRENCE-ID;RANGE=THISANDFUTURE:20260228T230000Z", "STATUS:CANCELLED")
    assert seoul(series, later, ended) == ["03-09 10:00", "03-10 10:00"]


@pytest.mark.parametrize(("rule", "key"), [(THRICE, "one/2026-03-09T23:00:00+00:00"), ("", "one")])
def test_a_moved_occurrence_keeps_its_key_title_and_privacy(rule, key):
    master = event(SEOUL, rule, "CLASS:PRIVATE")
    moved = event("RECURRENCE-ID:20260309T230000Z", "DTSTART:20260310T010000Z", title="")
    for found in read(calendar(master)).events[0], read(calendar(master, moved)).events[0]:
        assert (found.key, found.title, found.private) == (key, "Meeting", True)


@pytest.mark.parametrize("newer", ["SEQUENCE:2", "LAST-MODIFIED:20260301T000000Z"])
def test_the_newest_version_wins_in_either_order(newer):
    versions = [event("DTSTART:20260310"), event("DTSTART:20260311", newer)]
    assert starts(*versions) == starts(*reversed(versions)) == ["03-11"]


@pytest.mark.parametrize("uid", ["same", ""])
def test_different_events_with_one_uid_or_none_are_all_kept_once(uid):
    first, second = event("DTSTART:20260310", uid=uid), event("DTSTART:20260311", uid=uid, title="Other")
    assert starts(first, second, first) == ["03-10", "03-11"]


@pytest.mark.parametrize("rule", ["SECONDLY", "MINUTELY", "SECONDLY;COUNT=999999999", "SECONDLY;BYSETPOS=2"])
def test_a_rule_that_explodes_is_refused_alone(rule):
    harvest = read(calendar(event("DTSTART:19700101T000000Z", f"RRULE:FREQ={rule}", uid="bad"), event(SEOUL)))
    assert [found.key for found in harvest.events] == ["one"]
    assert [problem.key for problem in harvest.problems] == ["calendar.too_frequent"]


def test_an_old_but_modest_rule_is_not_refused():
    assert len(starts(event("DTSTART:19700101T000000Z", "RRULE:FREQ=MINUTELY;INTERVAL=30"))) == 7 * 48


def test_a_rule_that_never_matches_ends():
    assert starts(event("DTSTART:20200101", "RRULE:FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30")) == []


@given(
    st.sampled_from(
        [
            *("HOURLY;BYHOUR=9,10,11,12,13", "DAILY", "DAILY;BYDAY=MO,TU", "WEEKLY", "WEEKLY;WKST=SU;BYDAY=SU,TU"),
            *("WEEKLY;BYDAY=MO,FR;BYSETPOS=1", "MONTHLY", "MONTHLY;BYDAY=-1FR", "MONTHLY;BYDAY=MO,TU;BYSETPOS=2"),
            *("YEARLY", "YEARLY;BYWEEKNO=1;BYDAY=MO", "YEARLY;BYMONTH=3,9"),
        ]
    ),
    st.integers(1, 5),
    st.datetimes(datetime(2020, 1, 1), datetime(2026, 1, 1)).map(lambda start: start.replace(microsecond=0)),
    st.integers(-50, 2000),
)
def test_skipping_ahead_gives_what_walking_from_the_start_does(pattern, interval, start, days):
    text, first = f"FREQ={pattern};INTERVAL={interval}", start + timedelta(days)
    last = first + timedelta(400)
    walked = takewhile(lambda wall: wall <= last, rrulestr(text, dtstart=start))
    assert Rule.read(text).between(start, first, last) == [wall for wall in walked if wall >= first]
