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


@pytest.mark.parametrize(
    ("form", "texts"),
    [
        ("how_to", ["how do I close a ticket", "티켓 어떻게 닫아?", "알림 끄는 법"]),
        ("fact", ["what's our wifi password", "how much is it", "비번 뭐였지"]),
        ("open", ["where is the party", "누가 가져갔어"]),
        ("check", ["is the site up", "any luck", "why not", "그거 어떻게 됐어", "can you list them?", "백업 됐나"]),
        ("order", ["push it to Monday", "ok can you shove #3 back?", "rerun backup", "월요일로 넘겨줘", "오늘은 쉬자"]),
        ("remark", ["show me the list", "got it", "give me a hint", "일정 보여줘", "디자이너 후보자"]),
    ],
)
def test_the_form_of_a_question_needs_none_of_its_nouns(form, texts):
    assert {text: named(text).form for text in texts} == dict.fromkeys(texts, form)


def test_a_cue_is_known_conjugated_and_with_a_slip():
    assert all(named(text).has("failed") for text in ("또 터짐", "터졌어", "안 됨", "any porblems"))


def test_a_follow_up_may_count_from_the_day_before_it():
    assert days(named("what's on Friday?", "what about the day after")) == [14]
    assert days(named("금요일 일정", "그 전날은?")) == [12]
    assert days(named("what closed last week?", "and the week before?"))[0] == 23


def test_a_time_of_day_is_no_greeting():
    assert [named(text).small_talk for text in ("anything on tonight", "tonight", "good night")] == [False, False, True]


def test_a_question_before_a_request_for_a_reminder_still_names_its_subject():
    assert named("Which tickets are overdue? Remind me at 5pm").kinds == {"tickets", "overdue"}
    assert named("Can you remind me at 5pm? Thanks").creating
