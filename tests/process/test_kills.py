"""The real process, killed during a check and during the assistant's work."""

import json

from tests.standins.model import KEY, Says


async def test_both_are_finished_after_a_restart(processes, proof, model):
    discord = processes.discord
    processes.configure(proof.tables + model.table())
    processes.environ |= KEY
    model.script("Found the outline.", Says("Half a", then="hang"), "Found the figures.", "The draft.")
    bot = await processes.run_bot()
    await discord.slash("ticket open", title="Publish", check="slow")
    await discord.slash("ticket open", title="Research")
    await discord.slash("ticket work", ticket=2)
    await discord.slash("ticket close", ticket=1, report="Wrote it")
    await proof.running()
    await model.asked(2)

    await processes.kill(bot)
    proof.give()
    await processes.run_bot()

    assert "Wrote it" in (await discord.wait_for_message("every check passed")).text
    await discord.wait_for_message("The draft.")
    history = json.loads((await processes.finish("ticket", "show", "2", "--json"))[1])["history"]
    assert [event["kind"] for event in history] == ["open", "work", "checkpoint", "checkpoint", "work_done"]
    assert len(model.requests) == 4 and "Traceback" not in processes.log
    welcome, *others = (message for message in discord.messages() if not message.pinned)
    assert "Your desk is running" in welcome.text and len(others) == 2
