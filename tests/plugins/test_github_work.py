from functools import partial

import pytest

from dawnpost.plugins.sources.github import plugin
from tests.standins.site import Answer
from tests.support.failures import fails_saying, sentence

SEARCH, RUNS = "/search/issues", "/repos/a/api/actions/runs"


@pytest.fixture
def read(site, read_source):
    return partial(read_source, plugin, api_url=site.url, token="github-token")


def issue(number, kind="issues"):
    return {"id": number, "number": number, "title": "Fix", "html_url": f"https://git.example/a/api/{kind}/{number}"}


def run(number, conclusion, workflow="tests", **more):
    status = "completed" if conclusion else "in_progress"
    known = {"id": number, "name": workflow, "head_sha": "abc", "head_branch": "trunk", "event": "push"}
    return known | {"status": status, "conclusion": conclusion} | more


def with_runs(site, *answers):
    site.serve(
        "/repos/a/api", Answer({"id": 1, "full_name": "a/api", "html_url": "", "default_branch": "trunk"}, etag="r")
    )
    site.serve("/repos/a/api/branches/trunk", Answer({"commit": {"sha": "abc"}}))
    site.serve(RUNS, *answers)


async def test_reviews_and_issues_are_those_of_the_token_s_user(site, read):
    def search(visit):
        asked = set(visit.query["q"].split())
        reviews = {"is:open", "is:pr", "review-requested:@me"} <= asked
        assert reviews or {"is:open", "is:issue", "assignee:@me"} <= asked
        return Answer({"items": [issue(1, "pull") if reviews else issue(2)]})

    site.serve(SEARCH, search)
    harvest = await read(reviews=True, issues=True)
    assert [(task.kind, task.title) for task in harvest.tasks] == [("review", "api#1 Fix"), ("issue", "api#2 Fix")]
    with fails_saying("give a token"):
        await read(reviews=True, token="")


async def test_issues_are_paged_and_one_bad_record_costs_only_itself(site, read):
    link = {"Link": f'<{site.url}{SEARCH}?page=2>; rel="next"'}
    site.serve(
        SEARCH, Answer({"items": [issue(1), {"id": "?"}]}, headers=link), Answer({"items": [issue(1), issue(2)]})
    )
    harvest = await read(issues=True)
    assert [task.title for task in harvest.tasks] == ["api#1 Fix", "api#2 Fix"]
    assert "1 damaged" in sentence(harvest.problems[0])


async def test_nothing_waiting_is_whole(site, read):
    site.serve(SEARCH, Answer({"total_count": 0, "items": []}))
    harvest = await read(reviews=True)
    assert harvest.tasks == harvest.problems == []


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (Answer({"message": "Bad credentials"}, 401), "may have expired"),
        (Answer({}, 403, {"x-ratelimit-remaining": "0"}), "rate limit"),
        (Answer(""), "empty"),
    ],
)
async def test_a_refusal_names_its_cause(site, read, answer, words):
    site.serve(SEARCH, answer)
    with fails_saying(words):
        await read(reviews=True)


@pytest.mark.parametrize(
    ("runs", "state", "text"),
    [
        ([run(1, "success"), run(2, "timed_out", "lint"), run(3, None, "docs")], "failing", "trunk: lint"),
        ([run(2, "success"), run(1, "failure"), run(3, "skipped", "docs")], "ok", "trunk"),
        ([run(1, "success"), run(2, "failure", head_branch="other")], "ok", "trunk"),
        ([run(1, "success"), run(2, None, "docs")], "pending", "trunk"),
        ([run(1, "cancelled")], "unknown", "trunk"),
        ([], "unknown", "trunk"),
    ],
)
async def test_ci_is_the_latest_run_of_each_workflow_on_the_default_branch(site, read, runs, state, text):
    with_runs(site, Answer({"workflow_runs": runs}))
    [tile] = (await read(ci=["a/api"])).tiles
    assert (tile.title, tile.state, tile.text) == ("CI a/api", state, text)
    assert site.visits[-1].query["head_sha"] == "abc"


async def test_a_failure_on_a_later_page_of_runs_counts(site, read):
    link = {"Link": f'<{site.url}{RUNS}?page=2>; rel="next"'}
    pages = [run(2, "success")], [run(1, "failure", "lint")]
    with_runs(site, Answer({"workflow_runs": pages[0]}, headers=link), Answer({"workflow_runs": pages[1]}))
    assert (await read(ci=["a/api"])).tiles[0].state == "failing"


async def test_a_part_that_fails_keeps_its_last_result(site, read):
    with_runs(site, Answer({"workflow_runs": [run(1, "failure")]}), Answer(status=503))
    keys = {"ci": ["a/api"], "releases": ["a/api"]}
    harvest = await read(await read(**keys), **keys)
    assert [tile.state for tile in harvest.tiles] == ["failing"]
    assert list(map(sentence, harvest.problems)) == ["CI a/api: HTTP 503"]
