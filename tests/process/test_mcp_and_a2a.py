"""The official MCP and A2A clients against the real processes, with the stand-ins for Discord and the model."""

import asyncio
import sys
from contextlib import asynccontextmanager

import pytest
from mcp import Client, StdioServerParameters
from mcp_types import Implementation

from tests.standins.discord import MEMBER, OWNER
from tests.standins.model import KEY
from tests.support.callers import SECRET, TOKENS, Agent, Port
from tests.support.desks import entry


@asynccontextmanager
async def coding_agent(processes, *args, mode="auto"):
    command = ["-m", "dawnpost", "--config", str(processes.path), "mcp", *args]
    server = StdioServerParameters(command=sys.executable, args=command, cwd=processes.folder)
    async with Client(server, client_info=Implementation(name="coder", version="1"), mode=mode) as client:
        yield Agent(client)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_coding_agent_works_a_ticket_and_its_thread_shows_it_all(processes, discord, tmp_path, mode):
    script = "import pathlib, sys; print('1 failed: test_login'); sys.exit(not pathlib.Path('fixed').exists())"
    processes.configure(entry("checks", "tests", "command", command=[sys.executable, "-c", script]))
    await processes.run_bot()
    await processes.finish("ticket", "open", "Fix the login", "--check", "tests", "--criterion", "It logs in")
    await processes.finish("ticket", "open", "The owner's own", "--private")

    async with coding_agent(processes, "--as", str(MEMBER), mode=mode) as agent:
        listed = await agent.ticket_list()
        assert "#1 Fix the login" in listed and "own" not in listed
        pack = (await agent.client.call_tool("ticket_pack", {"id": 1})).structured_content
        assert "Fix the login" in pack["user_intent"] and "“tests” must pass" in pack["verification"][0]
        await agent.ticket_move(id=1, move="start")
        [thread] = await discord.wait_for(discord.threads)
        await discord.wait_for_message("started", channel=thread)
        await agent.ticket_note(id=1, text="The cookie expired too early")
        await agent.ticket_artifact(id=1, name="fix.patch", content="+ max_age = 3600\n", final=True)
        assert "1 failed: test_login" in await agent.refused("ticket_close", id=1, report="All done")
        (tmp_path / "fixed").touch()
        await agent.ticket_tick(id=1, criterion=1)
        assert "Closed #1" in await agent.ticket_close(id=1, report="Raised the cookie's age")

    await discord.wait_for_message("every check passed", channel=thread)
    shown = [message.text for message in discord.messages(thread)]
    story = ["started", "cookie expired", "fix.patch", "tests", "It logs in", "Raised the cookie"]
    assert len(shown) == len(story)
    assert all(words in text and "🤖 coder" in text for words, text in zip(story, shown, strict=True))
    assert "Traceback" not in processes.log


async def test_the_running_bot_answers_a2a_webhooks_and_healthz(processes, discord, model):
    port = Port()
    processes.configure(model.table() + port.table())
    processes.environ |= KEY
    bot = await processes.run_bot()
    await discord.wait_for(discord.pins)
    assert (await port.request("GET", "/healthz")).status_code == 200

    both = {"id": 1, "tile": {"title": "Blog", "state": "failing"}, "ticket": {"title": "Publish again"}}
    assert (await port.post(both)).json() == {"outcome": "recorded", "ticket": 1}
    await discord.wait_for(lambda: "❌ Blog" in discord.pins()[0].text)

    model.script("One ticket is open.")
    async with port.a2a(TOKENS[OWNER]) as ask:
        assert (await ask("Which tickets are open?"))[0] == "One ticket is open."
    assert "Publish again" in model.requests[0].prompt
    assert (await port.request("POST", "/a2a", json={})).status_code == 401

    bot.terminate()
    assert await asyncio.wait_for(bot.wait(), 60) == 0
    assert not any(word in processes.log for word in ("Traceback", SECRET, *TOKENS.values()))
