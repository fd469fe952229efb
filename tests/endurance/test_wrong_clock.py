"""A host whose clock is days or years off, and is then put right."""

from tests.support.desks import MORNING, entry


def posts(discord, containing):
    return [message for message in discord.messages() if containing in message.text and not message.pinned]


async def visit(service, clock, *moments):
    for moment in moments:
        clock.set(f"{moment}+09:00")
        await service.tick()


async def test_a_reminder_that_a_clock_leapt_over_still_comes(start_bot, discord, clock):
    service = await start_bot(entry("jobs", "once", "reminder", at="2026-03-09T12:00:00", text="Stretch"))
    await visit(service, clock, "2027-03-09T08:00", "2026-03-09T08:00", "2026-03-09T12:00", "2026-03-09T12:01")
    assert len(posts(discord, "Stretch")) == 1


async def test_a_visit_to_last_year_does_not_repeat_todays_briefing(start_bot, discord, clock):
    service = await start_bot(MORNING)
    await visit(service, clock, "2026-03-10T07:30", "2025-03-10T08:00", "2026-03-10T07:32")
    assert len(posts(discord, "☀️")) == 1


async def test_a_slot_that_ran_days_early_runs_again_at_its_time(start_bot, discord, clock):
    service, true_time = await start_bot(MORNING), clock()
    discord.world.clock = lambda: true_time  # Discord's clock does not leap with the host's.
    await visit(service, clock, "2026-03-12T08:00")
    discord.world.clock = clock
    await visit(service, clock, "2026-03-09T08:00", "2026-03-11T07:30", "2026-03-12T07:30")
    assert len(posts(discord, "Thursday 12")) == 2


async def test_a_failure_in_the_future_does_not_hold_up_the_channel(start_bot, discord, clock):
    service = await start_bot(MORNING)
    discord.faults.status("send", 503, times=None)
    await visit(service, clock, "2027-03-09T08:00")
    discord.faults.clear()
    await visit(service, clock, "2026-03-09T08:00", "2026-03-10T07:30")
    assert len(posts(discord, "Tuesday 10")) == 1


async def test_news_whose_answer_was_lost_is_not_told_again_by_the_next_briefing(start_bot, discord, clock, feed):
    service = await start_bot(MORNING + feed.write("Walrus").source())
    discord.faults.store_then_drop("send")
    discord.faults.status("history", 503, times=None)
    await visit(service, clock, "2026-03-10T07:30", "2026-03-11T07:30")
    discord.faults.clear()
    await visit(service, clock, "2026-03-11T07:40", "2026-03-11T07:41")
    assert (len(posts(discord, "☀️")), len(posts(discord, "Walrus"))) == (2, 1)
