"""Lives a year on a passed-in clock, with outages, restores, edits and wrong clocks, and checks what Discord got.

python -m benchmarks.year [DAYS] [SEED] [ZONE…]

The bot, its database and discord.py are real. Discord is the stand-in, which keeps the true time.
"""

import asyncio
import gc
import json
import logging
import random
import re
import sys
import tempfile
from collections import Counter
from contextlib import asynccontextmanager
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from benchmarks.accidents import Accidents
from dawnpost.desk.transfer import backups
from dawnpost.service import Service
from dawnpost.wiring import open_desk
from tests.standins.discord import DiscordStandIn
from tests.support.desks import THE_OWNER, FakeClock, entry, load_settings

ZONES = ("Asia/Seoul", "America/New_York", "Australia/Lord_Howe")
HOUR, DAY = timedelta(hours=1), timedelta(days=1)
TIMES = {"repeated": time(1, 45), "skipped": time(2, 15), "morning": time(7, 30)}
"""The first two fall in the clock changes of both New York and Lord Howe."""
MISHAPS = {
    "asleep": (6, 120),
    "stopped": (6, 120),
    "discord down": (6, 40),
    "answer lost": (25, 50),
    "clock off": (6, 40),
    "clock far ahead": (6, 40),
    "clock far behind": (6, 40),
}
"""With the least and the most hours that each lasts."""
EDITS = ("restore", "rename", "zone")
"""They are made in turn, one soon after each mishap begins, so that they meet."""
SHIFTS = ("Pacific/Honolulu", "Europe/London", "Pacific/Auckland")
"""The zones that the job `travel` moves among."""

# A plugin, since a feed would start a parser process for each of thousands of reads.
SOURCE = """
import json
from pathlib import Path
from dawnpost import api

class Options(api.Options):
    path: Path

async def read(options, request):
    return api.Harvest(findings=[api.Finding(**each) for each in json.loads(options.path.read_text())])

plugin = api.SourceKind("listed", Options, read, caveat=api.Phrase.verbatim("Simulated."))
"""


def slot_on(day, at, zone):
    """Found by watching the wall clock, so that it owes nothing to the scheduler's own reckoning."""
    wanted = datetime.combine(day, at)
    moment = wanted.replace(tzinfo=UTC) - 15 * HOUR
    while moment.astimezone(zone).replace(tzinfo=None) < wanted:
        moment += HOUR / 4
    return moment


def news_on(day, keep_days):
    """Ten entries a day, each listed for three days. Some come back after a week, and some after they are pruned."""
    numbers = [number for age in range(3) for number in range((day - age) * 10, (day - age + 1) * 10)]
    numbers += [(day - age) * 10 for age in (9, keep_days + 12)]
    return [
        {"title": f"Item-{number}", "url": f"https://example.org/{number}", "summary": "words " * 60}
        | {"guid": f"{number}-{day // 30}", "tracked": {"version": str(day)}}
        for number in numbers
        if number >= 0
    ]


def resident_mb():
    gc.collect()
    status = Path("/proc/self/status")
    return round(int(re.search(r"VmRSS:\s*(\d+)", status.read_text())[1]) / 1024, 1) if status.exists() else None


class Year:
    def __init__(self, folder, discord, truth, zone, keep_days, longest, accidents):
        self.longest, self.accidents = longest, accidents
        self.folder, self.discord, self.truth, self.keep_days = folder, discord, truth, keep_days
        self.zone, self.start, self.error = zone, truth(), timedelta()
        self.outcomes, self.sent, self.by_wrong_clock, self.found, self.mishaps = {}, {}, {}, {}, Counter()
        self.arrived, self.named, self.counted = Counter(), Counter(), 0
        self.waited, self.starts_without_commands = set(), 0
        (folder / "plugins.d").mkdir()
        (folder / "plugins.d" / "listed.py").write_text(SOURCE)
        (folder / "news.json").write_text("[]")
        self.edits, self.renames, self.travel_zone = Counter(), 0, zone
        self.write_settings()

    def write_settings(self):
        end = f"~{self.renames}"
        tables = entry("sources", f"news{end}", "listed", path="news.json")
        for name, at in TIMES.items():
            kind = {"kind": "briefing"} if name == "morning" else {"kind": "reminder", "text": f"Nudge-{name}"}
            tables += entry("jobs", name + end, cron=f"{at.minute} {at.hour} * * *", **kind)
        travel = {"cron": "0 12 * * *", "text": "Nudge-travel", "timezone": self.travel_zone.key}
        tables += entry("jobs", f"travel{end}", "reminder", **travel)
        addresses = f'api_url = "{self.discord.api_url}"\ngateway_url = "{self.discord.gateway_url}"'
        top = f"keep_days = {self.keep_days}"
        self.settings = load_settings(self.folder, tables, top=top, zone=self.zone.key, discord=addresses)

    async def edit(self, edit, rng):
        """A restore goes back to the edit before it. A command then reads the settings, as the bot may be stopped."""
        self.edits[edit] += 1
        copy, now = self.folder / "copy.db", self.truth() + self.error
        if edit == "restore":
            await backups.restore(copy, self.settings.data_dir, now)
        elif edit == "rename":
            self.renames += 1
        else:
            self.travel_zone = ZoneInfo(rng.choice([each for each in SHIFTS if each != self.travel_zone.key]))
        await backups.back_up(self.service.desk, THE_OWNER, copy)
        self.write_settings()
        async with open_desk(self.settings, lambda: now):
            pass

    @asynccontextmanager
    async def running(self):
        async with open_desk(self.accidents.mended(self.settings), lambda: self.truth() + self.error) as desk:
            self.discord.faults.lift_limits()  # The bot would sleep one out in real time before it logs in.
            self.discord.world.kick_and_invite()
            self.service, identifies = Service(desk), self.discord.gateway.identifies
            serving = asyncio.create_task(self.service.bot.serve(self.discord.token))
            await self.discord.ready(identifies + 1)
            try:
                await self.service.bot.wait_until_ready()
                self.starts_without_commands += not self.discord.commands()
                await backups.back_up(desk, THE_OWNER, self.folder / "copy.db")
                yield
            finally:
                await self.service.stop()
                serving.cancel()
                await asyncio.wait([serving])

    async def wake(self, moment):
        """Twice, as the heartbeat would, for what asks to be tried again in a moment."""
        (self.folder / "news.json").write_text(json.dumps(news_on((moment - self.start).days, self.keep_days)))
        if self.service.desk.settings.discord.channel != self.accidents.channel:
            self.service.desk.reconfigure(self.accidents.mended(self.service.desk.settings))
        for later in (0, 20):
            self.truth.now = max(self.truth.now, moment) + timedelta(seconds=later)
            await self.service.tick()
            await self.observe()

    async def observe(self):
        """Retention deletes the rows, so they are noted as they appear."""
        sql = self.service.desk.db.read
        query = """SELECT runs.id, job, slot, runs.status, outbox.status FROM runs LEFT JOIN outbox ON run = runs.id
            WHERE job != 'dreaming'"""
        for run, job, slot, status, delivery in await sql.rows(query):
            key = (job.partition("~")[0], datetime.fromisoformat(slot))
            if key[0] == "travel":  # Its slots are known by their local date.
                zones = (self.zone, *map(ZoneInfo, SHIFTS))
                local = (key[1].astimezone(zone) for zone in zones)
                key = ("travel", next(each.date() for each in local if each.time() == time(12)))
            wrong = self.by_wrong_clock.setdefault(run, abs(self.error) > DAY)
            if delivery == "sent":
                self.sent[run] = (key, wrong)
            if self.outcomes.get(key) != "sent":
                self.outcomes[key] = delivery or status
        self.last_cursor = await sql.value("SELECT max(candidate) FROM told")
        self.found |= dict(map(tuple, await sql.rows("SELECT id, title FROM candidates WHERE NOT imported")))
        self.waited |= {self.found[number] for (number,) in await sql.rows("SELECT candidate FROM waiting")}

    def begin(self, mishap, rng):
        """Gives how long it lasts."""
        self.mishaps[mishap] += 1
        match mishap:
            case "discord down":
                self.discord.faults.status("send", 503, times=None)
            case "answer lost":
                self.discord.faults.store_then_drop("edit", when=lambda request: "Item-" in json.dumps(request.payload))
                self.discord.faults.status("history", 503, times=None)
            case "clock off":
                self.error = rng.uniform(-12, 12) * HOUR
            case "clock far ahead":
                self.error = rng.choice((10, 400, 3650)) * DAY
                if rng.random() < 0.7:  # By such a clock, Discord's certificate has expired.
                    self.discord.faults.status("send", 503, times=None)
            case "clock far behind":
                self.error = -rng.choice((3, 40, 400)) * DAY
        return min(rng.uniform(*MISHAPS[mishap]) * HOUR, self.longest)

    async def live(self, moments, plan, edits, rng):
        """`plan` has the mishaps by the moment at which each begins. Gives way when the bot is to be stopped."""
        mishap, until = None, None
        for moment in moments:
            if mishap and moment >= until:
                self.discord.faults.clear()
                ended, mishap, self.error = mishap, None, timedelta()
                if ended == "stopped":
                    return
            self.accidents.step(moment)
            if not mishap and moment in plan:
                mishap = plan[moment]
                until = moment + self.begin(mishap, rng)
            if moment in edits:
                await self.edit(edits[moment], rng)
            if mishap not in ("asleep", "stopped"):
                await self.wake(moment)
            yield moment

    async def measure(self):
        pages = [await self.service.desk.db.read.value(f"PRAGMA page_{each}") for each in ("count", "size")]
        wal = self.service.desk.db.path.with_name("dawnpost.db-wal").stat().st_size
        return {"database kB": pages[0] * pages[1] // 1024, "log kB": wal // 1024, "resident MB": resident_mb()}

    def tally(self, messages):
        for text in (message.text for message in messages if not message.pinned):
            # A briefing names the reminders that were missed.
            self.arrived.update(["morning"] if "☀️" in text else re.findall(r"Nudge-(\w+)", text))
            self.named.update(set(re.findall(r"Item-\d+", text)))
            self.counted += sum(map(int, re.findall(r"(\d+) (?:more )?new", text)))

    def judge(self, slots):
        self.tally(self.accidents.messages())
        arrived, named = self.arrived, self.named
        recorded = Counter(job for (job, _), _ in self.sent.values())
        by_true_clock = Counter(key for key, wrong in self.sent.values() if not wrong)
        announced = len(named.keys() - self.waited) + self.counted  # What waited was counted before it was named.
        outcomes = Counter(self.outcomes.get(slot, "nothing") for slot in slots)
        dates = sorted({slot.astimezone(self.zone).date() for _, slot in slots})[:-2]
        figures = {
            "mishaps": self.mishaps,
            "edits": self.edits,
            "accidents": self.accidents.happened,
            "slots": outcomes,
            "sent by a clock that was days off": sum(wrong for _, wrong in self.sent.values()),
            "candidates": len(self.found),
            "announced": announced,
        }
        faults = {
            "slots with no record": [s for s in slots if self.outcomes.get(s) not in ("sent", "missed", "expired")],
            "slots sent twice": [key for key, times in by_true_clock.items() if times > 1],
            "sent at no slot": [
                key for key in by_true_clock if key[0] in TIMES and key not in slots and key[1] < slots[-1][1]
            ],
            "local dates with no record": [day for day in dates if ("travel", day) not in self.outcomes],
            "starts without commands": self.starts_without_commands,
            "messages lost": recorded - arrived,
            "messages doubled": arrived - recorded,
            "new twice": [title for title, times in Counter(self.found.values()).items() if times > 1],
            "counted twice": max(announced - sum(number <= self.last_cursor for number in self.found), 0),
            "named twice": [title for title, times in named.items() if times > 1],
        }
        return figures, {name: found for name, found in faults.items() if found}


async def run(folder, zone, days, seed, *, first=date(2026, 1, 1), keep_days=90, rounds=None, longest=5 * DAY):
    """Gives the figures, and the promises that were broken. A shorter run has fewer `rounds` of each mishap."""
    rounds = rounds or min(max(days // 60, 1), 5)
    longest = min(longest, max(days // 14, 1) * DAY)
    rng, zone = random.Random(f"{zone}{seed}"), ZoneInfo(zone)
    slots = [(name, slot_on(first + day * DAY, at, zone)) for day in range(days) for name, at in TIMES.items()]
    evenings = [slot_on(first + day * DAY, time(20), zone) for day in range(-1, days)]
    moments = sorted([*evenings, *(slot for _, slot in slots)])
    mishaps = [*MISHAPS] * rounds
    step = (len(moments) - min(days // 2, 24)) // len(mishaps)  # The last days are calm, so that all can be settled.
    plan = {
        moments[1 + index * step + rng.randrange(4)]: mishap
        for index, mishap in enumerate(rng.sample(mishaps, len(mishaps)))
    }
    edits = {
        moments[moments.index(moment) + rng.randrange(4)]: EDITS[(index + int(seed)) % len(EDITS)]
        for index, moment in enumerate(plan)
    }
    truth, sizes, left = FakeClock(moments[0].isoformat()), [], iter(moments)
    quarters = {evenings[days * quarter // 4] for quarter in (1, 2, 3, 4)}
    async with DiscordStandIn(clock=truth, validate=False, timeout=60) as discord:
        accidents = Accidents(discord, moments, rounds, random.Random(f"accidents{zone}{seed}"))
        year = Year(folder, discord, truth, zone, keep_days, longest, accidents)
        while truth() < moments[-1]:
            async with year.running():
                async for moment in year.live(left, plan, edits, rng):
                    discord.forget_requests()
                    # Else they would pass for the bot's memory.
                    year.tally(discord.take_old_messages(100, accidents.channel))
                    if moment in quarters:
                        sizes.append(await year.measure())
        figures, faults = year.judge(slots)
    return figures | {"by quarter": sizes}, faults


def main(days="365", seed="1", *zones):
    logging.basicConfig(level=logging.ERROR)
    failed = False
    for zone in zones or ZONES:
        with tempfile.TemporaryDirectory() as folder:
            figures, faults = asyncio.run(run(Path(folder), zone, int(days), seed))
        print(zone, json.dumps(figures | {"faults": faults}, default=str), flush=True)
        failed |= bool(faults)
    return failed


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
