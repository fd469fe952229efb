import pytest
from msgspec.structs import replace

from tests.standins.model import Calls
from tests.support.asking import ask, open_ticket
from tests.support.desks import A_MEMBER, THE_OWNER

TASK = Calls("ask_travel", task="Plan the trip of #1")


@pytest.fixture
def desk_with(make_desk, model, remote):
    return lambda **keys: make_desk(model.table() + remote.table(**keys))


@pytest.mark.parametrize("mode", ["message", "task"])
async def test_its_answer_is_a_summary_and_outside_text(desk_with, model, remote, mode):
    remote.mode = mode
    model.script(Calls("ask_travel"))

    turn = (await ask(await desk_with(), "when is the train?")).turn

    [item] = turn.tools[0].items
    assert (item.text, item.trust, item.outside) == ("The train is at nine.", "model_summary", True)
    assert [(each.specialist, each.question) for each in turn.consulted] == [("travel", "when is the train?")]


async def test_by_default_it_gets_the_askers_words_and_none_of_the_models(desk_with, model, remote):
    desk = await desk_with()
    await open_ticket(desk, "See the dentist")
    model.script("Noted.", TASK, Calls("ask_travel"))
    await ask(desk, "my cat is called Miso")

    await ask(desk, "when is the train for #1?")

    assert remote.calls == ["when is the train for #1?"]


@pytest.mark.parametrize(
    ("keys", "sent"),
    [
        ({"sends": "task"}, ["Plan the trip"]),
        ({"sends": "pack", "instructions": "By rail."}, ["Plan the trip", "dentist", "By rail."]),
        ({"sends": "task", "history": "shared"}, ["Plan the trip", "(A user:) my cat"]),
    ],
)
async def test_the_settings_say_what_more_it_is_sent(desk_with, model, remote, keys, sent):
    desk = await desk_with(**keys)
    await open_ticket(desk, "See the dentist")
    model.script("Noted.", TASK)
    await ask(desk, "my cat is called Miso")

    await ask(desk, "when is the train?")

    [text] = remote.calls
    assert [each for each in ("Plan the trip", "dentist", "By rail.", "(A user:) my cat") if each in text] == sent


async def test_a_task_that_it_did_not_complete_is_not_passed_off_as_a_result(desk_with, model, remote):
    remote.mode = "question"
    model.script(Calls("ask_travel"))

    await ask(await desk_with(), "when is the train?")

    assert "its state is input_required). Which city?" in model.requests[1].results[0]


@pytest.mark.parametrize("actor", [A_MEMBER, replace(THE_OWNER, agent="another-desk")])
async def test_neither_a_member_nor_an_agent_is_offered_it_by_default(desk_with, model, remote, actor):
    model.script(Calls("ask_travel"))

    await ask(await desk_with(), "when is the train?", actor)

    assert "ask_travel" not in model.requests[0].tools and remote.requests == 0


async def test_a_card_cannot_send_the_token_to_another_address(desk_with, model, remote, notes):
    remote.card.supported_interfaces[0].url = f"{notes.url}/rpc"
    model.script(Calls("ask_travel"))

    turn = (await ask(await desk_with(), "when is the train?")).turn

    assert "points to another address" in turn.tools[0].error and notes.requests == 0


@pytest.mark.parametrize(
    ("keys", "why"), [({"token": "another-token"}, "HTTP 401"), ({"timeout_seconds": 0.3}, "0.3 s"), ({}, "reached")]
)
async def test_one_that_fails_costs_one_tool_error(desk_with, model, remote, keys, why):
    remote.mode = "hang"
    if not keys:
        remote.stop()
    model.script(Calls("ask_travel"), "It is down.")

    turn = (await ask(await desk_with(**keys), "when is the train?")).turn

    assert why in turn.tools[0].error and remote.url not in turn.tools[0].error and turn.reply == "It is down."
