"""Every address here is the test's own loopback server. `public` makes it pass for one on the internet."""

import pytest

from dawnpost.core.secrets import redact
from dawnpost.desk.sources import added_sources, source_edits, sources
from dawnpost.desk.sources.source_edits import Draft
from dawnpost.plugins.github.api import API_URL
from dawnpost.plugins.web import Web
from tests.standins.calendars import calendar, event
from tests.standins.discord import MEMBER, ROLE_MEMBER
from tests.standins.site import Answer
from tests.support.desks import A_MEMBER, THE_OWNER
from tests.support.failures import fails_saying
from tests.support.mornings import brief

SECRET = "/private-0123456789abcdef0123/basic.ics"
FEED = Answer("<rss><channel><item><title>First post</title></item></channel></rss>")
CALENDAR = Answer(calendar(event("DTSTART:20260309T050000Z", title="Dentist")))


async def test_a_calendar_starts_private_and_its_address_is_never_shown(site, public, start_bot, discord):
    service = await start_bot()
    added = await discord.slash(
        "source add", kind="calendar", address=site.serve(SECRET, CALENDAR), name="mine", user=MEMBER
    )
    await service.tick()
    own, others = [await discord.slash("source list", **who) for who in ({"user": MEMBER}, {})]

    assert added.ephemeral and "with 1 event. Only you see it" in added.text
    assert "mine" in own.text and "mine" not in others.text
    assert "Dentist" in (await discord.slash("brief", user=MEMBER)).text
    assert "Dentist" not in (await discord.slash("brief")).text + discord.pins()[0].text
    assert SECRET not in added.text + own.text


async def test_a_feed_is_shared_outlives_a_restart_and_is_removed_by_who_added_it(site, public, start_bot, discord):
    await start_bot()
    await discord.slash("source add", kind="feed", address=site.serve("/feed", FEED), name="소식" * 20, user=MEMBER)
    await start_bot()
    assert "First post" in (await discord.slash("brief")).text
    assert "someone else" in (await discord.slash("source remove", source="소식" * 20, user=ROLE_MEMBER)).text

    removed = await discord.click(await discord.slash("source list", user=MEMBER), "Remove", user=MEMBER)
    assert "Removed" in removed.text and "No sources yet" in removed.text


async def test_a_repository_is_added_from_its_pasted_address(site, public, desk, monkeypatch):
    request = Web.request
    monkeypatch.setattr(
        Web, "request", lambda web, how, url, **more: request(web, how, site.url + url.removeprefix(API_URL), **more)
    )
    site.serve("/repos/a/b", Answer({"id": 1, "full_name": "a/b", "html_url": "https://git.example/a/b"}))
    site.serve("/repos/a/b/releases/latest", Answer({"tag_name": "v1"}))
    tried = await source_edits.add(desk, A_MEMBER, Draft(kind="repository", address="https://github.com/a/b.git"))
    assert (tried.source.name, tried.harvest.findings[0].tracked) == ("a/b", {"version": "v1"})


async def test_what_cannot_be_read_is_not_saved(site, public, desk):
    with fails_saying("sign-in page"):
        await source_edits.add(desk, A_MEMBER, Draft(kind="feed", address=site.serve("/", Answer("<html>Sign in"))))
    await added_sources.load(desk)
    assert desk.settings.sources == ()


async def test_an_address_that_is_not_public_is_not_asked(site, desk):
    with fails_saying("not on the public internet"):
        await source_edits.add(desk, THE_OWNER, Draft(kind="feed", address=site.serve("/feed", FEED)))
    assert site.visits == []


async def test_an_address_must_still_be_public_on_every_later_read(site, public, make_desk, monkeypatch):
    url = site.serve(SECRET, CALENDAR)
    await source_edits.add(await make_desk(), THE_OWNER, Draft(kind="calendar", address=url))
    monkeypatch.undo()
    desk = await make_desk()
    assert "not on the public internet" in await brief(desk)
    [(state, _)] = await sources.read_once(desk, desk.settings.sources, sources.stored_days(desk))
    assert state.status == "failed" and len(site.visits) == 1
    assert redact(url, desk.settings.secrets) == "***"


@pytest.mark.parametrize(
    ("kind", "address", "words"),
    [
        ("feed", "file:///news.xml", "starts with https://"),
        ("calendar", "my calendar", "starts with https://"),
        ("repository", "https://git.example/a/b", "not a GitHub repository"),
    ],
)
async def test_what_is_no_such_address_is_refused(desk, kind, address, words):
    with fails_saying(words):
        await source_edits.plan(desk, A_MEMBER, Draft(kind=kind, address=address))


async def test_repeats_and_the_settings_own_sources_are_refused(site, public, make_desk, feed, monkeypatch):
    desk = await make_desk(feed.source())
    one, two = site.serve("/one", FEED), site.serve("/two", FEED)
    await source_edits.add(desk, A_MEMBER, Draft(kind="feed", address=one))
    assert (await source_edits.plan(desk, A_MEMBER, Draft(kind="feed", address=two))).name == "127.0.0.1 2"
    with fails_saying("already a source"):
        await source_edits.add(desk, THE_OWNER, Draft(kind="feed", address=one, name="again"))
    with fails_saying("is taken"):
        await source_edits.add(desk, A_MEMBER, Draft(kind="feed", address=two, name="news"))
    with fails_saying("in the settings file"):
        await source_edits.remove(desk, THE_OWNER, "news")
    monkeypatch.setattr(source_edits, "MOST_EACH", 1)
    with fails_saying("Remove one first"):
        await source_edits.add(desk, A_MEMBER, Draft(kind="feed", address=two))


async def test_the_private_source_of_someone_who_left_is_read_no_more(site, public, desk, make_desk):
    for kind, answer in ("calendar", CALENDAR), ("feed", FEED):
        await source_edits.add(desk, A_MEMBER, Draft(kind=kind, address=site.serve(f"/{kind}", answer), name=kind))

    assert [each.name for each in (await make_desk(team=False)).settings.sources] == ["feed"]
    assert len((await make_desk()).settings.sources) == 2
