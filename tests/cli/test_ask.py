from tests.standins.discord import MEMBER
from tests.standins.model import Calls, Fails
from tests.support.desks import entry, write_settings


def test_a_dry_run_shows_the_pack_and_calls_no_model(cli, tmp_path, model):
    write_settings(tmp_path, model.table())

    shown = cli("ask", "what is on today?", "--dry-run", "--json", "--at", "2026-03-09T07:30").json

    assert shown["route"]["task_domain"] == "agenda" and shown["pack"]["intent"] == "what is on today?"
    assert shown["reply"] is None and model.requests == [] and cli("trace", "--json").json == []


def test_with_no_key_the_reply_is_the_facts(cli):
    cli("ticket", "open", "Renew the lease")

    result = cli("ask", "what about the lease?", "--json")

    assert result.exit_code == 0 and result.json["outcome"] == "no_model"
    assert "#1 Renew the lease" in result.json["reply"] and "ANTHROPIC_API_KEY" in result.json["reply"]


def test_when_the_model_fails_the_facts_are_printed_and_the_status_is_1(cli, tmp_path, model):
    write_settings(tmp_path, model.table())
    cli("ticket", "open", "Renew the lease")
    model.otherwise = Fails(401)

    result = cli("ask", "what about the lease?")

    assert result.exit_code == 1 and "#1 Renew the lease" in result.stdout and "MODEL_KEY" in result.stderr


def test_an_answer_has_a_trace_that_only_its_asker_reads(cli, tmp_path, model):
    write_settings(tmp_path, model.table())
    model.script("All quiet.")

    answer = cli("ask", "-", "--json", input="how are things?").json

    assert answer["reply"] == "All quiet." and answer["route"] and answer["pack"]
    assert all(part in cli("trace", answer["id"]).stdout for part in ("how are things?", "Route", "$0.0030"))
    assert cli("trace", answer["id"], "--as", MEMBER).exit_code == 1


def test_a_proposal_is_confirmed_by_a_second_command(cli, tmp_path, model):
    write_settings(tmp_path, model.table())
    cli("ticket", "open", "Renew")
    model.script(Calls("ticket_move", id=1, do="close"))

    assert "dawnpost trace 1 --confirm" in cli("ask", "close #1").stdout
    assert cli("ticket", "show", 1, "--json").json["status"] == "open"
    assert "Closed #1" in cli("trace", 1, "--confirm").stdout
    assert cli("trace", 1, "--confirm").exit_code == 1


def test_a_reply_on_a_calendar_that_could_not_be_read_again_gets_a_warning(cli, tmp_path, model):
    event = "BEGIN:VEVENT\nUID:1\nDTSTART:20260309T010000Z\nSUMMARY:Stand-up\nEND:VEVENT"
    (tmp_path / "lab.ics").write_text(f"BEGIN:VCALENDAR\n{event}\nEND:VCALENDAR\n")
    write_settings(tmp_path, model.table() + entry("sources", "lab", "calendar", path="lab.ics"))
    fresh = cli("ask", "what is on today?", "--at", "2026-03-08T07:30").stdout
    (tmp_path / "lab.ics").unlink()

    stale = cli("ask", "what is on today?", "--at", "2026-03-09T07:30").stdout

    assert "⚠" not in fresh and "out of date: lab (as of Sunday 8 March 07:30)" in stale


def test_the_assistant_keeps_the_askers_own_zone(cli):
    cli("memory", "add", "My time zone is Berlin")

    pack = cli("ask", "What time is it?", "--dry-run", "--json").json["pack"]

    assert "Europe/Berlin" in pack["current_state_summary"]
