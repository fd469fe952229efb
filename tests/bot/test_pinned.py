"""There is one pinned dashboard, and it is edited only when its content changes."""

import json

import pytest

from tests.standins.discord import BOT, CHANNEL, OTHER_CHANNEL, Permission
from tests.support.desks import MORNING


async def test_it_is_edited_only_when_its_content_changes(start_bot, discord, clock, feed):
    service = await start_bot(MORNING + feed.write("A").source())
    edits = len(discord.requests("edit"))
    for _ in range(6):
        clock.advance(minutes=20)
        await service.tick()
    assert len(discord.requests("edit")) == edits

    await discord.slash("ticket open", title="Renew", due="today")
    await service.tick()
    assert len(discord.requests("edit")) == edits + 1 and "#1 Renew" in discord.pins()[0].text


async def test_a_restart_keeps_the_message_and_its_buttons(start_bot, discord):
    await start_bot()
    [before], edits = discord.pins(), discord.requests("edit")
    await start_bot()
    assert discord.messages() == [before] and discord.requests("edit") == edits
    assert "Health" in (await discord.click(before, "Health")).text


@pytest.mark.parametrize("while_running", [True, False])
async def test_a_deleted_dashboard_comes_back_once(start_bot, discord, while_running):
    service = await start_bot()
    if not while_running:
        await service.bot.close()
    discord.delete(discord.pins()[0])
    service = service if while_running else await start_bot()
    await discord.wait_for(discord.pins)
    await service.tick()
    assert len(discord.messages()) == 1


@pytest.mark.parametrize("status", [500, 503])
async def test_a_failed_edit_posts_nothing_and_is_tried_again(start_bot, discord, clock, status):
    service = await start_bot()
    discord.faults.status("edit", status)
    await discord.slash("ticket open", title="Renew", due="today")
    await service.tick()
    clock.advance(seconds=5)
    await service.tick()
    [dashboard] = discord.messages()
    assert "#1 Renew" in dashboard.text


@pytest.mark.parametrize("pause", [{"seconds": 5}, {"hours": 1}])
async def test_a_post_whose_answer_was_lost_is_not_posted_again(start_bot, discord, clock, pause):
    discord.faults.store_then_drop("send")
    await start_bot()
    clock.advance(**pause)
    await start_bot()
    assert len(discord.messages()) == 1 and len(discord.pins()) == 1


async def test_it_moves_to_a_channel_of_its_own(start_bot, discord):
    await start_bot()
    await start_bot(discord=f"dashboard_channel = {OTHER_CHANNEL}")
    assert discord.messages() == [] and len(discord.pins(OTHER_CHANNEL)) == 1


async def test_without_the_permission_to_pin_it_says_so(start_bot, discord):
    discord.world.overwrite(CHANNEL, BOT, deny=Permission.PIN)
    service = await start_bot()
    await service.tick()
    [dashboard] = discord.messages()
    assert "Pin Messages" in dashboard.text and len(discord.requests("pin")) == 1


@pytest.mark.parametrize("damage", [lambda path: path.unlink(), lambda path: path.write_bytes(b'{"version": \x00')])
async def test_a_missing_or_damaged_state_file_is_rebuilt(start_bot, damage):
    service = await start_bot()
    path = service.desk.settings.data_dir / "dashboard.json"
    damage(path)
    await service.tick()
    assert json.loads(path.read_bytes())["version"] == 1


async def test_a_team_s_dashboard_shows_nothing_private(start_bot, discord, feed):
    await start_bot(feed.write("Secret").source(private_to=300))
    assert "undecided" not in discord.pins()[0].text
    assert "1 undecided" in (await discord.slash("dashboard")).text


async def test_a_desk_of_one_warns_when_others_can_read_its_channel(start_bot, discord):
    await start_bot(team=False)
    assert "Others can read" in (await discord.click(discord.pins()[0], "Health")).text
