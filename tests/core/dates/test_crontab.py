from datetime import UTC, datetime, timedelta
from itertools import islice, takewhile
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dawnpost.core.dates.crontab import check, last_run, runs_after
from dawnpost.core.errors import BadInput
from dawnpost.core.time import system_clock
from dawnpost.templates.texts import LANGUAGES, Texts

MINUTE = timedelta(minutes=1)
CHICAGO = ZoneInfo("America/Chicago")
at = datetime.fromisoformat


def runs(expression, after, zone=CHICAGO):
    return [f"{run.astimezone(zone):%m-%d %H:%M %Z}" for run in islice(runs_after(expression, zone, at(after)), 2)]


@pytest.mark.parametrize(
    ("expression", "days"),
    [
        ("0 0 * * 1-5", ["06-07", "06-08"]),
        ("0 0 * * 7", ["06-06", "06-13"]),
        ("0 0 * * Sat-Sun", ["06-05", "06-06"]),
        ("0 0 * * sun-sun", ["06-06", "06-13"]),
        ("0 0 10 * mon", ["06-07", "06-10"]),
        ("0 0 */2 * mon", ["06-07", "06-21"]),
        ("0 0 31 * *", ["07-31", "08-31"]),
        ("0 0 L * *", ["06-30", "07-31"]),
        ("0 0 * * mon#1", ["06-07", "07-05"]),
        (" 0\t0  * * *\r\n", ["06-05", "06-06"]),
        (" @Weekly ", ["06-06", "06-13"]),
        ("@monthly", ["07-01", "08-01"]),
    ],
)
def test_days_mean_what_they_do_in_crontab(expression, days):
    check(expression)
    assert runs(expression, "2027-06-04T12:00-05:00") == [f"{day} 00:00 CDT" for day in days]


def test_a_fixed_time_that_is_skipped_runs_once_right_after_the_gap():
    assert runs("10,40 2 * * *", "2027-03-14T00:00-06:00") == ["03-14 03:00 CDT", "03-15 02:10 CDT"]


def test_a_fixed_time_does_not_run_again_in_the_repeated_hour():
    assert runs("45 1 * * *", "2027-11-07T01:10-06:00") == ["11-08 01:45 CST", "11-09 01:45 CST"]


def test_a_wildcard_runs_in_both_passes_of_the_repeated_hour():
    assert runs("@hourly", "2027-11-07T00:30-05:00") == ["11-07 01:00 CDT", "11-07 01:00 CST"]


def test_a_wildcard_that_only_matches_skipped_times_has_no_runs():
    assert runs("* 2 8-14 3 */7", "2027-01-01T00:00Z") == []


def test_the_last_run_may_be_years_back():
    assert last_run("0 0 29 2 *", CHICAGO, at("2027-06-04T00:00Z")) == at("2024-02-29T00:00-06:00")


@pytest.mark.parametrize(
    ("expression", "key"),
    [
        ("", "field_count"),
        ("0 30 7 * * *", "field_count"),
        ("@reboot", "bad_nickname"),
        ("*/0 * * * *", "bad_minute"),
        ("7 30 * * *", "bad_hour"),
        ("0 7 ? * *", "bad_day"),
        ("0 7 * 13 *", "bad_month"),
        ("0 7 * * fri-mon", "bad_weekday"),
        ("0 7 * * 5L/2", "bad_weekday"),
        ("0 7 30 2 *", "never"),
        ("0 7 */31 * mon#2", "never"),
        pytest.param("1," * 9000 + "1 * * * *", "too_long", id="long"),
    ],
)
def test_a_bad_expression_is_refused_with_a_remedy(expression, key):
    with pytest.raises(BadInput) as caught:
        check(expression)
    assert caught.value.phrase.key == f"crontab.{key}"
    assert all(Texts(language, UTC, system_clock).phrase(caught.value.phrase) for language in LANGUAGES)


@settings(max_examples=200)
@given(st.integers(0, 4), st.lists(st.sampled_from([*"0157*/-,#LW²", "sun", "feb", "31"]), max_size=5))
def test_any_field_is_refused_or_has_a_run(position, pieces):
    expression = " ".join("".join(pieces) if index == position else "*" for index in range(5))
    try:
        check(expression)
    except BadInput as error:
        assert error.phrase.key.startswith("crontab.")
    else:
        assert len(runs(expression, "2027-01-01T00:00Z")) == 2


def watch_the_clock(minutes, hours, fixed, zone, start, end):
    """A cron daemon that wakes each minute: fixed jobs run for every wall time not reached before."""
    reached = start.astimezone(zone).replace(tzinfo=None)
    for step in range(1, (end - start) // MINUTE + 1):
        now = start + step * MINUTE
        wall = now.astimezone(zone).replace(tzinfo=None)
        due = [reached + (n + 1) * MINUTE for n in range((wall - reached) // MINUTE)] if fixed else [wall]
        reached = max(reached, wall)
        if any(time.minute in minutes and time.hour in hours for time in due):
            yield now


def fields(size):
    steps = st.sampled_from([1, 2, 7, 20]).map(lambda step: (f"*/{step}", range(0, size, step)))
    values = st.sets(st.integers(0, 3) | st.integers(0, size - 1) | st.just(size - 1), min_size=1, max_size=3)
    return steps | values.map(lambda chosen: (",".join(map(str, chosen)), chosen))


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("America/Chicago", "2027-03-14T08:00Z"),
        ("America/Chicago", "2027-11-07T07:00Z"),
        ("Australia/Lord_Howe", "2025-04-05T15:00Z"),
        ("Australia/Lord_Howe", "2025-10-04T15:30Z"),
        ("America/Santiago", "2025-04-06T03:00Z"),
        ("America/Santiago", "2025-09-07T04:00Z"),
        ("Antarctica/Troll", "2025-10-26T01:00Z"),
        ("Europe/Dublin", "2025-10-26T01:00Z"),
    ],
)
@settings(max_examples=25)
@given(fields(60), fields(24), st.integers(-130, 130), st.sampled_from([0, 0.000001, 59.999999]))
def test_runs_agree_with_watching_the_clock_across_a_change(name, change, minute, hour, minutes_off, seconds_off):
    zone, expression = ZoneInfo(name), f"{minute[0]} {hour[0]} * * *"
    start, end = at(change) - timedelta(hours=51), at(change) + timedelta(hours=27)
    expected = list(watch_the_clock(minute[1], hour[1], "*" not in minute[0] + hour[0], zone, start, end))
    now = at(change) + timedelta(minutes=minutes_off, seconds=seconds_off)

    later = takewhile(lambda run: run <= end, runs_after(expression, zone, now.astimezone(zone)))

    assert list(later) == [run for run in expected if run > now]
    assert last_run(expression, zone, now.astimezone(zone)) == max(run for run in expected if run <= now)
