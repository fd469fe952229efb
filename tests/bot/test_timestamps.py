import pytest
from markupsafe import Markup

from dawnpost.bot import markdown, plain
from dawnpost.core.documents import Document
from dawnpost.core.people import Actor
from dawnpost.cron import runner
from tests.standins.discord import CHANNEL, MEMBER, OWNER
from tests.support.desks import entry

JOBS = entry("jobs", "morning", "briefing", cron="0 8 * * *") + entry(
    "jobs", "bins", "reminder", cron="0 8 * * *", text="Bins"
)


@pytest.mark.parametrize(("zone", "spans"), [("Europe/Berlin", True), ("Asia/Tokyo", False)])
async def test_shared_times_are_timestamps_when_clocks_differ(start_bot, discord, clock, zone, spans):
    service = await start_bot(JOBS)
    await discord.slash("ticket open", title="Renew", due="today 15:00")
    await discord.slash("preferences", timezone=zone, user=MEMBER)
    clock.advance(hours=1)
    await service.tick()

    messages = discord.messages(CHANNEL)
    briefing, late = (next(each for each in reversed(messages) if word in each.text) for word in ("Renew", "🔔"))
    assert ("<t:1773036000:f>" in briefing.text, "today 15:00" in briefing.text) == (spans, not spans)
    assert ("<t:" in late.text, "<t:" in discord.pins()[0].text) == (spans, spans)
    assert not any("<t:" in each.notification for each in messages)
    assert "<t:" not in (await discord.slash("schedule list", user=MEMBER)).text

    printed = (await runner.run_now(service.desk, Actor(OWNER, is_owner=True), "morning")).text
    assert "today 15:00" in printed and "<t" not in printed
    if spans:
        assert "2026-03-09 15:00 KST" in markdown.as_read(briefing.text, service.desk.zone)


async def test_a_lock_screen_names_the_zone_and_typed_stamps_stay_text(start_bot, discord, clock):
    service = await start_bot(
        entry("jobs", "drill", "ticket", cron="0 8 * * *", title='<time at="1:f">x</time> <t:1:f>')
    )
    await discord.slash("preferences", timezone="America/Sao_Paulo", user=MEMBER)
    clock.advance(hours=1)
    await service.tick()
    assert "\\<t:1:f>" in discord.messages(CHANNEL)[-1].text and " <t:" not in discord.messages(CHANNEL)[-1].text

    t = service.desk.texts
    document = Document.saying(t("jobs.slot", at=clock()))
    assert plain.posts(document)[0].content == "Monday 9 March 08:30 KST"
    in_code = Markup("<code>until {}</code>").format(t.stamped(t.time, clock()))
    assert "".join(markdown.pieces(in_code)) == "`until `<t:1773012600:t>"
    assert t("jobs.slot", at=clock().date()) == t.long_day(clock().date())
