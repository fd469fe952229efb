import re
import sys
from pathlib import Path

import pytest

from dawnpost.core.errors import BadInput
from tests.standins.model import Calls
from tests.standins.peers import specialist, table
from tests.support.desks import load_settings, write_settings

URL = "https://agent.example.org"


@pytest.mark.parametrize(
    ("tables", "key"),
    [
        (specialist("two words"), "peers.bad_name"),
        (specialist() * 2, "settings.repeated_name"),
        (specialist(servers=["notes"]), "peers.unknown_server"),
        (specialist(sends="task"), "peers.needs_key"),
        (specialist(url=URL, skills=["audit"]), "peers.needs_key"),
        (specialist(url=URL, tools=["grep"]), "peers.local_key"),
        (specialist(url="agent.example.org"), "web.url_setting"),
        (specialist(url=URL, token="one\ntwo"), "peers.bad_header"),
        (table("specialists", "reviewer"), "settings.missing_key"),
        (table("mcp_servers", "notes"), "peers.command_or_url"),
        (table("mcp_servers", "notes", url=URL, command=["notes"]), "peers.command_or_url"),
        (table("mcp_servers", "notes", command=["notes"], token="token"), "peers.needs_key"),
    ],
)
def test_a_wrong_entry_is_refused(tmp_path, tables, key):
    with pytest.raises(BadInput) as refusal:
        load_settings(tmp_path, tables)

    assert key in str(refusal.value)


def test_doctor_tries_each_server_and_agent_and_sends_no_message(cli, tmp_path, notes, remote):
    absent = table("mcp_servers", "absent", command=["./no-such-program"])
    wrong = specialist(tools=["tikets", "ticket_open"], skills=["audit"])
    write_settings(tmp_path, absent + notes.table(read_only=["serch"]) + remote.table() + wrong + specialist("fine"))

    said = " ".join(cli("doctor").stdout.split())

    for part in ("could not be started", "offers 5 tools", "“serch”", "“Trips”", "“audit”", "mean “tickets”", "“fine”"):
        assert part in said
    assert "ticket_open" not in said and notes.calls == remote.calls == []


@pytest.mark.parametrize(("language", "heading"), [("en", "Specialists asked"), ("ko", "물어본 전문 에이전트")])
def test_the_command_line_shows_the_specialist_in_the_trace(cli, tmp_path, model, language, heading):
    write_settings(tmp_path, model.table() + specialist(), language=language)
    model.script(Calls("ask_reviewer", task="Review it"), "It is risky.", "Wait.")

    assert "Wait." in cli("ask", "is it wise?").stdout
    assert heading in cli("trace", 1).stdout


def test_the_manuals_examples_load(tmp_path):
    page = (Path(__file__).parents[3] / "docs/reference/specialists.md").read_text(encoding="utf-8")
    environ = dict.fromkeys(re.findall(r"\$\{(\w+)\}", page), "a-secret-value")

    settings = load_settings(tmp_path, "\n".join(re.findall(r"(?s)```toml\n(.*?)```", page)), environ=environ)

    assert (len(settings.specialists), len(settings.mcp_servers)) == (2, 2)
    assert "a-secret-value" in [each.reveal() for each in settings.secrets]


def test_doctor_shows_what_a_server_wrote_as_it_died_without_its_secrets(cli, tmp_path):
    dying = [sys.executable, "-c", "import os, sys; sys.exit('cannot use ' + os.environ['GIVEN'])"]
    write_settings(tmp_path, table("mcp_servers", "notes", command=dying) + 'env = { GIVEN = "plain-words" }')

    assert "notes wrote: cannot use ***" in cli("doctor").stderr
