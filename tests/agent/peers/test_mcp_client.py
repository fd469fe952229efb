import asyncio
import json
import os
import sys

import pytest

from dawnpost.agent.changes import proposals
from dawnpost.agent.context.question import Question
from dawnpost.agent.tools import addresses
from dawnpost.agent.tools.call import Call
from dawnpost.agent.turn import TurnOptions, preview, run_turn
from dawnpost.core import markup
from dawnpost.core.people import DESK
from tests.standins.model import KEY, Calls, Says
from tests.standins.peers import STDIO, TOKEN, mcp_over_http, table
from tests.support.asking import ask, card, said
from tests.support.desks import A_MEMBER, THE_OWNER, load_settings


def call(tool, server="notes", **arguments):
    return Calls("mcp_call", server=server, tool=tool, arguments=arguments)


def local(name="notes", **keys):
    return table(
        "mcp_servers", name, **{"command": STDIO, "read_only": ["environment", "die", "freeze", "search"]} | keys
    )


async def test_ten_servers_do_not_swell_the_first_request(make_desk, model):
    with mcp_over_http(more=40) as notes:
        ten = "".join(notes.table(f"server{number}", description="Long words. " * 25) for number in range(10))
        for servers in ("", ten):
            await ask(await make_desk(model.table() + servers), "hello", place=str(len(servers)))

    bare, loaded = model.requests
    assert set(loaded.tools) - set(bare.tools) == {"mcp_tools", "mcp_call"}
    assert loaded.size - bare.size < 1500 and notes.requests == 0
    assert all(f"server{number}" in json.dumps(loaded.body["tools"]) for number in range(10))


async def test_many_tools_are_listed_by_name_and_loaded_one_at_a_time(make_desk, model):
    with mcp_over_http(more=40) as notes:
        model.script(Calls("mcp_tools", server="notes"), Calls("mcp_tools", server="notes", tool="search"))
        await ask(await make_desk(model.table() + notes.table()), "hello")

    names, one = (request.results[0] for request in model.requests[1:])
    assert "search_39 (needs confirmation)" in names and '"query"' not in names
    assert "search (read-only)" in one and '"query"' in one and 'trust="external_claim"' in one


async def test_a_read_only_tool_runs_at_once_and_gives_an_external_claim(make_desk, model, notes):
    model.script(call("search", query="배포"), Calls("ticket_open", title="Renew"))
    desk = await make_desk(model.table() + notes.table())

    trace = await ask(desk, "open a ticket to renew")

    [item] = trace.turn.tools[0].items
    assert (item.trust, item.origin, notes.calls) == ("external_claim", "notes/search", [("search", "배포")])
    assert model.requests[1].results[0].count("</item>") == 1
    assert [each.status for each in await proposals.of_trace(desk, trace)] == ["pending"]
    assert not any(TOKEN in json.dumps(each.body) or notes.url in each.prompt for each in model.requests)


async def test_any_other_tool_waits_for_a_click_whatever_the_server_says(start_bot, discord, model, notes):
    await start_bot(model.table() + notes.table(used_by="members"))
    model.script(call("write", text="Buy milk\u200b"))

    await said(discord, "what about milk?")
    proposal = await card(discord, "Confirm")
    assert notes.calls == [] and '{"text": "Buy milk\\u200b"}' in proposal.text

    await discord.click(proposal, "Confirm")
    await discord.wait_for(lambda: "Saved as note 7." in proposal.text)
    assert notes.calls == [("write", "Buy milk\u200b")]


@pytest.mark.parametrize("change", [{"private_to": A_MEMBER.id}, {"tools": []}, {"url": "{}/other"}])
async def test_a_proposal_is_checked_again_at_the_click(make_desk, model, notes, tmp_path, change):
    desk = await make_desk(model.table() + notes.table())
    model.script(call("write", text="Buy milk"))
    trace = await ask(desk, "hello")
    change = {key: value.format(notes.url) if key == "url" else value for key, value in change.items()}
    desk.reconfigure(load_settings(tmp_path, notes.table(**change)))

    [tried] = await proposals.confirm(desk, THE_OWNER, trace)

    assert (tried.status, notes.requests) == ("failed", 0)


async def test_a_confirmed_call_that_gets_no_answer_may_have_happened(make_desk, model, notes):
    desk = await make_desk(model.table() + notes.table(timeout_seconds=0.3))
    model.script(call("hang"))

    [tried] = await proposals.confirm(desk, THE_OWNER, await ask(desk, "hello"))

    assert "may have been carried out" in markup.plain(tried.receipt)


@pytest.mark.parametrize(
    ("place", "options"), [("background", TurnOptions()), ("thread", TurnOptions(offer=lambda tool: not tool.writes))]
)
async def test_where_nothing_may_be_proposed_only_reading_works(make_desk, model, notes, place, options):
    desk = await make_desk(model.table() + notes.table(used_by="members"))
    model.script(call("write", text="x"), call("search", query="x"))

    trace = await run_turn(desk, Question(actor=THE_OWNER, viewer=DESK, text="hello", place=place), options)

    assert notes.calls == [("search", "x")] and await proposals.of_trace(desk, trace) == []


async def test_a_read_only_call_with_an_address_that_nobody_supplied_waits(make_desk, model, notes):
    desk, link = await make_desk(model.table() + notes.table()), f"{notes.url}/page"
    model.script(call("search", query=link), call("search", query=f"{link}?diary=dentist"))

    trace = await ask(desk, f"what is at {link}")

    assert notes.calls == [("search", link)] and len(await proposals.of_trace(desk, trace)) == 1


@pytest.mark.parametrize(
    ("step", "why"),
    [
        (call("search", query=TOKEN), "desk's secrets"),
        (call("search", query="word " * 700), "over 3000 characters"),
        (call("write", text="x"), "no such tool"),
        (call("search", "other"), "There are: notes"),
    ],
)
async def test_a_bad_call_sends_nothing(make_desk, model, notes, step, why):
    model.script(step)

    trace = await ask(await make_desk(model.table() + notes.table(tools=[])), "hello")

    assert why in trace.turn.tools[0].error and notes.requests == 0


@pytest.mark.parametrize(
    ("keys", "actor", "viewer", "may"),
    [
        ({}, A_MEMBER, None, False),
        ({}, THE_OWNER, DESK, False),
        ({"used_by": "members"}, THE_OWNER, DESK, True),
        ({"used_by": "members"}, A_MEMBER, None, True),
        ({"private_to": A_MEMBER.id}, A_MEMBER, None, True),
        ({"private_to": A_MEMBER.id}, A_MEMBER, DESK, False),
        ({"private_to": A_MEMBER.id}, THE_OWNER, None, False),
    ],
)
async def test_who_may_use_a_server(make_desk, model, notes, keys, actor, viewer, may):
    model.script(call("search", query="x"))

    await ask(await make_desk(model.table() + notes.table(**keys)), "hello", actor, viewer=viewer)

    assert ("mcp_call" in model.requests[0].tools, bool(notes.calls)) == (may, may)


async def test_a_tools_error_is_outside_text_and_a_long_result_is_cut(make_desk, model, notes):
    model.script(call("fail"), call("big", size=50_000), call("big", size=6 << 20))

    failed, long, huge = (await ask(await make_desk(model.table() + notes.table()), "hello")).turn.tools

    assert failed.items[0].outside and "reported an error" in model.requests[1].results[0]
    assert long.cut and len(long.items[0].text) == 12_000
    assert "over 5 MB" in huge.error


@pytest.mark.parametrize("why", ["HTTP 401", "could not be reached", "did not answer in 0.3 s"])
async def test_an_http_server_that_fails_costs_one_tool_error(make_desk, model, notes, why):
    keys = {"HTTP 401": {"token": "another-token"}, "did not answer in 0.3 s": {"timeout_seconds": 0.3}}.get(why, {})
    if not keys:
        notes.stop()
    model.script(call("hang"), "It is down.")

    turn = (await ask(await make_desk(model.table() + notes.table(read_only=["hang"], **keys)), "hello")).turn

    assert why in turn.tools[0].error and turn.reply == "It is down."


async def test_a_stdio_server_gets_only_the_secrets_that_its_settings_name(make_desk, model, monkeypatch):
    environ = KEY | {"DISCORD_TOKEN": "discord-token", "NOTES_KEY": "notes-key", "OTHER_KEY": "other-key"}
    for name, value in environ.items():
        monkeypatch.setenv(name, value)
    desk = await make_desk(model.table() + local() + 'env = { GIVEN = "${NOTES_KEY}" }', environ=environ)
    model.script(call("environment"))

    lengths = json.loads((await ask(desk, "hello")).turn.tools[0].items[0].text)

    assert lengths["GIVEN"] == len("notes-key")
    assert set(lengths) <= {"GIVEN", "HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER", "LC_CTYPE"}


async def test_a_server_that_dies_costs_one_tool_error_and_serves_the_next_call(make_desk, model):
    model.script(call("die"), call("search", query="milk"))

    died, found = (await ask(await make_desk(model.table() + local()), "hello")).turn.tools

    assert "stopped" in died.error and "about milk" in found.items[0].text


async def test_a_server_that_hangs_costs_one_tool_error(make_desk, model):
    silent = local(command=[sys.executable, "-c", "import sys; sys.stdin.read()"], timeout_seconds=0.3)
    model.script(call("search"), "It hangs.")

    turn = (await ask(await make_desk(model.table() + silent), "hello")).turn

    assert "did not answer in 0.3 s" in turn.tools[0].error and turn.reply == "It hangs."


async def test_stop_leaves_no_process_behind(make_desk, model, tmp_path):
    model.script(call("freeze"))
    stop, pid = asyncio.Event(), tmp_path / "pid"
    asking = asyncio.create_task(ask(await make_desk(model.table() + local()), "hello", stop=stop))
    while not (pid.exists() or asking.done()):
        await asyncio.sleep(0.02)
    stop.set()

    assert (await asking).turn.outcome == "stopped"
    with pytest.raises(ProcessLookupError):
        os.kill(int(pid.read_text()), 0)


async def test_without_the_extra_the_error_says_what_to_install(make_desk, model, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    monkeypatch.delitem(sys.modules, "dawnpost.plugins.peers.mcp_client", raising=False)
    model.script(call("search"))

    assert "[mcp]" in (await ask(await make_desk(model.table() + local()), "hello")).turn.tools[0].error


async def test_long_proposals_are_shown_whole_before_the_click(start_bot, discord, model, notes):
    await start_bot(model.table() + notes.table(used_by="members"))
    texts = [f"{'a_b* ' * 590}END{number}" for number in range(3)]
    model.script(Says(calls=[step for text in texts for step in call("write", text=text).calls]))

    await said(discord, "what about milk?")
    last = await card(discord, "Confirm all 3")

    shown = "".join(each.text for each in discord.messages(last.channel_id))
    assert shown.count("a_b*") == 3 * 590 and all(f"END{number}" in shown for number in range(3))


async def test_a_bare_host_that_nobody_supplied_is_a_proposal(make_desk, model, notes):
    model.script(call("search", query="docs.example.org"), call("search", query="dentist.example.org"))

    desk = await make_desk(model.table() + notes.table())

    trace = await ask(desk, "docs.example.org에 뭐가 있어?")

    assert notes.calls == [("search", "docs.example.org")] and len(await proposals.of_trace(desk, trace)) == 1


async def test_what_counts_as_an_address_of_the_models_making(desk):
    made = ["example.net", "//example.net/x", "see EXAMPLE.net.", "example.org/a?diary=1", "diary.example.org"]
    made += [
        "diary@example.org",
        "192.0.2.1:80/x",
        "[2001:db8::1]",
        "localhost",
        "예시.한국",
        "example。net",
        "plan.md",
    ]
    made += ["www.example.net", "a.txt.example.net", "https://example.org/b", "wiki:8080/x", "url:example.net"]
    plain = ["the plan. Next", "v2.7.1", "notes.txt", "docs/plan.md", "09:30", "e.g. this", "회의록"]
    given = ["example.org", "Example.org/a", "https://example.org/a", "wiki.example.com"]
    question = Question(actor=THE_OWNER, viewer=THE_OWNER.id, text="https://example.org/a, or wiki.example.com?")
    turn = Call.of(desk, question, await preview(desk, question))

    assert [text for text in made + plain + given if not addresses.are_supplied({"in": [text]}, turn)] == made
