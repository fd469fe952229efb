"""One function for each row of the table. Each yields its figures; the two bots always take turns."""

import asyncio
import sys
from dataclasses import dataclass
from statistics import median, quantiles
from time import perf_counter

from benchmarks.made_up import writer
from benchmarks.speed import desks
from benchmarks.speed.bots import CLICKS
from dawnpost import settings
from dawnpost.agent.context.assembler import build_pack
from dawnpost.bot import layout
from dawnpost.core.time import system_clock
from dawnpost.service import Service
from dawnpost.wiring import open_desk
from tests.standins.site import Answer
from tests.support.desks import FakeClock
from tests.support.idling import idle_hour
from tests.support.packs import question

QUESTIONS = (
    "What should I start with today?",
    "What is on my calendar tomorrow?",
    "Which tickets are overdue or blocked?",
    "Where does #{number} stand?",
    "Is there anything new in the feeds about {words}?",
    "Did the weekly report run?",
    "What did I say about {words}?",
    "Do we have a ticket about {words}?",
    "오늘 뭐부터 하면 좋을까?",
    "{korean} 기억나?",
)


@dataclass
class Figure:
    """`limit` bounds the ratio to `bare` where it is `relative`, and else the value."""

    name: str
    value: float
    unit: str
    bare: float | None = None
    limit: float | None = None
    relative: bool = False

    @property
    def missed(self):
        return self.limit is not None and self.value > self.limit * (self.bare if self.relative else 1)

    def __str__(self):
        bare = f"{self.bare:8.4g} {self.value / self.bare:5.2f}x" if self.bare else ""
        target = "" if self.limit is None else f"{self.limit:g}{'x' if self.relative else ' ' + self.unit}"
        verdict = "MISSED" if self.missed else "held" if target else ""
        return f"  {self.name:44} {self.value:8.4g} {self.unit:4}{bare:16} {target:>8}  {verdict}".rstrip()


def percentile(times, rank):
    return 1000 * quantiles(times, n=100, method="inclusive")[rank - 1]


async def clicks(bot, bare, rounds):
    times = {(each, panel): [] for panel in CLICKS for each in (bot, bare)}
    for _ in range(rounds):
        for (each, panel), taken in times.items():
            taken.append(await each.click(panel))
    for panel in CLICKS:
        ours, floor = (percentile(times[each, panel], 50) for each in (bot, bare))
        yield Figure(f"click p50, {panel}", ours, "ms", floor, 2, relative=True)
    ours, floor = (percentile([t for panel in CLICKS for t in times[each, panel]], 50) for each in (bot, bare))
    yield Figure("click p50, all panels", ours, "ms", floor, 2, relative=True)


async def clicks_during_a_briefing(bot, bare, site, rounds):
    """Only clicks between `/brief` and its answer count. The calendar differs each time, so it is parsed each time."""
    await asyncio.gather(bot.restart(), bare.restart())
    for panel in CLICKS:
        await bot.click(panel)
    body = desks.agenda(25_000, 3650)
    assert len(body) >= 10_000_000
    site.serve("/work", lambda _: Answer(body.replace("event-0\r", f"event-0-{len(site.visits)}\r")))
    times = {(each, panel): [] for panel in CLICKS for each in (bot, bare)}
    while len(times[bot, CLICKS[-1]]) < rounds:
        briefing = bot.discord.slash("brief")
        while not briefing.message:
            for (each, panel), taken in times.items():
                if not briefing.message:
                    taken.append(await each.click(panel))
    async with open_desk(settings.load(bot.path, {})) as desk:
        assert await desk.db.read.value("SELECT status FROM snapshots WHERE name = 'work'") == "ok"
    site.serve("/work", Answer(body))
    ours, floor = ([t for panel in CLICKS for t in times[each, panel]] for each in (bot, bare))
    worst = max(CLICKS, key=lambda panel: percentile(times[bot, panel], 99))
    yield Figure("click p99 in a briefing, all panels", percentile(ours, 99), "ms", percentile(floor, 99), 50)
    ours, floor = (percentile(times[each, worst], 99) for each in (bot, bare))
    yield Figure(f"click p99 in a briefing, worst: {worst}", ours, "ms", floor, 50)


async def packs(bot, rounds):
    english, korean, times = writer("en"), writer("ko"), {text: [] for text in QUESTIONS}
    async with open_desk(settings.load(bot.path, bot.environ)) as desk:
        for number in range(1, rounds + 1):
            for text, taken in times.items():
                asked = question(text.format(number=number, words=english(3), korean=korean(3)))
                started = perf_counter()
                await build_pack(desk, asked)
                taken.append(perf_counter() - started)
    yield Figure("ContextPack p95", percentile([t for taken in times.values() for t in taken], 95), "ms", limit=25)
    yield Figure("ContextPack p50, slowest question", max(percentile(each, 50) for each in times.values()), "ms")


async def starts(bot, bare, rounds):
    ready, answered = {bot: [], bare: []}, {bot: [], bare: []}
    for _ in range(rounds):
        for each in (bot, bare):
            ready[each].append(await each.restart())
            answered[each].append(ready[each][-1] + await each.click("tickets"))
            await each.stop()
    yield Figure("start to ready", 1000 * median(ready[bot]), "ms", 1000 * median(ready[bare]), 2, relative=True)
    yield Figure("start to a first panel", 1000 * median(answered[bot]), "ms", 1000 * median(answered[bare]))


async def listing(bot, rounds):
    ours, floor = [], []
    for _ in range(rounds):
        started = perf_counter()
        status, printed = await bot.finish("ticket", "list")
        between = perf_counter()
        await (await asyncio.create_subprocess_exec(sys.executable, "-c", "import discord", env={})).wait()
        ours.append(between - started)
        floor.append(perf_counter() - between)
        assert status == 0 and "#" in printed
    yield Figure("ticket list", 1000 * median(ours), "ms", 1000 * median(floor), 0.6, relative=True)


async def idling(bots, bare, model, seconds):
    """Yields each figure with its desk's name. A stretch too short for the sources' refreshes is charged for them."""
    everyone = (*bots.values(), bare)
    before = {each: (each.cpu_seconds(), len(each.discord.requests())) for each in everyone}
    await asyncio.sleep(seconds)
    share = {each: (each.cpu_seconds() - before[each][0]) / seconds for each in everyone}
    for name, bot in bots.items():
        yield name, Figure("resident when idle", bot.resident_mib(), "MiB", bare.resident_mib(), 1.5, relative=True)
        yield name, Figure("idle: calls to Discord", len(bot.discord.requests()) - before[bot][1], "", limit=0)
        yield name, Figure("idle: calls to the model", len(model.requests), "", limit=0)
        period = 60 * settings.load(bot.path, {}).refresh_minutes
        if seconds < period:
            spent = bot.cpu_seconds()
            await bot.discord.click(bot.dashboard, layout.pack_custom_id("health.read"), forged=True)
            await asyncio.sleep(0.2)
            share[bot] += (bot.cpu_seconds() - spent) / period
        yield name, Figure(f"idle: share of a core, over {seconds} s", 100 * share[bot], "%", 100 * share[bare], 0.1)


async def simulated_hour(bot, model):
    """The same service in this process, woken as its alarm would wake it, on a clock that is moved."""
    await bot.stop()
    clock, discord = FakeClock(system_clock().isoformat()), bot.discord
    async with open_desk(settings.load(bot.path, bot.environ), clock) as desk:
        service = Service(desk)
        serving = asyncio.create_task(service.bot.serve(discord.token))
        await discord.ready(discord.gateway.identifies + 1)
        await service.bot.wait_until_ready()
        hour = await idle_hour(service, clock, discord)
        await service.stop()
        serving.cancel()
    yield Figure("simulated hour: calls to Discord", len(hour.requests), "", limit=0)
    yield Figure("simulated hour: calls to the model", len(model.requests), "", limit=0)
