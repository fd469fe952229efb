from datetime import UTC, date, datetime, timedelta
from itertools import islice, pairwise
from zoneinfo import ZoneInfo

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from dawnpost.core.dates.repeat import Repeat
from dawnpost.core.dates.repeats import parse_schedule
from dawnpost.core.errors import BadInput
from dawnpost.templates.texts import LANGUAGES, Texts

BERLIN = ZoneInfo("Europe/Berlin")
NOW = datetime(2026, 3, 9, 7, 30, tzinfo=UTC)
TEXTS = {language: Texts(language, BERLIN, lambda: NOW) for language in LANGUAGES}


def runs(repeat, count=12, zone=BERLIN, after=NOW):
    return list(islice(repeat.runs_after(zone, after), count))


def shown(repeat, count=12, zone=BERLIN):
    return [f"{run.astimezone(zone):%m-%d %H:%M}" for run in runs(repeat, count, zone)]


def test_every_other_week_keeps_its_hour_across_a_clock_change_and_includes_its_last_day():
    repeat = Repeat("0 9 * * 2", "2 weeks", date(2026, 3, 13), date(2026, 4, 14))
    assert shown(repeat) == ["03-17 09:00", "03-31 09:00", "04-14 09:00"]


def test_a_skipped_time_runs_once_for_its_own_day():
    assert shown(Repeat("30 2 * * *", "3 days", date(2026, 3, 26)), 3) == ["03-26 02:30", "03-29 03:00", "04-01 02:30"]
    late = Repeat("30 23 * * *", "2 days", date(2026, 3, 26), date(2026, 3, 28))
    assert shown(late, zone=ZoneInfo("America/Nuuk")) == ["03-26 23:30", "03-29 00:00"]


@pytest.mark.parametrize(
    ("repeat", "english", "korean"),
    [
        (Repeat("15 9 * * 1-5"), "every weekday at 09:15", "평일 09:15"),
        (Repeat("@daily"), "every day at 00:00", "매일 00:00"),
        (Repeat("*/10 * * * *"), "every 10 minutes", "10분마다"),
        (Repeat("0 9 * * mon#1"), "every month on the first Monday at 09:00", "매달 첫째 월요일 09:00"),
        (
            Repeat("*/15 9-17 * * 1-5"),
            "every 15 minutes from 09:00 to 17:45, every weekday",
            "평일 09:00부터 17:45까지 15분마다",
        ),
        (
            Repeat("0 9 * * 2", "2 weeks", date(2026, 3, 10), date(2027, 1, 15)),
            "every other Tuesday at 09:00, from 10 March 2026 until 15 January 2027",
            "격주 화요일 09:00, 2026년 3월 10일부터 2027년 1월 15일까지",
        ),
        (Repeat("0 9 1 * mon"), "0 9 1 * mon", "0 9 1 * mon"),
    ],
)
def test_a_schedule_is_shown_in_words(repeat, english, korean):
    assert [TEXTS[language].schedule(repeat) for language in LANGUAGES] == [english, korean]


def field(first, last, *others):
    some = st.sets(st.integers(first, last), min_size=1, max_size=3).map(lambda each: ",".join(map(str, sorted(each))))
    return some | st.sampled_from(["*", *others])


crons = st.tuples(
    field(0, 59, "0", "30", "*/15", "*/7", "0,30"),
    field(0, 23, "9", "*/2", "*/5", "9-17", "8-20/4", "0-23"),
    st.just("*") | field(1, 31, "L", "LW", "*/2"),
    st.just("*") | field(1, 12, "*/3", "dec"),
    st.just("*") | field(0, 7, "1-5", "sat-sun", "5L", "tue#2", "0#1", "1#5"),
).map(" ".join)
intervals = st.just("") | st.builds("{} {}".format, st.integers(1, 5), st.sampled_from(["days", "weeks", "months"]))


@st.composite
def repeats(draw):
    interval, days = draw(intervals), st.dates(date(2025, 1, 1), date(2026, 11, 1))
    starts = draw(days if interval else st.none() | days)
    until = draw(st.none() | st.dates(date(2026, 11, 1), date(2028, 1, 1)))
    repeat = Repeat(draw(crons), interval, starts, until, draw(st.sampled_from(["", "", "UTC", "America/New_York"])))
    try:
        repeat.check()
    except BadInput:
        assume(False)
    assume(runs(repeat, 1, ZoneInfo(repeat.timezone or BERLIN.key)))
    return repeat


@settings(max_examples=200, deadline=None)
@given(repeats(), st.sampled_from(LANGUAGES))
def test_the_words_of_a_schedule_are_read_back_as_the_same_schedule(repeat, language):
    words = TEXTS[language].schedule(repeat)
    read = parse_schedule(words, NOW, BERLIN)
    assert (read.starts, read.until, read.timezone) == (repeat.starts, repeat.until, repeat.timezone)
    assert TEXTS[language].schedule(read) == words
    for after in (NOW, datetime(2026, 3, 28, 23, tzinfo=UTC), datetime(2026, 10, 24, 23, tzinfo=UTC)):
        assert runs(read, after=after) == runs(repeat, after=after)


@settings(deadline=None)
@given(repeats(), st.sampled_from([BERLIN, ZoneInfo("America/Santiago")]))
def test_the_runs_are_the_same_from_any_moment_and_backwards(repeat, zone):
    for run, following in pairwise(runs(repeat, 4, zone)):
        assert runs(repeat, 1, zone, after=run) == [following]
        assert repeat.last_run(zone, following - timedelta(seconds=1)) == repeat.last_run(zone, run) == run
