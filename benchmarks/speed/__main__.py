"""Measures the speed targets beside a bare discord.py bot, on Linux. The exit status is 1 if one is missed."""

import argparse
import asyncio
import compileall
import gc
import os
import platform
import shutil
import sys
import tempfile
from contextlib import AsyncExitStack
from pathlib import Path

from benchmarks.speed import desks, rows
from benchmarks.speed.bots import Bare, Dawnpost
from dawnpost import settings
from dawnpost.desk.sources import sources
from dawnpost.state import copies, tickets
from dawnpost.wiring import open_desk
from tests.standins.discord import DiscordStandIn
from tests.standins.model import KEY, ModelStandIn
from tests.standins.site import Site

ROWS = ("click", "briefing", "pack", "start", "list", "idle", "hour")


class Run:
    def __init__(self, options, folder, exits):
        self.options, self.folder, self.exits = options, folder, exits
        self.model = exits.enter_context(ModelStandIn())
        self.missed = 0

    def show(self, desk, figure):
        self.missed += figure.missed
        print(f"{desk:6}{figure}", flush=True)

    async def bot(self, kind, name):
        (self.folder / name).mkdir(parents=True, exist_ok=True)
        discord = await self.exits.enter_async_context(DiscordStandIn(validate=False, timeout=60, deadline=60))
        return await self.exits.enter_async_context(kind(self.folder / name, discord))

    async def prepare(self, name):
        bot, site = await self.bot(Dawnpost, name), await self.exits.enter_async_context(Site())
        bot.configure(desks.tables(site) + self.model.table(), zone=desks.morning_zone())
        bot.environ |= KEY
        async with open_desk(settings.load(bot.path, {})) as desk:
            if not await tickets.get(desk.db.read, 0, 1):
                await desks.fill(desk, desks.SIZES[name])
            # A kept desk must start like a new one: with no backup, no dashboard and no source read.
            shutil.rmtree(desk.settings.data_dir / copies.FOLDER, ignore_errors=True)
            async with desk.db.transaction() as sql:
                await sql.rows("DELETE FROM marks WHERE key IN ('discord.commands', 'dashboard.message')")
                for source in desk.settings.sources:
                    await sources.forget(sql, source.name)
        await bot.restart()
        [bot.dashboard] = await bot.discord.wait_for(bot.discord.pins)
        await self.settle(bot)
        return bot, site

    async def settle(self, bot):
        """Until the sources are read and the nightly backup is made."""
        spent = -1
        while spent + 0.01 < (spent := bot.cpu_seconds()):
            await asyncio.sleep(2.5)

    async def measure(self):
        wanted, rounds = self.options.only or ROWS, self.options.rounds
        prepared = {name: await self.prepare(name) for name in self.options.desk or desks.SIZES}
        bare = await self.bot(Bare, "bare")
        print(f"{'':52} {'dawnpost':13}{'bare bot':16} {'target':>8}")
        if "idle" in wanted:
            bots = {name: bot for name, (bot, _) in prepared.items()}
            for bot in bots.values():
                await bare.imitate(bot)
            await asyncio.sleep(3)
            async for name, figure in rows.idling(bots, bare, self.model, self.options.idle):
                self.show(name, figure)
        for name, (bot, site) in prepared.items():
            await bare.imitate(bot)
            measures = {
                "click": rows.clicks(bot, bare, rounds),
                "pack": rows.packs(bot, max(rounds // 4, 2)),
                "list": rows.listing(bot, max(rounds // 20, 1)),
                "start": rows.starts(bot, bare, max(rounds // 30, 1)),
                "briefing": rows.clicks_during_a_briefing(bot, bare, site, rounds),
                "hour": rows.simulated_hour(bot, self.model),
            }
            for row in filter(wanted.__contains__, measures):
                # The stand-ins keep every message, and a collection here would be taken for a bot's delay.
                gc.freeze()
                async for figure in measures[row]:
                    self.show(name, figure)
            await bot.stop()


async def run(options, folder):
    async with AsyncExitStack() as exits:
        this = Run(options, folder, exits)
        print(f"Python {platform.python_version()}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}", flush=True)
        await this.measure()
        print(f"{this.missed} missed; load {os.getloadavg()[0]:.1f}")
    return this.missed > 0


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("--only", choices=ROWS, action="append", help="this row alone; may be repeated")
    parser.add_argument("--desk", choices=desks.SIZES, action="append", help="this desk alone")
    parser.add_argument("--rounds", type=int, default=200, help="clicks on each panel (default 200)")
    parser.add_argument("--idle", type=int, default=60, metavar="SECONDS", help="3600 for the real hour (default 60)")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the filled desks there for the next run")
    options = parser.parse_args()
    for package in Path(__file__).parents[2].glob("*/__init__.py"):  # As installing does.
        compileall.compile_dir(package.parent, quiet=2)
    with tempfile.TemporaryDirectory() as folder:
        return asyncio.run(run(options, (options.keep or Path(folder)).absolute()))


if __name__ == "__main__":
    sys.exit(main())
