"""The rows about alerts: how soon one is posted, and what a storm of them costs the channel."""

import asyncio
import json
import sqlite3
from contextlib import closing
from time import perf_counter

from benchmarks.speed.rows import Figure, percentile
from dawnpost import settings
from dawnpost.state.database import FILE_NAME
from tests.support.alerting import TOKEN
from tests.support.callers import Port
from tests.support.desks import entry

STORM, TEAMS = 1000, 20
"""The storm's alerts, and the webhooks that they come through, each of which pings another person."""
SENDERS = 4
"""With one, a busy machine would stretch the storm past its minute."""


def body(name):
    return {"alerts": [{"status": "firing", "labels": {"alertname": name, "severity": "critical"}}]}


async def listening(bot):
    port, tables = Port(), bot.tables
    hooks = (
        entry("listener.webhooks", f"team{team}", "alertmanager", token=f"{TOKEN}{team}", notify=[1000 + team])
        for team in range(TEAMS)
    )
    bot.tables = f"{tables}\n[listener]\nport = {port.number}\n{''.join(hooks)}"
    await bot.restart()
    bot.tables = tables
    await bot.settle()
    return port.http()


async def send(http, name, team=0):
    headers = {"Authorization": f"Bearer {TOKEN}{team}"}
    (await http.post(f"/webhooks/team{team}", json=body(name), headers=headers)).raise_for_status()


def backdate_messages(bot):
    """So that the next alert is not taken for part of a storm, without waiting for that."""
    path = settings.load(bot.path, bot.environ).data_dir / FILE_NAME
    with closing(sqlite3.connect(path, timeout=30)) as database, database:
        database.execute("UPDATE alert_posts SET at = '2000' || substr(at, 5)")


async def time_to_message(bot, rounds):
    times = []
    async with await listening(bot) as http:
        for number in range(rounds):
            await send(http, name := f"Single{number}x")
            answered = perf_counter()
            await bot.discord.wait_for_message(name)
            times.append(perf_counter() - answered)
            await asyncio.to_thread(backdate_messages, bot)
            await asyncio.sleep(0.3)
    return Figure("Alert, from the webhook's answer to its message, p95", percentile(times, 95), "ms", limit=1000)


async def storm(bot):
    """Each alert is a request of its own. Messages are counted until everyone has been pinged."""
    async with await listening(bot) as http:
        before, started = len(bot.discord.requests("send")), perf_counter()

        async def sender(first):
            for number in range(first, STORM, SENDERS):
                await asyncio.sleep(started + number * 55 / STORM - perf_counter())
                await send(http, f"Storm{number}", number % TEAMS)

        await asyncio.gather(*map(sender, range(SENDERS)))
        seconds = perf_counter() - started

    def has_pinged_all():
        pinged = "".join(each.payload["content"] for each in bot.discord.requests("send")[before:])
        return all(f"<@{1000 + team}>" in pinged for team in range(TEAMS))

    await bot.discord.wait_for(has_pinged_all)
    await bot.settle()
    _, printed = await bot.finish("alerts", "list", "--json")
    lost = STORM - sum(each["title"].startswith("Storm") for each in json.loads(printed))
    assert not lost, f"{lost} alerts were lost"
    sent = len(bot.discord.requests("send")) - before
    return Figure("1,000 alerts in a minute: messages", sent, "", limit=10, note=f"in {seconds:.0f} s, none lost")
