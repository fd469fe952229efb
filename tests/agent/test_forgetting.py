import asyncio
import json

import pytest

from dawnpost.agent.memory.after_turn import process_turns
from dawnpost.core.documents import Document
from dawnpost.cron import runner
from dawnpost.desk.memory import memories, retrieval, scrubbing
from dawnpost.desk.panels import answer
from dawnpost.desk.tickets import tickets
from dawnpost.desk.tickets.tickets import Draft
from dawnpost.desk.transfer import forgetting
from dawnpost.state import compactions, outbox, traces
from tests.standins.model import KEY, Says
from tests.support.desks import A_MEMBER, THE_OWNER, entry
from tests.support.talking import NOTHING, behave, calls, fact, noticing, on_disk, say, texts


@pytest.fixture
async def desk(make_desk, model):
    behave(model)
    return await make_desk(model.table() + '[memory]\nimplicit = "accept"\n', environ=KEY)


async def history(desk, query, actor=THE_OWNER):
    return [each.text for each in await retrieval.search_history(desk, actor.id, actor.id, query)]


async def test_a_forgotten_memory_leaves_no_word_in_the_file(desk, model, clock):
    state = NOTHING | {"goal": "Plan the week", "decisions": ["The user takes zolpidem", "Use SQLite"]}
    behave(model, reply="Noted: zolpidem it is.", facts=noticing("I take zolpidem"), goal=state)
    await say(desk, "I take zolpidem. Please plan my week.")
    clock.advance(minutes=20)
    await process_turns(desk)
    behave(model, reply="You take zolpidem. Anything else?")
    await say(desk, "What do I take?")
    assert await history(desk, "zolpidem")

    await forgetting.forget(desk, THE_OWNER, 1)

    assert b"zolpidem" not in on_disk(desk)
    assert (await compactions.get(desk.db.read, 1)).state.decisions == ("Use SQLite",)
    assert (await compactions.events(desk.db.read, 1, 0, 1))[0].text == "[forgotten]. Please plan my week."


async def test_it_takes_its_earlier_versions_along(desk):
    for text in ("Remember that I live in Seoul", "Remember that I moved to Busan"):
        await say(desk, text)

    await forgetting.forget(desk, THE_OWNER, 2)

    assert b"Seoul" not in on_disk(desk).replace(b"Asia/Seoul", b"") and b"Busan" not in on_disk(desk)


async def test_it_is_not_learned_again_by_a_reading_that_was_under_way(desk, model, clock):
    await memories.remember(desk, THE_OWNER, "I take zolpidem")
    behave(model, facts=Says(json.dumps({"facts": [fact("e1", "I take zolpidem")]}), then="hang"))
    await say(desk, "As you know, I take zolpidem")
    clock.advance(minutes=2)
    reading = asyncio.create_task(process_turns(desk))
    await model.asked(2)

    await forgetting.forget(desk, THE_OWNER, 1)
    behave(model, facts={"facts": [fact("e1", "I take zolpidem")]})
    model.release()
    await reading

    assert await texts(desk) == set()


async def test_forget_me_erases_one_user_and_nobody_else(desk, model, clock):
    await tickets.open_ticket(desk, A_MEMBER, Draft(title="Shared work"))
    await tickets.open_ticket(desk, A_MEMBER, Draft(title="Feed the axolotl", private=True))
    await memories.remember(desk, A_MEMBER, "I keep an axolotl")
    await memories.remember(desk, THE_OWNER, "I have two cats")
    await say(desk, "Is the cellar dry?", ticket=1, in_the_open=True)
    behave(model, reply="An axolotl!", goal=NOTHING | {"goal": "axolotl"})
    await say(desk, "My axolotl?", A_MEMBER)
    await say(desk, "May I bring my axolotl?", A_MEMBER, ticket=1, in_the_open=True)
    clock.advance(minutes=20)
    await process_turns(desk)
    await retrieval.index_events(desk)
    spent = await desk.db.read.value("SELECT sum(usd) FROM spend")

    await forgetting.forget_me(desk, A_MEMBER)

    assert b"axolotl" not in on_disk(desk)
    assert await texts(desk) == {"I have two cats"} and "Is the cellar dry?" in await history(desk, "cellar")
    assert (await tickets.get(desk, THE_OWNER, 1)).title == "Shared work"
    assert await desk.db.read.value("SELECT sum(usd) FROM spend") == pytest.approx(spent)


async def test_traces_and_then_messages_expire_even_in_a_session_that_goes_on(desk, clock):
    await say(desk, "Remember that I like tea")
    await say(desk, "An old walrus?")
    await say(desk, "Another walrus?", A_MEMBER)
    clock.advance(days=31)
    await forgetting.expire(desk)
    assert await traces.latest(desk.db.read, THE_OWNER.id, 9) == [] and await history(desk, "walrus")

    clock.advance(days=150)
    await say(desk, "A new seal?")
    await forgetting.expire(desk)

    assert await history(desk, "walrus") == await history(desk, "walrus", A_MEMBER) == []
    assert await history(desk, "seal") and await texts(desk) == {"I like tea"}


async def test_forgetting_never_rewrites_another_users_words(desk):
    await tickets.open_ticket(desk, THE_OWNER, Draft(title="Shared work"))
    await say(desk, "We deploy on Tuesdays", ticket=1, in_the_open=True)
    await say(desk, "Remember that We deploy on Tuesdays", A_MEMBER, ticket=1, in_the_open=True)

    await forgetting.forget(desk, A_MEMBER, 1)

    said = [each.text for each in await compactions.events(desk.db.read, 1, 0, 9) if each.role == "user"]
    assert said == ["We deploy on Tuesdays", "[forgotten]"]


async def test_it_leaves_a_jobs_answer_another_memorys_quote_and_other_letter_cases(make_desk, model, clock):
    job = entry("jobs", "evening", "prompt", cron="0 21 * * *", prompt="Anything for tonight?", user=THE_OWNER.id)
    desk = await make_desk(model.table() + '[memory]\nimplicit = "accept"\n' + job, environ=KEY)
    said = "I take zolpidem and I have two cats"
    found = [fact("e1", "I take zolpidem"), fact("e1", said, "I have two cats")]
    behave(model, reply="You take zolpidem. Sleep well.", facts={"facts": found})
    await say(desk, said)
    clock.advance(minutes=2)
    await process_turns(desk)
    await say(desk, "as i said, i take Zolpidem")
    await runner.run_now(desk, THE_OWNER, "evening")
    async with desk.db.transaction() as sql:
        await outbox.finish(sql, (await outbox.pending(sql))[0], "sent")

    await forgetting.forget(desk, THE_OWNER, 1)

    assert b"zolpidem" not in on_disk(desk).lower() and await texts(desk) == {"I have two cats"}
    assert "Sleep well." in await desk.db.read.value("SELECT text FROM runs")


async def test_an_answer_that_was_under_way_is_not_stored_after_forget_me(desk, model):
    behave(model, reply=Says("An axolotl!", then="hang"))
    asking = asyncio.create_task(say(desk, "My axolotl?", A_MEMBER))
    await model.asked()

    await forgetting.forget_me(desk, A_MEMBER)
    model.release()

    assert (await asking).turn.reply == "" and b"axolotl" not in on_disk(desk)


EVENING = entry("jobs", "evening", "prompt", cron="0 21 * * *", prompt="Anything for tonight?", user=THE_OWNER.id)


async def forget_during(desk, model, work, memory=1):
    before, working = len(model.requests), asyncio.create_task(work)
    await model.asked(before + 1)
    await forgetting.forget(desk, THE_OWNER, memory)
    behave(model)
    model.release()
    return await working


async def test_an_answer_that_was_under_way_is_dropped_and_says_why(desk, model):
    await memories.remember(desk, THE_OWNER, "I take zolpidem")
    behave(model, reply=Says("You take zolpidem.", then="hang"))

    trace = await forget_during(desk, model, say(desk, "What helps me sleep?"))

    assert "Ask again" in answer.reply(desk.texts, trace).as_text() and b"zolpidem" not in on_disk(desk)


async def test_another_users_answer_goes_on(desk, model):
    await memories.remember(desk, THE_OWNER, "I take zolpidem")
    behave(model, reply=Says("Hello.", then="hang"))

    assert (await forget_during(desk, model, say(desk, "Hi?", A_MEMBER))).turn.reply == "Hello."


async def test_a_turn_that_was_under_way_proposes_nothing_and_calls_the_model_no_more(desk, model):
    await memories.remember(desk, THE_OWNER, "I take zolpidem")
    model.script(Says(calls=[("ticket_open", {"title": "Buy zolpidem"})], then="hang"))

    await forget_during(desk, model, say(desk, "Open a ticket for my pills"))

    assert len(model.requests) == 1 and b"zolpidem" not in on_disk(desk)


async def test_a_job_that_was_under_way_keeps_and_sends_nothing(make_desk, model):
    desk = await make_desk(model.table() + EVENING, environ=KEY)
    await memories.remember(desk, THE_OWNER, "I take zolpidem")
    behave(model, reply=Says("You take zolpidem.", then="hang"))

    await forget_during(desk, model, runner.run_now(desk, THE_OWNER, "evening"))

    assert b"zolpidem" not in on_disk(desk) and not await outbox.pending(desk.db.read)


async def test_a_fold_that_was_under_way_is_made_again_without_it(desk, model, clock):
    await say(desk, "Remember that I take zolpidem")
    await say(desk, "Good night?")
    behave(model, goal=Says(json.dumps(NOTHING | {"goal": "Sleep with zolpidem"}), then="hang"))
    clock.advance(minutes=20)

    await forget_during(desk, model, process_turns(desk))

    assert len(calls(model, "goal")) == 2 and b"zolpidem" not in on_disk(desk)


async def test_an_unsent_answer_loses_the_words_and_a_reminder_keeps_its_own(make_desk, model, clock):
    desk = await make_desk(model.table() + EVENING, environ=KEY)
    await memories.remember(desk, THE_OWNER, "I take zolpidem")
    behave(model, reply="You take **zolpidem**. Sleep well.")
    await runner.run_now(desk, THE_OWNER, "evening")
    answered = answer.reply(desk.texts, await say(desk, "What helps me sleep?"))
    async with desk.db.transaction() as sql:
        await outbox.add(sql, answered, clock(), channel=200, held_until=clock())
        await outbox.add(sql, Document.saying(desk.texts("common.verbatim", text="take zolpidem")), clock())

    await forgetting.forget(desk, THE_OWNER, 1)

    job, shared, reminder = (each.document.as_text() for each in await outbox.unsent(desk.db.read))
    assert job.endswith(shared) and (shared, reminder) == ("[forgotten] Sleep well.", "take zolpidem")
    assert await scrubbing.is_overtaken(desk.db.read, answered)


async def test_forget_me_withdraws_an_answer_that_waits_for_a_shared_channel(desk, model, clock):
    for actor, reply in ((A_MEMBER, "An axolotl!"), (THE_OWNER, "A cat!")):
        behave(model, reply=reply)
        answered = answer.reply(desk.texts, await say(desk, "Which pet?", actor, in_the_open=True))
        async with desk.db.transaction() as sql:
            await outbox.add(sql, answered, clock(), channel=200)

    await forgetting.forget_me(desk, A_MEMBER)

    assert [each.document.as_text() for each in await outbox.unsent(desk.db.read)] == ["A cat!"]
    assert b"axolotl" not in on_disk(desk)
