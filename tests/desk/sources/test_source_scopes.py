"""Who sees coursework, and who learns of a private source's name. Every address is the test's own server."""

import re

import pytest

from dawnpost.agent.context.question import Question
from dawnpost.agent.turn import preview
from dawnpost.cli import shapes
from dawnpost.core import codec
from dawnpost.core.people import DESK
from dawnpost.desk.jobs import schedules
from dawnpost.desk.sources import source_edits, sources
from dawnpost.desk.sources.source_edits import Draft
from dawnpost.desk.today import dashboard, duties
from tests.standins.calendars import calendar, event
from tests.standins.discord import MEMBER, OWNER
from tests.standins.schools import PLANNER, Moodle, planner_item
from tests.standins.site import Answer
from tests.support.desks import A_MEMBER, THE_OWNER, entry
from tests.support.failures import fails_saying

FEED = Answer("<rss><channel><item><title>First post</title></item></channel></rss>")
HOMEWORK = event("DTSTART;VALUE=DATE:20260309", uid="event-assignment-7", title="HW 3 [CS 201]")


@pytest.fixture(params=["canvas", "moodle"])
def school(request, site):
    site.serve(PLANNER, Answer([planner_item(7, "HW 3")]))
    Moodle(site).add(7, "HW 3")
    return lambda **keys: entry("sources", "school", request.param, url=site.url, token="school-token", **keys)


async def readers(desk):
    return {viewer for viewer in (OWNER, MEMBER, DESK) if await duties.all_deadlines(desk, viewer, desk.today())}


@pytest.mark.parametrize(
    ("keys", "wanted"),
    [
        ({}, {OWNER}),
        ({"owner": MEMBER}, {MEMBER}),
        ({"shared": True}, {OWNER, MEMBER, DESK}),
        ({"shared": True, "private_to": MEMBER}, {MEMBER}),
    ],
)
async def test_coursework_is_its_owners_unless_shared(make_desk, school, keys, wanted):
    desk = await make_desk(school(**keys))
    await sources.refresh_stale(desk)
    assert await readers(desk) == wanted


async def test_coursework_that_was_stored_as_shared_is_private_before_any_new_read(make_desk, school):
    await sources.refresh_stale(await make_desk(school(shared=True)))
    assert await readers(await make_desk(school())) == {OWNER}


@pytest.mark.parametrize("private", [True, False])
@pytest.mark.parametrize("in_settings", [True, False])
async def test_anothers_private_name_is_as_free_as_any(site, public, make_desk, feed, private, in_settings):
    desk = await make_desk(feed.source("127.0.0.1", private_to=OWNER) if in_settings else "")
    if not in_settings:
        await source_edits.add(desk, THE_OWNER, Draft(kind="feed", address=site.serve("/own", FEED), private=True))

    added = await source_edits.add(desk, A_MEMBER, Draft(kind="feed", address=site.serve("/a", FEED), private=private))

    assert added.source.name == "127.0.0.1" and len(sources.chosen(desk, MEMBER, ["127.0.0.1"])) == 1
    with fails_saying("is taken"):
        await source_edits.add(desk, A_MEMBER, Draft(kind="feed", address=site.serve("/b", FEED), name="127.0.0.1"))
    with fails_saying("no such source"):
        await source_edits.remove(desk, A_MEMBER, "127.0.0.1|2")
    await source_edits.remove(desk, A_MEMBER, "127.0.0.1")
    assert not sources.visible(desk, MEMBER)
    assert [each.label for each in sources.visible(desk, OWNER)] == ["127.0.0.1"]


@pytest.mark.parametrize("fails", [False, True])
@pytest.mark.parametrize(("kind", "answer"), [("feed", FEED), ("calendar", Answer(calendar(HOMEWORK)))])
async def test_a_namesake_is_shown_by_its_name_everywhere(site, public, start_bot, discord, feed, kind, answer, fails):
    desk = (await start_bot(feed.source("therapy", private_to=OWNER))).desk
    address = site.serve("/a", answer)
    shown = [await discord.slash("source add", kind=kind, address=address, name="therapy", private=False, user=MEMBER)]
    if fails:
        site.serve("/a", Answer("", 503))
    shown += [await discord.slash(name, user=MEMBER) for name in ("brief", "source list")]
    for panel in ("Today", "Candidates", "Health"):
        shown.append(await discord.click(await discord.slash("dashboard", user=MEMBER), panel, user=MEMBER))
    pack = await preview(desk, Question(actor=A_MEMBER, viewer=MEMBER, text="what is new today on the dashboard?"))
    states = [shapes.source(desk.texts, each) for each in await sources.states(desk, sources.visible(desk, MEMBER))]

    stored = [codec.encode(pack), codec.encode(states), await dashboard.publish(desk)]
    everything = "\n".join([*(each.text for each in shown), *(each.decode() for each in stored)])
    assert "Added “therapy”" in shown[0].text and not re.findall(r".*therapy\\*\|.*", everything)


async def test_a_private_namesake_in_the_settings_does_not_displace_an_added_source(site, public, make_desk, feed):
    await source_edits.add(await make_desk(), A_MEMBER, Draft(kind="feed", address=site.serve("/a", FEED), name="news"))
    desk = await make_desk(feed.source("news", private_to=OWNER))
    await sources.refresh_stale(desk)
    [own] = sources.visible(desk, MEMBER)
    assert (own.label, own.added_by, (await sources.states(desk, [own]))[0].status) == ("news", MEMBER, "ok")


async def test_a_digest_names_a_namesake_as_it_is_shown(site, public, make_desk, feed):
    desk = await make_desk(feed.source("news", private_to=OWNER))
    await source_edits.add(desk, A_MEMBER, Draft(kind="feed", address=site.serve("/a", FEED), name="news"))
    table = await schedules.understand(desk, A_MEMBER, schedules.Wish(kind="digest", when="0 9 * * *", text="news"))
    assert table["sources"] == ["news"]


async def test_a_private_timeline_settles_the_entry_of_a_shared_calendar(site, make_desk, tmp_path):
    host = site.url.partition("://")[2]
    due = event("DTSTART:20260309T145900Z", "DTEND:20260309T145900Z", uid=f"7@{host}", title="HW 3 is due")
    (tmp_path / "school.ics").write_text(calendar(due), encoding="utf-8")
    Moodle(site)
    timetable = entry("sources", "timetable", "calendar", path="school.ics")
    desk = await make_desk(timetable + entry("sources", "school", "moodle", url=site.url, token="school-token"))
    await sources.refresh_stale(desk)
    assert [each.fact.settled for each in await duties.all_deadlines(desk, OWNER, desk.today())] == [True]
