"""What holds for every command: exit statuses, --json, --at and --as."""

from unicodedata import normalize

import pytest

from tests.support.desks import MEMBER, MORNING, entry, write_settings


def test_at_without_an_offset_is_in_the_desk_s_zone(cli, tmp_path):
    write_settings(tmp_path, MORNING)
    assert cli("jobs", "next", "morning", "--at", "2026-03-09T07:29", "--count", 2, "--json").json == [
        "2026-03-09T07:30:00+09:00",
        "2026-03-10T07:30:00+09:00",
    ]


@pytest.mark.parametrize(
    ("args", "status", "said"),
    [
        (("ticket", "show", 99), 1, "no ticket #99"),
        (("ticket", "show", "9" * 19), 1, "no ticket"),
        (("candidates", "mark", 1, "watch"), 1, "no such candidate"),
        (("ticket", "list", "--as", 999), 1, "not a member"),
        (("jobs", "run", "morning", "--as", MEMBER), 1, "Only an owner"),
        (("jobs", "next", "moring"), 2, "Did you mean “morning”"),
        (("brief", "--at", "soon"), 2, "2026-03-09T07:30"),
        (("ticket", "show", "abc"), 2, "not a number"),
        (("agenda", "--day", "2026-02-30"), 2, "2026-02-30"),
        (("ticket", "edit", 1), 2, "at least one field"),
        (("tickets", "list"), 2, "Did you mean 'ticket'?"),
        (("job", "list"), 2, "Did you mean 'jobs'?"),
        (("zzz",), 2, "No such command 'zzz'."),
        (("--no-such",), 2, "No such option"),
    ],
)
def test_a_refusal_has_its_status_and_one_json_value(cli, tmp_path, args, status, said):
    write_settings(tmp_path, MORNING)
    result = cli(*args, "--json")
    assert result.exit_code == status and said in result.stderr and said in result.json["error"]


@pytest.mark.parametrize(("typed", "meant"), [("RSS", "feed"), ("ical", "calendar"), ("calender", "calendar")])
def test_an_unknown_kind_is_told_what_it_meant(cli, tmp_path, typed, meant):
    write_settings(tmp_path, entry("sources", "news", typed))
    assert f"Did you mean “{meant}”" in cli("brief").stderr


def test_a_dash_exports_to_standard_output(cli):
    cli("ticket", "open", "Renew")
    assert "Renew" in cli("ticket", "export", "-").stdout


def test_as_may_stand_before_or_after_the_command(cli):
    before = cli("--as", MEMBER, "ticket", "open", "One", "--json").json
    after = cli("ticket", "open", "Two", "--as", MEMBER, "--json").json
    assert before["opened_by"] == after["opened_by"] == str(MEMBER)


def test_a_ticket_is_the_same_in_every_command_and_a_discord_id_is_text(cli, tmp_path):
    user = 1234567890123456789
    write_settings(tmp_path, entry("checks", "built", "file", path="{path}"))
    (settings := tmp_path / "dawnpost.toml").write_text(settings.read_text().replace(str(MEMBER), str(user)))
    opened = cli(
        "ticket", "open", "One", "--assignee", user, "--check", "built path=a", "--due", "fri 9am", "--json"
    ).json
    [listed], [briefed] = cli("ticket", "list", "--json").json, cli("brief", "--json").json["tickets"]
    [exported], shown = cli("ticket", "export", "--json").json, cli("ticket", "show", 1, "--json").json
    assert (opened["assignee"], opened["checks"], opened["private"]) == (str(user), ["built path=a"], False)
    assert opened == listed == briefed and opened.items() <= shown.items()
    assert exported.keys() - opened.keys() == {"notes", "decisions", "ref"}
    assert all(exported[key] == opened[key] for key in exported.keys() & opened.keys())


def test_a_list_of_tickets_has_discord_s_views(cli):
    cli("ticket", "open", "One")
    cli("ticket", "open", "Two")
    cli("ticket", "close", 2)
    flags = ([], ["--view", "closed"], ["--all"])
    assert [{each["id"] for each in cli("ticket", "list", *flag, "--json").json} for flag in flags] == [
        {1},
        {2},
        {1, 2},
    ]


def test_candidates_are_listed_and_marked(cli, tmp_path, feed):
    write_settings(tmp_path, feed.write("A").source())
    cli("brief")
    [found] = cli("candidates", "list", "--json").json
    assert cli("candidates", "mark", found["id"], "applied", "--json").json == found | {"status": "applied"}
    assert (found["title"], found["url"], found["status"]) == ("A", "https://example.org/A", "candidate")


def test_outside_text_cannot_steer_the_terminal(cli):
    assert "\x1b" not in cli("candidates", "add", "Red \x1b[31m alert").stdout


def test_a_korean_desk_words_its_errors_in_korean(cli, tmp_path):
    write_settings(tmp_path, language="ko", top="timezon = 1")
    result = cli("ticket", "list")
    assert result.exit_code == 2 and "혹시 “timezone”인가요?" in result.stderr


@pytest.mark.parametrize("command", ["ticket import", "history import", "import memories", "ask why --file"])
def test_a_file_that_cannot_be_read_is_named_in_the_desks_language(cli, tmp_path, command):
    write_settings(tmp_path, language="ko")
    result = cli(*command.split(), tmp_path / "absent.txt", "--json")
    assert result.exit_code == 2 and "absent.txt 파일을 읽을 수 없습니다" in result.json["error"]


def test_a_job_whose_name_was_saved_in_separate_letters_is_found(cli, tmp_path):
    write_settings(tmp_path, f'[[jobs]]\nname = "{normalize("NFD", "아침")}"\nkind = "briefing"\ncron = "30 7 * * *"\n')
    assert cli("jobs", "next", "아침", "--json", "--at", "2026-03-09T07:00").json[0] == "2026-03-09T07:30:00+09:00"
