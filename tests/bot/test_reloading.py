"""An edit of the settings is taken up while the bot runs."""

import pytest

from tests.standins.discord import STRANGER


def edit(service, change):
    path = service.desk.settings.path
    path.write_text(change(path.read_text(encoding="utf-8")), encoding="utf-8")


async def test_a_good_edit_takes_effect(start_bot, discord, feed):
    service = await start_bot()
    edit(service, lambda text: text.replace('"en"', '"ko"').replace("301", str(STRANGER)) + feed.write("A").source())
    await service.tick()
    assert "신규 1" in discord.pins()[0].text
    assert "열었습니다" in (await discord.slash("ticket open", title="New here", user=STRANGER)).text


@pytest.mark.parametrize(
    ("change", "why"), [(lambda text: "timezon = 1\n" + text, "Did you mean “timezone”"), (lambda text: "", "owners")]
)
async def test_a_bad_edit_keeps_the_old_settings_and_says_why_until_it_is_mended(start_bot, discord, change, why):
    service = await start_bot()
    good = service.desk.settings.path.read_text(encoding="utf-8")
    edit(service, change)
    await service.tick()
    assert why in (await discord.click(discord.pins()[0], "Health")).text

    edit(service, lambda text: good)
    await service.tick()
    assert "⚠" not in discord.pins()[0].text


async def test_what_needs_a_restart_is_kept_and_named(start_bot, discord):
    service = await start_bot()
    folder = service.desk.settings.data_dir
    edit(service, lambda text: 'data_dir = "elsewhere"\n' + text)
    await service.tick()
    assert service.desk.settings.data_dir == folder and "only with a restart" in discord.pins()[0].text


async def test_the_first_chat_channel_is_read_without_a_restart_once_discord_allows_it(start_bot, discord, clock):
    service = await start_bot("[assistant]\n")
    edit(service, lambda text: text + "chat_channels = [200]\n")
    await service.tick()
    assert "Message Content Intent" in (await discord.click(discord.pins()[0], "Health")).text

    discord.world.application_flags = 1 << 19
    clock.advance(minutes=6)
    await service.tick()
    await discord.ready(identifies=2)
    await discord.wait_for(lambda: discord.gateway.intents & 1 << 15)
    await service.tick()
    assert "Message Content Intent" not in (await discord.click(discord.pins()[0], "Health")).text
    discord.say("remember that I like green tea")
    await discord.wait_for_message("green tea")


async def test_a_source_whose_entry_is_mended_is_read_at_once(start_bot, discord, feed):
    service = await start_bot(feed.write("A").source().replace("news.json", "typo.json"))
    edit(service, lambda text: text.replace("typo.json", "news.json"))
    await service.tick()
    assert "⚠" not in discord.pins()[0].text and "1 of them new" in discord.pins()[0].text


async def test_settings_are_read_again_in_the_environment_that_they_were_given(start_bot, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "not-for-this-desk")
    service = await start_bot('[model]\nname = "${GIVEN}"\n', environ={"GIVEN": "given"})
    edit(service, lambda text: "keep_days = 5\n" + text)
    await service.tick()
    settings = service.desk.settings
    assert (settings.keep_days, settings.model.name, settings.model_key) == (5, "given", None)
