"""Kills the real bot at random moments while it takes commands and delivers to a Discord that misbehaves.

python -m benchmarks.kills [KILLS] [SEED]
"""

import asyncio
import json
import random
import re
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from dawnpost import settings
from dawnpost.core.documents import Document, Row, Section
from dawnpost.desk.tickets import tickets
from dawnpost.state import outbox, runs
from dawnpost.wiring import open_desk
from tests.standins.discord import MEMBER, OTHER_CHANNEL, ROLE_MEMBER, DiscordStandIn
from tests.support.desks import THE_OWNER, entry
from tests.support.processes import Processes

ROWS = 9
"""Of a long message, which makes three parts of them."""
GONE = 1000
"""No channel has an id from here on."""


def misbehave(discord, rng):
    """About one call in eight fails, and some always do."""

    def sometimes(share):
        return {"times": None, "when": lambda _: rng.random() < share}

    def is_odd_layout(request):
        return "Odd-" in json.dumps(request.payload) and not request.files

    discord.faults.status("edit", 500, times=None, when=is_odd_layout)
    discord.world.blocked_words.add("Darn")
    discord.world.server_dms_off.add(ROLE_MEMBER)
    for route in ("send", "edit", "history", "pin", "fetch", "callback"):
        discord.faults.status(route, 429, **sometimes(0.04))
        discord.faults.status(route, 503, **sometimes(0.02))
        discord.faults.status(route, 502, stored=True, **sometimes(0.02))
        discord.faults.drop(route, **sometimes(0.01))
        discord.faults.store_then_drop(route, **sometimes(0.04))


def dashboards(discord):
    return [message for message in discord.messages() if "dp1:health" in message.custom_ids]


def is_acknowledged(answer, word):
    return answer.message is not None and f"{word} #" in answer.text


class Trial:
    def __init__(self, processes, desk, rng):
        self.processes, self.discord, self.desk, self.rng = processes, processes.discord, desk, rng
        self.opened, self.closed = {}, {}
        self.lives = self.most_dashboards = self.killed_with_unsent = self.killed_between_steps = self.own_exits = 0
        self.start_seconds = None
        self.accidents = []

    async def live_and_die(self):
        self.lives += 1
        await self.queue_work()
        stall = None
        if self.lives == 1 or self.rng.random() < 0.1:
            await self.queue_accidents()
        if self.start_seconds and self.rng.random() < 0.1:
            bot = await self.processes.start("run")
            await asyncio.sleep(self.rng.uniform(0.5, 1) * self.start_seconds)
        else:
            began = time.monotonic()
            if self.lives % 5 == 1:  # The step is too short for chance to hit it often.
                stall = self.discord.faults.hang("edit", when=lambda request: request.id("channel") == OTHER_CHANNEL)
            bot = await self.processes.run_bot()
            self.start_seconds = time.monotonic() - began
            await self.use_for(self.rng.uniform(0, 1.2))
        self.own_exits += bot.returncode is not None
        await self.processes.kill(bot)
        if stall:
            stall.times = stall.hits
        await self.discord.wait_for(lambda: not self.discord.gateway.connected)
        self.discord.world.forget_nonces()  # As after a long outage: only the search of the channel prevents a double.
        self.killed_with_unsent += bool(await outbox.pending(self.desk.db.read))
        last = self.discord.messages(OTHER_CHANNEL)[-1:]
        self.killed_between_steps += any(not each.rich and "Long-" in each.text for each in last)
        self.most_dashboards = max(self.most_dashboards, len(dashboards(self.discord)))

    async def queue_work(self):
        rows = [Row(f"Long-{self.lives}-{row} {'x' * 1100}") for row in range(ROWS)]
        async with self.desk.db.transaction() as sql:
            await outbox.add(sql, Document(None, [Section(None, rows)]), self.desk.now(), channel=OTHER_CHANNEL)
            await runs.queue(sql, "nudge", 0, self.desk.now())

    async def queue_accidents(self):
        """Work that Discord refuses, each piece in its own way, and a kick while the bot is down."""
        desk, life = self.desk, self.lives
        self.accidents.append(life)
        self.discord.world.kick_and_invite()
        for title in ("Darn", "Fine"):
            await tickets.open_ticket(desk, THE_OWNER, tickets.Draft(title=f"{title}-{life}", thread=True))
        async with desk.db.transaction() as sql:
            await outbox.add(sql, Document(f"Odd-{life}"), desk.now(), channel=OTHER_CHANNEL)
            await outbox.add(sql, Document.saying("Lost"), desk.now(), channel=GONE + life)
            await outbox.add(sql, Document.saying("Unwanted"), desk.now(), audience=ROLE_MEMBER)

    def judge_accidents(self):
        discord = self.discord

        def found(pattern, texts):
            return sorted(int(each) for text in texts for each in re.findall(pattern, text))

        as_text = found(r"Odd-(\d+)", (message.text for message in discord.messages(OTHER_CHANNEL)))
        told = found(r"channel (\d+) does not exist", (message.text for message in discord.dms()))
        said = "\n".join(message.text for message in discord.messages())
        return {
            "not sent once as text": as_text != self.accidents,
            "a loss not told once": told != [GONE + life for life in self.accidents],
            "not one thread each": found(r"Fine-(\d+)", discord.threads().values()) != self.accidents,
            "a refused thread not told once": said.count("has no thread") != len(self.accidents),
            "closed DMs not told once": said.count("could not send you a direct message") != 1,
            "no commands": not discord.commands(),
        }

    async def use_for(self, seconds):
        discord, end = self.discord, time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            luck = self.rng.random()
            if luck < 0.03 and discord.gateway.connected:
                discord.gateway.drop()
            elif luck < 0.06 and (shown := dashboards(discord)):
                discord.delete(shown[0])
            elif luck < 0.12:
                discord.faults.rate_limit(self.rng.uniform(0.5, 2), self.rng.choice((None, OTHER_CHANNEL)))
            elif luck < 0.35 and (title := self.closable()):
                number = int(re.search(r"#(\d+)", self.opened[title].text)[1])
                self.closed[title] = discord.slash("ticket close", ticket=number)
            else:
                title = f"Task-{len(self.opened)}"
                self.opened[title] = discord.slash("ticket open", title=title, assignee=MEMBER)
            await asyncio.sleep(min(left, self.rng.uniform(0, 0.3)))

    def closable(self):
        still_open = (title for title in self.opened if title not in self.closed)
        return next((title for title in still_open if is_acknowledged(self.opened[title], "Opened")), None)

    async def settle(self):
        """One last life, with a Discord that is well."""
        self.discord.faults.clear()
        bot = await self.processes.run_bot()
        waiting = "SELECT 1 FROM runs WHERE finished_at IS NULL UNION SELECT 1 FROM outbox WHERE status = 'pending'"
        waiting += " UNION SELECT 1 FROM wanted_threads"
        async with asyncio.timeout(300):
            while await self.desk.db.read.value(waiting) or not self.discord.pins():
                await asyncio.sleep(0.1)
        await self.processes.kill(bot)

    async def judge(self):
        sql, discord = self.desk.db.read, self.discord
        tasks = await sql.rows("SELECT title, status FROM tickets WHERE title LIKE 'Task-%'")
        stored = dict(map(tuple, tasks))
        opened = [title for title, answer in self.opened.items() if is_acknowledged(answer, "Opened")]
        closed = [title for title, answer in self.closed.items() if is_acknowledged(answer, "Closed")]
        rows = [f"Long-{life}-{row}" for life in range(1, self.lives + 1) for row in range(ROWS)]
        long = [row for message in discord.messages(OTHER_CHANNEL) for row in re.findall(r"Long-\d+-\d+", message.text)]
        own = [each for each in discord.world.messages.values() if each.nonce]
        posted = [message.text for message in discord.messages() if not message.pinned]
        notices = [re.search(r"Task-\d+", text)[0] for text in posted if "assigned you" in text]
        nudges = ["nudge" for text in posted if "Stretch" in text]
        owed, arrived = Counter([*rows, *stored, *["nudge"] * self.lives]), Counter([*long, *notices, *nudges])
        figures = {
            "kills": self.lives,
            "kills with a message unsent": self.killed_with_unsent,
            "kills between a line and its edit": self.killed_between_steps,
            "calls by status": Counter(str(request.status or "unanswered") for request in discord.requests()),
            "gateway resumes": discord.gateway.resumes,
            "commands": len(self.opened) + len(self.closed),
            "acknowledged": len(opened) + len(closed),
            "messages": len(notices) + len(nudges) + len(discord.messages(OTHER_CHANNEL)),
        }
        faults = {
            "writes lost": len(set(opened) - stored.keys()) + sum(stored.get(title) != "done" for title in closed),
            "writes doubled": len(tasks) - len(stored),
            "messages lost": list(owed - arrived),
            "messages doubled": list(arrived - owed),
            "blank notifications": sum(each.notification == "" for each in own),
            "lines never completed": sum(not each.rich and "Long-" in each.text for each in own),
            "parts out of order": long != rows,
            "not one dashboard": self.most_dashboards > 1 or len(dashboards(discord)) != 1,
            "exits of its own": self.own_exits,
            "database damaged": await sql.value("PRAGMA integrity_check") != "ok",
            **self.judge_accidents(),
        }
        return figures, {name: found for name, found in faults.items() if found}


async def run(folder, kills, seed):
    """Gives the figures, and the promises that were broken."""
    rng = random.Random(seed)
    async with DiscordStandIn(timeout=120, deadline=60, validate=False) as discord, Processes(folder, discord) as bots:
        bots.configure(entry("jobs", "nudge", "reminder", cron="0 0 29 2 *", text="Stretch"))
        async with open_desk(settings.load(bots.path, {})) as desk:
            trial = Trial(bots, desk, rng)
            misbehave(discord, rng)
            for _ in range(kills):
                await trial.live_and_die()
            await trial.settle()
            return await trial.judge()


def main(kills=200, seed=1):
    with tempfile.TemporaryDirectory() as folder:
        figures, faults = asyncio.run(run(Path(folder), kills, seed))
    print(json.dumps(figures | {"faults": faults}, indent=2))
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
