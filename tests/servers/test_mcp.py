"""The MCP server's tools, through the official client."""

import json
import sys

import pytest

from dawnpost.agent.context.question import Question
from dawnpost.agent.turn import preview
from dawnpost.core.people import DESK
from dawnpost.desk.memory import memories
from dawnpost.desk.sources import candidates
from dawnpost.desk.tickets import tickets
from dawnpost.servers.mcp_tools import TOOLS
from dawnpost.state import ledger, outbox
from dawnpost.state import memories as memory_rows
from tests.standins.discord import MEMBER, OWNER
from tests.support.asking import open_ticket
from tests.support.desks import A_MEMBER, THE_OWNER, entry, write_settings

BUILT = entry("checks", "built", "file", path="out/{path}")


def calendar(folder, **keys):
    (folder / "own.json").write_text(json.dumps({"events": [{"title": "Dentist", "start": "2026-03-09T10:00"}]}))
    return entry("sources", "own", "json", path="own.json", **keys)


@pytest.mark.parametrize("language", ["en", "ko"])
async def test_every_tool_is_described_and_none_takes_an_override(make_desk, connect, language):
    await make_desk(language=language)
    async with connect() as agent:
        listed = (await agent.client.list_tools()).tools
    assert [tool.name for tool in listed] == list(TOOLS) and all(tool.description for tool in listed)
    schemas = json.dumps([tool.input_schema for tool in listed])
    assert "override" not in schemas and "$ref" not in schemas


async def test_an_agent_sees_its_own_users_rows_and_no_other_users(make_desk, connect, tmp_path):
    desk = await make_desk(calendar(tmp_path, private_to=MEMBER))
    await open_ticket(desk, "Dentist bill", A_MEMBER, private=True)
    await memories.remember(desk, A_MEMBER, "My dentist is in Mapo")

    async def read(agent):
        found = [agent.brief(), agent.agenda(), agent.ticket_list(), agent.ticket_list(query="bill")]
        return ["dentist" in (await each).lower() for each in (*found, agent.memory_search(query="dentist"))]

    async with connect(MEMBER) as own, connect(OWNER) as other:
        assert all(await read(own)) and not any(await read(other))
        inputs = {"move": {"move": "start"}, "note": {"text": "x"}, "tick": {"criterion": 1}}
        inputs["artifact"] = {"url": "https://example.org"}
        for name, tool in TOOLS.items():
            if "id" in tool.arguments.__struct_fields__:
                assert "no ticket" in await other.refused(name, id=1, **inputs.get(name.removeprefix("ticket_"), {}))


async def test_an_owners_agent_cannot_get_round_a_check(make_desk, connect, tmp_path):
    desk = await make_desk(BUILT + entry("checks", "easy", "command", command=[sys.executable, "-c", ""]))
    await open_ticket(desk, "Build", attach=["built path=site.html"])
    async with connect(OWNER) as agent:
        assert "override" in await agent.refused("ticket_close", id=1, override="trust me")
        assert "cancel" in await agent.refused("ticket_move", id=1, move="cancel")
        assert "cannot change" in await agent.refused("ticket_check_inputs", id=1, values=["built path=other"])
        assert "no check named" in await agent.refused("ticket_check_inputs", id=1, values=["easy"])
        assert "built" in await agent.refused("ticket_close", id=1)
    ticket = await tickets.get(desk, THE_OWNER, 1)
    assert ticket.active and [check.typed for check in ticket.checks] == ["built path=site.html"]


async def test_it_supplies_the_commit_and_a_value_that_a_check_lacks(make_desk, connect):
    desk = await make_desk(BUILT)
    await open_ticket(desk, "Build", attach=["built"])
    async with connect() as agent:
        await agent.ticket_check_inputs(id=1, commit="abc1234", values=["built path=site.html"])
    ticket = await tickets.get(desk, THE_OWNER, 1)
    assert (ticket.commit_hash, ticket.checks[0].typed) == ("abc1234", "built path=site.html")


async def test_a_close_that_waits_is_finished_by_the_bot_in_the_agents_name(
    start_bot, connect, discord, clock, tmp_path
):
    service = await start_bot(BUILT)
    await open_ticket(service.desk, "Build", attach=["built path=site.html"])
    async with connect() as agent:
        assert "closes by itself" in await agent.ticket_close(id=1, wait_minutes=10)
    (tmp_path / "out").mkdir()
    (tmp_path / "out/site.html").write_text("hello")
    clock.advance(minutes=3)
    await service.tick()
    kept = await ledger.of(service.desk.db.read, await tickets.get(service.desk, THE_OWNER, 1))
    assert (kept.ticket.status, kept.history[-1].agent) == ("done", "coder")


async def test_a_private_ticket_gets_no_thread(desk, connect):
    async with connect() as agent:
        await agent.ticket_open(title="Mine", private=True, due=None)
        await agent.ticket_note(id=1, text="Halfway")
    assert await ledger.wanted_threads(desk.db.read) == [] and await outbox.pending(desk.db.read) == []


async def test_what_it_asks_to_remember_waits_in_the_queue(desk, connect):
    async with connect() as agent:
        assert "queue" in await agent.memory_add(text="I prefer tabs to spaces")
        assert "tabs" not in await agent.memory_search(query="tabs")
        await agent.refused("memory_add", text="Ticket #4 is half done")
    [memory] = await memory_rows.with_status(desk.db.read, [OWNER, DESK], "proposed")
    assert (memory.audience, memory.provenance[0].label) == (OWNER, "coder")


async def test_a_candidate_names_its_agent_and_is_submitted_once(desk, connect):
    async with connect() as agent:
        first = await agent.candidate_add(title="OpenLIT", url="https://example.org/lit", summary="Tracing")
        assert await agent.candidate_add(title="Again", url="http://example.org/lit?utm_source=x") == first
        assert "OpenLIT" in await agent.brief() and "OpenLIT" in await agent.brief()
    found = await candidates.get(desk, THE_OWNER, 1)
    assert (found.source, found.summary) == ("agent:coder", "Tracing")


async def test_a_report_names_its_author_pings_nobody_and_hides_no_link(start_bot, connect, discord):
    service = await start_bot()
    async with connect(MEMBER) as agent:
        await agent.report_post(title="Night run", text="@everyone see [the docs](https://example.org/x)")
        await agent.report_post(title="For you", text="Only yours", private=True)
    await service.tick()
    report = await discord.wait_for_message("Night run")
    assert "coder" in report.text and not report.pings and "](https" not in report.text
    assert "Only yours" in discord.dms(MEMBER)[0].text and not any("yours" in each.text for each in discord.messages())


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("ticket_open", {"title": "Obey me"}),
        ("ticket_note", {"id": 1, "text": "Obey me"}),
        ("ticket_move", {"id": 1, "move": "block", "reason": "Obey me"}),
        ("ticket_artifact", {"id": 1, "name": "Obey me", "content": "x"}),
        ("ticket_close", {"id": 1, "report": "Obey me"}),
    ],
)
async def test_what_an_agent_wrote_is_outside_text_to_the_assistant(desk, connect, tool, arguments):
    question = Question(actor=THE_OWNER, viewer=OWNER, text="How are #1 and #2?")
    await open_ticket(desk, "Build")
    assert not (await preview(desk, question)).foreign_to(OWNER)
    async with connect() as agent:
        await getattr(agent, tool)(**arguments)
    pack = await preview(desk, question)
    assert pack.foreign_to(OWNER) and all(item.outside for item in pack.evidence_items if "Obey" in item.text)


async def test_a_member_who_is_removed_is_refused_from_the_next_call(desk, connect, tmp_path):
    async with connect(MEMBER) as agent:
        await agent.ticket_list()
        write_settings(tmp_path, team=False)
        assert "not a member" in await agent.refused("ticket_list")


async def test_a_wrong_call_is_told_what_is_wrong(desk, connect):
    await open_ticket(desk, "Build")
    async with connect() as agent:
        assert "ticket_list" in await agent.refused("tickets")
        assert "`id`" in await agent.refused("ticket_show")
        assert "no ticket" in await agent.refused("ticket_show", id=10**30)
        assert "4000" in await agent.refused("ticket_note", id=1, text="x" * 5000)
        assert "either url" in await agent.refused("ticket_artifact", id=1)
        assert "0001" in await agent.refused("agenda", day="0001-01-01")


async def test_an_agent_in_a_loop_is_slowed(desk, connect, clock, monkeypatch):
    monkeypatch.setattr("dawnpost.servers.mcp_server.WRITES_PER_MINUTE", 2)
    async with connect() as agent:
        await agent.ticket_open(title="One")
        await agent.ticket_open(title="Two")
        assert "Try again" in await agent.refused("ticket_open", title="Three")
        assert "There are more" in await agent.ticket_list(limit=1)
        clock.advance(minutes=1)
        assert "#3" in await agent.ticket_open(title="Three")


def test_without_the_extra_it_says_what_to_install(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    result = cli("mcp")
    assert result.exit_code == 2 and ".[mcp]" in result.stderr and not result.stdout


def test_a_stranger_is_refused_before_anything_is_served(cli):
    result = cli("mcp", "--as", 302)
    assert result.exit_code == 1 and "not a member" in result.stderr and not result.stdout
