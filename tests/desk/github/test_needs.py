from datetime import timedelta

import pytest

from dawnpost.core.people import DESK
from dawnpost.desk.github import work
from dawnpost.desk.panels import today
from dawnpost.desk.search import finding
from dawnpost.desk.today import duties
from tests.standins.discord import MEMBER, OWNER
from tests.standins.github import GitHub
from tests.support.desks import A_MEMBER, THE_OWNER
from tests.support.failures import sentence
from tests.support.github import PEOPLE, poll

ELSEWHERE = {"id": 9, "number": 9, "title": "Secret plan", "html_url": "https://github.com/other/side/pull/9"}


async def needs(desk, viewer):
    due = await duties.until(desk, viewer, desk.today())
    return [(each.task, each.title.split()[0], *each.people) for each in due.now + due.assigned]


async def test_each_sees_what_needs_them_and_the_shared_view_says_whose_it_is(make_desk, hub, clock):
    desk, days_ago = await make_desk(hub.settings("reviews = true") + PEOPLE), clock() - timedelta(days=4)
    hub.elsewhere = [hub.pull(1, "Old", "mina", days_ago, ["dana", "stranger"])]
    for number in (2, 3, 4):
        hub.pull(number, "New", "mina", clock() + timedelta(seconds=number))
    hub.review(2, "dana", "APPROVED", clock())
    hub.run(3, "failure")
    hub.pull(5, "Unfinished", "mina", days_ago, ["dana"], draft=True)
    hub.pull(6, "An outsider's", "stranger", days_ago)
    hub.issue(7, "Audit", "dana", days_ago, ["mina"])
    await poll(desk, clock)
    own = [("approved", "api#2"), ("failing", "api#3"), ("issue", "api#7")]
    assert await needs(desk, OWNER) == [("review", "api#1")]
    assert await needs(desk, MEMBER) == [("waiting", "api#1"), *own]
    assert await needs(desk, DESK) == [("review", "api#1", OWNER), *((*each, MEMBER) for each in own)]
    for language, words in (("en", "Waiting 4 days: api#1"), ("ko", "CI 실패 api#3")):
        assert words in (await today.panel(desk.reading_as(language, None), A_MEMBER)).as_text({})

    key = (await duties.until(desk, DESK, desk.today())).now[0].key
    await duties.snooze(desk, A_MEMBER, key, 1)
    assert ("review", "api#1", OWNER) in await needs(desk, DESK)
    await duties.snooze(desk, THE_OWNER, key, None)
    assert await needs(desk, OWNER) == []
    hub.pulls[1]["head"]["sha"] = "b" * 40
    await poll(desk, clock)
    assert await needs(desk, OWNER) == [("review", "api#1")]


@pytest.mark.parametrize(
    ("login", "more", "team", "seen_by"),
    [
        ("mina", "", True, [MEMBER]),
        ("unlisted", "", True, [OWNER]),
        ("unlisted", f"owner = {MEMBER}", True, [MEMBER]),
        ("unlisted", "", False, [DESK, OWNER, MEMBER]),
    ],
)
async def test_the_token_s_own_reviews_are_its_holder_s_alone(make_desk, site, clock, login, more, team, seen_by):
    hub = GitHub(site, login=login)
    hub.elsewhere = [ELSEWHERE]
    desk = await make_desk(hub.settings(f"reviews = true\n{more}") + PEOPLE, team=team)
    for _ in range(2):
        await poll(desk, clock)
        for viewer in (DESK, OWNER, MEMBER):
            found = await needs(desk, viewer), await finding.search(desk, viewer, "secret plan")
            assert list(map(bool, found)) == [viewer in seen_by] * 2


async def test_reviews_come_from_the_repositories_of_ci_once_the_team_has_logins(make_desk, hub, clock):
    desk = await make_desk(hub.settings("reviews = true").replace("repositories =", "ci =") + PEOPLE)
    hub.pull(1, "Fix", "dana", clock(), ["mina"])
    await poll(desk, clock)
    assert [each.fact.title for each in await work.open_pulls(desk, MEMBER)] == ["Fix"]


@pytest.mark.parametrize(("keys", "logins"), [("reviews = true", 0), ("reviews = true", 1), ("", 2)])
async def test_a_repository_that_only_has_a_ci_tile_shows_no_titles(make_desk, hub, clock, site, keys, logins):
    people = "[[people]]".join(PEOPLE.split("[[people]]")[: logins + 1])
    desk = await make_desk(hub.settings(keys).replace("repositories =", "ci =") + people)
    hub.pull(1, "Secret plan", "dana", clock(), ["mina"])
    await poll(desk, clock)
    assert not (await needs(desk, DESK) or await finding.search(desk, MEMBER, "secret plan"))
    assert not any(visit.path.endswith("/pulls") for visit in site.visits)


async def test_a_request_to_a_github_team_reaches_its_members_but_not_the_author(make_desk, hub, clock, site):
    desk = await make_desk(hub.settings() + PEOPLE)
    for number in (1, 2):
        hub.pull(number, "Fix", "dana", clock(), requested_teams=[{"name": "Back end", "slug": "back-end"}])
    state = await poll(desk, clock)
    assert "back-end" in sentence(state.problems[0]) and await needs(desk, DESK) == []

    hub.team("back-end", ["dana", "mina", "stranger"])
    site.visits.clear()
    assert (await poll(desk, clock)).status == "ok"
    assert sum(visit.path.endswith("/members") for visit in site.visits) == 1
    assert sorted(await needs(desk, DESK)) == [("review", "api#1", MEMBER), ("review", "api#2", MEMBER)]
    hub.review(1, "mina", "APPROVED", clock())
    await poll(desk, clock)
    assert await needs(desk, MEMBER) == [("review", "api#2")]
