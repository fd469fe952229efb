"""One function for each row of the table. Each gives its figure; the two bots always take turns."""

import asyncio
import sys
from dataclasses import dataclass
from statistics import median, quantiles
from time import perf_counter, process_time

from benchmarks.made_up import writer
from benchmarks.speed import desks
from benchmarks.speed.bots import CLICKS
from benchmarks.speed.network import delayed
from dawnpost import settings
from dawnpost.agent.context.assembler import build_pack
from dawnpost.core.time import system_clock
from dawnpost.service import Service
from dawnpost.wiring import open_desk
from tests.standins.site import Answer
from tests.support.asking import finished
from tests.support.desks import FakeClock
from tests.support.idling import idle_hour
from tests.support.packs import question

ROUND_TRIP = 0.04
STARTS, LISTINGS = 5, 7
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
    note: str = ""

    @property
    def missed(self):
        return self.limit is not None and self.value > self.limit * (self.bare if self.relative else 1)

    @property
    def target(self):
        if self.limit is None:
            return ""
        return f"{self.limit:g}×" if self.relative else f"{self.limit:g} {self.unit}".strip()

    def __str__(self):
        """As a cell of the table. A miss is bold."""
        numbers = [
            f"{each:.{int(bool(self.unit) and each < 100)}f}" for each in (self.value, self.bare) if each is not None
        ]
        both = f"{' / '.join(numbers)} {self.unit}".strip()
        main, details = (f"{self.value / self.bare:.2f}×", [both]) if self.relative else (both, [])
        details = ", ".join(filter(None, [*details, self.note]))
        return (f"**{main}**" if self.missed else main) + (f" ({details})" if details else "")


def percentile(times, rank):
    return 1000 * quantiles(times, n=100, method="inclusive")[rank - 1]


async def clicks(bot, bare, rounds):
    times = {(each, panel): [] for panel in CLICKS for each in (bot, bare)}
    async with delayed(bot.discord, ROUND_TRIP), delayed(bare.discord, ROUND_TRIP):
        await asyncio.gather(bot.restart(), bare.restart())
        await bot.settle()
        for _ in range(rounds):
            for (each, panel), taken in times.items():
                taken.append(await each.click(panel))
        await asyncio.gather(bot.stop(), bare.stop())
    p50 = {key: 1000 * median(taken) for key, taken in times.items()}
    assert min(p50.values()) > 1000 * ROUND_TRIP, "a bot went round the relay"
    worst = max(CLICKS, key=lambda panel: p50[bot, panel] / p50[bare, panel])
    name = f"Click to panel, p50, the worst panel, with a {1000 * ROUND_TRIP:g} ms round trip"
    return Figure(name, p50[bot, worst], "ms", p50[bare, worst], 1.25, relative=True, note=worst)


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
    name = "Click, p99, on loopback while a briefing parses 10 MB"
    return Figure(name, percentile(ours, 99), "ms", percentile(floor, 99), 50)


async def packs(bot, rounds):
    english, korean, times = writer("en"), writer("ko"), {text: [] for text in QUESTIONS}
    busy = []
    async with open_desk(settings.load(bot.path, bot.environ)) as desk:
        for number in range(1, rounds + 1):
            for text, taken in times.items():
                asked = question(text.format(number=number, words=english(3), korean=korean(3)))
                started, used = perf_counter(), process_time()
                await build_pack(desk, asked)
                busy.append(process_time() - used)
                taken.append(perf_counter() - started)
    waited = percentile([t for taken in times.values() for t in taken], 95)
    return Figure("ContextPack, p95", waited, "ms", limit=50, note=f"{percentile(busy, 95):.0f} ms of processor time")


async def starts(bot, bare):
    ready = {bot: [], bare: []}
    for _ in range(STARTS):
        for each, taken in ready.items():
            taken.append(1000 * await each.restart())
            await each.stop()
    return Figure("Start to ready", median(ready[bot]), "ms", median(ready[bare]), 2.5, relative=True)


async def listing(bot):
    ours, floor = [], []
    for _ in range(LISTINGS):
        started = perf_counter()
        status, printed = await bot.finish("ticket", "list")
        between = perf_counter()
        await (await asyncio.create_subprocess_exec(sys.executable, "-c", "import discord", env={})).wait()
        ours.append(between - started)
        floor.append(perf_counter() - between)
        assert status == 0 and "#" in printed
    name = "`dawnpost ticket list`, beside `import discord`"
    return Figure(name, 1000 * median(ours), "ms", 1000 * median(floor), 0.8, relative=True)


async def idle_memory(bot, bare):
    await bot.settle()
    return Figure("Memory when idle", bot.resident_mib(), "MiB", bare.resident_mib(), 1.75, relative=True)


async def memory_after_a_question(bot, model):
    before = len(model.requests)
    await finished(bot.discord, bot.discord.slash("ask", question=QUESTIONS[0]))
    assert len(model.requests) > before, "the model was not asked"
    await bot.settle()
    return Figure("Memory after a question", bot.resident_mib(), "MiB")


async def real_rest(bot, model, seconds):
    before = len(bot.discord.requests()) + len(model.requests)
    await asyncio.sleep(seconds)
    calls = len(bot.discord.requests()) + len(model.requests) - before
    return Figure(f"A real rest of {seconds} s: calls to the model or Discord", calls, "", limit=0)


async def simulated_hour(bot, model):
    """The same service in this process, woken as its alarm would wake it, on a clock that is moved."""
    await bot.stop()
    asked = len(model.requests)
    clock, discord = FakeClock(system_clock().isoformat()), bot.discord
    async with open_desk(settings.load(bot.path, bot.environ), clock) as desk:
        service = Service(desk)
        serving = asyncio.create_task(service.bot.serve(discord.token))
        await discord.ready(discord.gateway.identifies + 1)
        await service.bot.wait_until_ready()
        hour = await idle_hour(service, clock, discord)
        await service.stop()
        serving.cancel()
    calls = len(hour.requests) + len(model.requests) - asked
    return Figure("An idle hour: calls to the model or Discord", calls, "", limit=0)
