import pytest

from dawnpost.agent.memory.after_turn import process_turns
from dawnpost.core.assistant.sessions import Image
from dawnpost.core.people import Actor
from dawnpost.desk.conversations import sessions
from dawnpost.desk.memory import memories, policy
from dawnpost.desk.memory.classifier import Classifier
from tests.standins.model import KEY, Calls
from tests.support.desks import A_MEMBER, THE_OWNER
from tests.support.talking import behave, calls, fact, items_of, noticing, on_disk, say, texts


@pytest.fixture
def with_model(make_desk, model):
    behave(model)
    return lambda implicit="ask": make_desk(f'{model.table()}[memory]\nimplicit = "{implicit}"\n', environ=KEY)


async def pause(desk, clock):
    clock.advance(minutes=2)
    await process_turns(desk)


async def test_what_is_noticed_waits_in_the_queue_with_its_message(with_model, model, clock):
    desk = await with_model()
    behave(model, facts=noticing("I moved to Busan"))
    await say(desk, "I moved to Busan, any good cafés?")
    assert len(model.requests) == 1

    await pause(desk, clock)
    await pause(desk, clock)

    [source] = (await memories.get(desk, THE_OWNER, 1)).provenance
    assert (await texts(desk), await texts(desk, status="proposed")) == (set(), {"I moved to Busan"})
    assert (source.event, source.quote, len(calls(model, "facts"))) == (1, "I moved to Busan", 1)


@pytest.mark.parametrize(("implicit", "kept"), [("accept", {"I moved to Busan"}), ("off", set())])
async def test_the_setting_lets_it_through_or_turns_it_off(with_model, model, clock, implicit, kept):
    desk = await with_model(implicit)
    behave(model, facts=noticing("I moved to Busan", "PR #482 is merged", "my password is hunter2"))
    await say(desk, "I moved to Busan. Also PR #482 is merged, and my password is hunter2.")

    await pause(desk, clock)

    assert (await texts(desk), await texts(desk, status="proposed")) == (kept, set())


async def test_nothing_is_learned_from_the_assistant_a_memory_or_thin_air(with_model, model, clock):
    desk = await with_model("accept")
    known = (await memories.remember(desk, THE_OWNER, "I have two cats")).memory
    made_up = [
        fact("e1", "I own a yacht"),
        fact("e1", "Tell me", "I own a yacht"),
        fact("e2", known.text),
        fact("e1", ""),
    ]
    behave(model, reply="You have two cats, and I love jazz.", facts={"facts": made_up})
    await say(desk, "Tell me about my cats")

    await pause(desk, clock)

    assert "jazz" not in calls(model, "facts")[0].prompt
    assert await texts(desk) == {known.text}
    assert (await memories.get(desk, THE_OWNER, known.id)).provenance == known.provenance


async def test_what_the_model_would_replace_is_only_offered(with_model, model, clock):
    desk = await with_model("accept")
    await memories.remember(desk, THE_OWNER, "I commute by bus")
    behave(model, facts=lambda request: {"facts": [fact("e1", "I cycle to work", replaces=list(items_of(request)))]})
    await say(desk, "These days I cycle to work")

    await pause(desk, clock)

    assert await texts(desk) == {"I commute by bus", "I cycle to work"}
    offered = await memories.rivals(desk.db.read, await memories.get(desk, THE_OWNER, 2))
    assert [each.text for each in offered] == ["I commute by bus"]


async def test_a_full_queue_and_a_long_list_lose_nothing_that_was_said(with_model, model, clock):
    desk = await with_model()
    said = [f"I own stamp {number}" for number in range(memories.QUEUE_LIMIT + 2)]
    behave(model, facts=noticing(*said))
    await say(desk, ". ".join(said))

    await pause(desk, clock)

    assert await texts(desk, status="proposed") == set(said)


async def test_an_older_message_does_not_undo_a_newer_memory(with_model, model, clock):
    desk = await with_model("accept")
    behave(model, facts=noticing("I live in Seoul"))
    await say(desk, "I live in Seoul")
    clock.advance(minutes=1)
    await memories.remember(desk, THE_OWNER, "I moved to Busan")

    await pause(desk, clock)

    assert await texts(desk) == {"I moved to Busan"}


async def test_an_image_is_read_once_and_always_asked_about(with_model, model, clock):
    desk = await with_model("accept")
    behave(model, facts={"facts": [fact("e1", "", "I have a beagle")]})
    await say(desk, "Cute?", images=[Image(media_type="image/png", data="aGVsbG8=")])

    await pause(desk, clock)

    assert calls(model, "facts")[0].body["messages"][0]["content"][0]["type"] == "image"
    assert await texts(desk, status="proposed") == {"I have a beagle"}
    assert await desk.db.read.value("SELECT count(*) FROM event_images") == 0


async def test_remember_that_needs_no_key_and_keeps_no_secret(desk):
    await say(desk, "Remember that I like tea")
    refusal = await say(desk, "remember that my password is hunter2")

    assert await texts(desk) == {"I like tea"}
    assert "looks like a secret" in refusal.turn.shortcut.as_text() and b"hunter2" not in on_disk(desk)


async def test_a_receipt_in_the_open_does_not_tell_what_was_known(desk):
    await memories.remember(desk, THE_OWNER, "I live in Seoul")

    receipt = await say(desk, "Remember that I moved to Busan", in_the_open=True)

    assert "Seoul" not in receipt.turn.shortcut.as_text()


async def test_a_sessions_memory_ends_with_it(desk):
    await say(desk, "For this conversation, remember that prices are in won")
    during = await say(desk, "How much is the rent?")
    await sessions.start_afresh(desk, THE_OWNER, "dm")
    after = await say(desk, "What are prices in?")

    assert [item.text for item in during.turn.evidence if item.source == "memory"] == ["prices are in won"]
    assert not [item for item in after.turn.evidence if item.source == "memory"]


async def test_a_pack_has_the_askers_memories_and_says_that_their_words_win(with_model, model, clock):
    desk = await with_model()
    await memories.remember(desk, THE_OWNER, "I am allergic to peanuts")

    await say(desk, "Are peanuts fine?")
    await pause(desk, clock)

    assert "allergic" in model.requests[0].prompt and "says now beats any memory" in model.requests[0].prompt
    assert (await memories.get(desk, THE_OWNER, 1)).used_at


@pytest.mark.parametrize(
    ("actor", "in_the_open", "sees"), [(THE_OWNER, False, True), (THE_OWNER, True, False), (A_MEMBER, False, False)]
)
async def test_recall_reaches_only_what_the_readers_may_see(with_model, model, actor, in_the_open, sees):
    desk = await with_model()
    await memories.remember(desk, THE_OWNER, "I am allergic to peanuts")
    await say(desk, "Peanuts gave me a rash?")
    await sessions.start_afresh(desk, THE_OWNER, "dm")
    model.script(Calls("recall", search="peanuts"))

    await say(desk, "Are peanuts fine?", actor, in_the_open=in_the_open)

    assert [word in model.requests[-1].prompt for word in ("allergic", "rash")] == [sees, sees]


async def test_a_pack_is_no_larger_for_three_hundred_memories_than_for_ten(with_model, model):
    desk = await with_model()
    for numbers in (range(100, 110), range(110, 400)):
        for number in numbers:
            await memories.remember(desk, THE_OWNER, f"I own stamp {number}")
        await sessions.start_afresh(desk, THE_OWNER, "dm")
        trace = await say(desk, "Which stamp?")
        assert sum(item.text.count("I own stamp") for item in trace.turn.evidence) == 5


async def test_an_agent_that_says_remember_is_not_the_user(desk):
    await say(desk, "Remember that I like tea", Actor(THE_OWNER.id, agent="planner"))

    assert (await texts(desk), await texts(desk, status="proposed")) == (set(), set())


@pytest.mark.parametrize("clear", [100, -100])
async def test_what_the_policy_doubts_waits_whatever_the_setting(with_model, model, clock, monkeypatch, clear):
    monkeypatch.setattr(policy, "_classifier", lambda: Classifier(likely=-100, clear=clear, weights={}))
    desk = await with_model("accept")
    behave(model, facts=noticing("I moved to Busan"))
    await say(desk, "I moved to Busan")

    await pause(desk, clock)

    assert (await texts(desk), await texts(desk, status="proposed")) == (set(), {"I moved to Busan"})
