from functools import partial

import pytest

from dawnpost.plugins.parsers.boards import parse
from dawnpost.plugins.payload import Payload
from dawnpost.plugins.sources.page import plugin
from tests.standins.site import Answer
from tests.support.failures import fails_saying, sentence

LIST = "https://example.org/board/list.do"


def board(*links, views=10, head=""):
    rows = "".join(f"<tr><td>{views}<td>{link}<td><a href=/file>첨부</a><td>조회 {views}" for link in links)
    return (
        f"<html><head>{head}</head><table class=board><tr><th>번호<th>제목{rows}</table><a rel=next href=?page=2>2</a>"
    )


def found(html, selector="table.board tr", encoding="utf-8", **words):
    return parse(Payload(html.encode(encoding), page=LIST), selector, **words)


NOTICE = '<a href="?mode=view&no=7">2026학년도 <b>장학</b>금 똠방각하 안내</a>'


@pytest.mark.parametrize("selector", ["table.board tr", "td:nth-child(2)", "td:nth-child(2) a"])
def test_a_row_is_named_by_its_link(selector):
    harvest = found(board(NOTICE), selector)
    assert [(each.title, each.url) for each in harvest.findings] == [
        ("2026학년도 장학금 똠방각하 안내", f"{LIST}?mode=view&no=7")
    ]
    assert harvest.problems == []


@pytest.mark.parametrize("head", ['<meta charset="euc-kr">', '<meta charset="utf-8">', ""])
def test_korean_encodings_read_the_same(head):
    assert found(board(NOTICE, head=head), encoding="cp949") == found(board(NOTICE))


def test_views_badges_comment_counts_and_sessions_change_nothing():
    today = board('<a href="view.do;jsessionid=AB12?no=7">Exam dates [2] <span class=new>N</span></a>', views=99)
    assert found(today) == found(board('<a href="view.do?no=7">Exam dates</a>'))


def test_notices_that_open_by_script_are_told_apart_by_it():
    harvest = found(
        board("<a href='javascript:view(7)'>Lost and found</a>", "<a href=# onclick='view(8)'>Lost and found</a>")
    )
    assert [(each.url, each.guid) for each in harvest.findings] == [("", "javascript:view(7)"), ("", "#view(8)")]


def test_words_filter_the_notices():
    assert found(board(NOTICE), exclude=["장학"]).findings == []


def test_one_blank_item_costs_only_itself():
    harvest = found("<li><a href=/1>One</a><li><img src=x>", "li")
    assert len(harvest.findings) == 1 and "1 part has no text" in sentence(harvest.problems[0])


@pytest.mark.parametrize(("selector", "words"), [("td[", "not a CSS selector"), ("i", "more than 1000")])
def test_a_wrong_selector_is_named(selector, words):
    with fails_saying(words):
        found("<i>x</i>" * 1001, selector)


@pytest.fixture
def read(read_source):
    return partial(read_source, plugin, selector="table.board tr")


async def test_only_the_first_page_is_read_and_links_resolve_against_it(site, read):
    harvest = await read(url=site.serve("/board/list.do", Answer(board(NOTICE))) + "?key=a-secret-key")
    assert harvest.findings[0].url == f"{site.url}/board/list.do?mode=view&no=7"
    assert len(site.visits) == 1


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (Answer("<form>Sign in</form>"), "need a sign-in"),
        (Answer(""), "finds no text"),
        (Answer(status=401), "access was refused"),
        (Answer(status=429), "too many requests"),
    ],
)
async def test_a_page_without_the_board_is_not_an_empty_board(site, read, answer, words):
    with fails_saying(words):
        await read(url=site.serve("/", answer))
