"""The desk as an A2A agent, through the official client and on the wire."""

import asyncio
import sys

import pytest
from a2a.utils.errors import InternalError, InvalidParamsError

from dawnpost.core.memory.compaction import own_words
from dawnpost.desk.memory import memories
from dawnpost.desk.today import health
from dawnpost.state import memories as memory_rows
from dawnpost.state import sessions, tickets
from tests.standins.discord import MEMBER, OWNER
from tests.standins.model import KEY, Calls, Says
from tests.support.asking import open_ticket
from tests.support.callers import SECRET, TOKENS
from tests.support.desks import A_MEMBER

CARD = "/.well-known/agent-card.json"


@pytest.fixture
async def service(start_bot, port, model):
    return await start_bot(model.table() + port.table(), environ=KEY)


def call(method="SendMessage", **message):
    message = {"messageId": "1", "role": "ROLE_USER", "parts": [{"text": "Hello"}], **message}
    return {"jsonrpc": "2.0", "id": 7, "method": method, "params": {"message": message}}


async def test_nothing_is_answered_without_a_token(service, port, model):
    for token in (None, "wrong", TOKENS[OWNER][:-1], SECRET):
        assert (await port.request("GET", CARD, token)).status_code == 401
        assert (await port.request("POST", "/a2a", token, json=call())).status_code == 401
    assert model.requests == []


async def test_a_context_is_a_conversation_of_one_caller_alone(service, port, model):
    await open_ticket(service.desk, "Dentist bill", A_MEMBER, private=True)
    await memories.remember(service.desk, A_MEMBER, "I live in Mapo")
    model.script("Lunch is swordfish.")
    async with port.a2a(TOKENS[MEMBER]) as own, port.a2a(TOKENS[OWNER]) as other:
        reply, context = await own("Which tickets are open?")
        await own("And #1?", context)
        await other("And #1? Where do I live?", context)
    assert reply == "Lunch is swordfish."
    private = ("swordfish", "Dentist", "Mapo")
    assert all(word in model.requests[1].prompt for word in private)
    assert not any(word in model.requests[2].prompt for word in private)


async def test_a_change_waits_for_the_users_click(service, port, model, discord):
    model.script(Calls("ticket_open", title="Renew"), "Asked.")
    async with port.a2a(TOKENS[MEMBER]) as ask:
        reply, _ = await ask("Open a ticket to renew the certificate")
    assert "Nothing has changed" in reply and await tickets.in_view(service.desk.db.read, MEMBER, "all") == []
    [card] = await discord.wait_for(lambda: [each for each in discord.dms(MEMBER) if each.labels])
    assert "helper-301" in card.text
    await discord.click(card, "Confirm", user=MEMBER)
    assert [each.title for each in await tickets.in_view(service.desk.db.read, MEMBER, "all")] == ["Renew"]


async def test_an_agents_words_never_become_the_users_memory(service, port):
    async with port.a2a(TOKENS[OWNER]) as ask:
        await ask("Remember that I live in Busan")
    sql = service.desk.db.read
    events = await sessions.latest(sql, OWNER, 1, 10)
    assert events and own_words(events) == [] and await memory_rows.count(sql, OWNER, "active") == 0


async def test_a_fifth_question_at_once_must_wait_and_a_restart_ends_the_four(service, start_bot, port, model):
    model.script(*[Says(then="hang")] * 4)
    asking = [asyncio.create_task(port.request("POST", "/a2a", TOKENS[OWNER], json=call())) for _ in range(4)]
    await model.asked(4)
    assert (await port.request("POST", "/a2a", TOKENS[OWNER], json=call())).status_code == 503
    await start_bot()
    assert all("stopped" in each.json()["error"]["message"].lower() for each in await asyncio.gather(*asking))


async def test_with_no_model_or_no_question_the_error_says_so(start_bot, port):
    await start_bot(port.table())
    async with port.a2a(TOKENS[OWNER]) as ask:
        with pytest.raises(InternalError, match="ANTHROPIC_API_KEY"):
            await ask("Hello")
        with pytest.raises(InvalidParamsError):
            await ask(" ")


async def test_a_client_of_protocol_0_3_is_answered(start_bot, port, model):
    await start_bot(model.table() + port.table('public_url = "https://desk.example.org/"'), environ=KEY)
    assert (await port.request("GET", CARD, TOKENS[OWNER])).json()["url"] == "https://desk.example.org/a2a"
    old = call("message/send", role="user", kind="message", parts=[{"kind": "text", "text": "Hello"}])
    result = (await port.request("POST", "/a2a", TOKENS[OWNER], json=old)).json()["result"]
    assert (result["kind"], result["parts"]) == ("message", [{"kind": "text", "text": "OK."}])


async def test_what_it_cannot_do_has_the_protocols_own_error(service, port, model):
    wrong = [
        ({"content": b"{"}, -32700),
        ({"content": b'{"params": {"a": ' + b"[" * 100_000}, -32700),
        ({"json": [call()]}, -32600),
        ({"json": call("Dance")}, -32601),
        ({"json": call(parts=7)}, -32602),
        ({"json": call("message/send", parts=7)}, -32602),
        ({"json": call(taskId="9")}, -32001),
        ({"json": call("SendStreamingMessage")}, -32004),
        ({"json": call(parts=[{"raw": "AA=="}])}, -32005),
        ({"json": call(), "headers": {"A2A-Version": "2.0"}}, -32009),
    ]
    for keys, code in wrong:
        assert (await port.request("POST", "/a2a", TOKENS[OWNER], **keys)).json()["error"]["code"] == code
    assert model.requests == []


async def test_the_token_of_someone_who_is_not_a_member_is_refused(start_bot, port):
    await start_bot(port.table(), team=False)
    assert (await port.request("POST", "/a2a", TOKENS[MEMBER], json=call())).status_code == 403


async def test_without_the_extra_health_says_so_and_webhooks_work(start_bot, port, monkeypatch):
    monkeypatch.setitem(sys.modules, "a2a", None)
    service = await start_bot(port.table())
    assert ".[a2a]" in (await port.request("GET", CARD, TOKENS[OWNER])).json()["error"]
    assert "agents.no_extra" in [each.key for each in await health.warnings(service.desk)]
    assert (await port.post({"id": 1, "ticket": {"title": "Look"}})).status_code == 200


async def test_the_caller_is_told_that_a_secret_was_masked(service, port, model):
    async with port.a2a(TOKENS[OWNER]) as ask:
        masked, _ = await ask("Why does it fail? My password is hunter2")
        plain, _ = await ask("Which pin is GPIO17?")
    assert "A secret in your message was replaced" in masked and "🔒" not in plain
    assert all("hunter2" not in request.prompt for request in model.requests)
