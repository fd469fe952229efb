from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dawnpost.core.github import MOST_TICKETS, named_tickets
from dawnpost.core.people import DESK
from dawnpost.desk.github import work
from dawnpost.desk.search import finding
from dawnpost.plugins.github import team
from tests.standins.discord import MEMBER, OWNER
from tests.standins.site import Answer
from tests.support.failures import fails_saying, sentence
from tests.support.github import PEOPLE, poll


@pytest.fixture
async def desk(make_desk, hub):
    return await make_desk(hub.settings() + PEOPLE)


async def only_pull(desk):
    [found] = await work.open_pulls(desk, DESK)
    return found.fact


async def test_what_each_member_merged_outlasts_later_pages(desk, hub, clock, site):
    began = clock() - timedelta(days=7)
    for number in range(1, 121):
        hub.pull(number, "Fix", ("mina", "stranger")[number % 2], began)
        hub.merge(number, began + timedelta(minutes=number))
    hub.pull(121, "Abandoned", "mina", began, state="closed")
    assert (await poll(desk, clock)).status == "ok"
    hub.pull(122, "Newest", "dana", clock())
    hub.merge(122, clock())
    site.visits.clear()
    await poll(desk, clock)
    assert not any("page" in visit.query for visit in site.visits)
    assert len(await work.merged(desk, DESK, began, clock())) == 121
    own = await work.merged(desk, DESK, began, began + timedelta(minutes=5), by=MEMBER)
    assert [each.fact.label for each in own] == ["api#2 Fix", "api#4 Fix"]
    assert [each.fact.name for each in await work.merged(desk, DESK, began, clock(), by=OWNER)] == ["api#122"]
    assert await work.open_pulls(desk, DESK) == []


async def test_only_what_changed_is_asked_about_also_after_a_restart(make_desk, desk, hub, clock, site):
    for number in range(1, 6):
        hub.pull(number, "Fix", "mina", clock(), ["dana"])
        hub.run(number, None)
    await poll(desk, clock)
    desk = await make_desk(hub.settings() + PEOPLE)
    site.visits.clear()
    await poll(desk, clock)
    assert len(site.visits) == 6 and all("If-None-Match" in visit.headers for visit in site.visits)
    hub.run(2, "failure")
    hub.review(3, "dana", "APPROVED", clock())
    site.visits.clear()
    await poll(desk, clock)
    assert len(site.visits) == 8
    found = {each.fact.number: (each.fact.ci, each.fact.review) for each in await work.open_pulls(desk, DESK)}
    assert [found[1], found[2], found[3]] == [("pending", "none"), ("failing", "none"), ("pending", "approved")]


@pytest.mark.parametrize(
    ("reviews", "asked_again", "verdict"),
    [
        (["a APPROVED", "a COMMENTED"], [], "approved"),
        (["a APPROVED", "b CHANGES_REQUESTED"], [], "changes_requested"),
        (["a CHANGES_REQUESTED", "a APPROVED"], [], "approved"),
        (["a APPROVED", "b CHANGES_REQUESTED"], ["b"], "none"),
        (["a DISMISSED"], [], "none"),
    ],
)
async def test_each_reviewer_s_last_verdict_counts(desk, hub, clock, reviews, asked_again, verdict):
    hub.pull(1, "Fix", "mina", clock())
    for review in reviews:
        hub.review(1, *review.split(), clock())
    hub.pulls[1]["requested_reviewers"] = [{"login": login} for login in asked_again]
    await poll(desk, clock)
    assert (await only_pull(desk)).review == verdict


async def test_a_missing_endpoint_is_a_stated_gap_and_is_not_asked_again_that_day(desk, hub, clock, site):
    clock.advance(hours=3)
    hub.pull(1, "Fix", "mina", clock(), ["dana"])
    hub.pull(2, None, "mina", clock())
    for path in ("pulls/1/reviews", "actions/runs", "issues"):
        site.serve(f"{hub.root}/{path}", Answer(status=404))
    await poll(desk, clock)
    state, pull = await poll(desk, clock), await only_pull(desk)
    said = " ".join(map(sentence, state.problems))
    assert state.status == "partial" and (pull.review, pull.ci, pull.reviewers) == ("unknown", "unknown", ("dana",))
    assert all(words in said for words in ("the reviews of pull", "the CI of pull", "acme/api/issues", "skipped"))
    assert sum(visit.path.endswith("/reviews") for visit in site.visits) == 1


async def test_what_there_was_no_time_for_is_read_next_time(desk, hub, clock, monkeypatch):
    hub.pull(1, "Fix", "mina", clock())
    with monkeypatch.context() as patched:
        patched.setattr(team, "LOOKING_SECONDS", -1)
        assert "not read yet" in sentence((await poll(desk, clock)).problems[0])
    assert (await poll(desk, clock)).status == "ok" and (await only_pull(desk)).review == "none"


@pytest.mark.parametrize(("keys", "words"), [('template = "bugs"', "bugs"), ('issue_label = "a,b"', "one label")])
async def test_settings_that_could_make_no_ticket_are_refused(make_desk, hub, keys, words):
    with fails_saying(words):
        await make_desk(hub.settings(keys))


async def test_pull_requests_and_issues_are_found_by_a_search(desk, hub, clock):
    hub.pull(412, "Retry uploads", "mina", clock())
    hub.issue(377, "Audit log retention", "dana", clock(), ["mina"])
    await poll(desk, clock)
    for words, kind in (("uploads", "pull"), ("api#412", "pull"), ("audit log", "issue")):
        assert [hit.kind for hit in await finding.best(desk, MEMBER, words, 5)] == [kind]


@pytest.mark.parametrize(
    ("text", "closes", "mentions"),
    [
        ("Fix login (DP-14), closes dp-15.", (14, 15), ()),
        ("mina/dp-14-login", (14,), ()),
        ("DP-14를 고칩니다. DP-3 참고", (14,), (3,)),
        ("Fixes DP-2. Part of DP-3, DP-4 and DP-5", (2,), (3, 4, 5)),
        ("Fixes #14, ticket #15, UDP-53, dp-1.2, DP-0, DP-7a", (), ()),
        ("Follow-up to DP-1; unblocks DP-2", (), (1, 2)),
        ("DP-1 part 2, partial fix for DP-2", (), (1, 2)),
    ],
)
def test_the_tickets_that_a_title_names(text, closes, mentions):
    assert named_tickets(text) == (closes, mentions)


@pytest.mark.parametrize(
    ("text", "closes", "mentions"),
    [
        ("<!-- such as DP-1 -->\n```\nDP-2\n```\n> DP-3\nDP-4", (4,), ()),
        ("DP-1\r\n\r\nThe rest is left for DP-2.", (1,), (2,)),
        ("DP-2 will do the rest. Fixes DP-1, DP-3 and DP-4", (1, 3, 4), (2,)),
        ("**Ticket:** DP-1\n## Related\n- DP-2\nRelated ticket: DP-3", (1,), (2, 3)),
        ("This doesn't fix DP-1, partly fixes DP-2, and the next will close DP-3", (), (1, 2, 3)),
        ("Found while on DP-1, like https://other.example/browse/DP-2", (), (1, 2)),
        ("DP-1을 해결합니다. 나머지는 DP-2에서 하고, DP-3 해결하지 않음, DP-4 수정 예정", (1,), (2, 3, 4)),
    ],
)
def test_a_description_finishes_only_the_tickets_that_it_says_it_does(text, closes, mentions):
    assert named_tickets("Login", "work", text) == (closes, mentions)


@given(st.lists(st.sampled_from(["DP-", "dp-", "1", "27", "#", " ", "see ", "<!--", "-->", "```", "\n", ">", "참고"])))
def test_any_text_names_few_tickets_and_each_once(pieces):
    named = sum(named_tickets("", "", "".join(pieces)), ())
    assert len(set(named)) == len(named) <= MOST_TICKETS and all(f"dp-{n}" in "".join(pieces).lower() for n in named)
