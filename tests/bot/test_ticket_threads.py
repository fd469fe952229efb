"""A ticket's own thread."""

import pytest

from dawnpost.desk.tickets import threads, tickets
from dawnpost.desk.tickets.tickets import Draft
from tests.support.desks import A_MEMBER, THE_OWNER


async def threaded(service, discord, **fields):
    await tickets.open_ticket(service.desk, THE_OWNER, Draft(title="Publish", thread=True, **fields))
    await service.tick()
    [(thread, name)] = discord.threads().items()
    assert name == "#1 Publish" and (await tickets.get(service.desk, THE_OWNER, 1)).thread == thread
    return thread


async def test_the_thread_shows_what_happens_at_any_door(start_bot, discord, make_desk, proof):
    service = await start_bot(proof.tables)
    thread = await threaded(service, discord, checks=["proof"])
    another_process = await make_desk(proof.tables)
    await discord.slash("ticket start", ticket=1)
    await tickets.note(another_process, A_MEMBER, 1, "@everyone look")
    proof.give()
    await tickets.move(another_process, THE_OWNER, 1, "close")
    await service.bot.deliver()
    await discord.wait_for_message("Verified locally", channel=thread)
    opening, started, noted, _ = discord.messages(thread)
    assert "opened it" in opening.text and "started it" in started.text and "look" in noted.text and not noted.pings


@pytest.mark.parametrize("route", ["send", "create_thread"])
async def test_a_lost_answer_makes_no_second_thread(start_bot, discord, clock, route):
    service = await start_bot()
    discord.faults.store_then_drop(route)
    await tickets.open_ticket(service.desk, THE_OWNER, Draft(title="Publish", thread=True))
    await service.tick()
    clock.advance(hours=1)
    service = await start_bot()
    assert list(discord.threads()) == [(await tickets.get(service.desk, THE_OWNER, 1)).thread]
    assert sum("Publish" in message.text and not message.pinned for message in discord.messages()) == 1


async def test_asking_again_replaces_only_a_deleted_thread(start_bot, discord, clock):
    service = await start_bot()
    first = await threaded(service, discord)
    for deleted in (False, True):
        if deleted:
            discord.world.delete_channel(first)
        clock.advance(minutes=1)
        await threads.want(service.desk, THE_OWNER, 1)
        await service.tick()
        [thread] = discord.threads()
        assert (thread != first) == deleted


async def test_a_deleted_thread_is_forgotten(start_bot, discord):
    service = await start_bot()
    discord.world.delete_channel(await threaded(service, discord))
    await tickets.note(service.desk, THE_OWNER, 1, "One")
    await service.tick()
    assert (await tickets.note(service.desk, THE_OWNER, 1, "Two")).thread is None
