"""Kills the real bot in each step of a runner's run, and then at random moments.

python -m benchmarks.runner_kills [RANDOM_KILLS] [SEED]
"""

import asyncio
import json
import os
import random
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from dawnpost import settings
from dawnpost.desk.tickets import runs
from dawnpost.state import outbox, ticket_runs, tickets
from dawnpost.wiring import open_desk
from tests.standins.blog import Blog
from tests.standins.discord import DiscordStandIn
from tests.standins.site import Site
from tests.support.desks import THE_OWNER, entry
from tests.support.processes import Processes
from tests.support.runners import Workshop, is_alive, open_post, until

POINTS = ("prepare", "work", "check", "review", "before the push", "after the push", "confirm")
AGENT = """echo "part" >> "post-$DAWNPOST_TICKET.md"; "$DESK/pause" work; echo "whole" >> "post-$DAWNPOST_TICKET.md" """
PAUSE = """#!/bin/sh
if [ "$(cat '{folder}/point')" = "$1" ]; then sleep 600 & echo $! $$ > '{folder}/pids'; wait; fi
"""
GIT = """#!/bin/sh
case "$1" in clone) '{folder}/pause' prepare;; push) '{folder}/pause' 'before the push';;
  ls-remote) if [ "$2" = --exit-code ]; then '{folder}/pause' confirm; fi;; esac
'{git}' "$@" || exit
if [ "$1" = push ]; then '{folder}/pause' 'after the push'; fi
"""
"""The real git, which stands still at the point that is asked for."""


class Trial:
    def __init__(self, bots, shop, desk):
        self.bots, self.shop, self.desk = bots, shop, desk
        self.killed_in, self.outlived, self.run = Counter(), [], None

    async def now(self):
        """The run under way, which is published when it asks; or a new one."""
        desk = self.desk
        run = self.run and await ticket_runs.get(desk.db.read, self.run.id)
        if run is None or run.ending:
            ticket = await open_post(desk, checks=["slow", "pushed"])
            run = await runs.start(desk, THE_OWNER, ticket.id, "coder")
        self.run = run
        return run

    async def drive(self, up_to=None):
        while not (run := await ticket_runs.get(self.desk.db.read, self.run.id)).ending and run.state != up_to:
            if run.state == "review":
                await runs.publish(self.desk, THE_OWNER, run.id, run.commit_hash)
            await asyncio.sleep(0.05)

    async def live_and_die(self, point="", seconds=0):
        folder = self.shop.folder
        (folder / "point").write_text(point)
        (folder / "pids").unlink(missing_ok=True)
        await self.now()
        bot, pids = await self.bots.run_bot(), []
        driving = asyncio.create_task(self.drive("review" if point == "review" else None))
        if point == "review":
            await asyncio.wait_for(driving, 120)
        elif point:
            pids = await self.shop.pids()
        else:
            await asyncio.sleep(seconds)
        await self.bots.kill(bot)
        driving.cancel()
        await asyncio.wait([driving])
        self.killed_in[(await ticket_runs.get(self.desk.db.read, self.run.id)).state] += 1
        try:
            await until(lambda: not any(map(is_alive, pids)))
        except TimeoutError:
            self.outlived.append(point)

    async def settle(self):
        (self.shop.folder / "point").write_text("")
        bot = await self.bots.run_bot()
        async with asyncio.timeout(300):
            await self.drive()
            while await outbox.pending(self.desk.db.read) or any(self.desk.settings.data_dir.glob("runs/*")):
                if await self.desk.db.read.value("SELECT 1 FROM ticket_runs WHERE ending = 'failed'"):
                    break
                await asyncio.sleep(0.1)
        await self.bots.kill(bot)

    async def judge(self):
        shop, discord = self.shop, self.bots.discord
        every = await tickets.in_view(self.desk.db.read, 0, "all")
        said = [each.text for channel in (200, *discord.threads()) for each in discord.messages(channel)]
        faults = {
            "not closed": [(each.id, each.blocked_reason) for each in every if each.standing != "done"],
            "not one commit each": shop.commits()[-2::-1] != [each.commit_hash for each in every],
            "work lost": [each.id for each in every if not shop.on_remote(f"post-{each.id}.md").endswith("whole")],
            "outlived the bot": self.outlived,
            "not one review each": sum("ready to publish" in text for text in said) != len(every),
            "not one report each": sum("Verified outside" in text for text in said) != len(every),
            "a run failed": self.killed_in["failed"],
            "tracebacks": "Traceback" in self.bots.log,
        }
        figures = {"kills": self.killed_in.total(), "by state": self.killed_in, "runs": len(every)}
        return figures, {name: found for name, found in faults.items() if found}


async def run(folder, kills, seed, points=POINTS):
    """Gives the figures, and the promises that were broken."""
    rng = random.Random(seed)
    async with (
        Site() as site,
        DiscordStandIn(timeout=120, deadline=60, validate=False) as discord,
        Processes(folder, discord) as bots,
    ):
        shop = Workshop(Blog(folder, site))
        (folder / "bin").mkdir()
        for name, script in (("pause", PAUSE), ("bin/git", GIT)):
            (folder / name).write_text(script.format(folder=folder, git=shutil.which("git")))
            (folder / name).chmod(0o755)
        bots.environ["PATH"] = f"{folder}/bin:{os.environ['PATH']}"
        slow = entry("checks", "slow", "command", command=["./pause", "check"])
        bots.configure(shop.tables(AGENT, publish="ask") + slow)
        async with open_desk(settings.load(bots.path, {})) as desk:
            trial = Trial(bots, shop, desk)
            for point in points:
                await trial.live_and_die(point)
            for _ in range(kills):
                await trial.live_and_die(seconds=rng.uniform(0, 3))
            await trial.settle()
            return await trial.judge()


def main(kills=50, seed=1):
    with tempfile.TemporaryDirectory() as folder:
        figures, faults = asyncio.run(run(Path(folder), kills, seed))
    print(json.dumps(figures | {"faults": faults}, indent=2))
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
