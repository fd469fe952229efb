import re

import pytest

from dawnpost.core.assistant.traces import Usage
from dawnpost.core.errors import Phrase
from dawnpost.core.people import DESK
from dawnpost.cron import runner
from dawnpost.desk.conversations import spending
from dawnpost.desk.sources import sources
from dawnpost.desk.tickets import tickets
from dawnpost.desk.tickets.tickets import Draft
from dawnpost.desk.today import health
from tests.standins.calendars import calendar, event
from tests.support.desks import A_MEMBER, MORNING, THE_OWNER, entry
from tests.support.mornings import Report, meeting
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


async def test_tickets_are_listed_by_person_period_label_and_state(make_desk, clock):
    desk = await make_desk(f'[[people]]\nid = {A_MEMBER.id}\nnames = ["Tom"]')
    await tickets.open_ticket(desk, THE_OWNER, Draft(title="Pricing page", due="today", labels=["web"]))
    await tickets.open_ticket(desk, THE_OWNER, Draft(title="Pricing mail", assignee=A_MEMBER.id))
    await tickets.note(desk, A_MEMBER, 2, "Yearly plans only", decision=True)
    await tickets.move(desk, A_MEMBER, 2, "cancel")
    clock.advance(days=7)
    await tickets.open_ticket(desk, THE_OWNER, Draft(title="Invoices", due="2026-03-25", assignee=A_MEMBER.id))
    box = await toolbox(desk)

    for arguments, expected in [
        ({"who": "톰"}, ["#3"]),
        ({"who": A_MEMBER.id, "view": "closed", "period": "last week"}, ["#2"]),
        ({"view": "closed", "period": "이번 주"}, []),
        ({"view": "opened", "period": "2026-03-10 to 2026-03-16"}, ["#3"]),
        ({"period": "next week"}, ["#3"]),
        ({"view": "overdue"}, ["#1"]),
        ({"view": "unassigned"}, ["#1"]),
        ({"label": "Web"}, ["#1"]),
        ({"search": "pricing", "view": "active"}, ["#1"]),
        ({"search": "yearly plan"}, ["#2"]),
        ({"view": "history", "who": "Tom", "period": "last week"}, ["#2"]),
    ]:
        output = await box.run("tickets", arguments)
        assert not output.failed and [item.origin for item in output.items] == expected, arguments
    assert "Yearly plans only" in (await box.run("tickets", {"id": 2})).text
    for wrong in ({"who": "Nobody"}, {"period": "whenever"}, {"view": "blocked", "period": "today"}):
        assert (await box.run("tickets", wrong)).failed


async def test_the_agenda_takes_words_and_people_and_works_out_their_gaps(make_desk, tmp_path):
    own = Report(tmp_path / "own.json").write(events=[meeting("Dentist", "09:00", "12:00", "10")])
    toms = Report(tmp_path / "toms.json").write(events=[meeting("Review", "13:00", "21:00", "10")])
    desk = await make_desk(own.source(owner=THE_OWNER.id) + toms.source(owner=A_MEMBER.id))
    box = await toolbox(desk)

    theirs = (await box.run("agenda", {"first": "내일", "who": [A_MEMBER.id]})).text
    free = (await box.run("agenda", {"first": "tomorrow", "who": ["me", A_MEMBER.id], "free": True})).text

    assert "Review" in theirs and "Dentist" not in theirs
    assert re.search("12:00.{1,4}13:00", free) and "Review" not in free


async def test_spend_errors_sources_runs_and_finds_are_read_for_a_period(make_desk, feed, clock):
    desk = await make_desk(feed.write("Zebra").source() + entry("sources", "gone", "feed", path="gone.xml") + MORNING)
    await sources.refresh(desk, desk.settings.sources)
    await runner.run_now(desk, THE_OWNER, "morning")
    await spending.record(desk, "any", THE_OWNER.id, Usage(calls=1, usd=0.42))
    await health.record_incident(desk, "gateway", Phrase.verbatim("Socket closed"))
    clock.advance(days=7)
    box = await toolbox(desk)

    for name, arguments, fact in [
        ("health", {"of": "spend"}, "0.42"),
        ("health", {"of": "errors"}, "Socket closed"),
        ("candidates", {}, "Zebra"),
        ("candidates", {"search": "zebra"}, "Zebra"),
        ("job_runs", {"job": "morning"}, "Zebra"),
    ]:
        then, before = [
            (await box.run(name, arguments | {"period": each})).text for each in ("last week", "2026-03-08")
        ]
        assert then.count(fact) > before.count(fact), (name, arguments)
    assert (await box.run("health", {"of": "sources"})).items[0].origin == "gone"
