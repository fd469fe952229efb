import pytest

from dawnpost.doctor.checks import run_checks
from tests.standins.discord import OTHER_CHANNEL
from tests.support.desks import load_settings


@pytest.mark.parametrize(("flags", "status"), [(0, "failed"), (1 << 19, "ok")])
async def test_a_chat_channel_needs_the_message_content_intent(tmp_path, discord, flags, status):
    discord.world.application_flags = flags
    settings = load_settings(
        tmp_path,
        f"[assistant]\nchat_channels = [{OTHER_CHANNEL}]",
        discord=f'api_url = "{discord.api_url}"',
        environ={"DISCORD_TOKEN": discord.token},
    )

    results = [result for name, result in await run_checks(settings) if name == "assistant"]

    assert [each.status for each in results if "intent" in each.says.key] == [status]
