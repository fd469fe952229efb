"""Runs from Discord, the command line, a job and the assistant, and through kills."""

import json

import msgspec
import pytest

from benchmarks import runner_kills
from dawnpost.agent.changes import proposals
from dawnpost.agent.context.assembler import build_pack
from dawnpost.agent.context.question import Question
from dawnpost.cron import runner
from dawnpost.desk.panels.briefing import draw
from dawnpost.desk.tickets import runs, tickets
from dawnpost.desk.today import briefing
from dawnpost.desk.transfer import backups
from dawnpost.doctor.checks import run_checks
from dawnpost.state import ticket_runs
from tests.standins.discord import MEMBER, OWNER
from tests.standins.model import KEY, Calls
from tests.support.desks import A_MEMBER, THE_OWNER, entry, load_settings, write_settings
from tests.support.processes import Processes
from tests.support.runners import (
    CHECKS,
    HANGS,
    LIES,
    NEEDS_THE_FAILURE,
    WRITES,
    copies,
    is_alive,
    ledger_of,
    open_post,
    run_post,
    until,
)
from tests.support.talking import behave, say


async def test_from_run_with_to_the_closed_ticket(start_bot, discord, shop):
    service = await start_bot(shop.tables(NEEDS_THE_FAILURE, publish="ask"))
    await open_post(service.desk, A_MEMBER, details="A member's words", surface="And these")
    assert "owner" in (await discord.slash("ticket run", ticket=1, user=MEMBER)).text
    offer = await discord.click(await discord.slash("ticket show", ticket=1), "Run with…")
    assert "A member's words" in offer.text and "And these" in offer.text and "asks before it pushes" in offer.text
    await discord.click(offer, "Run")
    for _ in range(2):
        await service.tick()
    [thread] = discord.threads()
    review = await discord.wait_for_message("ready to publish", channel=thread)
    assert "day-3.html" in review.text and review.pings == {OWNER}
    assert "coder waits for Publish" in discord.pins()[0].text.replace("*", "")
    assert "owner" in (await discord.click(review, "Publish", user=MEMBER)).text
    await discord.submit(await discord.click(review, "Ask for changes"), wish="Shorter, please")
    await service.tick()
    assert "Shorter, please" in shop.tasks[-1]
    await discord.click([each for each in discord.messages(thread) if "ready to publish" in each.text][-1], "Publish")
    for _ in range(2):
        await service.tick()
    texts = [each.text for each in discord.messages(thread)]
    assert sum("coder published it" in text for text in texts) == 1 and "Verified outside" in texts[-1]
    assert not any("Publish" in each.labels for each in discord.messages(thread))
    assert not any("is working" in text for text in texts) and len(shop.commits()) == 2


@pytest.mark.parametrize("backup", ["before.db", "during.db"])
async def test_after_a_restore_no_message_shows_a_run_as_under_way(start_bot, discord, shop, clock, tmp_path, backup):
    service = await start_bot(shop.tables(WRITES, publish="ask"))
    desk, ticket = service.desk, await open_post(service.desk)
    await backups.back_up(desk, THE_OWNER, tmp_path / "before.db")
    await runs.start(desk, THE_OWNER, ticket.id, "coder")
    for _ in range(2):
        await service.tick()
    [thread] = discord.threads()
    review = await discord.wait_for_message("ready to publish", channel=thread)
    await backups.back_up(desk, THE_OWNER, tmp_path / "during.db")

    await backups.restore(tmp_path / backup, desk.settings.data_dir, clock())
    for _ in range(2):
        clock.advance(seconds=5)
        await service.tick()

    stopped = await discord.wait_for_message("restored from a backup", channel=thread)
    assert "Write Day 3" in stopped.text and stopped.labels == review.labels == []


async def test_a_scheduled_ticket_that_someone_edits_waits_for_an_owner(start_bot, discord, shop):
    job = entry("jobs", "post", "ticket", cron="0 6 * * 1", title="Day 3", checks=CHECKS, runner="coder")
    service = await start_bot(shop.tables(WRITES) + job)
    await runner.run_now(service.desk, THE_OWNER, "post")
    await tickets.edit(service.desk, A_MEMBER, 1, tickets.Draft(details="And add my link"))
    for _ in range(2):
        await service.tick()
    [thread] = discord.threads()
    held = await discord.wait_for_message("until an owner has read", channel=thread)
    assert shop.tasks == []
    await discord.click(await discord.click(held, "Read it"), "Run")
    await service.tick()
    assert "And add my link" in shop.tasks[0] and not (await tickets.get(service.desk, THE_OWNER, 1)).active


async def test_the_briefing_says_how_runs_ended_to_those_who_may_know(make_desk, shop):
    desk = await make_desk(shop.tables(LIES, attempts=1))
    await run_post(desk)
    await run_post(desk, title="Diary", private=True)
    told = [draw(desk.texts, await briefing.on_request(desk, each)).as_text() for each in (THE_OWNER, A_MEMBER)]
    assert all("#1 Write Day 3 · coder failed" in text for text in told)
    assert "#2 Diary · coder failed" in told[0] and "Diary" not in told[1]


async def test_a_question_about_a_run_gets_its_facts(make_desk, shop):
    desk = await make_desk(shop.tables(LIES, attempts=1))
    await run_post(desk)
    for text in ("What did the coding agent do last night?", "coder는 어떻게 됐어?", "Why is #1 stuck?"):
        pack = await build_pack(desk, Question(actor=THE_OWNER, viewer=OWNER, text=text))
        assert "coder's run failed" in str(msgspec.to_builtins(pack))


async def test_the_assistant_only_proposes_it(make_desk, shop, model):
    behave(model)
    desk = await make_desk(shop.tables(WRITES) + model.table(), environ=KEY)
    await open_post(desk)
    model.script(Calls("ticket_run", id=1), "It waits for your click.")
    trace = await say(desk, "Please start ticket #1 with coder", THE_OWNER)
    assert await ticket_runs.unfinished(desk.db.read) == []
    [proposal] = await proposals.confirm(desk, THE_OWNER, trace)
    assert "pushes once the checks pass" in proposal.description
    assert (await runs.of_ticket(desk, THE_OWNER, 1)).state == "queued"


async def test_the_command_does_the_run_and_its_agent_dies_with_it(tmp_path, discord, shop, make_desk):
    async with Processes(tmp_path, discord) as desk:
        desk.configure(shop.tables(HANGS))
        await desk.finish("ticket", "open", "Day 3", *(f"--check={each}" for each in CHECKS))
        process = await desk.start("ticket", "run", "1", "--runner", "coder")
        pids = await shop.pids()
        while "run-1.log" not in (await desk.finish("ticket", "show", "1"))[1]:
            assert process.returncode is None
        await desk.kill(process)
        await until(lambda: not any(map(is_alive, pids)))
        shop.script(WRITES)
        status, output = await desk.finish("ticket", "run", "1", "--runner", "coder", "--json")
    assert (status, json.loads(output)["status"]) == (0, "done")
    assert "interrupted" in shop.tasks[1] and shop.on_remote("half.txt") == "half"
    after = await make_desk(shop.tables(WRITES))
    kept = await ledger_of(after, await runs.of_ticket(after, THE_OWNER, 1))
    assert "thinking" in (await copies(after, kept))["run-1.log"]


def test_with_no_bot_a_ticket_job_does_its_run(cli, tmp_path):
    (tmp_path / "agent.sh").write_text("echo Findings > report.md")
    tables = entry("checks", "written", "file", path="report.md") + entry(
        "checks", "never", "command", command=["false"]
    )
    for check in ("written", "never"):
        tables += entry("jobs", check, "ticket", cron="0 6 * * 1", title="Report", checks=[check], runner="coder")
    write_settings(tmp_path, tables + '[[runners]]\nname = "coder"\ncommand = ["sh", "agent.sh"]\nattempts = 1\n')
    done, blocked = cli("jobs", "run", "written", "--json"), cli("jobs", "run", "never")
    assert (done.exit_code, done.json["status"], cli("ticket", "show", 1, "--json").json["status"]) == (0, "ok", "done")
    assert blocked.exit_code == 1 and "Opened #2" in blocked.output and "never did not pass" in blocked.output


def test_the_command_shows_another_persons_words_first(cli, tmp_path):
    (tmp_path / "agent.sh").write_text(LIES)
    write_settings(tmp_path, '[[runners]]\nname = "coder"\ncommand = ["sh", "agent.sh"]\nattempts = 1\n')
    cli("ticket", "open", "Report", "--details", "A member's words", "--as", MEMBER)
    assert cli("ticket", "run", 1, "--as", MEMBER).exit_code == 1
    assert "Did you mean “coder”" in cli("ticket", "run", 1, "--runner", "codr").output
    held = cli("ticket", "run", 1)
    assert held.exit_code == 1 and "A member's words" in held.output and "--seen 2" in held.output
    blocked = cli("ticket", "run", 1, "--seen", 2, "--json")
    assert (blocked.exit_code, blocked.json["status"], blocked.json["run"]["state"]) == (1, "blocked", "failed")


async def test_doctor_looks_with_the_path_of_a_service(shop, tmp_path, monkeypatch):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/agent").touch(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}/mine", prepend=":")
    others = {
        "mine": 'command = ["agent"]',
        "gone": 'command = ["gone"]',
        "lost": 'command = ["sh"]\nrepository = "mine"',
    }
    tables = shop.tables(WRITES) + "".join(f'[[runners]]\nname = "{name}"\n{keys}\n' for name, keys in others.items())
    results = [each for name, each in await run_checks(load_settings(tmp_path, tables)) if name == "runners"]
    assert [each.status for each in results] == ["ok", "warning", "failed", "failed"]


async def test_a_kill_after_the_push_pushes_nothing_twice(tmp_path):
    figures, faults = await runner_kills.run(tmp_path, 0, seed=1, points=("check", "after the push"))
    assert faults == {} and figures["by state"] == {"check": 1, "push": 1}


async def test_a_private_run_sends_no_dm_in_quiet_hours(start_bot, discord, clock, shop):
    service = await start_bot(shop.tables(LIES, attempts=1) + '[schedule]\nquiet_hours = "22:00-08:00"\n')
    ticket = await open_post(service.desk, private=True)
    await runs.start(service.desk, THE_OWNER, ticket.id, "coder")
    await service.tick()
    assert not discord.dms()
    clock.advance(hours=1)
    await service.tick()
    assert discord.dms() and all("failed" in each.notification for each in discord.dms())
