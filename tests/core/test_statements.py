import pytest
from hypothesis import given
from hypothesis import strategies as st

from dawnpost.core.memory.statements import Link, Request, clash, outdates, read, request_in, to_forget


def pairs(text):
    return pytest.mark.parametrize(("old", "new"), [line.strip().split(" | ") for line in text.strip().split("\n")])


@pairs("""
    I live in Seoul | I moved to Busan
    I live in Seoul. | I've just moved from Seoul to Busan last week
    i live in lyon | I live in Nantes now
    I live in Austin, Texas | We relocated to São Paulo
    나는 서울에 살아 | 부산으로 이사했어
    서울 마포구에 살아요 | 지난달에 대전시로 이사 왔어요
    저는 서울에 살고 있어요 | I live in Busan now
    My home is in Seoul | We moved to Busan
    우리 집은 서울이야 | 부산으로 이사했어
    I live in Seoul | I no longer live in Seoul
    I work at Acme | I now work at Globex
    I work at Acme | 네이버로 이직했어
    네이버에서 일해 | 네이버 퇴사했어
    Call me Sam | Call me Sammy
    My name is Sam | My name is Brian
    민수라고 불러 줘 | 이제 민이라고 불러 줘
    I am 29 years old | I am 30 years old
    My favourite editor is Vim | My favorite editor is now Helix
    My favourite editor is Vim | My current favourite editor is Helix
    My favourite food is pizza | My current favourite food is sushi
    My favourite colour is blue | My favourite colour is green
    내가 제일 좋아하는 음식은 냉면이야 | 요즘 제일 좋아하는 음식은 초밥이야
    My phone number is 010-1234-5678 | My phone number is 010-8765-4321
    My birthday is 3 May | My birthday is May 4th
    My manager is Ana | My new manager is Ben
    My editor is vim | My editor has changed to helix
    내 이름은 민수야 | 내 이름은 지훈으로 바뀌었어
    내 지도교수는 박 교수님이야 | 이제 내 지도교수는 이 교수님이야
    I prefer short answers | I prefer detailed answers
    짧은 답변을 선호해요 | 자세한 답변을 선호해요
    I prefer Vim to Emacs | I prefer Emacs to Vim
    I like coffee | I don't like coffee any more
    커피를 좋아해 | 이제 커피 안 좋아해
    Ana lives in Seoul | Ana lives in Daegu
""")
def test_a_new_value_of_the_same_kind_outdates_the_old(old, new):
    assert outdates(new, old) and clash(read(old).claims, read(new).claims)


@pairs("""
    I live in Seoul | We moved to Slack
    I live in Seoul | I live in Gangnam
    I live in Korea | I moved to Busan
    I live in Seoul | I live in Busan on weekends
    I live in Seoul with my wife | I moved to Busan
    서울에 살아 | 노션으로 이사했어
    서울에 살아 | 아파트에 살아
    My phone is 010-1234-5678 | My phone is a Pixel 9
    My phone is 010-1234-5678 | My new phone is Pixel 9
    I work at Acme | I work for Minji
    I work at Acme | I work for Minji now
    I work at Acme | I work at Globex
    I work at Acme | I work at the library on weekends
    네이버에서 일해 | 요즘 카페에서 일해
    My son is Tom | My son is Ben
    My son's name is Tom | My son's name is Ben
    My cat's name is Miso | My new cat's name is Tofu
    내 아들 이름은 민수야 | 내 아들 이름은 준호야
    My name is Sam | My name is hard to spell
    내 이름은 민수야 | 내 이름은 한자야
    내 팀장님은 김철수야 | 내 팀장님은 요즘 휴가야
    내 팀장님은 김철수야 | 새 팀장님은 외국인이야
    내가 제일 좋아하는 카페는 어니언이야 | 내가 제일 좋아하는 카페는 휴업중이야
    My editor is vim | My editor is now slow
    My manager is Ana | My manager is now Home
    I work at Acme | I currently work at Home
    I work at Acme | I now work at Night
    Call me Sam | Call me After Lunch
    Call me Sam | Call me after six
    Call me Sam | Call me only in emergencies
    Call me Sam | Call me ASAP
    Call me Sam | Call me Sundays
    My name is Samuel Kim | Call me Sam
    My advisor is Dr. Park | Dr. Lee is my advisor
    My advisor is Dr. Park | My new advisor is strict
    My email is sam@example.org | My email is on the wiki
    My favourite author is Murakami | My favourite author is Japanese
    My favourite cafe is Onion | My favourite cafe is now closed
    My favourite food is ramen | My favourite food is spicy
    내가 제일 좋아하는 음식은 냉면이야 | 내가 제일 좋아하는 음식은 매워
    My office is room 302 | My office is on the third floor
    I like coffee | I don't drink coffee
    커피를 좋아해 | 커피 안 마셔
    I prefer tea | I prefer coffee
    I prefer short answers | I prefer brief answers
    I prefer hot coffee before lunch | I prefer iced coffee after lunch
""")
def test_what_only_may_be_outdated_is_left_to_the_user(old, new):
    assert not outdates(new, old)


@pytest.mark.parametrize(
    "text", ["Call me only in emergencies", "Call me Sundays", "My name is Korean", "내 이름은 흔해"]
)
def test_what_is_no_name_does_not_become_the_users(text):
    assert "name" not in read(text).claims


@pairs("""
    I live in Seoul | My sister lives in Busan
    I live in Seoul | Ana: Lives in Busan
    I live in Seoul | 동생은 부산에 살아
    서울에 살아 | 동생: 부산에 살아
    서울에 살아 | 엄마도 부산에 살아
    서울에 살아 | 부산에 살고 싶어
    서울에 살아 | 부산으로 이사할 거야
    I live in Seoul | I used to live in Busan
    I live in Seoul and have two cats | I moved to Busan
    I live in Busan | I no longer live in Seoul
    My name is Sam | My cat's name is Miso
    My name is Sam | Our name is Dawn Labs
    민수라고 불러 줘 | 우리 강아지는 초코라고 불러
    Answer in English | I prefer Korean
    Answer in English | 엄마는 한국어로 말해
    I like tea | I like coffee
    I prefer short answers | I prefer Korean answers
    I prefer morning meetings | I prefer short meetings
    I like C | I don't like C++
    I prefer tea to coffee | I prefer tea to juice
    I prefer short answers | I prefer dark mode
""")
def test_facts_that_can_both_hold_do_not_clash(old, new):
    assert not clash(read(old).claims, read(new).claims) and not outdates(new, old)


def test_a_sentence_links_two_things():
    assert read("Minji is my mentor").link == Link("", "mentor", "Minji")
    assert read("Minji works at KAIST").link == Link("Minji", "works at", "KAIST")


@pytest.mark.parametrize(
    ("said", "request_"),
    [
        ("Remember that I like tea", Request("I like tea", False)),
        ("please remember: I like tea", Request("I like tea", False)),
        ("For this conversation, remember that prices are in won", Request("prices are in won", True)),
        ("Remember for this chat that prices are in won", Request("prices are in won", True)),
        ("기억해 줘: 나는 부산에 살아", Request("나는 부산에 살아", False)),
        ("나는 부산에 산다는 거 기억해 줘", Request("나는 부산에 산다", False)),
        ("이 대화에서는 가격은 원화 기준이야. 기억해 줘", Request("가격은 원화 기준이야", True)),
        ("나 비건이야. 기억해", Request("나 비건이야", False)),
        ("Do you remember where I live?", None),
        ("Remember when we shipped it", None),
        ("remember my birthday?", None),
        ("Remember that", None),
        ("내 생일 기억해?", None),
        ("이거 기억해 줘", None),
    ],
)
def test_a_request_to_remember_is_told_from_a_question(said, request_):
    assert request_in(said) == request_


@given(st.text(max_size=200))
def test_no_sentence_clashes_with_itself(text):
    assert not clash(read(f"I prefer {text}").claims, read(f"I prefer {text}").claims)


@pytest.mark.parametrize(
    ("said", "about"),
    [
        ("Please forget that I live in Busan.", "I live in Busan"),
        ("forget my address", "my address"),
        ("부산에 산다는 거 잊어 줘", "부산에 산다"),
        ("내 생일 잊어줘", "내 생일"),
        ("Forget it", None),
        ("forget that, what is on today?", None),
        ("그건 잊어 줘", None),
    ],
)
def test_a_request_to_forget_is_told_from_a_change_of_subject(said, about):
    assert to_forget(said) == about
