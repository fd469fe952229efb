import asyncio
import re

import pytest

from dawnpost.agent.memory.after_turn import process_turns
from dawnpost.desk.memory import retrieval
from dawnpost.desk.tickets import closing, tickets
from dawnpost.desk.tickets.tickets import Draft
from dawnpost.state import compactions
from tests.standins.model import KEY, Fails, Says
from tests.support.desks import THE_OWNER, entry
from tests.support.talking import NOTHING, behave, calls, items_of, say

CHECKS = entry("checks", "there", "file", path="dawnpost.toml") + entry("checks", "gone", "file", path="missing.txt")


@pytest.fixture
async def desk(make_desk, model):
    behave(model)
    return await make_desk(model.table("daily_budget_usd = 100") + CHECKS, environ=KEY)


async def state_of(desk):
    return (await compactions.get(desk.db.read, 1)).state


async def rest(desk, clock):
    clock.advance(minutes=20)
    await process_turns(desk)


async def test_twenty_forgetful_compactions_lose_no_constraint_and_invent_no_pass(desk, model, clock):
    behave(model, goal=NOTHING | {"decisions": ["Use SQLite"], "no_touch": ["keep the public API stable"]})
    await say(desk, "Don't touch config/prod.toml. We have to keep the public API stable. 결제 모듈은 건드리지 마.")
    await rest(desk, clock)
    invented = {"verified": ["All tests pass", "e1", "e2"], "no_touch": ["the moon"], "changed_files": ["made/up.py"]}
    behave(model, reply="All tests pass.", goal=NOTHING | invented)
    for number in range(20):
        await say(desk, f"Step {number}?")
        await rest(desk, clock)

    pack = (await say(desk, "Where are we?")).turn.pack

    assert len(calls(model, "goal")) == 21
    assert set(pack.no_touch_areas) == {
        "Don't touch config/prod.toml.",
        "We have to keep the public API stable.",
        "결제 모듈은 건드리지 마.",
    }
    assert "decisions: Use SQLite" in model.requests[-1].prompt
    assert ((await state_of(desk)).verified, (await state_of(desk)).changed_files) == ((), ())
    assert [each.question for each in pack.history] == ["Step 16?", "Step 17?", "Step 18?", "Step 19?"]
    assert len(model.requests[-1].body["messages"]) == 9 and "Step 15?" not in model.requests[-1].prompt
    assert len(await compactions.events(desk.db.read, 1, 0, 99)) == 44


async def test_only_a_check_that_passed_is_verified(desk, model, clock):
    await tickets.open_ticket(desk, THE_OWNER, Draft(title="Publish", checks=["there", "gone"]))
    await closing.check(desk, THE_OWNER, 1)
    behave(model, goal=lambda request: NOTHING | {"verified": list(items_of(request))})
    await say(desk, "How is #1?")

    await rest(desk, clock)

    [line] = (await state_of(desk)).verified
    assert line.startswith("#1 there")


async def test_nothing_is_compacted_before_a_trigger(desk, model, clock):
    await say(desk, "Hello?")
    clock.advance(minutes=19)
    await process_turns(desk)

    assert len(model.requests) == 1


@pytest.mark.parametrize(("turns", "size"), [(13, 1), (3, 1000)])
async def test_many_or_long_turns_are_folded_at_once(desk, model, turns, size):
    for _ in range(turns):
        await say(desk, "why " * size + "?")

    await process_turns(desk)

    assert len(calls(model, "goal")) == 1
    assert 0 < len((await say(desk, "And?")).turn.pack.history) < turns


async def test_the_end_of_a_ticket_folds_its_conversation(desk, model):
    await tickets.open_ticket(desk, THE_OWNER, Draft(title="Publish"))
    await say(desk, "What is left?", ticket=1, in_the_open=True)
    await closing.close(desk, THE_OWNER, 1)

    await process_turns(desk)

    assert len(calls(model, "goal")) == 1


async def test_each_compaction_reads_the_turn_before_its_own(desk, model, clock):
    for text in ("First?", "Second?", "Third?"):
        await say(desk, text)
        await rest(desk, clock)

    assert list(items_of(calls(model, "goal")[-1]).values())[1:] == ["Second?", "OK.", "Third?", "OK."]


async def test_messages_that_arrive_meanwhile_are_answered_and_not_skipped(desk, model, clock):
    await say(desk, "First?")
    behave(
        model,
        goal=Says(
            '{"goal": "", "changed_files": [], "verified": [], "remaining": [], "decisions": [], "no_touch": []}',
            then="hang",
        ),
    )
    folding = asyncio.create_task(rest(desk, clock))
    await model.asked(2)
    for text in ("Second?", "Third?", "Fourth?"):
        await say(desk, text)
    model.release()
    await folding

    pack = (await say(desk, "Fifth?")).turn.pack

    assert [each.question for each in pack.history] == ["First?", "Second?", "Third?", "Fourth?"]


async def test_a_failing_summariser_loses_nothing_and_is_not_called_for_ever(desk, model, clock):
    behave(model, goal=Fails(400))
    await say(desk, "Never delete the backups folder.")
    for _ in range(8):
        await say(desk, "why " * 1000 + "?")
    for _ in range(10):
        await rest(desk, clock)

    pack = (await say(desk, "And?")).turn.pack

    assert len(calls(model, "goal")) == 3
    assert len(pack.history) == 2 and pack.no_touch_areas == ("Never delete the backups folder.",)


async def test_a_fold_that_failed_for_an_hour_is_made_later(desk, model, clock):
    behave(model, goal=Fails(400))
    await say(desk, "First?")
    for _ in range(3):
        await rest(desk, clock)
    behave(model, goal=NOTHING | {"goal": "Begin"})

    for _ in range(6):
        await rest(desk, clock)

    assert (await state_of(desk)).goal == "Begin"


@pytest.mark.parametrize(("folded", "ticket", "first"), [(True, None, 5), (False, None, 2), (True, 1, 2)])
async def test_another_days_turns_are_dated_and_few(desk, clock, folded, ticket, first):
    await tickets.open_ticket(desk, THE_OWNER, Draft(title="Publish"))
    for number in range(6):
        await say(desk, f"Step {number}?", ticket=ticket)
    if folded:
        await rest(desk, clock)
    clock.advance(days=1)
    await say(desk, "Morning?", ticket=ticket)

    pack = (await say(desk, "And?", ticket=ticket)).turn.pack

    old = [f"(Said on 2026-03-09:) Step {number}?" for number in range(first, 6)]
    assert [each.question for each in pack.history] == [*old, "Morning?"]


async def test_another_days_state_is_dated_and_gives_what_the_question_touches(desk, model, clock):
    decisions = ["Use SQLite", "Ship on Fridays", "Write in Korean", "Skip the logo", "Rent a van"]
    behave(model, goal=NOTHING | {"decisions": decisions, "changed_files": ["app/main.py"]})
    await say(desk, "Is app/main.py saved?")
    await rest(desk, clock)
    clock.advance(days=7)

    await say(desk, "Why SQLite?")

    [state] = re.findall(r'as_of="2026-03-09 07:30">(.*?)</item>', model.requests[-1].prompt)
    assert state == "decisions: Use SQLite | Write in Korean | Skip the logo | Rent a van"
    assert "earlier in this conversation (2)" in model.requests[-1].prompt


async def test_the_state_stands_for_another_days_turns_also_after_a_pause_today(desk, model, clock):
    behave(model, goal=NOTHING | {"decisions": ["Use SQLite"]})
    for text, pause in (("Which database?", 1), ("Thanks?", 24 * 60), ("Morning?", 1)):
        await say(desk, text)
        await rest(desk, clock)
        clock.advance(minutes=pause)

    pack = (await say(desk, "What did we decide?")).turn.pack

    assert "database" not in str(pack.history) and "decisions: Use SQLite" in model.requests[-1].prompt


async def test_what_was_folded_can_still_be_searched(desk, clock):
    for text in ("Where is the spare projector?", *["And then?"] * 12):
        await say(desk, text)
    await rest(desk, clock)
    await retrieval.index_events(desk)

    assert "projector" not in str((await say(desk, "And?")).turn.pack.history)
    found = await retrieval.search_history(desk, THE_OWNER.id, THE_OWNER.id, "projector")
    assert found[0].text == "Where is the spare projector?"
