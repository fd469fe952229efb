from datetime import UTC, datetime, timedelta

import pytest

from dawnpost.core.assistant.transcripts import PastMessage
from dawnpost.core.people import DESK
from dawnpost.desk.memory import history, retrieval
from dawnpost.desk.transfer import forgetting
from tests.support.desks import A_MEMBER, THE_OWNER

AT = datetime(2026, 1, 5, tzinfo=UTC)
FACTS = {
    "내일 회의를 3층에서 합니다": ["회의", "회의는 어디서 해?", "회의에서"],
    "부산으로 이사했어요": ["부산", "어디로 이사 갔지?"],
    "땅콩에 알레르기가 있어요": ["알레르기는", "땅콩알레르기"],
    "책을 도서관에 반납했다": ["책", "책은", "도서관에서"],
    "API를 Python으로 만들었어요": ["api", "python은"],
    "I bought two bicycles": ["buy a bicycle"],
    "Prefers studying C++ at night": ["studies", 'C++ "AND" (x'],
    "My sister runs a café": ["who is running cafes?"],
}


async def load(desk, *messages, actor=THE_OWNER):
    async for _ in history.import_messages(desk, actor, messages):
        pass


def message(text, session=None, author="user", at=AT, name=None):
    return PastMessage(name or text, session or name or text, author, at, text)


async def search(desk, query, limit=1, actor=THE_OWNER):
    return [each.external_id for each in await retrieval.search_history(desk, actor.id, actor.id, query, limit)]


@pytest.mark.parametrize("session", [None, "one"])
async def test_the_matching_message_comes_first_in_either_language(desk, session):
    await load(desk, *(message(text, session) for text in FACTS))

    for text, queries in FACTS.items():
        for query in queries:
            assert await search(desk, query) == [text], query


async def test_no_query_is_syntax(desk):
    await load(desk, message("near and not"))

    for query in ['"', "*", "a:b", "NEAR(a b)", "^x -y", "e300§", "\ud800\0", "2026-13-45 " * 9999, "", "0000년 1월"]:
        assert set(await search(desk, query)) <= {"near and not"}


async def test_imported_talk_does_not_expire(desk, clock):
    await load(desk, message("I bought two bicycles"))
    clock.advance(days=400)

    await forgetting.expire(desk)

    assert await search(desk, "bicycles") == ["I bought two bicycles"]


async def test_imported_talk_is_private_to_whoever_imported_it(desk):
    await load(desk, message("I bought two bicycles"))

    assert await search(desk, "bicycles in January 2026", actor=A_MEMBER) == []
    assert await retrieval.search_history(desk, THE_OWNER.id, DESK, "bicycles") == []


async def test_a_question_finds_the_answer_and_a_word_finds_itself(desk):
    talk = ["Hello", "Nice weather", "It is", "Which instrument do you play?", "The cello", "Lovely", "Bye", "See you"]
    await load(desk, *(message(text, "one") for text in talk))

    assert await search(desk, "what instrument is it") == ["The cello"]
    assert await search(desk, "instrument") == ["Which instrument do you play?"]


async def test_a_speaker_and_a_date_are_understood(desk, clock):
    people = [("a", "민수", 1), ("b", "지은", 1), ("c", "민수", 9), ("d", "지은", 9)]
    await load(
        desk, *(message("여행을 다녀왔어요", None, who, AT.replace(2025, month), name) for name, who, month in people)
    )
    await load(desk, message("여행을 다녀왔어요", at=clock() - timedelta(days=1), name="e"))

    assert await search(desk, "민수가 2025년 1월에 간 여행") == ["a"]
    assert await search(desk, "지은이는 9월에 여행") == ["d"]
    assert await search(desk, "어제 여행") == ["e"]


async def test_an_old_message_of_common_words_is_found(desk):
    newer = (message(("team", "meeting")[n % 2], str(n // 50), name=str(n)) for n in range(3200))
    await load(desk, message("team meeting"), *newer)

    assert await search(desk, "team meeting") == ["team meeting"]
