"""A message is delivered, or a person is told that it was not; and nothing holds up anything else."""

import asyncio
import json
import ssl
import subprocess

import pytest
from aiohttp import web

from dawnpost.bot import server_info
from dawnpost.core.errors import Refused
from dawnpost.core.secrets import Secret
from dawnpost.core.settings import Discord
from dawnpost.desk.tickets import tickets
from dawnpost.desk.tickets.tickets import Draft
from tests.bot.test_delivery import posts, queue
from tests.standins.discord import BOT, CHANNEL, MEMBER, OTHER_CHANNEL, OWNER, Permission
from tests.support.desks import MORNING, THE_OWNER, entry


async def wait(service, clock, times=1, **span):
    for _ in range(times):
        clock.advance(**span)
        await service.tick()


def dms(discord, user=OWNER):
    return [message.text for message in discord.dms(user)]


def saying(words):
    return lambda request: words in json.dumps(request.payload)


def move_the_desk(service, channel):
    path = service.desk.settings.path
    path.write_text(path.read_text().replace(f"channel = {CHANNEL}", f"channel = {channel}\n"))


async def test_a_global_rate_limit_is_waited_out_by_every_call(start_bot, discord, clock):
    service = await start_bot()
    limit = discord.faults.rate_limit(65)
    await queue(service, "first")
    await service.tick()
    await queue(service, "by DM", audience=MEMBER)
    await tickets.open_ticket(service.desk, THE_OWNER, Draft(title="Publish", thread=True))
    await service.tick()
    await wait(service, clock, 3, seconds=20)
    assert limit.hits == 1 and "Publish" in (await discord.slash("ticket list")).text

    await wait(service, clock, seconds=6)
    assert posts(discord)[0] == "first" and dms(discord, MEMBER) == ["by DM"]
    assert discord.threads() and "1 open" in discord.pins()[0].text


async def test_a_caller_who_gives_up_inside_a_global_wait_stops_nobody(start_bot, discord, caplog):
    caplog.set_level("WARNING", "discord.http")
    service = await start_bot()
    discord.faults.status("channel", 429, retry_after=0.3, is_global=True)
    asking = asyncio.create_task(service.bot.fetch_channel(CHANNEL))
    while "Global rate limit" not in caplog.text and not asking.done():
        await asyncio.sleep(0.005)
    asking.cancel()
    await queue(service, "later")
    await discord.wait_for_message("later")


async def test_a_limited_channel_alone_waits_and_as_long_as_it_was_told(start_bot, discord, clock):
    service = await start_bot()
    limit = discord.faults.rate_limit(600, OTHER_CHANNEL)
    await queue(service, "slow", channel=OTHER_CHANNEL)
    await queue(service, "by DM", audience=MEMBER)
    await service.tick()
    assert dms(discord, MEMBER) == ["by DM"]

    service = await start_bot()
    await wait(service, clock, 2, seconds=299)
    assert limit.hits == 1
    await wait(service, clock, seconds=2)
    assert posts(discord, OTHER_CHANNEL) == ["slow"]


async def test_a_call_that_hangs_holds_up_no_later_dm(start_bot, discord):
    service = await start_bot()
    hang = discord.faults.hang("send")
    await queue(service, "slow")
    await discord.wait_for(lambda: hang.hits)
    await queue(service, "by DM", audience=MEMBER)
    await discord.wait_for(lambda: dms(discord, MEMBER))
    assert posts(discord) == []


async def test_an_answer_in_a_limited_channel_comes_when_the_wait_is_over(start_bot, discord, clock):
    service = await start_bot()
    limit = discord.faults.rate_limit(600, CHANNEL)
    discord.say("remember that I like tea", mention=True)
    await discord.wait_for(lambda: limit.hits)
    await asyncio.gather(*service.bot._handling)
    await service.tick()
    await wait(service, clock, seconds=600)
    assert limit.hits == 1 and "tea" in "".join(posts(discord))


async def test_dms_that_are_off_for_the_server_are_pointed_out(start_bot, discord):
    service = await start_bot()
    discord.world.server_dms_off.add(MEMBER)
    await queue(service, "secret one", "secret two", audience=MEMBER)
    await service.tick()
    [notice] = posts(discord)
    assert "could not send you a direct message" in notice and not service.bot.retrying


@pytest.mark.parametrize("answer_lost", [False, True])
async def test_a_layout_that_always_gets_a_500_goes_once_as_text(start_bot, discord, clock, answer_lost):
    service = await start_bot()
    discord.faults.status("edit", 500, times=None, when=lambda each: saying("odd")(each) and not each.files)
    if answer_lost:
        discord.faults.store_then_drop("edit")
    await queue(service, "odd @everyone " + "가" * 2500, "next")
    await service.tick()
    await wait(service, clock, 2, minutes=1)
    clock.advance(hours=1)
    await start_bot()

    plain, following = (each for each in discord.messages() if not each.pinned)
    [whole] = plain.files.values()
    assert plain.text.startswith("odd") and not plain.pings and whole.decode().count("가") == 2500
    assert following.text == "next"


async def test_a_message_that_gets_a_500_in_any_form_is_set_aside(start_bot, discord, clock):
    service = await start_bot()
    discord.faults.status("send", 500, times=None, when=saying("odd"))
    await queue(service, "odd", "next")
    await wait(service, clock, 5, seconds=10)
    [notice] = dms(discord)
    assert posts(discord) == ["next"] and "not delivered" in notice and not service.bot.retrying


async def test_500s_for_everything_lose_nothing_and_keep_the_order(start_bot, discord, clock):
    service = await start_bot()
    discord.faults.status("send", 500, times=None)
    await queue(service, "first", "second")
    await wait(service, clock, 9, minutes=5)
    discord.faults.clear()
    await wait(service, clock, minutes=5)
    assert posts(discord) == ["first", "second"] and not dms(discord)


@pytest.mark.parametrize("in_doubt", [False, True])
async def test_a_job_that_is_pointed_away_from_a_hidden_channel_carries_on(start_bot, discord, clock, in_doubt):
    service = await start_bot(MORNING + f"channel = {OTHER_CHANNEL}\n")
    if in_doubt:
        discord.faults.drop("send")
        await wait(service, clock, days=1)
    discord.world.overwrite(OTHER_CHANNEL, BOT, deny=Permission.VIEW)
    await wait(service, clock, **{"minutes" if in_doubt else "days": 1})
    [notice] = dms(discord)
    assert f"lacks access to <#{OTHER_CHANNEL}>" in notice

    service = await start_bot(MORNING)
    await wait(service, clock, days=1)
    assert ["Tuesday" in each for each in posts(discord)] == [True, False]


@pytest.mark.parametrize("fault", ["drop", "store_then_drop"])
async def test_a_history_that_always_fails_holds_nothing_for_ever(start_bot, discord, clock, fault):
    service = await start_bot()
    discord.faults.status("history", 500, times=None)
    getattr(discord.faults, fault)("send")
    await queue(service, "first", "second")
    await wait(service, clock, 7, minutes=5)
    assert posts(discord) == ["first", "second"]


async def test_a_deleted_channel_is_told_of_once_and_its_messages_follow_the_settings(start_bot, discord, clock):
    service = await start_bot(MORNING + entry("jobs", "once", "reminder", at="2026-03-09T12:00:00", text="Stretch"))
    discord.world.delete_channel(CHANNEL)
    await queue(service, "for the desk")
    await queue(service, "by its id", channel=CHANNEL)
    await wait(service, clock, 3, days=1)
    [notice] = dms(discord)
    assert f"{CHANNEL} does not exist" in notice

    move_the_desk(service, OTHER_CHANNEL)
    await service.tick()
    for_the_desk, by_its_id, reminder, briefing = posts(discord, OTHER_CHANNEL)
    assert (for_the_desk, by_its_id) == ("for the desk", "by its id") and "Stretch" in reminder
    assert "Thursday" in briefing and discord.pins(OTHER_CHANNEL) and not service.bot.retrying


async def test_what_was_for_another_deleted_channel_is_not_shown_in_the_desks(start_bot, discord):
    service = await start_bot()
    discord.world.delete_channel(OTHER_CHANNEL)
    await queue(service, "secret one", "secret two", channel=OTHER_CHANNEL)
    await service.tick()
    [notice] = dms(discord)
    assert "not delivered" in notice and "secret" not in notice and posts(discord) == []


async def test_a_message_that_went_out_of_date_is_told_of(start_bot, discord, clock):
    service = await start_bot()
    discord.faults.status("send", 503)
    await queue(service, "soon stale", expires_at=clock().replace(microsecond=1))
    await service.tick()
    await wait(service, clock, hours=1)
    assert posts(discord) == [] and "out of date" in dms(discord)[0]


async def test_notices_that_are_refused_too_come_to_an_end(start_bot, discord):
    service = await start_bot()
    discord.faults.status("send", 400, times=None)
    await queue(service, "refused")
    await service.tick()
    assert not service.bot.retrying


async def test_a_row_that_cannot_be_read_blocks_nothing(start_bot, discord, clock):
    service = await start_bot()
    async with service.desk.db.transaction() as sql:
        await sql.insert("outbox", {"nonce": "n", "document": b"[1]", "created_at": clock(), "audience": 0})
    await queue(service, "good")
    await service.tick()
    assert posts(discord) == ["good"] and "not delivered" in dms(discord)[0]


async def test_a_watch_speaks_again_when_its_alert_was_lost(start_bot, discord, clock, proof):
    watch = entry("jobs", "site", "watch", cron="0 * * * *", check="proof", escalate_minutes=0)
    service = await start_bot(proof.tables + watch)
    discord.faults.status("send", 400)
    for hour in (10, 11, 12):
        clock.set(f"2026-03-09T{hour}:00+09:00")
        await service.tick()
    assert len(posts(discord)) == 1 and "HTTP 400" in dms(discord)[0]


@pytest.mark.parametrize("language", ["en", "ko"])
@pytest.mark.parametrize("fault", ["name", "500"])
async def test_a_thread_that_is_refused_stops_no_other(start_bot, discord, clock, fault, language):
    service = await start_bot(language=language)
    if fault == "name":
        discord.world.blocked_words.add("Darn")
    else:
        discord.faults.status("create_thread", 500, times=None, when=saying("Darn"))
    for title in ("Darn", "Publish"):
        await tickets.open_ticket(service.desk, THE_OWNER, Draft(title=title, thread=True))
    await service.tick()
    assert list(discord.threads().values()) == ["#2 Publish"]

    await wait(service, clock, hours=2)
    notice, deed = {"en": ("has no thread", "got no thread"), "ko": ("만들지 못했습니다", "스레드 만들기 실패")}[
        language
    ]
    assert sum(notice in each for each in posts(discord)) == 1
    assert deed in (await discord.slash("ticket show", ticket=1)).text


async def test_the_commands_return_after_a_kick(start_bot, discord):
    await start_bot()
    discord.world.kick_and_invite()
    await start_bot()
    assert "ticket" in discord.commands()


async def test_certifi_stands_in_for_missing_roots_and_an_unknown_root_is_named(desk, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    making = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    await asyncio.to_thread(
        subprocess.run, [*making.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True
    )
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(certificate, key)
    runner = web.AppRunner(web.Application())
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0, ssl_context=context).start()

    async def complaint():
        with pytest.raises(Refused) as refusal:
            await server_info.fetch(Discord(api_url=f"https://127.0.0.1:{runner.addresses[0][1]}"), Secret("token"))
        return desk.texts.plain_phrase(refusal.value.phrase)

    try:
        assert "root certificate" in (words := await complaint()) and "network" not in words
        monkeypatch.setattr("certifi.where", lambda: str(certificate))
        assert "HTTP 404" in await complaint()
    finally:
        await runner.cleanup()
