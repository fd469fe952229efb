import pytest
from markupsafe import Markup

from dawnpost.core.documents import Button, Document, Row, Section
from dawnpost.state import outbox, runs
from tests.standins.discord import BOT, CHANNEL, MEMBER, OTHER_CHANNEL, Permission
from tests.support.desks import MORNING

THREE_PARTS = Document(None, [Section(None, [Row(Markup(letter * 3000)) for letter in "abc"])])


async def queue(service, *documents, **where):
    async with service.desk.db.transaction() as sql:
        for document in documents:
            document = Document.saying(Markup(document)) if isinstance(document, str) else document
            await outbox.add(sql, document, service.desk.now(), **where)


def posts(discord, channel=CHANNEL):
    return [message.text for message in discord.messages(channel) if not message.pinned]


@pytest.mark.parametrize("part", [0, 1, 2])
async def test_a_part_whose_answer_was_lost_is_there_once_an_hour_later(start_bot, discord, clock, part):
    service = await start_bot()
    discord.faults.store_then_drop("send", after=part)
    await queue(service, THREE_PARTS)
    await service.tick()
    clock.advance(hours=1)
    await start_bot()

    assert [text[0] for text in posts(discord)] == ["a", "b", "c"]


async def test_a_bot_stopped_in_mid_send_does_not_send_twice(start_bot, discord, clock):
    service = await start_bot()
    discord.faults.hang("send", stored=True, after=1)
    await queue(service, THREE_PARTS)
    await discord.wait_for(lambda: len(posts(discord)) == 2)
    clock.advance(hours=1)
    await start_bot()

    assert [text[0] for text in posts(discord)] == ["a", "b", "c"]


async def test_a_channel_keeps_its_order_through_a_failure_and_holds_up_no_other(start_bot, discord, clock):
    service = await start_bot()
    discord.faults.status("send", 503)
    await queue(service, "first", "second")
    await service.tick()
    await queue(service, "elsewhere", channel=OTHER_CHANNEL)
    await service.tick()
    assert (posts(discord), posts(discord, OTHER_CHANNEL)) == ([], ["elsewhere"])

    clock.advance(seconds=5)
    await service.tick()
    assert posts(discord) == ["first", "second"]


async def test_a_message_that_cannot_be_drawn_blocks_nothing(start_bot, discord):
    service = await start_bot()
    await queue(service, Document.saying(Markup("bad"), Button("Go", "x" * 200)), "good")
    await service.tick()

    assert posts(discord) == ["good"]


async def test_a_run_and_its_delivery_have_separate_statuses(start_bot, discord, clock):
    service = await start_bot(MORNING)
    discord.world.overwrite(CHANNEL, BOT, deny=Permission.SEND)
    clock.advance(days=1)
    await service.tick()
    [run] = await runs.history(service.desk.db.read, 0, "morning", 9)
    assert (run.status, run.delivery) == ("ok", "pending")

    discord.world.overwrite(CHANNEL, BOT)
    clock.advance(minutes=5)
    await service.tick()
    [run] = await runs.history(service.desk.db.read, 0, "morning", 9)
    assert (run.delivery, len(posts(discord))) == ("sent", 1)


async def test_news_that_was_not_delivered_is_still_new_tomorrow(start_bot, discord, clock, feed):
    service = await start_bot(MORNING + feed.write("Fresh").source())
    discord.faults.status("send", 503, times=None)
    clock.advance(days=1)
    await service.tick()
    discord.faults.clear()
    for _ in range(2):
        clock.advance(days=1)
        await service.tick()

    wednesday, thursday = posts(discord)
    assert "Wednesday" in wednesday and "Fresh" in wednesday and "Fresh" not in thursday


async def test_closed_dms_are_pointed_out_once_without_their_content(start_bot, discord):
    service = await start_bot()
    discord.world.closed_dms.add(MEMBER)
    await queue(service, "secret one", "secret two", audience=MEMBER)
    await service.tick()

    [notice] = posts(discord)
    assert "could not send you a direct message" in notice and "secret" not in notice
