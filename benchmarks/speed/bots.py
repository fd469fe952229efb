"""The two bots as real processes, each on a Discord stand-in of its own, and what can be read off them."""

import asyncio
import json
import os
import sys
from pathlib import Path
from time import clock_gettime, perf_counter

from benchmarks.speed import desks
from dawnpost.bot import layout
from dawnpost.desk.panels.navigation import PANELS
from tests.standins.discord import BOT, CHANNEL
from tests.support.processes import Processes

CLICKS = ("dashboard", *PANELS)
ZONE = desks.morning_zone()
PAUSE = 0.003
"""After an answer, for the bot to read Discord's reply before the other bot is clicked."""


class Dawnpost(Processes):
    process = dashboard = None
    tables = ""

    def use(self, tables):
        """Writes the settings, with the stand-in's addresses as they are now."""
        self.tables = tables
        self.configure(tables, zone=ZONE)

    async def restart(self):
        """Gives the seconds until the gateway has sent READY."""
        await self.stop()
        self.use(self.tables)
        started = perf_counter()
        self.process = await self.run_bot()
        return perf_counter() - started

    async def stop(self):
        if self.process:
            await self.kill(self.process)
            self.process = None

    async def click(self, panel):
        """Gives the seconds from the click's dispatch to the arrival of the finished panel."""
        answer = await self.discord.click(self.dashboard, layout.pack_custom_id(panel), forged=True)
        seconds = perf_counter() - answer.sent_at if answer.deferred else answer.seconds
        assert answer.message.buttons, f"{panel} gave no panel: {answer.text}"
        await asyncio.sleep(PAUSE)
        return seconds

    async def payload(self, panel):
        await self.click(panel)
        return self.discord.requests("callback")[-1].payload

    async def settle(self):
        """Waits until the process has stopped working."""
        spent = -1
        while spent + 0.01 < (spent := self.cpu_seconds()):
            await asyncio.sleep(2.5)

    def resident_mib(self):
        pages = int(Path(f"/proc/{self.process.pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 2**20

    def cpu_seconds(self):
        """Of all its threads, and of the parser processes that have ended."""
        pid = self.process.pid
        ticks_of_children = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[13:15]
        own = clock_gettime(~pid << 3 | 2)  # As clock_getcpuclockid(3) names it. /proc counts in hundredths only.
        return own + sum(map(int, ticks_of_children)) / os.sysconf("SC_CLK_TCK")


class Bare(Dawnpost):
    async def imitate(self, bot):
        """Takes over the bot's dashboard and its answers, and makes sure that it sends the very same."""
        payloads = {panel: await bot.payload(panel) for panel in CLICKS}
        answers = {layout.pack_custom_id(panel): each["data"]["components"] for panel, each in payloads.items()}
        (self.folder / "answers.json").write_text(json.dumps(answers))
        shown = {key: bot.dashboard.data[key] for key in ("components", "flags")}
        self.dashboard = self.discord.world.post(CHANNEL, BOT, shown)
        await self.restart()
        for panel, payload in payloads.items():
            assert (sent := await self.payload(panel)) == payload, f"the bare bot sent {sent}, not {payload}"

    async def start(self, *_):
        script, discord = Path(__file__).with_name("bare_bot.py"), self.discord
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", script, discord.api_url, discord.gateway_url, self.folder / "answers.json"),
            env=self.environ,
        )
        self._started.append(process)
        return process
