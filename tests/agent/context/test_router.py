from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dawnpost.agent.context import router, words
from dawnpost.agent.context.naming import named_by
from dawnpost.core.assistant.pack import Exchange
from dawnpost.core.errors import BadInput
from dawnpost.core.settings.assistant import Assistant, Term
from tests.support.packs import question


def route(text, *terms, **more):
    asked = question(text, **more)
    return router.route(asked, Assistant(terms=terms), (), named_by(asked, date(2026, 3, 9)))


@pytest.mark.parametrize(
    ("text", "domain"),
    [
        ("What is on today?", "agenda"),
        ("오늘 뭐 있어?", "agenda"),
        ("Did I submit HW 3?", "agenda"),
        ("what’s blocked?", "tickets"),
        ("막힌 거 있어?", "tickets"),
        ("#14는 어떻게 됐어?", "tickets"),
        ("Anything new worth trying?", "candidates"),
        ("추천할 만한 후보 있어?", "candidates"),
        ("Why was there no briefing today?", "jobs"),
        ("The dashboard buttons don't work", "dashboard"),
        ("대시보드 버튼이 안 눌려요", "dashboard"),
        ("The web dashboard buttons don't work", "web_dashboard"),
        ("the dashboard on our website is down", "web_dashboard"),
        ("웹대시보드가 안 떠", "web_dashboard"),
        ("The Discord dashboard, not the web one", "dashboard"),
        ("The dashboard's webhook broke", "dashboard"),
        ("Is this a classic profile?", "general"),
    ],
)
def test_a_question_goes_to_its_domain(text, domain):
    assert route(text).task_domain == domain


@pytest.mark.parametrize(
    ("text", "risk", "permission"),
    [
        ("When does the meeting start?", "low", "propose"),
        ("Which tickets did we close?", "low", "propose"),
        ("Summarise this and don't change anything", "low", "propose"),
        ("Can you explain how to close a ticket?", "low", "propose"),
        ("Show me the data set", "low", "propose"),
        ("티켓은 추가하지 마", "low", "propose"),
        ("Don't forget to add a ticket", "medium", "reversible"),
        ("Can you close #3?", "medium", "reversible"),
        ("3번 티켓 닫아 줘", "medium", "reversible"),
        ("close all tickets", "high", "propose"),
    ],
)
def test_only_a_narrow_change_that_was_asked_for_may_happen_at_once(text, risk, permission):
    assert (route(text).risk_level, route(text).side_effect_permission) == (risk, permission)


def test_background_work_may_change_nothing():
    assert route("close #3", place="background").side_effect_permission == "none"


def test_tickets_come_from_the_place_and_the_words_but_not_from_a_channel_mention():
    found = route("see #4, 5번 티켓 and ticket 6 in <#200>", ticket=9)
    assert (found.tickets, found.target_surface) == ((9, 4, 5, 6), "ticket")


def test_a_new_tickets_title_and_due_day_do_not_route():
    assert route("open a ticket for the release meeting, due tomorrow").domains == ("tickets",)


def test_a_follow_up_stays_with_the_question_before_it():
    assert route("why?", history=(Exchange(question="what's blocked?", answer="#3"),)).task_domain == "tickets"


def test_a_term_of_the_settings_comes_before_the_built_in_ones():
    term = Term(words=("Sales dashboard",), domain="sales", source_of_truth=("sales/",), surface="metabase")
    found = route("is the sales dashboard right?", term)
    assert (found.domains, found.target_surface, found.source_of_truth) == (("sales",), "metabase", ("sales/",))


async def test_a_blank_term_is_refused(make_desk):
    with pytest.raises(BadInput):
        await make_desk('[[assistant.terms]]\nwords = [" "]\ndomain = "x"')


@pytest.mark.parametrize("text", ["see {}.", "({})", "<{}>", "[it]({}), please", "{}를 읽어 줘", "**{}**"])
@pytest.mark.parametrize("link", ["https://example.org/a?b=1", "https://example.org/Set_(maths)"])
def test_a_link_is_found_without_the_sentence_around_it(text, link):
    assert link in words.links_in(text.format(link))


@given(st.text())
def test_any_text_gets_a_route(text):
    found = route(text)
    assert found.domains[0] == found.task_domain
