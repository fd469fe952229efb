from datetime import date
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dawnpost.agent.context.naming import named_by
from dawnpost.core.assistant.pack import Exchange
from dawnpost.desk.roster import Member
from tests.support.packs import question

MONDAY = date(2026, 3, 9)
ROSTER = [Member(id=number, names=(name,), zone=ZoneInfo("UTC")) for number, name in ((1, "Ada"), (2, "Ben"))]


def named(*turns, answer="Here it is."):
    history = tuple(Exchange(question=text, answer=answer) for text in turns[:-1])
    return named_by(question(turns[-1], history=history), MONDAY, ROSTER)


def days(found):
    return [day.day for period in found.periods for day in period.days]


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("what did we finish?", {"closed"}),
        ("what do I need to finish?", {"plan"}),
        ("what must get done?", {"plan"}),
        ("블로그 로그인", set()),
        ("로그에 오류 있어?", {"systems", "failed"}),
        ("담당자 없는 티켓", {"unassigned", "tickets"}),
    ],
)
def test_a_cue_is_a_whole_word_and_the_longest_one_wins(text, kinds):
    assert named(text).kinds == kinds


def test_a_weekday_follows_the_tense_unless_the_question_only_recalls():
    assert [days(named(text)) for text in ("금요일에 뭐 해?", "금요일에 뭐 했어?", "금요일 회의 몇 시였지?")] == [
        [13],
        [6],
        [6, 13],
    ]


def test_a_follow_up_keeps_what_it_does_not_replace_through_several_turns_and_thanks():
    found = named("Ada's meetings tomorrow?", "and Ben?", "thanks!", "what about Friday")
    assert ([each.name for each in found.people], days(found), found.kinds) == (["Ben"], [13], {"agenda"})


def test_a_new_question_inherits_nothing():
    found = named("is #3 blocked for Ada?", "what do I have on Friday?")
    assert (found.tickets, found.people, found.kinds) == ((), (), frozenset())


def test_it_is_the_ticket_that_was_asked_about_or_else_the_one_that_was_answered_with():
    assert named("how is #3?", "push it to Friday").tickets == (3,)
    assert named("what is blocked?", "close it", answer="Only #7.").tickets == (7,)


def test_the_day_on_which_an_old_turn_was_said_is_not_one_that_it_names():
    assert not named("(Said on 2026-03-02:) what is blocked?", "and Ada?").periods


def test_yes_answers_a_question_and_is_otherwise_small_talk():
    assert named("is #3 done?", "yes", answer="Shall I close it?").tickets == (3,)
    assert named("is #3 done?", "yes").small_talk and named("is #3 done?", "thanks", answer="More?").small_talk


@given(st.lists(st.text(), min_size=1, max_size=3))
def test_any_conversation_is_read(turns):
    found = named(*turns)
    assert not (found.small_talk and (found.periods or found.words or found.tickets))
