import pytest

from dawnpost.core.assistant.claims import needs_denial

REQUESTS = [
    "push it to Monday",
    "내일 3시에 메일 보내라고 알려줘",
    "can you move it?",
    "what about Monday instead?",
    "why don't we drop it?",
    "is it possible to skip tomorrow?",
    "what's due? also snooze the essay",
    "when the build is over, close it",
    "월요일로 미룰 수 있어?",
    "그거 어떻게 좀 해줄래?",
    "내일로 하면 어때?",
    "thanks, go ahead",
    "ㅇㅇ",
    "yes",
    "décale-le à lundi",
]
QUESTIONS = ["what's on today?", "whats due", "is the site down?", "중간고사 언제야?", "오늘 수업 있어?", "Thank you!"]


@pytest.mark.parametrize("text", REQUESTS)
def test_whatever_may_be_a_request_is_told_that_nothing_was_changed(text):
    assert needs_denial(text, "Monday it is.")


@pytest.mark.parametrize("text", QUESTIONS)
def test_a_plain_question_is_told_only_if_the_reply_claims_something(text):
    assert not needs_denial(text, "Stand-up at 9.") and not needs_denial(text, "4월 20일 9시입니다.")
    assert all(needs_denial(text, reply) for reply in ("Noted.", "I moved it.", "I’ve closed it", "옮겨 두었어요"))
