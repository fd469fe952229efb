"""The welcome, `/help`, and commands in a DM."""

import re

import pytest

from dawnpost.bot.command_list import ROUTES
from dawnpost.bot.commands.help import TASKS
from dawnpost.bot.routes import SERVER_ONLY
from dawnpost.templates.texts import LANGUAGES
from tests.standins.discord import MEMBER, OWNER, ROLE_MEMBER, STRANGER
from tests.standins.discord.interactions import Builder
from tests.standins.discord.world import CHANNEL

SLASH = [command for each in ROUTES for command in each.commands if not command.on_message]


def welcomes(discord):
    return [each for each in discord.messages() if "👋" in each.text]


async def test_a_new_desk_is_welcomed_once_with_what_it_lacks(start_bot, discord, feed, tmp_path, clock):
    service = await start_bot(new=True, team=False)
    [welcome] = welcomes(discord)
    assert "/help" in welcome.notification
    for label in ("Add a calendar", "Add a feed", "Add people"):
        assert (await discord.click(welcome, label)).modal
    steps = await discord.click(welcome, "Connect a model")
    assert steps.ephemeral and "ANTHROPIC_API_KEY=" in steps.text and str(tmp_path / ".env") in steps.text

    (tmp_path / ".env").write_text("ANTHROPIC_API_KEY=sk-test-0123456789\n")
    await service.tick()
    assert "The assistant uses" in (await discord.click(steps, "Check again")).text

    clock.advance(minutes=1)
    await start_bot(feed.source(), new=True)
    assert welcomes(discord) == [welcome]
    assert [each["label"] for each in welcome.buttons] == ["Add a calendar", "What can I do?", "Settings"]
    assert str(tmp_path) not in (await discord.click(welcome, "dp1:help.model", user=MEMBER, forged=True)).text


async def test_an_upgraded_desk_is_not_welcomed_and_shows_no_command_twice(start_bot, discord):
    await start_bot()
    assert welcomes(discord) == []
    for channel in (CHANNEL, discord.world.dm(OWNER)):
        names = [each["name"] for each in Builder(discord.world, OWNER, channel, "en-US").offered()]
        assert len(names) == len(set(names))
        assert {"brief", "ask", "remind", "ticket", "memory", "preferences", "help"} <= set(names)
        assert ("settings" in names) == (channel == CHANNEL)
    discord.world.commands.pop(None)
    await start_bot()
    assert "remind" in discord.commands(None)


def test_every_command_has_one_task():
    roots = {command.root for command in SLASH} - {"help"}
    assert sorted(name for names in TASKS.values() for name in names) == sorted(roots)
    assert set(SERVER_ONLY) <= roots


@pytest.mark.parametrize("language", LANGUAGES)
async def test_help_describes_every_command_and_names_no_other(start_bot, discord, language):
    await start_bot(language=language)
    answer = await discord.slash("help")
    shown = [answer.text]
    for task in TASKS:
        answer = await discord.select(answer, task)
        shown.append(answer.text)
    assert [each.path for each in SLASH if f"**/{each.path}**" not in "".join(shown)] == ["help"]
    assert set(re.findall(r"/([a-z-]+)", "\n".join(shown))) <= {command.root for command in SLASH}


async def test_personal_commands_work_in_a_dm_for_whoever_is_admitted(start_bot, discord, clock):
    service = await start_bot()
    for user in (MEMBER, ROLE_MEMBER):
        own = {"dm": True, "user": user}
        assert "Monday" in (await discord.slash("brief", **own)).text
        assert "🔒 #" in (await discord.slash("ticket open", title="See the dentist", **own)).text
        assert len((await discord.autocomplete("ticket show", **own, ticket="dent")).choices) == 1
        asked = await discord.slash("ask", question="which tickets are open?", **own)
        await discord.wait_for(lambda asked=asked: "Why?" in asked.labels)
        assert "Memory" in (await discord.slash("memory list", **own)).text
        assert "saved" in (await discord.slash("preferences", quiet_hours="23:00-06:00", **own)).text
        assert "only in the server" in (await discord.slash("help", **own)).text
        preview = await discord.slash("remind", what="Stretch", when="in 10 minutes", where="here", **own)
        assert "by DM" in (await discord.click(preview, "Save", user=user)).text
    clock.advance(minutes=10)
    await service.tick()
    assert any("🔔" in each.text for each in discord.dms(ROLE_MEMBER))
    assert not any("Stretch" in each.text or "dentist" in each.text for each in discord.messages())

    assert "not a member" in (await discord.slash("brief", dm=True, user=STRANGER)).text
    discord.world.members[ROLE_MEMBER]["roles"] = []
    assert "not a member" in (await discord.slash("ticket list", dm=True, user=ROLE_MEMBER)).text


async def test_a_ticket_that_starts_in_a_dm_stays_private(start_bot, discord, clock):
    service, own = await start_bot('[[ticket_templates]]\nname = "bug"\nthread = true\n'), {"dm": True, "user": MEMBER}
    assert "🔒" in (await discord.slash("ticket open", title="Dentist, once", template="bug", **own)).text
    preview = await discord.slash("schedule add", kind="ticket", every="daily 8:00", text="Dentist, again", **own)
    await discord.click(preview, "Save", user=MEMBER)
    clock.advance(hours=1)
    await service.tick()
    assert "Dentist, again" in discord.dms(MEMBER)[-1].text
    assert not any("Dentist" in each.text for each in discord.messages())
    assert "Dentist" not in (await discord.slash("ticket list", view="active")).text
    assert "no such memory" in (await discord.slash("memory show", memory=5, **own)).text
