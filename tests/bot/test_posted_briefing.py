"""A posted briefing follows what is done about its rows."""

from dawnpost.desk.sources import candidates
from dawnpost.desk.tickets import tickets
from dawnpost.desk.tickets.tickets import Draft
from dawnpost.desk.today import duties
from tests.standins.discord import MEMBER, OWNER
from tests.support.desks import A_MEMBER, MORNING, THE_OWNER, entry


async def test_the_posted_briefing_shows_marks_snoozes_and_closes_to_everyone(start_bot, discord, clock, feed):
    settings = MORNING + feed.write("OpenLIT").source()
    service = await start_bot(settings)
    desk = service.desk
    for title in "Renew", "Pay":
        await tickets.open_ticket(desk, THE_OWNER, Draft(title=title, due="2026-03-10", assignee=OWNER))
    clock.advance(days=1)
    await service.tick()
    briefing = await discord.wait_for_message("☀️")
    first, edits = briefing.text, briefing.edits

    await duties.snooze(desk, A_MEMBER, "t1", 1)  # It is someone else's, so this hides it for the member alone.
    await service.tick()
    assert briefing.edits == edits

    await discord.click(briefing, "Watch")
    await service.tick()
    assert "**Watching**" in briefing.text
    await discord.click(briefing, "Unmark")
    await service.tick()
    assert briefing.text == first

    service = await start_bot(settings)
    await duties.snooze(service.desk, THE_OWNER, "t1", 1)
    await discord.slash("ticket close", ticket=2)
    await service.tick()
    assert "Renew~~\n-# 💤 Snoozed until Wed 11 Mar" in briefing.text and "Pay~~\n-# ✅ Closed" in briefing.text

    edits = briefing.edits
    clock.advance(hours=20)  # The snooze ends, which is no reason to edit yesterday's message.
    await service.tick()
    assert briefing.edits == edits


async def test_a_personal_briefing_follows_in_its_own_language(start_bot, discord, clock, feed):
    own = entry("jobs", "mine", "briefing", cron="30 7 * * *", user=MEMBER, language="ko")
    service = await start_bot(own + feed.write("OpenLIT").source())
    clock.advance(days=1)
    await service.tick()
    await candidates.mark(service.desk, THE_OWNER, 1, "dismissed")
    await service.tick()
    assert "**제외함**" in discord.dms(MEMBER)[-1].text
