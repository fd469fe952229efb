import asyncio
import base64
import os
import tomllib
from datetime import UTC, time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dawnpost import settings, settings_file
from dawnpost.bot import server_info
from dawnpost.cli.init import first_settings
from dawnpost.core.secrets import Secret
from dawnpost.core.settings import Discord
from dawnpost.core.time import system_clock
from dawnpost.templates.texts import Texts
from tests.standins.discord import BOT, CHANNEL, GUILD, MEMBER, OTHER_CHANNEL, OWNER, RESTRICTED_CHANNEL, ROLE

ADDRESS = "webcal://calendar.example.org/private-4f9a/basic.ics?a=1&b='2'#x"
IDS = ("--guild", 100, "--channel", 200, "--owner", 300)


@pytest.fixture
def path(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    (tmp_path / "dawnpost.toml").unlink()
    return tmp_path / "dawnpost.toml"


@pytest.fixture
def init(cli, path, discord):
    """Runs it in a thread, so that the stand-in can answer. `typed` are the lines of a person at the terminal."""

    def run(*flags, typed=None):
        way = ["--ask"] if typed else ["--token", discord.token]
        lines = "\n".join(typed or ()) + "\n"
        return asyncio.to_thread(cli, "init", "--api-url", discord.api_url, *way, *flags, input=lines)

    return run


async def test_a_person_sets_up_a_team_without_typing_an_id(init, path, discord):
    result = await init(typed=["en", discord.token, "2", "2", "team", "Asia/Seoul", "8:05", ADDRESS, ""])
    loaded = settings.load(path, {})
    assert result.exit_code == 0
    assert (loaded.discord.guild, loaded.discord.channel) == (GUILD, OTHER_CHANNEL)
    assert (loaded.discord.owners, loaded.discord.members) == ((OWNER,), (ROLE,))
    assert [(job.kind, job.cron) for job in loaded.jobs] == [("briefing", "5 8 * * *"), ("report", "0 17 * * 5")]
    assert (loaded.discord_token, loaded.sources[0].options.url) == (Secret(discord.token), Secret(ADDRESS))
    assert f"client_id={BOT}" in result.output and "permissions=2252109051448320" in result.output
    assert discord.token not in result.output


async def test_a_wrong_answer_is_asked_again(init, path, discord):
    typed = [
        "fr",
        "ko",
        "wrong",
        discord.token,
        "9",
        "#desk",
        "",
        "Seoul",
        "Asia/Seoul",
        "7",
        "오전 7시",
        "nofile",
        "",
        "",
    ]
    result = await init(typed=typed)
    loaded = settings.load(path, {})
    assert (loaded.language, loaded.discord.sole_user, loaded.jobs[0].cron) == ("ko", OWNER, "0 7 * * *")
    assert "Reset Token" in result.output and "# 아침 브리핑" in path.read_text(encoding="utf-8")


async def test_secrets_go_to_a_file_that_only_its_owner_reads(init, path, discord):
    await init("--channel", "desk", "--calendar", ADDRESS, "--feed", "https://example.org/feed?key=hunter22")
    assert path.with_name(".env").stat().st_mode & 0o777 == 0o600
    assert not any(secret in path.read_text() for secret in (discord.token, "private-4f9a", "hunter22"))


async def test_with_no_terminal_an_open_choice_is_listed(init, path):
    result = await init()
    assert result.exit_code == 2 and "--channel" in result.stderr and f"{CHANNEL}  #desk" in result.stderr
    assert not path.exists()


async def test_members_are_named_by_role_or_id(init, path):
    await init("--guild", "test server", "--channel", CHANNEL, "--member", "@team", "--member", MEMBER)
    assert settings.load(path, {}).discord.members == (ROLE, MEMBER)


@pytest.mark.parametrize("flags", [("--owner", 999), ("--member", 999), ("--guild", 999), ("--token", "wrong")])
async def test_what_discord_does_not_know_is_refused(init, path, flags):
    assert (await init("--channel", CHANNEL, *flags)).exit_code == 2
    assert list(path.parent.iterdir()) == []


async def test_it_waits_for_the_bot_to_be_invited(init, path, discord, monkeypatch):
    monkeypatch.setattr(server_info, "POLL_SECONDS", 0.01)
    discord.world.in_guild = False
    running = asyncio.ensure_future(init("--channel", CHANNEL, "--wait-seconds", 20))
    await discord.wait_for(lambda: len(discord.requests("guilds")) > 2)
    discord.world.in_guild = True
    assert "Waiting" in (await running).output
    assert settings.load(path, {}).discord.guild == GUILD


async def test_with_no_terminal_it_gives_the_link_and_does_not_wait(init, discord):
    discord.world.in_guild = False
    result = await init()
    assert result.exit_code == 1 and "oauth2/authorize" in result.stdout


@pytest.mark.parametrize(("channel", "warned"), [(CHANNEL, True), (RESTRICTED_CHANNEL, False)])
async def test_one_person_is_warned_of_a_channel_that_others_read(init, channel, warned):
    assert ("Others can read" in (await init("--channel", channel)).output) == warned


async def test_flags_are_enough_while_discord_is_down(init, path, discord):
    discord.faults.status("me", 503, times=None)
    assert (await init()).exit_code == 1
    assert "unchecked" in (await init(*IDS)).output
    assert settings.load(path, {}).discord.channel == 200


async def test_offline_it_calls_nobody_and_still_gives_the_link(init, discord):
    token = base64.b64encode(b"123456789012345678").decode() + ".abc.def"
    result = await init("--offline", "--token", token, *IDS)
    assert "client_id=123456789012345678" in result.output and discord.requests() == []


def test_with_nothing_given_the_settings_serve_the_command_line(cli, path):
    assert "not fully set up" in cli("init").output
    assert cli("ticket", "list", "--json").json == []


@pytest.mark.parametrize(("flags", "typed"), [((), ""), (("--ask", "--language", "en"), "n\n")])
def test_settings_are_not_replaced_without_consent(cli, path, flags, typed):
    path.write_text("# mine")
    assert cli("init", *flags, input=typed).exit_code == 1
    assert path.read_text() == "# mine"


def test_replaced_settings_are_kept_each_time(cli, path):
    path.write_text("# mine")
    assert [cli("init", "--force").exit_code for _ in range(2)] == [0, 0]
    assert Path(f"{path}.1.bak").read_text() == "# mine" and Path(f"{path}.2.bak").exists()


def test_a_stored_secret_is_replaced_only_with_consent_and_the_rest_stays(cli, path):
    secrets = path.with_name(".env")
    secrets.write_text("# keep\nDISCORD_TOKEN=old\nOTHER=1")
    assert cli("init", "--offline", "--token", "new").exit_code == 1
    assert "DISCORD_TOKEN=old" in secrets.read_text() and not path.exists()
    cli("init", "--offline", "--token", "new", "--force")
    assert secrets.read_text() == "# keep\nOTHER=1\nDISCORD_TOKEN='new'\n"


@pytest.mark.parametrize("name", ['a "b" \\ <b>&amp;.ics', "$HOME #1.ics", "일정\n[x].ics"])
def test_a_file_of_any_name_is_found_again(cli, path, name):
    file = path.with_name(name)
    file.touch()
    cli("init", "--calendar", file)
    assert settings.load(path, os.environ).sources[0].options.path == file


def test_a_path_that_would_be_read_as_a_variable_is_refused(cli, path):
    path.with_name("${HOME}.ics").touch()
    assert cli("init", "--calendar", path.with_name("${HOME}.ics")).exit_code == 2
    assert not path.exists()


def test_a_mistyped_address_is_not_repeated(cli, path):
    result = cli("init", "--calendar", "calendar.example.org/private-4f9a")
    assert result.exit_code == 2 and "private-4f9a" not in result.output


@given(st.text(), st.text(min_size=1))
def test_no_name_or_text_breaks_out_of_its_place(name, text):
    answers = first_settings.Answers("UTC", time(7), Discord(guild=1, api_url=text), names={1: name})
    written = first_settings.settings_text(Texts("en", UTC, system_clock), answers)
    assert tomllib.loads(written)["discord"] == {"guild": 1, "owners": [], "members": [], "api_url": text}


@given(st.text("ab \"'\\#$={}“”", min_size=1))
def test_a_secret_is_read_as_it_was_written(tmp_path_factory, value):
    secrets = tmp_path_factory.getbasetemp() / ".env"
    secrets.write_text(first_settings.env_text("", {"NAME": value}), encoding="utf-8")
    assert settings_file.read_environment(secrets, {}) == {"NAME": value}
