import random

import pytest
from markupsafe import Markup, escape

from dawnpost.bot import layout, markdown, plain
from dawnpost.core import markup
from dawnpost.core.documents import Button, Document, File, Row, Section, controls
from dawnpost.state import outbox
from tests.standins.discord import BOT, CHANNEL, MEMBER, OTHER_CHANNEL, OWNER
from tests.support.asking import open_ticket
from tests.support.desks import entry
from tests.support.mornings import Report, meeting

HEALTH = Button("Health", "health")
SHORT = Document.saying(Markup("Water the plants"), HEALTH)
BARE = Document.saying(Markup("Water the plants"))
RICH = Document(
    Markup("Report"),
    [Section(Markup("Stuck"), [Row(Markup("Renew it")), Row(Markup("Pay it"))]), controls([HEALTH])],
    files=(File("log.txt", b"ok"),),
)


async def send(service, *documents):
    async with service.desk.db.transaction() as sql:
        for document in documents:
            await outbox.add(sql, document, service.desk.now(), channel=OTHER_CHANNEL)
    await service.tick()


async def test_a_short_message_is_plain_and_a_rich_one_keeps_its_line(start_bot, discord):
    await send(await start_bot(), SHORT, BARE, RICH)

    short, bare, rich = discord.messages(OTHER_CHANNEL)
    assert [(each.notification, each.rich, each.edits) for each in (short, bare)] == [
        ("Water the plants", False, 0)
    ] * 2
    assert (rich.notification, rich.rich) == ("Report · Stuck · Renew it · log.txt", True)
    assert "Pay it" in rich.text and rich.files == {"log.txt": b"ok"}
    assert all([(await discord.click(each, "Health")).ephemeral for each in (short, rich)])
    assert discord.pins()[0].notification and discord.pins()[0].rich


async def test_a_long_message_notifies_once_and_pings_in_its_line(start_bot, discord):
    rows = [*(Row(Markup(letter * 3000)) for letter in "ab"), Row(markup.user(MEMBER) + markup.user(OWNER))]
    await send(await start_bot(), Document(Markup("Done"), [Section(None, rows)], pings=(MEMBER,)))

    first, second = discord.messages(OTHER_CHANNEL)
    assert first.notification.startswith(f"<@{MEMBER}> Done · aaa") and len(first.notification) < 250
    assert (first.notified, second.notification, second.rich) == ({MEMBER}, None, True)


@pytest.mark.parametrize(
    ("document", "route", "stored"),
    [(SHORT, "send", True), (BARE, "send", True), (RICH, "send", True), (RICH, "edit", False), (RICH, "edit", True)],
)
async def test_a_stop_at_any_step_leaves_one_whole_message(start_bot, discord, clock, document, route, stored):
    service = await start_bot()
    await send(service, document)
    fault = discord.faults.hang(route, stored=stored)
    async with service.desk.db.transaction() as sql:
        await outbox.add(sql, document, service.desk.now(), channel=OTHER_CHANNEL)
    await discord.wait_for(lambda: fault.hits)
    clock.advance(hours=1)
    service = await start_bot()

    undisturbed, stopped = discord.messages(OTHER_CHANNEL)
    assert (stopped.text, stopped.labels, stopped.edits) == (undisturbed.text, undisturbed.labels, undisturbed.edits)
    assert not await outbox.pending(service.desk.db.read)


async def test_an_earlier_message_with_the_same_words_is_not_taken_for_a_lost_one(start_bot, discord, clock):
    service = await start_bot()
    await send(service, BARE)
    discord.faults.status("send", 503)
    await send(service, BARE)
    clock.advance(minutes=10)
    await service.tick()

    assert len(discord.messages(OTHER_CHANNEL)) == 2


@pytest.mark.parametrize("as_v2", [False, True])
async def test_a_reminder_says_what_it_is_for_and_its_buttons_update_it(start_bot, discord, clock, as_v2):
    service = await start_bot()
    form = await discord.slash("remind", what="물 주기 @everyone", when="8:00", where="here", channel=OTHER_CHANNEL)
    if "Save" in form.labels:
        await discord.click(form, "Save")
    clock.advance(minutes=30)
    await service.tick()
    [reminder] = discord.messages(OTHER_CHANNEL)
    assert (reminder.notification, reminder.notified) == (f"🔔 <@{OWNER}> 물 주기 @everyone", {OWNER})
    if as_v2:
        [view] = layout.views(
            Document.saying(Markup("Old"), Button("Done", *layout.unpack_custom_id(reminder.custom_ids[0])))
        )
        reminder = discord.world.post(CHANNEL, BOT, {"flags": 1 << 15, "components": view.to_components()})

    assert (await discord.click(reminder, "Done")).updated
    assert reminder.text.startswith("✅ 물 주기") and not reminder.labels


@pytest.mark.parametrize(
    ("language", "line"),
    [
        ("en", "☀️ 2 need you · 09:30 Stand-up · lab could not be read"),
        ("ko", "☀️ 챙길 일 2건 · 09:30 Stand-up · lab 읽기 실패"),
    ],
)
async def test_a_briefing_is_the_shared_day_in_a_sentence(start_bot, discord, clock, tmp_path, language, line):
    shared = Report(tmp_path / "team.json").write(events=[meeting("Stand-up", "09:30")])
    own = Report(tmp_path / "own.json").write(events=[meeting("Dentist", "09:00")])
    sources = shared.source() + own.source(private_to=OWNER) + Report(tmp_path / "lab.json").source()
    service = await start_bot(sources + entry("jobs", "day", "briefing", cron="0 8 * * *"), language=language)
    for title, private in (("Renew", False), ("Pay", False), ("Resign", True)):
        await open_ticket(service.desk, title, due="today", private=private)
    clock.advance(minutes=30)
    await service.tick()
    clock.advance(minutes=1)
    await service.tick()

    [briefing] = (each for each in discord.messages() if not each.pinned)
    assert (briefing.notification, briefing.rich) == (line, True)


@pytest.mark.parametrize("rows", [["가" * 3900], ["가" * 330] * 12, ["🎉" * 1400, "한글 " * 1200]])
def test_a_part_stays_under_9000_bytes(rows):
    texts = [
        plain.text_of(view)
        for view in layout.views(Document(None, [Section(None, [Row(escape(each)) for each in rows])]))
    ]

    assert max(len(text.encode()) for text in texts) < 9000
    assert "".join("".join(texts).split()) == "".join("".join(rows).split())


def test_a_line_is_one_short_line_that_stays_text():
    rng = random.Random(5)
    pieces = ["<@301>", "<", "@&4>", "**", "# ", "\n", "[a](b)", "`", "||", "회의", "🎉", " ", "x" * 90, "> "]
    for _ in range(300):
        texts = ["a" + "".join(rng.choices(pieces, k=rng.randint(0, 8))) + "z" for _ in range(3)]
        rows = [Row(Markup("<b>{}</b>{}").format(text[:2], text[2:])) for text in texts[1:]]
        line = plain.line(Document(escape(texts[0]), [Section(None, rows)]))

        read = markdown.as_read(line)
        assert "\n" not in line and len(read) < 220 and line.count("<") == line.count("\\<")
        assert " ".join(" · ".join(texts).split()).startswith(read.rstrip(" …"))


@pytest.mark.parametrize(
    ("language", "line"), [("en", "⏳ #1 Renew is due today 09:00."), ("ko", "⏳ #1 Renew · 오늘 09:00 마감입니다.")]
)
async def test_a_notice_says_what_is_due_and_when(start_bot, discord, clock, language, line):
    service = await start_bot(language=language)
    await open_ticket(service.desk, "Renew", due="today 09:00")
    await discord.slash("preferences", notices="1h")
    clock.advance(minutes=40)
    await service.tick()

    assert [each.notification for each in discord.dms()] == [line]
