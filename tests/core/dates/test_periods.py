from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dawnpost.core.dates.periods import find_periods

THURSDAY = date(2026, 3, 12)


def spans(text, **more):
    periods, _ = find_periods(text, THURSDAY, **more)
    return " ".join("..".join(dict.fromkeys(f"{day:%m%d}" for day in (each.first, each.last))) for each in periods)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("anything tmrw?", "0313"),
        ("what's tomorrow's plan", "0313"),
        ("낼 뭐 있지", "0313"),
        ("오늘이랑 모레는?", "0312 0314"),
        ("담주 수욜에 뭐 있어", "0318"),
        ("다음주화요일은?", "0317"),
        ("다다음 주 일정", "0323..0329"),
        ("tuesday next week", "0317"),
        ("next friday", "0313 0320"),
        ("last friday", "0306"),
        ("지난 월요일에", "0309"),
        ("and sat?", "0314"),
        ("이번 주말에", "0314..0315"),
        ("rest of the week", "0309..0315"),
        ("what closed last week", "0302..0308"),
        ("who is away in May", "0501..0531"),
        ("6월에 뭐 있어", "0601..0630"),
        ("지난달 비용", "0201..0228"),
        ("4월 3일에", "0403"),
        ("on the 20th?", "0320"),
        ("20일에 뭐 있어", "0320"),
        ("is march 3 taken", "0303"),
        ("3/20 일정", "0320"),
        ("due by monday", "0312..0316"),
        ("월요일까지 낼거", "0312..0316"),
        ("since monday", "0309..0312"),
        ("from monday to wednesday", "0316..0318"),
        ("금요일부터 화요일까지", "0313..0317"),
        ("the past 3 days", "0309..0312"),
        ("next two weeks", "0312..0326"),
        ("이틀 전에", "0310"),
        ("3일 뒤에", "0315"),
        ("errors overnight", "0311..0312"),
    ],
)
def test_a_period_is_found_anywhere_in_a_sentence(text, expected):
    assert spans(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "may I ask",
        "he sat on it",
        "the 2nd one",
        "older than 3 days",
        "3일 넘은 PR",
        "이번 일 어때",
        "다음 주제",
        "Day 5",
    ],
)
def test_words_that_only_look_like_days_are_none(text):
    assert spans(text) == ""


def test_a_question_about_the_past_means_the_latest_such_day():
    assert [spans(text, past=True) for text in ("on monday", "주말에", "20일에")] == ["0309", "0307..0308", "0220"]


def test_the_rest_has_neither_the_period_nor_its_particle():
    assert find_periods("다음 주에는 세미나 있어?", THURSDAY)[1] == "세미나 있어?"


_PIECES = [
    "next",
    "999",
    "months",
    "ago",
    "31",
    "feb",
    "일",
    "월",
    "0",
    "since",
    "to",
    "주",
    "9999",
    "/",
    "-",
    "다음",
    "sun",
]


@given(st.lists(st.sampled_from([*_PIECES, " ", " "])).map("".join) | st.text(), st.booleans())
def test_any_text_gives_periods_that_run_forward(text, past):
    assert all(each.first <= each.last for each in find_periods(text, THURSDAY, past=past)[0])


def test_the_end_of_a_word_is_not_read_as_a_number():
    assert find_periods("내일 급한 일 기한", THURSDAY) == (find_periods("내일", THURSDAY)[0], "급한 일 기한")
