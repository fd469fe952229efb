from functools import partial

import pytest

from dawnpost.plugins.sources.canvas import plugin
from tests.standins.schools import PLANNER, planner_item
from tests.standins.site import Answer
from tests.support.failures import fails_saying, sentence


@pytest.fixture
def read(site, read_source):
    return partial(read_source, plugin, url=site.url, token="canvas-token")


@pytest.mark.parametrize(
    ("flags", "submission", "settled"),
    [
        ({}, "not_submitted", False),
        ({"submitted": None}, "not_submitted", False),
        ({"submitted": True, "late": True}, "submitted", False),
        ({"submitted": True, "graded": True, "redo_request": True}, "not_submitted", False),
        ({"graded": True, "missing": True}, "not_submitted", False),
        ({"graded": True}, "unknown", True),
        ({"excused": True}, "unknown", True),
    ],
)
async def test_the_state_is_canvas_s_own(site, read, flags, submission, settled):
    site.serve(PLANNER, Answer([planner_item(7, "HW 3", **flags)]))
    [work] = (await read()).deadlines
    assert (work.submission, work.settled) == (submission, settled)
    assert (work.title, work.course, work.due.iso()) == ("HW 3", "Algorithms", "2026-03-09T14:59:00+00:00")
    assert work.url == f"{site.url}/courses/1/assignments/7"


async def test_what_takes_no_submission_is_unknown_and_notices_are_no_deadlines(site, read):
    page = planner_item(1, "Read this", kind="wiki_page") | {"submissions": False}
    ticked = planner_item(2, "On paper") | {"planner_override": {"marked_complete": True}}
    site.serve(PLANNER, Answer([page, ticked, planner_item(3, "Welcome", kind="announcement")]))
    found = [(work.submission, work.settled) for work in (await read()).deadlines]
    assert found == [("unknown", False), ("not_submitted", True)]


async def test_it_follows_the_pages_with_the_token_in_a_header(site, read):
    link = {
        "Link": f'<{site.url}{PLANNER}?page=first>; rel="current",<{site.url}{PLANNER}?page=bookmark:x>; rel="next"'
    }
    site.serve(PLANNER, Answer([planner_item(1, "One")], headers=link), Answer([planner_item(2, "Two")]))
    assert [work.title for work in (await read()).deadlines] == ["One", "Two"]
    first, second = site.visits
    assert first.query == {"start_date": "2025-03-09T00:00:00Z", "end_date": "2026-03-17T00:00:00Z", "per_page": "100"}
    assert (second.query, second.headers["Authorization"]) == ({"page": "bookmark:x"}, "Bearer canvas-token")


async def test_a_later_page_that_fails_fails_the_read(site, read):
    link = {"Link": f'<{site.url}{PLANNER}?page=2>; rel="next"'}
    site.serve(PLANNER, Answer([planner_item(1, "One")], headers=link), Answer(status=503))
    with fails_saying("HTTP 503"):
        await read()


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (Answer({"errors": [{"message": "Expired access token."}]}, 401), "may have expired"),
        (Answer("403 Forbidden (Rate Limit Exceeded)", 403), "too many requests"),
        (Answer(status=429), "too many requests"),
        (Answer("<html>Sign in</html>"), "sign-in page"),
        (Answer(""), "empty"),
        (Answer({"status": "ok"}), "not what Canvas gives"),
    ],
)
async def test_a_refusal_names_its_cause(site, read, answer, words):
    site.serve(PLANNER, answer)
    with fails_saying(words):
        await read()


async def test_an_empty_planner_is_whole(site, read):
    site.serve(PLANNER, Answer([]))
    harvest = await read()
    assert harvest.deadlines == harvest.problems == []


@pytest.mark.parametrize("bad", [None, planner_item(2, "Undated", due="soon"), planner_item(2, None)])
async def test_one_bad_record_costs_only_itself(site, read, bad):
    site.serve(PLANNER, Answer([bad, planner_item(1, "One")]))
    harvest = await read()
    assert [work.title for work in harvest.deadlines] == ["One"]
    assert list(map(sentence, harvest.problems)) == ["1 damaged record was skipped"]


@pytest.mark.parametrize("pasted", ["/", "/api/v1", "/courses/12/assignments", "/?login_success=1"])
async def test_any_page_of_the_site_will_do_as_its_address(site, read, pasted):
    site.serve(PLANNER, Answer([planner_item(1, "One")]))
    assert len((await read(url=site.url + pasted)).deadlines) == 1
