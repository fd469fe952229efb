import time
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from dawnpost.core.time import When
from tests.standins.calendars import calendar, event, read, starts, zone

JULY = {"first": "2026-07-01", "last": "2026-07-01"}


@pytest.mark.parametrize(
    ("tzid", "utc"),
    [
        ("Europe/Berlin", "10:00"),
        ("europe/berlin", "10:00"),
        ("US/Eastern", "16:00"),
        ("Etc/GMT-2", "10:00"),
        ("/mozilla.org/20070129_1/America/Argentina/Buenos_Aires", "15:00"),
        ("tzone://Microsoft/Utc", "12:00"),
        ("W. Europe Standard Time", "10:00"),
        ("GMT Standard Time", "11:00"),
        ("Pacific Daylight Time", "19:00"),
        ("대한민국 표준시", "03:00"),
        ("(UTC+09:00) Seoul", "03:00"),
        ("KST", "03:00"),
        ("Germany", "10:00"),
        ("샌프란시스코", "19:00"),
        ("Heure de l'Est", "16:00"),
        ("Phoenix (MST)", "19:00"),
        ('"Mumbai (UTC+05:30)"', "06:30"),
        ('"(UTC+09:00) ソウル"', "03:00"),
        ('"(UTC+01:00) Amsterdam, Berlin, Bern, Rom, Stockholm, Wien"', "10:00"),
        ('"(UTC-06:00) Central Time (US & Canada)"', "17:00"),
        ('"(UTC-06:00) Central America"', "18:00"),
        ('"(UTC-07:00) Arizona"', "19:00"),
        ('"(GMT) Greenwich Mean Time : Dublin, Edinburgh, Lisbon, London"', "11:00"),
        ("(GMT+01.00) Sarajevo/Warsaw/Zagreb", "10:00"),
        ('"Brussels, Copenhagen, Madrid, Paris"', "10:00"),
        ('"(GMT +01:00)"', "11:00"),
        ("UTC+05:30", "06:30"),
        ("GMT-0300", "15:00"),
        ("GMT+2", "10:00"),
        ("+09:00", "03:00"),
    ],
)
def test_a_zone_is_found_by_its_name(tzid, utc):
    assert starts(event(f"DTSTART;TZID={tzid}:20260701T120000"), **JULY) == [f"07-01 {utc}"]


@pytest.mark.parametrize(
    "tzid", ["Customized Time Zone", "CST", "localtime", "(UTC+01:00) Somewhere", "Hartford, CT", "Australia"]
)
def test_an_unknown_zone_is_guessed_and_said_to_be(tzid):
    harvest = read(calendar(event(f'DTSTART;TZID="{tzid}":20260701T120000')), tz="Europe/Paris", **JULY)
    assert [found.start.iso() for found in harvest.events] == ["2026-07-01T10:00:00+00:00"]
    assert [(p.key, p.values["zone"]) for p in harvest.problems] == [("calendar.unknown_zone", tzid)]


@given(st.datetimes(datetime(2000, 1, 1), datetime(2037, 1, 1)))
@example(datetime(2026, 3, 29, 2, 30))
@example(datetime(2026, 10, 25, 2, 30))
def test_a_defined_zone_agrees_with_the_database(wall):
    data = calendar(event(f'DTSTART;TZID="Mine, too":{wall:%Y%m%dT%H%M%S}'), zone(r"Mine\, too"))
    [found] = read(data, str(wall.date() - timedelta(1)), str(wall.date())).events
    assert found.start == When(wall.replace(microsecond=0, fold=0, tzinfo=ZoneInfo("Europe/Berlin")))


def test_the_database_beats_an_outdated_copy_of_its_zone():
    assert starts(zone("Asia/Seoul"), event("DTSTART;TZID=Asia/Seoul:20260310T120000")) == ["03-10 03:00"]


def test_a_floating_time_is_in_the_desks_zone_whatever_the_host_or_file_says(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "Asia/Kathmandu")
        time.tzset()
        found = starts("X-WR-TIMEZONE:Europe/Paris", event("DTSTART:20260310T090000"), tz="Asia/Seoul")
    time.tzset()
    assert found == ["03-10 09:00"]


@pytest.mark.parametrize(
    "lines",
    [
        ["DTSTART;VALUE=DATE:20260310", "DTEND;VALUE=DATE:20260311"],
        ["DTSTART:20260310", "DTEND:20260310"],
        ["DTSTART;TZID=Asia/Seoul;VALUE=DATE:20260310"],
        ["DTSTART;VALUE=DATE:20260310T000000", "DTEND;VALUE=DATE:20260311T000000"],
        ["DTSTART;TZID=Asia/Seoul:20260310T000000", "DURATION:P1D", "X-MICROSOFT-CDO-ALLDAYEVENT:TRUE"],
    ],
)
def test_a_whole_day_is_that_day_alone_in_every_zone(lines):
    for tz in "America/Los_Angeles", "Pacific/Auckland":
        seen = [starts(event(*lines), tz=tz, first=day, last=day) for day in ("2026-03-09", "2026-03-10", "2026-03-11")]
        assert seen == [[], ["03-10"], []]


def test_a_time_mislabelled_as_a_date_keeps_its_time():
    assert starts(event("DTSTART;VALUE=DATE:20260310T000000", "DTEND;VALUE=DATE:20260310T013000")) == ["03-10 00:00"]


@pytest.mark.parametrize(
    ("line", "end"),
    [
        ("DURATION:P1D", "2026-03-29T10:00:00+00:00"),
        ("DURATION:PT24H", "2026-03-29T11:00:00+00:00"),
        ("DTEND;TZID=Asia/Seoul:20260329T090000", "2026-03-29T00:00:00+00:00"),
        ("DTEND:20260328T130000", "2026-03-28T12:00:00+00:00"),
        ("DTEND:20260101T000000Z", None),
        ("DURATION:-PT1H", None),
        ("DTEND:", None),
    ],
)
def test_the_end_on_the_eve_of_a_clock_change(line, end):
    [found] = read(calendar(event("DTSTART;TZID=Europe/Berlin:20260328T120000", line)), last="2026-03-28").events
    assert (found.end and found.end.iso()) == end


def test_an_event_counts_while_it_lasts_and_its_end_is_exclusive():
    long = event("DTSTART:20250101T000000Z", "DURATION:P100W", uid="long")
    over = event("DTSTART:20260308T230000Z", "DTEND:20260309T000000Z", uid="over")
    instant = event("DTSTART:20260309T000000Z", uid="instant")
    assert starts(long, over, instant, event("DTSTART:20260316T000000Z")) == ["01-01 00:00", "03-09 00:00"]
