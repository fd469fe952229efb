import pytest

from dawnpost.core.people import DESK
from dawnpost.cron import runner
from dawnpost.desk.sources import sources
from dawnpost.desk.tickets import tickets
from dawnpost.desk.tickets.tickets import Draft
from tests.standins.calendars import calendar, event
from tests.support.desks import A_MEMBER, MORNING, THE_OWNER, entry
from tests.support.packs import toolbox


async def test_a_long_list_is_cut_and_can_be_continued(desk):
    for number in range(25):
        await tickets.open_ticket(desk, THE_OWNER, Draft(title=f"Chore {number}"))
    box = await toolbox(desk)
    first, rest = await box.run("tickets", {"view": None}), await box.run("tickets", {"skip": 20})
    assert (len(first.items), "skip=20" in first.text, len(rest.items), rest.cut) == (20, True, 5, False)
    assert [item.id for item in box.call.evidence] == [f"e{number}" for number in range(1, 26)]


@pytest.mark.parametrize("who", [{"actor": A_MEMBER}, {"viewer": DESK}])
async def test_no_tool_shows_what_is_private_to_another_viewer(make_desk, feed, who):
    desk = await make_desk(feed.write("Zebra").source(private_to=THE_OWNER.id) + MORNING + f"user = {THE_OWNER.id}")
    async with desk.db.transaction() as sql:
        await tickets.open_within(desk, sql, THE_OWNER, Draft(title="Zebra"), THE_OWNER.id)
    await runner.run_now(desk, THE_OWNER, "morning")
    calls = [("tickets", query) for query in ({"id": 1}, {"search": "zeb"}, {"view": "mine"}, {})]
    calls += [("candidates", {}), ("candidates", {"search": "zeb"}), ("job_runs", {"job": "morning"})]
    own, other = await toolbox(desk), await toolbox(desk, **who)
    for name, arguments in calls:
        assert "Zebra" in (await own.run(name, arguments)).text
        assert "Zebra" not in (await other.run(name, arguments)).text


async def test_the_agenda_gives_later_days_and_admits_what_it_does_not_keep(make_desk, tmp_path):
    setup = event("DTSTART;VALUE=DATE:20260320", "DTEND;VALUE=DATE:20260322", title="Exams")
    (tmp_path / "work.ics").write_text(calendar(setup))
    desk = await make_desk(entry("sources", "work", "calendar", path="work.ics"))
    await sources.refresh(desk, desk.settings.sources)
    box = await toolbox(desk)
    assert "Friday 20 March, 2 whole days Exams" in (await box.run("agenda", {"first": "2026-03-21"})).text
    assert (await box.run("agenda", {"first": "2026-03-09", "last": "9999-12-31"})).cut
    assert (await box.run("agenda", {"first": "2028-01-01"})).failed


@pytest.mark.parametrize(("name", "arguments"), [("nope", {}), ("tickets", {"id": "x"}), ("tickets", [1])])
async def test_a_wrong_call_is_an_answer_and_not_a_crash(desk, name, arguments):
    assert (await (await toolbox(desk)).run(name, arguments)).failed
