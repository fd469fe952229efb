from tests.standins.discord import MEMBER, OWNER
from tests.support.desks import entry, write_settings

AT = "--at", "2026-03-09T08:00", "--json"


def test_a_stand_up_from_the_command_line(cli, tmp_path):
    assert cli("standup", "answer", *AT).exit_code == 1
    person = f'[[people]]\nid = {MEMBER}\nnames = ["Mina"]\n'
    write_settings(tmp_path, person + entry("jobs", "daily", "standup", cron="30 9 * * 1-5"))
    cli("memory", "add", "My time zone is Europe/London", "--as", MEMBER, *AT)
    assert cli("jobs", "next", "daily", "--count", 1, *AT).json == ["2026-03-09T09:30:00+09:00"]
    assert cli("jobs", "next", "daily", "--count", 1, "--as", MEMBER, *AT).json == ["2026-03-09T18:30:00+09:00"]

    assert cli("away", "friday", "--as", MEMBER, *AT).json[0]["last"] == "2026-03-13"
    run = cli("jobs", "run", "daily", *AT).json
    assert run["status"] == "ok" and f"asked @{OWNER} · away" in run["text"]
    cli("ticket", "open", "Renew the certificate", *AT)
    cli("ticket", "close", 1, *AT)
    assert cli("standup", "answer", "--dry-run", *AT).json["facts"][0]["kind"] == "closed"
    assert cli("standup", "list", *AT).json == []

    answer = cli("standup", "answer", "--blocker", "No VPN", *AT).json
    assert cli("standup", "answer", "--next", "x" * 1001, *AT).exit_code == 2
    assert cli("standup", "ticket", answer["id"], "--blocker", 2, *AT).exit_code == 1
    assert cli("standup", "ticket", answer["id"], *AT).json["title"] == "No VPN"
    cli("standup", "answer", "--next", "Deploy", *AT)
    shown = cli("standup", "show", *AT).json
    assert (shown["missing"], shown["away"]) == ([], [str(MEMBER)])
    assert shown["answers"][0]["blockers"] == [{"text": "No VPN", "ticket": 2}]
    assert "Deploy" in cli("standup", "list", "--member", "me").stdout
    assert cli("away", "--back", "--as", MEMBER, *AT).json == []
