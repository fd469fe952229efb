"""What a pack holds for each thing that a question may name."""

import tomllib
from pathlib import Path

import pytest

import benchmarks.questions
from benchmarks.questions.__main__ import judge
from benchmarks.questions.desks import built, pack_of
from dawnpost.agent.context.assembler import gather
from dawnpost.core.people import DESK
from dawnpost.cron import runner
from dawnpost.desk.tickets import tickets
from dawnpost.desk.tickets.tickets import Draft
from tests.standins.calendars import calendar, event
from tests.support.desks import A_MEMBER, MORNING, THE_OWNER, entry
from tests.support.packs import pack_for, question, told, toolbox


@pytest.mark.parametrize("name", ["lab", "family"])
async def test_the_pack_answers_the_questions_of_a_made_up_desk(tmp_path, name):
    plan = tomllib.loads((Path(benchmarks.questions.__file__).parent / f"{name}.toml").read_text(encoding="utf-8"))
    async with built(plan, tmp_path) as desk:
        faults = {asked["text"]: judge(await pack_of(desk, asked), asked)[0] for asked in plan["questions"]}
    assert {text: own for text, own in faults.items() if own} == {}


async def test_a_decision_is_found_without_its_tickets_number_and_by_the_tool(desk):
    ticket = await tickets.open_ticket(desk, THE_OWNER, Draft(title="Office move"))
    await tickets.note(desk, THE_OWNER, ticket.id, "The lease runs two years", decision=True)
    for text in ("how long is the lease?", "what have we decided?", "#1"):
        assert (await told(desk, text)).count("The lease runs two years") == 1
    assert "The lease runs two years" in (await (await toolbox(desk)).run("tickets", {"id": 1})).text
    gathered = await gather(desk, question("how long is the lease?"))
    assert [each.id for part in gathered.parts for each in part.records] == [1]


async def test_a_term_of_the_settings_adds_to_the_route_and_hides_no_failed_job(make_desk):
    term = '[[assistant.terms]]\nwords = ["사보", "gazette"]\ndomain = "press"\n'
    job = entry("jobs", "gazette-mail", "command", cron="0 6 * * *", command=["sh", "-c", "echo no stamps; exit 1"])
    desk = await make_desk(term + job)
    await runner.run_now(desk, THE_OWNER, "gazette-mail")
    pack = await pack_for(desk, "사보 나갔어?")
    assert pack.route.domains[:2] == ("press", "jobs") and "no stamps" in repr(pack.evidence_items)


async def test_none_differs_from_not_looked_and_an_old_briefing_comes_only_when_asked_about(make_desk):
    desk = await make_desk(MORNING)
    await runner.run_now(desk, THE_OWNER, "morning")
    unknown, blocked = await pack_for(desk, "where is the zeppelin?"), await pack_for(desk, "what is blocked?")
    assert "for: zeppelin. Nothing has these words" in unknown.current_state_summary
    assert "Blocked tickets: none" in blocked.current_state_summary
    assert not unknown.evidence_items and not blocked.evidence_items
    assert (await pack_for(desk, "what did the briefing say?")).state.artifact_context


async def test_no_list_count_or_guess_shows_a_private_ticket_to_others(desk):
    async with desk.db.transaction() as sql:
        await tickets.open_within(desk, sql, THE_OWNER, Draft(title="Zebra", due="today"), THE_OWNER.id)
    await tickets.note(desk, THE_OWNER, 1, "Stripes", decision=True)
    for text in (
        "what is unassigned?",
        "who has the most?",
        "what did we decide?",
        "얼룩말은?",
        "what happened today?",
    ):
        assert "Zebra" in await told(desk, text)
        for who in ({"actor": A_MEMBER}, {"viewer": DESK}):
            assert "Zebra" not in await told(desk, text, **who)


async def test_free_time_leaves_out_what_is_past_or_busy_and_admits_an_unread_calendar(make_desk, tmp_path, clock):
    busy = event("DTSTART:20260309T040000Z", "DURATION:PT1H")
    open_door = event("DTSTART:20260309T070000Z", "DURATION:PT1H", "TRANSP:TRANSPARENT", uid="two", title="Open door")
    (tmp_path / "work.ics").write_text(calendar(busy, open_door))
    work = entry("sources", "work", "calendar", path="work.ics")
    clock.advance(hours=3)
    text = await told(await make_desk(work), "when am I free today?")
    assert "Monday 9 March: free 10:30–13:00 (2 h 30 min), free 14:00–22:00 (8 h)<" in text
    desk = await make_desk(work + entry("sources", "home", "calendar", path="gone.ics"))
    assert "Not certain" in await told(desk, "when am I free today?")


async def test_words_that_name_nothing_get_what_the_form_of_the_question_makes_likeliest(make_desk):
    job = entry("jobs", "backup", "command", cron="0 6 * * *", command=["sh", "-c", "echo no space; exit 1"])
    desk = await make_desk(job + MORNING)
    await tickets.open_ticket(desk, THE_OWNER, Draft(title="Cookie banner"))
    await tickets.note(desk, THE_OWNER, 1, "We charge 29 a seat", decision=True)
    for name in ("backup", "morning"):
        await runner.run_now(desk, THE_OWNER, name)
    facts = ("no space", "29 a seat", "Cookie banner", "Reused")
    for text, wanted in {
        "did the dump go through": ["no space", "Cookie banner"],
        "what's our price": ["29 a seat", "Cookie banner"],
        "is the consent popup done": ["Cookie banner"],
        "tell a joke about penguins": [],
    }.items():
        pack = await told(desk, text)
        assert [each for each in facts if each in pack] == wanted, text
    assert (await pack_for(desk, "What was posted?")).state.artifact_context
