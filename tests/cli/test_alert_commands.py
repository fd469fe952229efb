from tests.support.desks import entry, write_settings


def test_alerts_are_listed_and_answered_without_a_bot(cli, tmp_path):
    watch = entry("jobs", "site", "watch", cron="0 * * * *", check="up")
    write_settings(tmp_path, entry("checks", "up", "file", path="up") + watch)
    assert "is failing" in cli("jobs", "run", "site", "--json").json["text"]

    [alert] = cli("alerts", "list", "--json").json
    assert (alert["id"], alert["status"], alert["source"]) == (1, "firing", "site")
    assert cli("brief", "--json").json["alerts"] == [alert]
    assert cli("alerts", "ack", 1, "--as", 301, "--json").json["acknowledged_by"] == "301"
    assert "Silenced until" in cli("alerts", "silence", 1, "--minutes", 30).stdout
    assert [cli("alerts", "ticket", 1, "--json").json["id"] for _ in range(2)] == [1, 1]
    assert cli("alerts", "resolve", 1, "--json").json["status"] == "resolved"
    assert cli("alerts", "list", "--json").json == [] and "Resolved" in cli("alerts", "list", "--all").stdout
    assert cli("alerts", "show", 2).exit_code == 1
    assert "no shared calendar" in cli("alerts", "on-call", "--json").json["doubt"]
