from contextlib import suppress
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dawnpost.core.dates.quiet import QuietHours, notice_time
from dawnpost.core.dates.repeat import Repeat
from dawnpost.core.dates.repeats import parse_once_or_schedule, parse_schedule
from dawnpost.core.dates.times import parse_leads, parse_quiet_hours
from dawnpost.core.errors import BadInput

SEOUL = ZoneInfo("Asia/Seoul")
NOW = datetime(2026, 3, 9, 7, 30, tzinfo=SEOUL)

SCHEDULES = {
    "30 7 * * 1-5": "weekdays 7:30|every weekday at 7:30am|7:30 on weekdays|Mon-Fri 07:30|monday to friday 7:30"
    "|every weekday morning at 7:30|평일 7시 반|평일 아침 7시 30분에|주중 7:30|월~금 7:30"
    "|월요일부터 금요일까지 7:30|30 7 * * 1-5",
    "0 9 * * 1": "매주 월요일 9시|월요일마다 오전 9시|매주월요일9시|매주 월 9시|mondays at 9"
    "|every monday 9|weekly on mon 9am",
    "0 18 * * 1,3,5": "mon, wed and fri 6pm|every mon/wed/fri at 18:00|월수금 저녁 6시|매주 월, 수, 금요일 18시",
    "0 18 * * 2,4": "tuesdays and thursdays 6pm|화요일과 목요일 오후 6시|매주 화목 18:00",
    "0 22 * * *": "daily 22:00|every night at 10|nightly at 10|everyday 10pm|매일 밤 10시|밤마다 10시|매일 22시",
    "0 8 * * *": "mornings at 8|once a day at 8am|매일 8시마다",
    "0 7 * * 1-5": "weekday mornings at 7",
    "0 9 * * 1,2,3,4": "weekdays except friday 9am|every day but fri-sun at 9",
    "0 18 * * 5": "once a week on friday 6pm|friday evenings at 6|매주 금요일 저녁 6시마다",
    "0 12 * * *": "every day at noon|매일 12시|매일 정오",
    "0 10 * * 0,6": "weekends 10am|주말마다 오전 10시|sat-sun 10:00|토일 10시",
    "0 0 * * 6": "every friday midnight|매주 금요일 밤 12시",
    "0 9 15 * *": "15th of every month 9am|every month on the 15th at 9am"
    "|monthly 15th 9:00|매달 15일 9시|매월 15일마다 9시",
    "0 18 L * *": "last day of the month 6pm|매달 말일 오후 6시",
    "0 9 * * 1#1": "first monday of every month 9am|every first monday of the month 9am|매달 첫째 월요일 9시",
    "0 9 * * 2#2": "second tuesday of the month 9am|매월 두 번째 화요일 9시",
    "0 17 * * 5L": "last friday of the month 5pm|매달 마지막 금요일 17시",
    "0 9 25 12 *": "every year on dec 25 at 9am|매년 12월 25일 9시",
    "*/30 * * * *": "every 30 minutes|every half an hour|every half hour|30분마다",
    "0 * * * *": "hourly|every hour|매시간|한 시간마다|every 60 min",
    "0 */2 * * 1-5": "every 2 hours on weekdays|평일 두 시간마다",
    "0 9,18 * * *": "daily 9am and 6pm|매일 오전 9시 오후 6시|twice a day at 9a and 6p|매일 9시, 18시에",
    "0 14,19 * * *": "매일 오후 2시, 7시",
    "0 9 1,15 * *": "1st and 15th of every month 9am|매달 1일, 15일 9시",
    "15 * * * *": "every hour at :15|매시 15분",
    "*/30 9-17 * * 1-5": "every 30 minutes from 9am to 6pm on weekdays|평일 9시부터 18시까지 30분마다",
    "0 9-17/2 * * *": "every 2 hours between 9am and 5pm|every other hour 9-17",
}
TUESDAYS = Repeat("0 9 * * 2", "2 weeks", date(2026, 3, 10))
BEYOND_CRONTAB = {
    TUESDAYS: "every other tuesday 9am|격주 화요일 9시|every 2 weeks on tue at 9|biweekly tuesday 9a|2주마다 화요일 9시"
    "|alternate tuesdays 9am|2주에 한 번 화요일 오전 9시|격주로 화요일마다 9시|every 2 weeks 9am starting tomorrow",
    Repeat("30 7 * * *", "3 days", date(2026, 3, 9)): "every 3 days"
    "|every three days|3일마다|사흘에 한 번|every 72 hours",
    Repeat("0 7 * * *", "2 days", date(2026, 3, 10)): "every other day at 7am"
    "|격일 7시|이틀마다 오전 7시|7시 2일 간격으로",
    Repeat("0 9 15 * *", "3 months", date(2026, 3, 15)): "every 3 months on the 15th 9am|3개월마다 15일 9시",
    Repeat("0 9 * * *", until=date(2027, 1, 15)): "daily 9am until Jan 15|every day until jan 15 at 9am"
    "|until 15 January 2027, daily at 9|1월 15일까지 매일 9시|매일 9시 1월 15일까지|매일9시1월15일까지만",
    Repeat("0 9 * * *", until=date(2026, 3, 13)): "daily 9am until friday|daily 9am for 5 days|5일 동안 매일 9시"
    "|금요일까지 매일 9시",
    Repeat("0 9 * * 2", "2 weeks", date(2026, 4, 1), date(2026, 6, 30)): "every other tue 9am from apr 1 to jun 30"
    "|매 2주 화요일 9시 4월 1일부터 <t:1782788400:D>까지"
    "|4월 1일부터 6월 말까지 격주 화요일 9시|0 9 * * 2 every 2 weeks starting apr 1 until jun 30",
    Repeat("*/15 * * * *", timezone="America/New_York"): "every 15 minutes America/New_York",
    Repeat("0 9 * * 1-5", timezone="UTC"): "weekdays 9am UTC|평일 9시 UTC 기준|0 9 * * 1-5 utc",
}
REFUSALS = {
    "dates.which_half": "daily at 3|매일 5시",
    "dates.which_hour": "every morning|매일 아침",
    "repeats.no_time": "weekdays|매주 월요일|every month on 15",
    "repeats.no_days": "7:30|weekly 9am|monthly 9am|매주 9시",
    "repeats.uneven": "every 45 minutes|5시간마다|every 0 min",
    "repeats.short_months": "31st of every month 9am|매달 30일 9시",
    "repeats.unknown": "tomorrow 9am|mon 9am and fri 6pm|every other weekday 9am|daily 9am until soon"
    "|weekdays except holidays 9am|monthly 15th except friday 9am|every hour at 9:15"
    "|매달 첫째 주 월요일 9시|every year 3/4 9am",
    "repeats.mixed_times": "daily 9am and 6:30pm",
    "repeats.bad_hours": "every 30 minutes from 10pm to 2am",
    "repeats.long_interval": "every 0 days|every 999 weeks",
    "repeats.over": "daily 9am until yesterday|fridays 9am until thursday|daily 9am from may 1 until apr 1",
    "dates.which_zone": "daily 9am CST",
    "dates.too_long": "daily " * 50,
}


def cases(table):
    return [(typed, expected) for expected, phrases in table.items() for typed in phrases.split("|")]


@pytest.mark.parametrize(("typed", "cron"), cases(SCHEDULES))
def test_a_schedule_is_read_into_crontab(typed, cron):
    assert parse_schedule(typed, NOW, SEOUL) == Repeat(cron)


@pytest.mark.parametrize(("typed", "repeat"), cases(BEYOND_CRONTAB))
def test_a_schedule_can_say_more_than_crontab(typed, repeat):
    assert parse_schedule(typed, NOW, SEOUL) == parse_once_or_schedule(typed, NOW, SEOUL, "en") == repeat


@pytest.mark.parametrize(("typed", "key"), cases(REFUSALS))
def test_what_is_unclear_is_refused_with_its_reason(typed, key):
    with pytest.raises(BadInput) as refusal:
        parse_schedule(typed, NOW, SEOUL)
    assert refusal.value.phrase.key == key


WORDS = sorted({word for typed, _ in cases(SCHEDULES | BEYOND_CRONTAB | REFUSALS) for word in typed.split()})


@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=5).map(" ".join))
def test_any_words_give_a_valid_schedule_or_a_refusal(typed):
    for parse in (parse_leads, parse_quiet_hours):
        with suppress(BadInput):
            parse(typed)
    try:
        repeat = parse_schedule(typed, NOW, SEOUL)
    except BadInput:
        return
    assert next(repeat.runs_after(ZoneInfo(repeat.timezone or SEOUL.key), NOW)) > NOW


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("fri 9am", NOW.replace(day=13, hour=9, minute=0)),
        ("20분 뒤", NOW + timedelta(minutes=20)),
        ("in twenty minutes", NOW + timedelta(minutes=20)),
        ("in an hour and a half", NOW + timedelta(minutes=90)),
        ("30분 있다가", NOW + timedelta(minutes=30)),
        ("이따 오후 3시", NOW.replace(hour=15, minute=0)),
        ("in 1 day", NOW + timedelta(days=1)),
        ("in 1 week", NOW + timedelta(days=7)),
        ("3일 후", NOW + timedelta(days=3)),
        ("2h", NOW + timedelta(hours=2)),
        ("mon 7am", NOW.replace(day=16, minute=0)),
        ("1d1h", NOW + timedelta(hours=25)),
        ("주중 8시", Repeat("0 8 * * 1-5")),
        ("mornings at 8", Repeat("0 8 * * *")),
        ("fridays 9am", Repeat("0 9 * * 5")),
        ("월수금 18시", Repeat("0 18 * * 1,3,5")),
    ],
)
def test_a_reminder_repeats_only_when_the_words_say_so(typed, expected):
    assert parse_once_or_schedule(typed, NOW, SEOUL, "en") == expected


def test_days_from_now_keep_the_time_of_day_across_a_clock_change():
    berlin = ZoneInfo("Europe/Berlin")
    now = datetime(2026, 3, 28, 9, tzinfo=berlin)
    assert parse_once_or_schedule("in 1 day", now, berlin, "en") == datetime(2026, 3, 29, 9, tzinfo=berlin)


@pytest.mark.parametrize(("typed", "key"), [("tomorrow", "no_time"), ("today 7am", "past")])
def test_a_reminder_needs_a_moment_to_come(typed, key):
    with pytest.raises(BadInput, match=key):
        parse_once_or_schedule(typed, NOW, SEOUL, "en")


@pytest.mark.parametrize("typed", ["22:00-07:00", "10pm to 7am", "22-7", "밤 10시부터 아침 7시까지", "22시~7시"])
def test_quiet_hours_are_read_as_typed(typed):
    assert parse_quiet_hours(typed) == "22:00-07:00"


@pytest.mark.parametrize("typed", ["10-7", "22:00", "22:00-22:00", "night"])
def test_unclear_quiet_hours_are_refused(typed):
    with pytest.raises(BadInput):
        parse_quiet_hours(typed)


def test_notices_are_read_in_minutes():
    assert parse_leads("90m, 1 day before") == parse_leads("하루 전, 90분 전") == (1440, 90)
    assert parse_leads("off") == ()


@given(st.integers(0, 1439), st.integers(1, 3000))
def test_a_notice_comes_before_the_due_time_and_outside_quiet_hours(minute, lead):
    hours, due = QuietHours.parse("22:00-07:00"), NOW + timedelta(minutes=minute)
    at = notice_time(due, timedelta(minutes=lead), hours, SEOUL)
    assert at < due and hours.around(at, SEOUL) is None
