"""Sources as they really answer: limits, sites that name a feed, and the desk's token. All of it is on loopback."""

import time
from datetime import timedelta

import pytest

from dawnpost.core.people import DESK
from dawnpost.desk.sources import added_sources, source_edits, sources
from dawnpost.desk.sources.source_edits import Draft
from dawnpost.desk.today import duties
from dawnpost.plugins import addresses
from dawnpost.plugins.github.api import API_URL
from dawnpost.plugins.web import Web
from tests.standins.calendars import calendar
from tests.standins.discord import OWNER
from tests.standins.schools import PLANNER, planner_item
from tests.standins.site import Answer, redirect
from tests.support.desks import A_MEMBER, entry
from tests.support.failures import fails_saying, sentence

FEED = "<rss><channel><item><title>First post</title></item></channel></rss>"


async def states(desk):
    return await sources.states(desk, desk.settings.sources)


async def refreshed(desk):
    await sources.refresh(desk, desk.settings.sources)
    return await states(desk)


async def test_a_sources_own_agent_is_sent_by_it_alone(site, make_desk):
    outlook = site.serve("/owa/calendar/x/calendar.ics", Answer(calendar()))
    tables = entry("sources", "work", "calendar", url=outlook, user_agent="Mine/1")
    await refreshed(await make_desk(tables + entry("sources", "news", "feed", url=site.serve("/f", Answer(FEED)))))
    assert sorted(visit.headers["User-Agent"][:12] for visit in site.visits) == ["Mine/1", "Mozilla/5.0 "]
    with fails_saying("ASCII"):
        await make_desk(entry("sources", "work", "calendar", url=outlook, user_agent="브라우저"))


@pytest.mark.parametrize("status", [429, 503])
async def test_retry_after_holds_through_refreshes_and_a_restart(site, make_desk, clock, status):
    url = site.serve("/f", Answer(status=status, headers={"Retry-After": "7200"}), Answer(FEED))
    tables = entry("sources", "news", "feed", url=url)
    await refreshed(await make_desk(tables))
    clock.advance(minutes=119)
    desk = await make_desk(tables)
    await sources.refresh_stale(desk)
    [state] = await refreshed(desk)
    assert len(site.visits) == 1 and "pause until" in sentence(state.problems[0])
    clock.advance(minutes=1)
    await sources.refresh_stale(desk)
    assert (await states(desk))[0].status == "ok"


def one_a_minute(site, clock, announced):
    """Three feeds on a host that answers once a minute. Reddit announces that in its `X-RateLimit` headers."""
    served = []

    def answer(visit):
        headers = {"x-ratelimit-remaining": "0.0", "x-ratelimit-reset": "60"} if announced else {}
        if served and clock() < served[-1][1] + timedelta(minutes=1):
            return Answer(status=429, headers=headers)
        served.append((visit.path, clock()))
        return Answer(FEED, headers=headers)

    return "".join(entry("sources", name, "feed", url=site.serve(f"/{name}", answer)) for name in "abc"), served


@pytest.mark.parametrize("announced", [True, False])
async def test_feeds_take_turns_when_each_refresh_is_a_new_process(site, make_desk, clock, announced):
    tables, served = one_a_minute(site, clock, announced)
    for _ in range(6):
        await refreshed(await make_desk(tables))
        clock.advance(days=1)
    assert sorted(path for path, _ in served) == ["/a", "/a", "/b", "/b", "/c", "/c"]


async def test_a_running_desk_reads_them_all_in_minutes_and_then_rests(site, make_desk, clock):
    tables, served = one_a_minute(site, clock, announced=True)
    desk = await make_desk(tables)
    for _ in range(10):
        await sources.refresh_stale(desk)
        clock.advance(minutes=1)
    assert sorted(path for path, _ in served) == ["/a", "/b", "/c"]
    assert [state.status for state in await refreshed(desk)] == ["ok"] * 3


async def test_a_host_that_always_refuses_is_asked_ever_less(site, make_desk, clock):
    desk = await make_desk(entry("sources", "news", "feed", url=site.serve("/f", Answer(status=429))))
    for _ in range(30):
        await sources.refresh_stale(desk)
        clock.advance(minutes=1)
    assert len(site.visits) == 5


async def test_an_address_that_is_always_refused_does_not_hold_up_the_rest(site, make_desk, clock):
    tables = entry("sources", "bad", "feed", url=site.serve("/bad", Answer(status=429)))
    desk = await make_desk(tables + entry("sources", "good", "feed", url=site.serve("/good", Answer(FEED))))
    for _ in range(3):
        await refreshed(desk)
        clock.advance(minutes=30)
    assert sum(visit.path == "/good" for visit in site.visits) >= 2


async def test_a_short_pause_is_waited_out(site, make_desk):
    free_at = [0]

    def answer(_visit):
        if time.monotonic() < free_at[0]:
            return Answer(status=429, headers={"Retry-After": "0.3"})
        free_at[0] = time.monotonic() + 0.25
        return Answer(FEED)

    desk = await make_desk("".join(entry("sources", n, "feed", url=site.serve(f"/{n}", answer)) for n in "abc"))
    assert [state.status for state in await refreshed(desk)] == ["ok"] * 3


def page(href, body=""):
    comments = '<link rel="alternate" type="application/rss+xml" href="/comments/feed">'
    return Answer(
        f'<!doctype html><html>{comments}<link REL=Alternate type="application/atom+xml" href="{href}">{body}'
    )


async def test_a_sites_feed_is_followed_remembered_and_found_again(site, make_desk):
    site.serve("/blog/a.xml", Answer(FEED, etag='"1"'), Answer(FEED, etag='"1"'), Answer(status=404))
    site.serve("/b.xml", Answer(FEED))
    desk = await make_desk(entry("sources", "blog", "feed", url=site.serve("/blog/", page("a.xml"), page("/b.xml"))))
    assert [(await refreshed(desk))[0].status for _ in range(3)] == ["ok"] * 3
    assert [visit.path for visit in site.visits] == ["/blog/", *["/blog/a.xml"] * 3, "/blog/", "/b.xml"]


@pytest.mark.parametrize("answers", [(Answer(FEED), page("/all.xml")), (redirect("/login"),)])
async def test_an_error_or_sign_in_page_does_not_change_the_feed(site, make_desk, answers):
    site.serve("/all.xml", Answer(FEED))
    site.serve("/login", page("/all.xml", "<input type=password>"))
    desk = await make_desk(entry("sources", "mine", "feed", url=site.serve("/mine.xml", *answers)))
    await refreshed(desk)
    assert "not an RSS" in sentence((await refreshed(desk))[0].problems[0])


async def test_the_feed_that_an_added_site_names_must_be_public(site, desk, monkeypatch):
    monkeypatch.setattr(addresses, "is_public", lambda _: not site.visits)
    address = site.serve("/", page(site.serve("/inside.xml", Answer(FEED))))
    with fails_saying("public"):
        await source_edits.add(desk, A_MEMBER, Draft(kind="feed", address=address))
    assert [visit.path for visit in site.visits] == ["/"]


@pytest.mark.parametrize(("language", "name"), [("en", "Peer review: Essay_1"), ("ko", "동료 평가: Essay_1")])
async def test_a_peer_review_is_named_and_done_when_canvas_says_so(site, make_desk, language, name):
    def review(number, state):
        item = planner_item(number, "Essay_1", kind="assessment_request") | {"submissions": False}
        return item | {"plannable": {"id": number, "title": "Essay_1", "workflow_state": state}}

    site.serve(PLANNER, Answer([planner_item(7, "Essay_1"), review(1, "completed"), review(2, "assigned")]))
    desk = await make_desk(entry("sources", "uni", "canvas", url=site.url, token="t", shared=True), language=language)
    await refreshed(desk)
    found = {(each.fact.title, each.fact.submission) for each in await duties.all_deadlines(desk, DESK, desk.today())}
    assert found == {("Essay_1", "not_submitted"), (name, "submitted"), (name, "not_submitted")}


@pytest.fixture
def github(site, public, monkeypatch):
    """Puts the test's server in GitHub's place. Gives a function that serves a repository and returns its draft."""
    request = Web.request
    monkeypatch.setattr(
        Web, "request", lambda web, how, url, **more: request(web, how, url.replace(API_URL, site.url), **more)
    )

    def serve(name, private=False, through=lambda visit, answer: answer):
        record = {"id": sum(name.encode()), "full_name": name, "html_url": f"https://git.example/{name}"}
        site.serve(f"/repos/{name}", lambda visit: through(visit, Answer(record | {"private": private})))
        site.serve(f"/repos/{name}/releases/latest", lambda visit: through(visit, Answer({"tag_name": "v1"})))
        return Draft(kind="repository", address=name)

    return serve


@pytest.mark.parametrize(
    ("keys", "environ", "sent"),
    [
        ({"token": "desk"}, {}, "Bearer desk"),
        ({}, {"GITHUB_TOKEN": "desk"}, "Bearer desk"),
        ({"token": "desk", "private_to": OWNER}, {"GITHUB_TOKEN": "desk"}, None),
        ({"token": "desk", "api_url": "http://127.0.0.1/api/v3"}, {"GITHUB_TOKEN": "desk"}, None),
    ],
)
async def test_an_added_repository_uses_the_desks_token(site, github, make_desk, keys, environ, sent):
    desk = await make_desk(entry("sources", "tools", "github", search="x", **keys), environ=environ)
    await source_edits.add(desk, A_MEMBER, github("a/b"))
    assert {visit.headers.get("Authorization") for visit in site.visits} == {sent}


async def test_the_token_never_shows_a_private_repository(site, github, make_desk):
    desk = await make_desk(environ={"GITHUB_TOKEN": "desk"})
    await source_edits.add(desk, A_MEMBER, github("a/b"))
    github("a/b", private=True)
    site.visits.clear()
    assert "no public repository" in sentence((await refreshed(desk))[0].problems[0])
    for draft in (github("a/secret", private=True), Draft(kind="repository", address="a/missing")):
        with fails_saying("no public repository"):
            await source_edits.add(desk, A_MEMBER, draft)
    assert not any("releases" in visit.path for visit in site.visits)


async def test_an_expired_token_does_not_stop_what_is_public(github, make_desk):
    draft = github("a/b", through=lambda visit, good: Answer(status=401) if "Authorization" in visit.headers else good)
    tried = await source_edits.add(await make_desk(environ={"GITHUB_TOKEN": "old"}), A_MEMBER, draft)
    assert tried.state.status == "ok"


async def test_without_a_token_repositories_share_the_limit_and_never_pass_it(github, desk, clock):
    left = [12]

    def counted(_visit, answer):
        left[0] -= 1
        answer.headers = {"x-ratelimit-remaining": str(left[0]), "x-ratelimit-reset": f"{clock().timestamp() + 3600}"}
        return answer

    for number in range(6):
        await source_edits.add(desk, A_MEMBER, github(f"a/{number}", through=counted))
    added_at = clock()
    for _ in range(2):
        clock.advance(hours=1)
        left[0] = 3
        await sources.refresh_stale(desk)
        assert left == [0]
    assert all(state.as_of > added_at for state in await states(desk))


@pytest.mark.parametrize("announced", [True, False])
@pytest.mark.parametrize("added", [True, False])
async def test_a_site_on_a_host_that_answers_once_a_minute_reaches_its_feed(
    site, make_desk, clock, public, announced, added
):
    answers, served = {"/": page("/a.xml"), "/a.xml": Answer(FEED)}, []

    def answer(visit):
        headers = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": "60"} if announced else {}
        if served and clock() < served[-1] + timedelta(minutes=1):
            return Answer(status=429, headers=headers)
        served.append(clock())
        good = answers.get(visit.path, Answer(status=404))
        return Answer(good.body, good.status, headers)

    async def titles_after(minutes):
        for _ in range(minutes // 2):
            desk = await make_desk(tables)
            await added_sources.load(desk)
            await sources.refresh_stale(desk)
            clock.advance(minutes=2)
        assert (await states(desk))[0].status == "ok"
        return [title for (title,) in await desk.db.read.rows("SELECT title FROM candidates ORDER BY id")]

    url, *_ = (site.serve(path, answer) for path in ("/", "/a.xml", "/b.xml"))
    tables = "" if added else entry("sources", "blog", "feed", url=url)
    if added:
        await source_edits.add(await make_desk(), A_MEMBER, Draft(kind="feed", address=url))
    assert await titles_after(4) == ["First post"]

    answers = {"/": page("/b.xml"), "/b.xml": Answer(FEED.replace("First", "Second"))}
    clock.advance(days=1)
    assert await titles_after(8) == ["First post", "Second post"]
