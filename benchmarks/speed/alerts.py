"""The rows about alerts: how soon one is posted, and what a storm of them costs the channel."""

import asyncio
import json
from time import perf_counter

from benchmarks.speed.rows import Figure, percentile
from tests.support.alerting import TOKEN
from tests.support.callers import Port
from tests.support.desks import entry

SPACING, STORM = 13, 1000
"""Seconds apart, alerts get a message each."""


def body(name):
    return {"alerts": [{"status": "firing", "labels": {"alertname": name, "severity": "critical"}}]}


async def listening(bot):
    port, tables = Port(), bot.tables
    hook = entry("listener.webhooks", "prom", "alertmanager", token=TOKEN)
    bot.tables = f"{tables}\n[listener]\nport = {port.number}\n{hook}"
    await bot.restart()
    bot.tables = tables
    await bot.settle()
    return port.http(TOKEN)


async def time_to_message(bot, rounds):
    times = []
    async with await listening(bot) as http:
        for number in range(rounds):
            (await http.post("/webhooks/prom", json=body(name := f"Single{number}x"))).raise_for_status()
            answered = perf_counter()
            await bot.discord.wait_for_message(name)
            times.append(perf_counter() - answered)
            await asyncio.sleep(SPACING)
    return Figure("Alert, from the webhook's answer to its message, p95", percentile(times, 95), "ms", limit=1000)


async def storm(bot):
    """Each alert is a request of its own. Messages are counted until the bot has been still for a while."""
    async with await listening(bot) as http:
        before, started = len(bot.discord.requests("send")), perf_counter()
        for number in range(STORM):
            await asyncio.sleep(started + number * 55 / STORM - perf_counter())
            (await http.post("/webhooks/prom", json=body(f"Storm{number}"))).raise_for_status()
        seconds = perf_counter() - started
    await bot.settle()
    _, printed = await bot.finish("alerts", "list", "--json")
    lost = STORM - sum(each["title"].startswith("Storm") for each in json.loads(printed))
    assert not lost, f"{lost} alerts were lost"
    sent = len(bot.discord.requests("send")) - before
    return Figure("1,000 alerts in a minute: messages", sent, "", limit=10, note=f"in {seconds:.0f} s, none lost")
