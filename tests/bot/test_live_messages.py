from markupsafe import Markup

from dawnpost.core.documents import Document
from dawnpost.desk import live
from dawnpost.state import erasure, live_messages
from tests.bot.test_delivery import THREE_PARTS, posts, queue
from tests.standins.discord import CHANNEL, MEMBER


async def redraw(service, document):
    document = Document.saying(Markup(document)) if isinstance(document, str) else document
    async with service.desk.db.transaction() as sql:
        await live_messages.redraw(sql, "count", document)
    await service.tick()


async def test_a_message_follows_its_drawing_through_growth_failure_and_restart(start_bot, discord, clock):
    service = await start_bot()
    await queue(service, "one", topic="count")
    await queue(service, "one", topic="count", audience=MEMBER)
    await service.tick()
    [message] = [each for each in discord.messages(CHANNEL) if not each.pinned]
    await redraw(service, "one")
    assert message.edits == 0

    await redraw(service, THREE_PARTS)
    assert [text[0] for text in posts(discord)] == ["a", "b", "c"]

    discord.faults.status("edit", 503, times=None)
    await redraw(service, "two")
    await queue(service, "news")
    await service.tick()
    discord.faults.clear()
    service = await start_bot()
    assert posts(discord) == ["two", "news"] and message.text == "two"
    assert [each.text for each in discord.dms(MEMBER)] == ["two"]

    async with service.desk.db.transaction() as sql:
        await live_messages.redraw(sql, "count", Document.saying(Markup("forgotten")))
        await erasure.blank_settled_messages(sql)
    await service.tick()
    assert message.text == "two"


async def test_a_drawing_made_while_the_first_is_in_doubt_is_not_lost(start_bot, discord, clock):
    service = await start_bot()
    discord.faults.store_then_drop("send")
    await queue(service, "one", topic="count")
    await service.tick()
    await redraw(service, "two")
    clock.advance(minutes=1)
    await service.tick()

    assert posts(discord) == ["two"]


async def test_a_message_that_is_kept_drawn_is_edited_only_when_it_differs(start_bot, discord, clock):
    async def draw(desk, message):
        return message.first.with_notice(Markup("Done"))

    service = await start_bot()
    await queue(service, "one", topic="count:1")
    for _ in range(3):
        await service.tick()
        await live.keep_drawn(service.desk, "count:", clock(), draw)

    [message] = [each for each in discord.messages(CHANNEL) if not each.pinned]
    assert (message.text.split(), message.edits) == (["Done", "one"], 1)
