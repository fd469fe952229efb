import asyncio
import ssl
import subprocess
import sys
from typing import Literal

import pytest
from msgspec import Struct
from msgspec.structs import replace

from dawnpost.agent import model as client
from dawnpost.agent.context.question import Question
from dawnpost.agent.rounds import Progress
from dawnpost.agent.tasks.starting_point import with_starting_point
from dawnpost.agent.turn import TurnOptions, preview, run_turn
from dawnpost.core.documents import Document
from dawnpost.core.errors import BadInput, Refused
from dawnpost.desk.conversations import spending
from dawnpost.state import traces
from tests.standins.model import KEY, Calls, Fails, Says
from tests.support.asking import ask, open_ticket
from tests.support.desks import A_MEMBER, THE_OWNER


@pytest.fixture
async def desk(make_desk, model):
    return await make_desk(model.table(), environ=KEY)


async def test_what_is_blocked_takes_one_call_with_the_date_and_a_cached_prefix(desk, model):
    await open_ticket(desk, "Renew the certificate")

    trace = await ask(desk, "which tickets are open?")

    [request] = model.requests
    assert trace.turn.outcome == "answered" and trace.turn.reply == "OK."
    assert all(fact in request.prompt for fact in ("Renew the certificate", "Monday 9 March", "Asia/Seoul"))
    assert request.body["system"][0]["cache_control"] and "Renew" not in request.system
    assert await traces.get(desk.db.read, THE_OWNER.id, trace.id) == trace


async def test_a_tool_loop_keeps_its_prefix_and_the_next_turn_has_plain_text_only(desk, model):
    model.script(Says(" ", [("tickets", {})], thinking=True), Calls("agenda"), "Nothing [e1].")

    await ask(desk, "which tickets are open?")
    await ask(desk, "and now?")

    first, second, third, later = model.requests
    assert first.body["tools"] == third.body["tools"] and first.system == third.system
    assert [block["type"] for block in second.body["messages"][1]["content"]] == ["thinking", "tool_use"]
    assert str(third.body).count("cache_control") == 2
    assert [each["content"] for each in later.body["messages"][:2]] == ["which tickets are open?", "Nothing."]


@pytest.mark.parametrize(
    ("step", "problem", "reply"),
    [
        (Fails(529), "overloaded", ""),
        (Fails(429), "overloaded", ""),
        (Fails(401), "bad_server_key", ""),
        (Fails(404), "not_found", ""),
        (Fails(400, "prompt is too long"), "rejected", ""),
        (Says("Half", then="error"), "overloaded", "Half"),
        (Says("Half", then="cut"), "cut", "Half"),
        (Says("Half", then="drop"), "cut", "Half"),
        (Says("Half", stop="refusal"), "refused", ""),
        (Says("Half", [("ticket_open", {"title": "Cut"})], stop="max_tokens"), "too_long", "Half"),
        (Says(""), "silent", ""),
    ],
)
async def test_a_failure_is_named_and_the_conversation_goes_on(desk, model, step, problem, reply):
    model.otherwise = step
    turn = (await ask(desk, "open a ticket")).turn
    model.otherwise = "Fine."

    assert (turn.outcome, turn.problem.key, turn.reply, turn.tools) == ("failed", f"model.{problem}", reply, ())
    assert desk.texts.phrase(turn.problem)
    assert (await ask(desk, "again")).turn.reply == "Fine."


async def test_a_model_that_hangs_is_cut_off(make_desk, model):
    desk = await make_desk(model.table("timeout_seconds = 0.3"))
    model.script(Says("Half", then="hang"))

    assert (await ask(desk, "hello")).turn.problem.key == "model.timed_out"


async def test_after_a_kill_between_a_call_and_its_result_the_next_message_is_answered(desk, make_desk, model):
    model.script(Calls("tickets"))

    async def killed(progress):
        raise SystemError

    with pytest.raises(SystemError):
        await ask(desk, "which tickets?", on_round=killed)
    trace = await ask(await make_desk(model.table()), "still there?")

    assert trace.turn.outcome == "answered"
    assert "tool_use" not in str(model.requests[-1].body["messages"])
    assert (await traces.get(desk.db.read, THE_OWNER.id, 1)).turn.outcome == "unfinished"


async def test_a_repeated_call_stops_the_loop(desk, model):
    model.otherwise = Calls("tickets")

    assert (await ask(desk, "which tickets?")).turn.problem.key == "model.repeated"
    assert len(model.requests) == 2


@pytest.mark.parametrize(("cap", "problem"), [("max_rounds = 3", "rounds"), ("max_turn_tokens = 3000", "tokens")])
async def test_a_cap_stops_a_model_that_never_ends(make_desk, model, cap, problem):
    model.otherwise = lambda request: Calls("tickets", text=str(len(model.requests)))

    trace = await ask(await make_desk(model.table(cap)), "which tickets?")

    assert trace.turn.problem.key == f"model.too_many_{problem}" and len(model.requests) == 3


async def test_the_budget_survives_a_restart_and_returns_at_local_midnight(desk, make_desk, model, clock):
    model.script(Says("Dear.", tokens=(400_000, 20_000), cached=100_000))
    await ask(desk, "hello")
    restarted = await make_desk(model.table())

    assert await spending.spent_today(restarted) == pytest.approx(0.8 + 0.2 + 0.02)
    assert (await ask(restarted, "hello")).turn.problem.key == "model.over_budget" and len(model.requests) == 1
    clock.set("2026-03-10T00:00:00+09:00")
    assert (await ask(restarted, "hello")).turn.outcome == "answered"


async def test_questions_asked_at_once_cannot_overshoot_the_budget_together(make_desk, model):
    desk = await make_desk(model.table("daily_budget_usd = 0.04"))
    model.otherwise = Says("Dear.", tokens=(1000, 4000))

    asked = await asyncio.gather(*(ask(desk, "hello", place=str(place)) for place in range(6)))

    assert sorted(each.turn.outcome for each in asked) == ["answered"] + ["failed"] * 5 and len(model.requests) == 1


async def test_questions_run_side_by_side_while_the_budget_is_far_off(desk, model):
    model.otherwise = Says("Dear.", then="hang")
    asking = asyncio.gather(*(ask(desk, "hello", place=str(place)) for place in range(3)))

    await model.asked(3)
    model.release()

    assert {each.turn.outcome for each in await asking} == {"answered"}


@pytest.mark.parametrize(("streams", "counts"), [(False, True), (False, False), (True, False)])
async def test_a_server_that_does_not_stream_or_count_answers_and_is_paid_for(desk, model, streams, counts):
    await open_ticket(desk, "Renew")
    plain = {"streams": streams, "counts": counts}
    model.script(Says(calls=[("tickets", {"id": 1})], **plain), Says("It is open.", **plain))

    turn = (await ask(desk, "hello")).turn

    assert (turn.outcome, turn.reply) == ("answered", "It is open.") and "Renew" in model.requests[1].results[0]
    assert turn.usage.input_tokens >= 1000 and turn.usage.output_tokens and await spending.spent_today(desk) > 0


async def test_a_free_model_needs_no_budget(make_desk, model):
    desk = await make_desk(model.table('name = "own"\ndaily_budget_usd = 0\nprices = { own = [0, 0] }'))

    assert (await ask(desk, "hello")).turn.outcome == "answered"


async def test_stop_keeps_what_was_said_and_counts_what_it_cost(desk, model):
    model.script(Says("So far", then="hang"))
    stop, progress = asyncio.Event(), Progress()
    running = asyncio.create_task(ask(desk, "hello", stop=stop, progress=progress))
    while not (progress.text or running.done()):
        await asyncio.sleep(0.005)

    stop.set()

    turn = (await running).turn
    assert (turn.outcome, turn.reply) == ("stopped", "So far")
    assert await spending.spent_today(desk) == turn.usage.usd > 0


async def test_two_messages_at_once_take_turns(desk, model):
    model.script("First.", "Second.")

    await asyncio.gather(ask(desk, "one"), ask(desk, "two"))

    assert "First." in model.requests[1].prompt


async def test_no_secret_reaches_the_model_or_the_database(desk, model):
    token = "ghp_" + "aB3" * 12
    model.script(f"Got {token}")

    await ask(desk, f"use {token} or {KEY['ANTHROPIC_API_KEY']}")

    stored = b"".join(path.read_bytes() for path in desk.settings.data_dir.glob("dawnpost.db*"))
    for secret in (token, KEY["ANTHROPIC_API_KEY"]):
        assert secret not in str(model.requests[0].body) and secret.encode() not in stored


async def test_a_private_conversation_reaches_neither_another_user_nor_the_open(desk, model):
    await open_ticket(desk, "See the doctor", private=True)
    await ask(desk, "my salary is 4200", place="here")
    model.script(*[Says(calls=[("tickets", {}), ("ticket_move", {"id": 1, "do": "close"})]), "No."] * 2)

    await ask(desk, "close ticket #1", A_MEMBER, place="here")
    await ask(desk, "close ticket #1", viewer=0, place="here")

    assert not any(word in request.prompt for request in model.requests[1:] for word in ("4200", "See the doctor"))
    assert await desk.db.read.value("SELECT count(*) FROM proposals") == 0


async def test_the_address_and_the_key_never_come_from_the_environment(make_desk, model, monkeypatch):
    from dawnpost.agent.apis.messages import ANTHROPIC, Connection

    monkeypatch.setenv("ANTHROPIC_BASE_URL", model.url)
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "from-the-environment")
    settings = (await make_desk(environ=KEY)).settings
    connection = Connection(settings, settings.model, ssl.create_default_context())
    await connection.close()
    await ask(await make_desk(model.table()), "hello")

    assert str(connection.client.base_url).startswith(ANTHROPIC)
    assert "from-the-environment" not in str(model.requests[0].headers)


def test_the_bot_starts_without_the_sdk():
    code = "import sys, dawnpost.service; print('anthropic' in sys.modules)"

    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


@pytest.mark.parametrize("text", ["", " \x00 ", "x" * 20_001], ids=["empty", "blank", "huge"])
async def test_an_empty_or_huge_question_is_refused(desk, text):
    with pytest.raises(BadInput):
        await ask(desk, text)


async def test_background_work_is_offered_no_way_to_write(desk, model):
    model.script(Calls("ticket_open", title="Sneaked in"))
    question = Question(actor=THE_OWNER, viewer=0, text="open a ticket", place="background")

    trace = await run_turn(desk, question, TurnOptions())

    assert "ticket_open" not in model.requests[0].tools and trace.turn.tools[0].error


class Fact(Struct):
    kind: Literal["place", "habit"]
    text: str = ""


class Facts(Struct):
    facts: list[Fact]


async def test_structured_output_uses_the_small_model_within_the_budget(make_desk, model):
    desk = await make_desk(model.table('small = "claude-haiku-5-5"'))
    pack = await preview(desk, Question(actor=THE_OWNER, viewer=0, text="List the facts."))
    model.script({"facts": [{"kind": "place", "text": "Busan"}]}, "Sorry.")

    assert await client.structured(desk, pack, Facts) == Facts([Fact("place", "Busan")])
    with pytest.raises(Refused, match="malformed"):
        await client.structured(desk, pack, Facts)
    body = model.requests[0].body
    assert body["model"] == "claude-haiku-5-5" and body["output_config"]["format"]["schema"]["type"] == "object"
    assert await spending.spent_today(desk) == pytest.approx(2 * 0.00015)


async def test_the_starting_point_is_marked_and_the_briefing_is_whole_without_it(desk, model):
    briefing = Document.saying(desk.texts("common.verbatim", text="Stand-up at nine"))
    model.script("With the certificate.")
    model.otherwise = Fails(529)

    added = await with_starting_point(desk, 0, briefing)

    assert added.as_text() == "Stand-up at nine\n\nWhere I would start · written by the model\n  With the certificate."
    assert "Stand-up at nine" in model.requests[0].prompt and not model.requests[0].tools
    assert await with_starting_point(desk, 0, briefing) == briefing


async def test_remember_that_needs_no_key_and_is_not_for_another_agent(make_desk):
    desk = await make_desk()

    own = await ask(desk, "remember that I live in Busan")
    relayed = await ask(desk, "remember that I live in Seoul", replace(THE_OWNER, agent="coder"))

    assert "Busan" in own.turn.shortcut.as_text() and own.turn.outcome == "answered"
    assert relayed.turn.outcome == "no_model"
