from datetime import datetime, timedelta
from zoneinfo import ZoneInfo, available_timezones

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dawnpost.core.errors import BadInput
from dawnpost.core.tables import nearest
from dawnpost.core.zones import read_zone, suggest_zones


@pytest.mark.parametrize(
    ("typed", "key"),
    [
        ("europe/berlin", "Europe/Berlin"),
        (" Berlin ", "Europe/Berlin"),
        ("서울", "Asia/Seoul"),
        ("시드니", "Australia/Sydney"),
        ("독일", "Europe/Berlin"),
        ("São Paulo", "America/Sao_Paulo"),
        ("America/New York", "America/New_York"),
        ("Asia/Busan", "Asia/Seoul"),
        ("부산광역시", "Asia/Seoul"),
        ("US/Seattle", "America/Los_Angeles"),
        ("Germany/Berlin", "Europe/Berlin"),
        ("EST", "America/New_York"),
        ("Pacific Standard Time", "America/Los_Angeles"),
        ("한국 시간", "Asia/Seoul"),
        ("GMT+9", "Asia/Seoul"),
        ("UTC +05:30", "Asia/Kolkata"),
        ("utc", "UTC"),
    ],
)
def test_a_zone_is_read_as_people_name_it(typed, key):
    assert read_zone(typed).key == key


def refusal(typed):
    with pytest.raises(BadInput) as raised:
        read_zone(typed)
    return raised.value.phrase.values


@pytest.mark.parametrize(
    ("typed", "one", "other"),
    [
        ("CST", "America/Chicago", "Asia/Shanghai"),
        ("UTC-5", "America/New_York", "America/Bogota"),
        ("미국", "America/New_York", "America/Los_Angeles"),
    ],
)
def test_a_name_of_several_zones_is_refused_with_them(typed, one, other):
    assert {one, other} <= set(refusal(typed)["zones"])


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Asia/Seul", "Asia/Seoul"),
        ("Berlni", "Europe/Berlin"),
        ("Portland", ""),
        ("America/Paris", ""),
        ("US/Paris", ""),
        ("Canada/London", ""),
        ("Brazil/Central", ""),
        ("Asia/Iksan", ""),
    ],
)
def test_only_a_slip_gets_a_suggestion(typed, meant):
    assert refusal(typed)["nearest"] == meant


@pytest.mark.parametrize("hours", range(-11, 14))
def test_whatever_is_read_or_offered_for_an_offset_has_that_offset(hours):
    offered = [ZoneInfo(key) for key in suggest_zones(f"GMT {hours:+}") if not key.startswith("Etc/")]
    assert offered
    for zone in offered:
        assert timedelta(hours=hours) in {datetime(2026, month, 1, tzinfo=zone).utcoffset() for month in (1, 7)}


def test_every_zone_that_a_user_may_have_stored_is_still_read():
    assert all(read_zone(key) for key in available_timezones() - {"localtime", "Factory"})


def test_a_name_is_completed_in_either_language():
    assert suggest_zones("베를") == suggest_zones("berli") == ["Europe/Berlin"]


@given(st.text(max_size=30) | st.from_regex(r"(Asia|Europe)/[A-Za-z./\x00]{0,12}", fullmatch=True))
def test_any_text_is_a_zone_or_is_refused_in_words(typed):
    try:
        assert read_zone(typed).key in available_timezones()
    except BadInput as refused:
        assert refused.phrase.values["name"] == typed


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("timezon", "timezone"), ("timeout", "timeout_seconds"), ("MORNING", "Morning"), ("colour", ""), ("zzz", "")],
)
def test_did_you_mean_names_only_what_is_near(typed, meant):
    assert nearest(typed, ["timezone", "timeout_seconds", "Morning", "cron"]) == meant
