"""The task-start pack, and the rest of the ledger at the command line."""

import pytest

from tests.support.desks import MEMBER, write_settings

FIELDS = (
    "task_id user_intent target_surface source_of_truth relevant_skills current_state evidence assumptions no_touch"
)


@pytest.fixture
def ticket(cli, tmp_path, proof):
    write_settings(tmp_path, proof.tables)
    return lambda *args: cli("ticket", *args)


def test_the_pack_has_all_that_the_ledger_holds(ticket, proof):
    ticket(
        "open",
        "Publish",
        "--check=proof",
        "--criterion=Proofread",
        "--no-touch=theme/",
        "--skill=blog",
        "--surface=site",
    )
    ticket("decide", 1, "Use PNG")
    ticket("artifact", "add", 1, "https://example.org/draft")
    ticket("check", 1, "--at", "2026-03-08T10:00")
    pack = ticket("pack", 1, "--json", "--at", "2026-03-09T10:00").json
    [result] = [item for item in pack["evidence"] if item["trust"] == "verified_output"]
    assert list(pack) == [*FIELDS.split(), "verification"]
    assert (pack["target_surface"], pack["relevant_skills"], pack["no_touch"]) == ("site", ["blog"], ["theme/"])
    assert (result["freshness"], result["captured_at"]) == ("stale", "2026-03-08T10:00:00+09:00")
    assert "local check “proof” failed" in result["text"] and str(proof.path) in pack["source_of_truth"]
    text = ticket("pack", 1).stdout
    assert all(
        part in text for part in ("Use PNG", "example.org/draft", "Criterion to meet: Proofread", "ticket close 1")
    )


def test_a_question_about_a_ticket_gets_its_ledger(ticket, cli):
    ticket("open", "Publish", "--check=proof", "--no-touch=theme/")
    ticket("close", 1)
    pack = cli("ask", "Is #1 done?", "--dry-run", "--json").json["pack"]
    assert "theme/" in pack["no_touch_areas"] and any("“proof” must pass" in line for line in pack["verification_plan"])
    assert any(item["trust"] == "verified_output" for item in pack["evidence_items"])


def test_a_private_ticket_has_no_pack_for_others(ticket):
    ticket("open", "Dentist", "--private", "--as", MEMBER)
    assert (ticket("pack", 1).exit_code, ticket("pack", 1, "--as", MEMBER).exit_code) == (1, 0)


def test_exit_statuses(ticket):
    assert ticket("open", "Publish", "--check", "prof").exit_code == 2
    ticket("open", "Publish", "--check", "proof")
    assert [ticket(*args, 1).exit_code for args in (["check"], ["close", "--when-green"], ["stop-waiting"])] == [
        1,
        1,
        0,
    ]
    closed = ticket("close", 1, "--override", "Retired", "--json")
    assert (closed.exit_code, closed.json["status"], closed.json["unverified"]) == (0, "done", True)
    assert "closed unverified" in ticket("list", "--all").stdout


async def test_the_pack_calls_the_assignee_by_name(start_bot, discord):
    await start_bot()
    await discord.slash("ticket open", title="Renew", assignee=MEMBER)
    assert "open · @member" in (await discord.slash("ticket resume", ticket=1)).text
