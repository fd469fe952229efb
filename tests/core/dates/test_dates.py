import unicodedata
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dawnpost.core.dates import parse_when
from dawnpost.core.errors import BadInput
from dawnpost.core.time import When
from dawnpost.templates.texts import LANGUAGES, Texts

SEOUL, CHICAGO = ZoneInfo("Asia/Seoul"), ZoneInfo("America/Chicago")
TUESDAY = "2026-03-10T08:00"  # Still Monday in UTC.

MEANINGS = {
    "2026-03-09": "yesterday|어제",
    "2026-03-10": "today|tonight|this evening|eod|tue|오늘|오늘 밤|금일|오늘 중으로"
    "|오늘 안에|오늘 내로|화요일|Mar 10|10일",
    "2026-03-11": "tomorrow|tmrw|tomorrow night|eod tomorrow|tomorrow (wed)|내일|내일까지|하루 뒤|wed 3/11",
    "2026-03-12": "day after tomorrow|the day after tomorrow|Thurs.|모레|내일 모레|이틀 후",
    "2026-03-13": "fri|this fri|by friday|due on Friday|fri this week|in 3 days|in three days|3 days from now|3d"
    "|Friday the 13th|금|금요일까지|이번 주 금요일|금주 금욜|3일 후|3일 이내|3일 안에|사흘 뒤|글피",
    "2026-03-14": "3/14|14/3|3 / 14|3-14|3/14/26|14.3.2026|14.3.|Mar 14|14 mar|March 14th, 2026|the 14th of March"
    "|Sat, 14 Mar 2026|14-Mar-2026|2026-03-14|20260314|2026.3.14|2026. 3. 14.|2026. 3. 14.(토)|26.3.14|3월 14일"
    "|3월14일(토)|3월 14일토요일|2026년 3월 14일|26년 3월 14일|올해 3월 14일|이번 달 14일",
    "2026-03-15": "sun|일|일요일|3월 15일 일|3월 15일(일)|이번주 일",
    "2026-03-16": "mon|next mon|next week monday|monday next week|다음 주 월요일|다음주 월|담주월욜|차주 월요일",
    "2026-03-17": "next tue|in a week|일주일 뒤|1주일 후",
    "2026-03-27": "다다음 주 금요일",
    "2026-03-31": "end of month|by the end of the month|eom|end of march|월말|이번 달 말|3월 말까지|말일",
    "2026-04-03": "3rd|3일|다음 달 3일|3rd of next month|fri 3/4",
    "2026-04-04": "4/4",
    "2026-04-10": "in 1 month|한 달 뒤|1개월 후",
    "2026-04-30": "end of next month|다음 달 말",
    "2027-01-05": "jan 5|1월 5일|내년 1월 5일",
    "2027-03-14": "14th March 2027",
    "2028-02-29": "feb 29",
    "2026-03-06": "2026-03-06|fri mar 6|지난주 금요일",
    "2026-03-10T08:30": "in 30 min|in half an hour|30분 후",
    "2026-03-10T09:30": "9:30|9.30am|in 1h30m|in 1.5 hours|in 1 hour and 30 minutes|1시간 반 뒤|한 시간 30분 후",
    "2026-03-10T10:00": "in 2 hours|in 2h|2시간 뒤|두 시간 후에",
    "2026-03-10T12:00": "noon|at noon|12 noon|12pm|정오|낮 12시|오후 12시|오후 열두 시",
    "2026-03-10T17:00": "5pm|by 5 P.M.|at 17|17:00.|17시|17시쯤|tonight 5pm|오후 다섯 시까지",
    "2026-03-10T19:00": "tonight at 7|7 tonight|7 in the evening|저녁 7시|오늘 저녁 7시에|오후 7:00",
    "2026-03-10T23:59": "11:59pm|밤 11시 59분",
    "2026-03-11T00:00": "midnight|midnight tonight|12am|24:00|자정|오늘 자정까지|밤 12시",
    "2026-03-11T01:00": "1am|tonight at 1am|오늘 밤 1시|내일 새벽 1시",
    "2026-03-11T09:00": "tomorrow 9am|9am tomorrow|tomorrow at 09:00|tomorrow morning at 9|내일 09시|내일아침9시",
    "2026-03-11T15:00": "내일 오후 3시|내일오후3시|내일 15시|내일 오후 세 시|내일 3pm|내일 오후 15시",
    "2026-03-12T12:00": "mar 12 noon|2026/3/12 noon|2026/3/12 12 noon|12 mar 12 noon|thu at 12 noon",
    "2026-03-13T17:30": "fri at 17:30|5:30pm on fri|fri by 5:30 pm|in 3 days at 17:30|금요일 오후 5시 반",
    "2026-03-10T18:00": "6p|6 p|at 6:00p|600pm|9am UTC|9a gmt|10:00 CET|10am in Berlin|4am UTC-5|5am New York time"
    "|9:00UTC|오후 6시(한국시간)|두바이 시간 13:00"
    "|<t:1773133200>|<t:1773133200:F> (<t:1773133200:R>)|런던 시간으로 오전 9시|오후 6시 KST|2026-03-10 10:00 CET",
    "2026-03-11T18:00": "tomorrow 9am UTC|9am (UTC) tomorrow|wed 10:00 Europe/Paris|내일 오전 9시 UTC 기준",
    "2026-03-11T09:30": "1d1h30m|in 1 day, 1 hour and 30 minutes|1d 90m|하루 1시간 반 뒤|1일 1시간 30분 후",
    "2026-03-10T08:02": "120s|in 1m60s|120초 후",
    "2026-03-19": "1w2d|in 1 week and 2 days|1주 2일 후|after 9 days",
    "2026-03-14T00:00": "fri midnight|금요일 자정",
    "2026-03-14T09:00": "2026-03-14T09:00|2026-03-14 09:00:00|2026-03-14T00:00:00.000Z|2026-03-13T19:00-05:00"
    "|2026-03-14 09:00 +0900|2026-03-14 00:00 UTC|3/14 9am|2026. 3. 14. 오전 9:00|3월 14일(토) 오전 9시",
}
REFUSALS = {
    "which_day": "3/4|3/4/2026|next fri|다음 금요일|mar 6|next week|다다음 주|주말|end of week|이번 주 월요일",
    "which_half": "tomorrow at 9|tomorrow 9|at 12|9 o'clock|tonight at 5|내일 3시|내일 3시 반|10시 30분",
    "which_zone": "9am CST|9am IST",
    "which_hour": "tomorrow morning|내일 오후",
    "wrong_weekday": "fri 14 mar|3월 14일(금)|tomorrow fri",
    "no_such_day": "feb 30|2026-02-29|13/13|2026-13-01T09:00|4월 31일|다음 달 31일|32nd",
    "no_such_time": "25:00|9:60|24:01|13am|0pm|오전 15시|tonight 9am|2026-03-14T25:00Z",
    "out_of_range": "0001-01-01|9999-12-31T23:59-12:00|in 999 years",
    "unknown": "soon|march|fri 13|14h|9.30|1/2/3|9-5pm|2026-03-14 09:00-10:00|every fri|not tomorrow|매일|3월"
    "|tomorrow PST|<t:soon>|in -3 days|3 days ago|3일 전|오후 3시 10분 전|<b>@everyone</b>",
    "empty": "| |by",
    "too_long": "tomorrow " * 12,
}


def cases(table):
    return [(text, outcome) for outcome, texts in table.items() for text in texts.split("|")]


def read(text, now=TUESDAY, zone=SEOUL, language="en"):
    return parse_when(text, datetime.fromisoformat(now).replace(tzinfo=zone), zone, language).iso(zone)


def refusal(text, **context):
    with pytest.raises(BadInput) as caught:
        read(text, **context)
    return caught.value.phrase


@pytest.mark.parametrize(("text", "meaning"), cases(MEANINGS))
def test_a_phrase_has_its_meaning_however_it_is_encoded(text, meaning):
    wide = "".join(chr(ord(character) + 0xFEE0) if "!" <= character <= "~" else character for character in text)
    spaced = "\ufeff " + text.replace(" ", "\u00a0 ") + "\r\n"
    variants = (text, text.upper(), unicodedata.normalize("NFD", text), wide, spaced)
    assert {read(variant) for variant in variants} == {meaning + ":00+09:00" if "T" in meaning else meaning}


@pytest.mark.parametrize(("text", "key"), cases(REFUSALS))
def test_a_doubtful_phrase_is_refused_with_its_reason(text, key):
    assert refusal(text).key == f"dates.{key}"


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_refusal_can_be_worded(language):
    texts = Texts(language, SEOUL, lambda: datetime(2026, 3, 10, tzinfo=SEOUL))
    assert all(texts.phrase(refusal(text)) for text, _ in cases(REFUSALS))
    assert "<code>2026-03-20</code>" in texts.phrase(refusal("next fri"))
    assert "<code>내일 15:30</code>" in texts.phrase(refusal("내일 3시 반"))
    assert "-06:00</code>" in texts.phrase(refusal("2026-11-01 01:30", zone=CHICAGO))
    assert "-05:00</code>" in texts.phrase(refusal("2026-03-08 02:30", zone=CHICAGO))


def test_korean_puts_the_month_first():
    assert read("4/5", language="ko") == read("4.5", language="ko") == read("4/5(일)") == "2026-04-05"
    assert read("4/5까지") == "2026-04-05"
    assert read("14/3", language="ko") == "2026-03-14"


def test_a_date_just_past_offers_both_years_across_new_year():
    assert refusal("dec 30", now="2027-01-02T09:00").values["days"] == ["2026-12-30", "2027-12-30"]


def test_a_month_after_the_31st_is_the_last_day_of_a_shorter_one():
    assert read("in a month", now="2026-01-31T09:00") == "2026-02-28"


def test_tonight_said_after_midnight_is_the_same_night():
    assert read("tonight at 2am", now="2026-03-10T00:30") == "2026-03-10T02:00:00+09:00"


def test_hours_are_elapsed_time_across_a_clock_change():
    assert read("in 2 hours", now="2026-03-08T01:00", zone=CHICAGO) == "2026-03-08T04:00:00-05:00"


def test_a_skipped_time_is_refused():
    assert refusal("tomorrow 2:30am", now="2026-03-07T09:00", zone=CHICAGO).key == "dates.skipped_time"


def test_a_repeated_time_offers_readings_that_can_be_typed():
    phrase = refusal("nov 1 1:30am", zone=CHICAGO)
    offered = [read(phrase.values[name], zone=CHICAGO) for name in ("earlier", "later")]
    assert offered == ["2026-11-01T01:30:00-05:00", "2026-11-01T01:30:00-06:00"]


def test_midnight_ends_a_day_even_where_the_clocks_skip_it():
    assert read("midnight", now="2025-09-06T09:00", zone=ZoneInfo("America/Santiago")) == "2025-09-07T01:00:00-03:00"


nows = st.datetimes(datetime(2020, 1, 1), datetime(2040, 1, 1), timezones=st.sampled_from([SEOUL, CHICAGO]))


@given(nows, st.dates(date(1990, 1, 1), date(2100, 1, 1)), st.times())
def test_a_written_date_and_time_are_read_back(now, day, clock):
    moment = datetime.combine(day, clock.replace(second=0, microsecond=0), SEOUL)
    half = "오전" if clock.hour < 12 else "오후"
    korean = f"{day.year}년 {day.month}월 {day.day}일 {half} {clock.hour % 12 or 12}시 {clock.minute}분"
    for text in (korean, f"{moment:%a %d %B %Y %I:%M %p}", f"{moment:%H:%M %b %d, %Y}", When(moment).iso(CHICAGO)):
        assert parse_when(text, now, SEOUL) == When(moment)


@given(nows, st.integers(0, 6))
def test_a_bare_weekday_is_within_the_seven_days_from_today(now, ahead):
    day = now.astimezone(SEOUL).date() + timedelta(ahead)
    assert parse_when(f"{day:%a}", now, SEOUL) == parse_when("월화수목금토일"[day.weekday()], now, SEOUL) == When(day)


WORDS = sorted({word for text, _ in cases(MEANINGS | REFUSALS) for word in text.split()})


@settings(max_examples=400)
@given(nows, st.lists(st.sampled_from(WORDS) | st.text(max_size=2), max_size=4), st.sampled_from(["", " "]))
def test_any_text_is_read_or_refused_and_what_is_read_can_be_typed_again(now, words, space):
    try:
        when = parse_when(space.join(words), now, CHICAGO)
    except BadInput as error:
        assert error.phrase.key.startswith("dates.")
    else:
        assert parse_when(when.iso(CHICAGO), now, CHICAGO) == when
