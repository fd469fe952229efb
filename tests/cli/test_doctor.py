import asyncio

import pytest

from tests.standins.discord import BOT, CHANNEL, GUILD, OTHER_CHANNEL, ROLE, Permission
from tests.support.desks import MORNING, entry, write_settings


@pytest.fixture
def doctor(cli, tmp_path, discord):
    """`edit` is a replacement in the settings' text. `.said(status)` is the messages of that status."""

    async def run(tables=MORNING, *, token=discord.token, edit=("", ""), flags=("--json",), **keys):
        path = write_settings(tmp_path, tables, discord=f'api_url = "{discord.api_url}"', **keys)
        path.write_text(path.read_text().replace(*edit))
        (tmp_path / ".env").touch(0o600)
        (tmp_path / ".env").write_text(f"DISCORD_TOKEN={token}")
        result = await asyncio.to_thread(cli, "doctor", *flags)
        result.said = lambda status: "\n".join(e["message"] for e in result.json["checks"] if e["status"] == status)
        return result

    return run


async def test_a_sound_desk_passes_and_nothing_is_posted(doctor, discord, feed):
    result = await doctor(MORNING + feed.write("One", "Two").source())
    assert (result.exit_code, result.json["ok"], result.said("failed")) == (0, True, "")
    assert all(part in result.said("ok") for part in ("Test server", "#desk", "member, team", "2 items", "07:30"))
    assert {request.method for request in discord.requests()} == {"GET"}


@pytest.mark.parametrize("token", ["not-the-token", "토큰 아님"])
async def test_a_refused_token_has_its_remedy_and_is_not_shown(doctor, token):
    result = await doctor(token=token)
    assert result.exit_code == 1 and "Reset Token" in result.said("failed") and token not in result.output
    assert "morning" in result.said("ok")


async def test_discord_being_down_is_not_blamed_on_the_token(doctor, discord):
    discord.faults.status("me", 503, times=None)
    failed = (await doctor()).said("failed")
    assert "503" in failed and "Reset Token" not in failed


async def test_a_wrong_server_gets_the_link_and_the_servers(doctor):
    failed = (await doctor(edit=(f"guild = {GUILD}", "guild = 7"))).said("failed")
    assert f"client_id={BOT}" in failed and f"\n{GUILD}  Test server" in failed


async def test_a_wrong_channel_of_a_job_gets_the_channels(doctor):
    failed = (await doctor(entry("jobs", "weekly", "report", cron="0 9 * * 1", channel=7))).said("failed")
    assert "no text channel 7" in failed and f"{OTHER_CHANNEL}  #general" in failed


async def test_a_thread_serves_as_a_jobs_channel(doctor, discord):
    thread = discord.world.add_thread(CHANNEL, "reports")
    assert "#reports" in (await doctor(entry("jobs", "weekly", "report", cron="0 9 * * 1", channel=thread))).said("ok")


@pytest.mark.parametrize(
    ("denied", "named"),
    [
        (Permission.PIN | Permission.HISTORY, "lacks Read Message History, Pin Messages."),
        (Permission.VIEW, "lacks View Channel."),
        (Permission.PUBLIC_THREADS, "lacks Create Public Threads."),
    ],
)
async def test_each_missing_permission_is_named(doctor, discord, denied, named):
    discord.world.overwrite(CHANNEL, BOT, deny=denied)
    assert named in (await doctor()).said("failed")


async def test_pinning_is_needed_only_where_the_dashboard_is(doctor, discord):
    discord.world.overwrite(OTHER_CHANNEL, BOT, deny=Permission.PIN)
    assert (await doctor(entry("jobs", "weekly", "report", cron="0 9 * * 1", channel=OTHER_CHANNEL))).exit_code == 0


async def test_a_role_is_no_owner_and_an_unknown_id_no_member(doctor):
    failed = (await doctor(edit=("owners = [300]\nmembers = [", f"owners = [{ROLE}]\nmembers = [7, "))).said("failed")
    assert f"owner {ROLE} is not a person" in failed and "owner is 300" in failed and "member 7 is neither" in failed


async def test_one_users_open_channel_is_a_warning(doctor):
    result = await doctor(team=False)
    assert result.exit_code == 0 and "Others can read #desk" in result.said("warning")


async def test_a_failing_source_is_named_without_its_address(doctor, discord):
    address = f"{discord.world.url}/attachments/1/private-4f9a.ics"
    result = await doctor(entry("sources", "work", "calendar", url=address))
    assert "“work”" in result.said("failed") and "404" in result.said("failed")
    assert "private-4f9a" not in result.output


async def test_a_damaged_database_is_left_alone_and_the_rest_is_checked(doctor, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/dawnpost.db").write_text("not a database " * 20)
    result = await doctor()
    assert "damaged" in result.said("failed") and "Test server" in result.said("ok")
    assert (tmp_path / "data/dawnpost.db").read_text() == "not a database " * 20


async def test_secrets_that_anyone_can_read_are_a_warning(doctor, tmp_path):
    (tmp_path / ".env").touch()
    (tmp_path / ".env").chmod(0o644)
    assert "chmod 600" in (await doctor()).said("warning")


async def test_it_reports_in_the_desks_language(doctor, discord):
    discord.world.overwrite(CHANNEL, BOT, deny=Permission.PIN)
    output = (await doctor(language="ko", flags=())).output
    assert "✗ #desk 채널에서 봇에 다음 권한이 없습니다: 메시지 고정." in output and "1건" in output


def test_no_discord_settings_is_a_failure_with_a_remedy(cli, tmp_path):
    (tmp_path / "dawnpost.toml").write_text("")
    result = cli("doctor")
    assert result.exit_code == 1 and "guild, channel, owners" in result.output and "DISCORD_TOKEN" in result.output


def test_settings_that_do_not_load_are_the_one_finding(cli, tmp_path):
    (tmp_path / "dawnpost.toml").write_text("timezon = 'UTC'")
    result = cli("doctor", "--json")
    [finding] = result.json["checks"]
    assert (result.exit_code, finding["status"]) == (2, "failed") and "“timezone”" in finding["message"]
