from datetime import UTC

import pytest

from dawnpost import settings, settings_file
from dawnpost.core.errors import BadInput
from dawnpost.core.secrets import Secret
from dawnpost.core.time import system_clock
from dawnpost.templates.texts import Texts
from tests.support.desks import MORNING, entry

CALENDAR = entry("sources", "회사 일정", "calendar", url="${ADDRESS}")
SAMPLE = f'# 설정\ntimezone = "Asia/Seoul"\n[discord]\nguild = 100\n{CALENDAR}{MORNING}'
SECRETS = "# 비밀 값\nDISCORD_TOKEN=abc.def\nADDRESS='https://example.org/일정.ics?a=1'\n"


@pytest.fixture
def load(tmp_path):
    def load(text, secrets="", environ=None, save=str.encode):
        (tmp_path / "dawnpost.toml").write_bytes(save(text))
        (tmp_path / ".env").write_bytes(save(secrets))
        return settings.load(tmp_path / "dawnpost.toml", environ or {})

    return load


@pytest.fixture
def refusal(load):
    def refusal(*files):
        with pytest.raises(BadInput) as caught:
            load(*files)
        return Texts("en", UTC, system_clock).plain(caught.value.phrase.key, **caught.value.phrase.values)

    return refusal


def test_the_flag_wins_then_the_variable_then_this_folder_then_the_users(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    home = {"XDG_CONFIG_HOME": str(tmp_path / "config"), "APPDATA": str(tmp_path / "config")}
    assert settings_file.locate(None, home) == tmp_path / "config/dawnpost/dawnpost.toml"
    (tmp_path / "dawnpost.toml").touch()
    assert settings_file.locate(None, home) == tmp_path / "dawnpost.toml"
    assert settings_file.locate(None, {"DAWNPOST_CONFIG": "named.toml"}) == tmp_path / "named.toml"
    assert settings_file.locate(tmp_path / "flag.toml", {"DAWNPOST_CONFIG": "named.toml"}) == tmp_path / "flag.toml"


def test_every_table_is_optional(load, tmp_path):
    empty = load("")
    assert (empty.language, empty.data_dir) == ("en", tmp_path / "data")
    assert (empty.sources, empty.jobs, empty.discord.guild, empty.discord_token) == ((), (), None, None)


def test_paths_are_relative_to_the_file(load, tmp_path):
    loaded = load('data_dir = "kept"\n' + entry("sources", "work", "calendar", path="in/work.ics"))
    assert (loaded.data_dir, loaded.sources[0].options.path) == (tmp_path / "kept", tmp_path / "in/work.ics")


def test_an_id_is_a_number_or_a_string(load):
    discord = load('[discord]\nguild = "1234567890123456789"\nowners = [1234567890123456789, "301"]').discord
    assert (discord.guild, discord.owners) == (1234567890123456789, (1234567890123456789, 301))


def test_variables_come_from_the_environment_before_the_env_file(load):
    loaded = load(SAMPLE, SECRETS + "ANTHROPIC_API_KEY=sk-1", {"DISCORD_TOKEN": "Bot outer"})
    assert (loaded.discord_token, loaded.model_key) == (Secret("outer"), Secret("sk-1"))
    assert loaded.sources[0].options.url == Secret("https://example.org/일정.ics?a=1")


def test_a_variables_value_is_not_expanded_again(load):
    assert load('[model]\nname = "${A}"', "A=${B}\nB=x").model.name == "${B}"


def test_tokens_and_addresses_are_known_as_secrets_and_never_printed(load):
    loaded = load(SAMPLE, SECRETS)
    assert {each.reveal() for each in loaded.secrets} == {"abc.def", "https://example.org/일정.ics?a=1"}
    assert "example.org" not in repr(loaded)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('timezon = "UTC"', ["“timezon”", "“timezone”"]),
        ("[discrod]", ["“discrod”", "“discord”"]),
        ("[discord]\nowner = [1]", ["“owner”", "[discord]", "“owners”"]),
        ("[model]\ndaily_budget = 1", ["“daily_budget”", "“daily_budget_usd”"]),
        (entry("sources", "work", "calendar", pth="a.ics"), ["“pth”", "work", "“path”"]),
        (entry("jobs", "morning", "briefing", corn="0 7 * * *"), ["“corn”", "“cron”"]),
        (entry("sources", "work", "calender"), ["“calender”", "“calendar”"]),
        ('[templates]\nbriefing.titel = "x"', ["“briefing.titel”", "“briefing.title”"]),
        ('[templates]\nbriefing.title = "{{ day"', ["“briefing.title”"]),
        ('[discord]\ntimezone = "UTC"', ["“timezone”", "top of the file"]),
        ('[discord]\ntoken = "abc"', ["DISCORD_TOKEN", ".env"]),
        ('data_dir = "${DATA:-data}"', ["“data_dir”", "${NAME}"]),
        ('data_dir = "a\\u0000b"', ["“data_dir”"]),
        ("[discord]\nguild = 1.2345678901234568e18", ["“guild”"]),
        ('timezone = "Asia/Seul"', ["“Asia/Seoul”"]),
        ('language = "fr"', ["“fr”", "“ko”"]),
        ('[discord]\nchannel = "#desk"', ["“channel”", "[discord]"]),
        ("[discord]\nguild = true", ["“guild”"]),
        ("[sources]\nname = 'work'", ["[[sources]]"]),
        (MORNING + MORNING, ["“morning”"]),
        (entry("jobs", "morning", "briefing"), ["“cron”"]),
        (entry("jobs", "morning", "briefing", cron="61 7 * * *"), ["morning", "61"]),
        (CALENDAR, ["ADDRESS", ".env"]),
        ("timezone = “UTC”", ["line 1", "curly"]),
        ('data_dir = "C:\\Users\\me"', ["backslashes"]),
        pytest.param("a = " + "[" * 100_000, ["too deeply"], id="deep"),
        pytest.param("#" * (2 << 20), ["1 MB"], id="large"),
    ],
)
def test_a_mistake_is_named_with_its_remedy(refusal, text, said):
    message = refusal(text)
    assert [part for part in said if part not in message] == [], message


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("cp949"),
        lambda text: text.replace(" ", "\xa0").encode(),
        lambda text: f"```toml\n{text}```\n".encode(),
    ],
)
def test_files_as_people_save_them_read_like_clean_ones(load, save):
    assert load(SAMPLE, SECRETS, save=save) == load(SAMPLE, SECRETS)


@pytest.mark.parametrize(
    "line",
    ["export DISCORD_TOKEN=abc", 'DISCORD_TOKEN = "abc" # mine', "DISCORD_TOKEN=“abc”", "DISCORD_TOKEN=abc\u200b"],
)
def test_a_token_is_read_however_it_was_pasted(load, line):
    assert load("", line).discord_token == Secret("abc")


def test_a_token_loses_the_quotes_that_the_environment_has_kept(load):
    assert load("", "", {"DISCORD_TOKEN": '"abc"'}).discord_token == Secret("abc")


@pytest.mark.parametrize(
    "line", ["TOKEN: s3.cret", 'TOKEN="s3.cret', "set TOKEN=s3.cret", "$env:TOKEN='s3.cret'", "s3.cret"]
)
def test_a_line_of_the_env_file_that_cannot_be_read_is_named_but_not_shown(refusal, line):
    message = refusal("", f"A=1\n\n{line}\n")
    assert "Line 3" in message and "s3.cret" not in message
