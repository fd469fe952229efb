"""The port itself, its settings, and `/healthz`."""

import asyncio
import socket
from datetime import timedelta

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dawnpost.core.documents import Document
from dawnpost.core.errors import BadInput
from dawnpost.core.limits import Rate
from dawnpost.desk.today import health
from dawnpost.state import outbox
from tests.standins.discord import MEMBER, OWNER
from tests.support.callers import SECRET, TOKENS, Port
from tests.support.desks import FakeClock, load_settings, write_settings


async def warned(service):
    return "listener.cannot_listen" in [each.key for each in await health.warnings(service.desk)]


def test_it_is_off_unless_asked_for_and_then_on_loopback(tmp_path, port):
    assert load_settings(tmp_path).listener is None
    settings = load_settings(tmp_path, port.table())
    assert settings.listener.host == "127.0.0.1"
    assert {each.reveal() for each in settings.secrets} == {SECRET, *TOKENS.values()}


@pytest.mark.parametrize(
    ("before", "after", "why"),
    [
        (SECRET, "short", "weak_secret"),
        (TOKENS[MEMBER], TOKENS[OWNER], "shared_token"),
        (TOKENS[MEMBER], SECRET, "shared_token"),
        ('"blog"', '"my/blog"', "bad_name"),
        ("helper-301", "helper-300", "repeated_name"),
        ("[listener]", '[listener]\nhost = ""', "bad_value"),
        ("[listener]", '[listener]\npublic_url = "desk"', "bad_public_url"),
    ],
)
def test_unsafe_settings_are_refused(tmp_path, port, before, after, why):
    with pytest.raises(BadInput, match=why):
        load_settings(tmp_path, port.table().replace(before, after))


async def test_a_port_that_is_taken_is_a_warning_until_it_is_free(start_bot, port, discord):
    with socket.create_server(("127.0.0.1", port.number)):
        service = await start_bot(port.table())
        assert await warned(service) and "Opened" in (await discord.slash("ticket open", title="Works")).text
    await service.tick()
    assert not await warned(service) and (await port.request("GET", "/healthz")).status_code == 200


async def test_it_follows_the_settings_while_the_bot_runs(start_bot, port, tmp_path):
    async def edit(tables):
        write_settings(tmp_path, tables)
        await service.tick()

    service, other, delivery = await start_bot(), Port(), {"id": 1, "ticket": {"title": "Look"}}
    await edit(port.table())
    assert (await port.post(delivery)).status_code == 200
    await edit(port.table().replace(SECRET, "a-new-and-better-secret"))
    assert (await port.post(delivery)).status_code == 401
    await edit(f"[listener]\nport = {other.number}")
    assert (await other.request("GET", "/.well-known/agent-card.json")).status_code == 404
    await edit("")
    for closed in (port, other):
        with pytest.raises(httpx.ConnectError):
            await closed.request("GET", "/healthz")


async def test_a_body_that_never_ends_is_cut_off(start_bot, port, monkeypatch):
    monkeypatch.setattr("dawnpost.servers.routes.BODY_SECONDS", 0.05)
    await start_bot(port.table())
    reader, writer = await asyncio.open_connection("127.0.0.1", port.number)
    writer.write(b"POST /webhooks/blog HTTP/1.1\r\nHost: desk\r\nContent-Length: 100\r\n\r\n{")
    assert b"408" in await reader.readline()
    writer.close()


async def bad_parts(port):
    answer = await port.request("GET", "/healthz")
    bad = [name for name, part in answer.json().items() if name != "ok" and not part["ok"]]
    assert answer.status_code == (503 if bad else 200)
    return bad


async def test_healthz_is_bad_while_a_message_is_stuck_and_does_not_say_whose(start_bot, port, discord, clock):
    service = await start_bot(port.table())
    assert await bad_parts(port) == []
    stuck = discord.faults.hang("send")
    async with service.desk.db.transaction() as sql:
        await outbox.add(sql, Document.saying(service.desk.texts("common.open")), clock(), audience=MEMBER)
    clock.advance(minutes=16)
    assert await bad_parts(port) == ["outbox"]
    assert (await port.request("GET", "/healthz")).json()["outbox"] == {"ok": False, "oldest_unsent_seconds": 960}
    stuck.release()
    await service.tick()
    assert await bad_parts(port) == []


async def test_healthz_is_bad_while_the_schedulers_rounds_fail(start_bot, port, monkeypatch):
    service = await start_bot(port.table())
    service._jobs.last_round -= 200
    with monkeypatch.context() as broken:
        broken.setattr("dawnpost.cron.scheduler.plan_slots", None)
        await service.tick()
        assert await bad_parts(port) == ["scheduler"]
    await service.tick()
    assert await bad_parts(port) == []


async def test_healthz_is_bad_while_the_gateway_is_down(start_bot, port, discord):
    await start_bot(port.table())
    discord.gateway.close(4004)
    async with asyncio.timeout(10):
        while not (bad := await bad_parts(port)):
            await asyncio.sleep(0.01)
    assert bad == ["gateway"]


def test_doctor_names_a_token_whose_user_is_not_a_member(cli, tmp_path, port):
    write_settings(tmp_path, port.table(), team=False)
    assert "User 301 is not a member" in cli("doctor").stdout


@given(st.lists(st.integers(0, 40)), st.integers(1, 5))
def test_no_minute_holds_more_than_the_limit(gaps, limit):
    rate, clock, allowed = Rate(), FakeClock(), []
    for gap in gaps:
        clock.advance(seconds=gap)
        recent = [each for each in allowed if each > clock() - timedelta(minutes=1)]
        wait = rate.wait("key", clock(), limit)
        assert (wait == 0) == (len(recent) < limit) and wait <= 60
        allowed += [] if wait else [clock()]
