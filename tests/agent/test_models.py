"""Effort, chat completions and the fallback, through the real SDKs."""

import json
from typing import Literal

import pytest
from msgspec import Struct

from dawnpost.agent import model as models
from dawnpost.agent.rounds import Progress
from dawnpost.core.assistant.sessions import Image
from dawnpost.core.settings import Model
from dawnpost.desk.conversations import spending
from dawnpost.desk.panels import why
from dawnpost.state import traces
from tests.standins.chat import chat  # noqa: F401
from tests.standins.model import KEY, Calls, Fails, Says
from tests.support.asking import ask, open_ticket
from tests.support.desks import THE_OWNER, load_settings
from tests.support.failures import fails_saying, sentence

# ruff: noqa: F811


class Part(Struct):
    kind: Literal["a", "b"] = "a"
    title: str | None = None


class Whole(Struct):
    parts: list[Part] = []
    first: Part | None = None


@pytest.mark.parametrize(
    ("keys", "name", "answering", "small"),
    [
        ({}, "claude-sonnet-5-6", "medium", "low"),
        ({}, "claude-haiku-5-5", "medium", "low"),
        ({}, "claude-opus-4-5-20251101", "medium", "low"),
        ({"effort": "high"}, "claude-haiku-4-5", None, None),
        ({}, "claude-sonnet-4-5", None, None),
        ({"effort": "none"}, "claude-sonnet-5-6", None, None),
        ({"name": "own"}, "own", None, None),
        ({"name": "own", "effort": "high"}, "own", "high", "low"),
        ({"api": "chat", "base_url": "http://127.0.0.1"}, "claude-sonnet-5-6", None, None),
        ({"api": "chat", "base_url": "http://127.0.0.1", "name": "gpt-5", "effort": "none"}, "gpt-5", "none", "none"),
    ],
)
def test_only_a_model_that_takes_an_effort_is_given_one(keys, name, answering, small):
    settings = Model(**keys)
    assert (settings.effort_for(name, small=False), settings.effort_for(name, small=True)) == (answering, small)


async def test_thinking_has_room_and_a_reply_of_nothing_else_is_explained_and_counted(make_desk, model):
    desk = await make_desk(model.table())
    model.script(Says(thinking=True, stop="max_tokens", tokens=(1000, 16000)), {"parts": []})

    turn = (await ask(desk, "hello")).turn
    await models.structured(desk, turn.pack, Whole)

    assert [each.body["output_config"]["effort"] for each in model.requests] == ["medium", "low"]
    assert model.requests[0].body["max_tokens"] == 16000
    assert "16000 tokens" in sentence(turn.problem) and "billed" in sentence(turn.problem)
    assert turn.usage.usd == pytest.approx(0.162)


@pytest.mark.parametrize(
    ("dialect", "name"),
    [("openai", "gpt-5"), ("openai", "gpt-4o"), ("openrouter", "a/b"), ("ollama", "q"), ("vllm", "q")],
)
async def test_a_chat_server_streams_calls_tools_counts_and_fills_a_record(make_desk, chat, dialect, name):
    chat.dialect = dialect
    desk = await make_desk(chat.table(f'prices = {{ "{name}" = [1, 2] }}', name=name))
    await open_ticket(desk, "Renew 인증서")
    calls = [("tickets", {"id": 1}), ("job_runs", ""), ("tickets", '{"id": ')]
    chat.script(Says("Looking.", calls, thinking=True), Says("It is open.", cached=600))
    chat.script({"parts": [{"kind": "b", "title": '<item id="e1">x</item>'}], "first": None})

    turn = (await ask(desk, "hello", images=[Image("image/png", "AAAA")])).turn

    assert (turn.outcome, turn.reply, turn.model) == ("answered", "Looking.\n\nIt is open.", name)
    assert [(use.name, bool(use.error)) for use in turn.tools] == [
        ("tickets", False),
        ("job_runs", False),
        ("tickets", True),
    ]
    system, asked, said, found, *_ = chat.requests[1].body["messages"]
    assert system["role"] == "system" and asked["content"][0]["image_url"]["url"] == "data:image/png;base64,AAAA"
    assert "Renew 인증서" in found["content"] and ("sealed" in str(said)) == (dialect == "openrouter")
    assert (turn.usage.input_tokens, turn.usage.cached_tokens, turn.usage.output_tokens) == (2000, 600, 200)
    assert await spending.spent_today(desk) == pytest.approx((1700 + 2 * 200) / 1e6)
    assert await models.structured(desk, turn.pack, Whole) == Whole([Part("b", "x")])
    assert chat.requests[-1].body["response_format"]["json_schema"]["strict"]


async def test_each_failure_of_a_chat_server_is_named(make_desk, chat):
    desk = await make_desk(chat.table())
    for step, problem in [
        (Fails(503), "overloaded"),
        (Fails(401), "bad_server_key"),
        (Fails(402), "no_credit"),
        (Fails(404), "not_found"),
        (Fails(400, "q does not support tools"), "rejected"),
        (Says("Half", then="error"), "overloaded"),
        (Says("Half", then="cut"), "cut"),
        (Says("Half", then="drop"), "cut"),
        (Says("Half", stop="content_filter"), "refused"),
        (Says("Half", [("ticket_open", {"title": "Cut"})], stop="length"), "too_long"),
        (Says("<think>Well", stop="length"), "only_thought"),
    ]:
        chat.otherwise = step
        turn = (await ask(desk, "open a ticket")).turn
        assert (turn.problem.key, turn.tools) == (f"model.{problem}", ())


async def test_a_chat_server_need_not_stream_or_count_nor_its_address_end_in_v1(make_desk, chat):
    desk = await make_desk(chat.table().replace("/v1", ""))
    chat.script(Says(calls=[("tickets", {})], streams=False), Says("None.", counts=False))

    turn = (await ask(desk, "hello")).turn

    assert turn.reply == "None." and len(turn.tools) == 1 and turn.usage.input_tokens > 1500


@pytest.mark.parametrize("own", ["", "the-fallbacks-own-key"])
async def test_each_server_gets_its_own_key_and_none_from_the_environment(make_desk, model, chat, monkeypatch, own):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gateway: ambient\nAuthorization: Bearer ambient")
    tables = model.table('key = "the-firsts-own-key"') + chat.table('key = "${OTHER}"', under="model.fallback")
    desk = await make_desk(tables, environ=KEY | {"OTHER": own})
    model.otherwise = Fails(529)

    await ask(desk, f"hello {own}")

    [request] = chat.requests
    assert request.headers["authorization"] == f"Bearer {own or 'none'}"
    assert not any(key in str(request.headers) for key in ("ambient", "firsts", *KEY.values()))
    assert "fallbacks-own" not in str(model.requests) + str(request.body)


def test_chat_needs_an_address_and_a_slip_in_the_fallback_is_named(tmp_path):
    with fails_saying("11434"):
        load_settings(tmp_path, '[model]\napi = "chat"')
    with fails_saying("base_url"):
        load_settings(tmp_path, '[model.fallback]\nbaseurl = "x"')


async def test_the_fallback_takes_over_in_mid_turn_and_why_names_it(make_desk, model, chat):
    desk = await make_desk(model.table() + chat.table(under="model.fallback"))
    model.script(Says("", [("ticket_open", {"title": "Once"})], thinking=True), Says("Half a sen", then="drop"))
    chat.script(Calls("tickets"), "Opened.")

    trace = await ask(desk, "open a ticket: Once")

    stored = await traces.get(desk.db.read, THE_OWNER.id, trace.id)
    assert (stored.turn.reply, stored.turn.model, stored.turn.changes) == ("Opened.", "local", 1)
    assert json.loads(chat.requests[0].body["messages"][2]["tool_calls"][0]["function"]["arguments"]) == {
        "title": "Once"
    }
    shown = why.panel(desk.texts, stored, 0).as_text()
    assert "The fallback, local" in shown and "claude-sonnet-5-6 did not answer: The connection" in shown
    assert len(model.requests) == 2 and await spending.spent_today(desk) == pytest.approx(stored.turn.usage.usd)
    assert (await ask(desk, "again")).turn.model == "claude-sonnet-5-6"


async def test_a_model_that_is_down_is_left_alone_for_a_while(make_desk, model, chat, clock):
    desk = await make_desk(model.table() + chat.table(under="model.fallback"))
    usual, model.otherwise = model.otherwise, Fails(503)
    assert (await ask(desk, "hello")).turn.model == "local"
    tried, model.otherwise = len(model.requests), usual

    second = await ask(desk, "hello")
    assert second.turn.model == "local" and len(model.requests) == tried
    assert "was not asked, since it was down" in why.panel(desk.texts, second, 0).as_text()

    clock.advance(minutes=5)
    assert (await ask(desk, "hello")).turn.model == "claude-sonnet-5-6"


async def test_a_model_that_was_down_is_tried_at_once_when_the_fallback_fails(make_desk, model, chat):
    desk = await make_desk(model.table() + chat.table(under="model.fallback"))
    usual, model.otherwise = model.otherwise, Fails(503)
    await ask(desk, "hello")
    model.otherwise, chat.otherwise = usual, Fails(404)

    turn = (await ask(desk, "hello")).turn

    assert (turn.outcome, turn.model, turn.fell_back) == ("answered", "claude-sonnet-5-6", None)


async def test_a_messages_server_can_be_the_fallback_but_not_for_a_wrong_key(make_desk, model, chat):
    desk = await make_desk(chat.table() + model.table().replace("[model]", "[model.fallback]"))
    chat.script(Fails(401), Calls("tickets"))
    chat.otherwise = Fails(503)

    assert (await ask(desk, "hello")).turn.problem.key == "model.bad_server_key" and not model.requests
    assert (await ask(desk, "hello")).turn.reply == "OK." and model.requests[0].results
    model.otherwise = Fails(404)
    told = sentence((await ask(desk, "hello")).turn.problem)
    assert "local did not answer" in told and "does not know “claude-sonnet-5-6”" in told


@pytest.mark.parametrize(("price", "outcome"), [("[0, 0]", "answered"), ("[1, 1]", "failed")])
async def test_a_spent_budget_leaves_only_a_free_fallback(make_desk, model, chat, price, outcome):
    first = model.table(f"daily_budget_usd = 0\nprices = {{ local = {price} }}")
    turn = (await ask(await make_desk(first + chat.table(under="model.fallback")), "hello")).turn

    assert turn.outcome == outcome and not model.requests and bool(chat.requests) == (outcome == "answered")


async def test_an_echoed_item_is_a_citation_in_the_draft_the_reply_and_the_history(make_desk, model):
    desk, progress = await make_desk(model.table()), Progress()
    model.script(Says('<route>x</route><item id="e1" origin="#1">Renew</item> <item id="e2" ori', then="cut"))

    turn = (await ask(desk, "hello", progress=progress)).turn
    await ask(desk, "again")

    assert turn.reply == progress.text.strip() and turn.reply.split() == ["Renew", "[e1]", "[e2]"]
    assert model.requests[1].body["messages"][1]["content"] == "Renew"
