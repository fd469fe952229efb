"""Measures the speed targets beside a bare discord.py bot, on Linux. The exit status is 1 if one is missed."""

import argparse
import asyncio
import compileall
import gc
import os
import platform
import sys
import tempfile
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path

from benchmarks.speed import alerts, desks, rows
from benchmarks.speed.bots import Bare, Dawnpost
from dawnpost import settings
from dawnpost.state import copies
from dawnpost.state.database import FILE_NAME, create_folder
from dawnpost.wiring import open_desk
from tests.standins.discord import DiscordStandIn
from tests.standins.model import KEY, ModelStandIn
from tests.standins.site import Site

ROWS = ("click", "briefing", "pack", "start", "list", "memory", "hour", "alerts")


class Run:
    def __init__(self, options, folder, exits):
        self.options, self.folder, self.exits = options, folder, exits
        self.model = exits.enter_context(ModelStandIn())
        self.figures = {}
        """By the row's name, a figure for each desk."""

    async def bot(self, kind):
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        discord = await self.exits.enter_async_context(DiscordStandIn(validate=False, timeout=60, deadline=60))
        return await self.exits.enter_async_context(kind(folder, discord))

    async def prepare(self, name):
        """A bot on a new copy of the filled desk, once it has read its sources and made its nightly backup."""
        bot, site = await self.bot(Dawnpost), await self.exits.enter_async_context(Site())
        bot.use(desks.tables(site) + self.model.table())
        bot.environ |= KEY
        loaded, filled = settings.load(bot.path, {}), (self.options.keep or self.folder) / f"{name}.db"
        database = loaded.data_dir / FILE_NAME
        if filled.exists():
            create_folder(loaded.data_dir)
            copies.overwrite(filled, database)
        else:
            async with open_desk(loaded) as desk:
                await desks.fill(desk, desks.SIZES[name])
            copies.write(database, filled)
        await bot.restart()
        [bot.dashboard] = await bot.discord.wait_for(bot.discord.pins)
        await bot.settle()
        return bot, site

    async def take(self, desk, measuring):
        gc.freeze()  # The stand-ins keep every message, and a collection here would be taken for a bot's delay.
        figure = await measuring
        self.figures.setdefault(figure.name, []).append(figure)
        print(f"{desk}: {figure.name}: {figure}", file=sys.stderr, flush=True)

    async def measure(self, name, is_last):
        wanted, rounds, take = self.options.only or ROWS, self.options.rounds, partial(self.take, name)
        if "hour" in wanted:  # On a copy of its own, since it moves the desk's clock.
            bot, _ = await self.prepare(name)
            if self.options.idle:
                await take(rows.real_rest(bot, self.model, self.options.idle))
            await take(rows.simulated_hour(bot, self.model))
        (bot, site), bare = await self.prepare(name), await self.bot(Bare)
        await bare.imitate(bot)
        if "memory" in wanted:
            await take(rows.idle_memory(bot, bare))
            await take(rows.memory_after_a_question(bot, self.model))
        if "click" in wanted:
            await take(rows.clicks(bot, bare, rounds))
        if "pack" in wanted:
            await take(rows.packs(bot, rounds))
        if "start" in wanted:
            await take(rows.starts(bot, bare))
        if "list" in wanted:
            await take(rows.listing(bot))
        if "briefing" in wanted:
            await take(rows.clicks_during_a_briefing(bot, bare, site, 5 * rounds))
        if "alerts" in wanted:
            await take(alerts.time_to_message(bot, rounds))
            if is_last:  # It takes a minute, and a count does not depend on the desk's size.
                await take(alerts.storm(bot))
        await asyncio.gather(bot.stop(), bare.stop())


async def run(options, folder):
    names, load = list(options.desk or desks.SIZES), os.getloadavg()[0]
    async with AsyncExitStack() as exits:
        this = Run(options, folder, exits)
        for name in names:
            await this.measure(name, name == names[-1])
    print(f"Python {platform.python_version()} on {os.cpu_count()} cores.", end=" ")
    print(f"The load average was {load:.1f} before this run and {os.getloadavg()[0]:.1f} after.\n")
    print("| | Target |", " | ".join(f"{name.capitalize()} desk" for name in names), "|")
    print("|---" * (2 + len(names)) + "|")
    for name, figures in this.figures.items():
        cells = [""] * (len(names) - len(figures)) + list(map(str, figures))
        print(f"| {name} | {figures[0].target} |", " | ".join(cells), "|")
    return any(figure.missed for figures in this.figures.values() for figure in figures)


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("--only", choices=ROWS, action="append", help="this row alone; may be repeated")
    parser.add_argument("--desk", choices=desks.SIZES, action="append", help="this desk alone")
    parser.add_argument("--rounds", type=int, default=20, help="clicks on each panel (default 20)")
    parser.add_argument("--idle", type=int, metavar="SECONDS", help="also wait out a real rest; 3600 for the hour")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the filled desks there for the next run")
    options = parser.parse_args()
    for package in Path(__file__).parents[2].glob("*/__init__.py"):  # As installing does.
        compileall.compile_dir(package.parent, quiet=2)
    with tempfile.TemporaryDirectory() as folder:
        return asyncio.run(run(options, Path(folder)))


if __name__ == "__main__":
    sys.exit(main())
