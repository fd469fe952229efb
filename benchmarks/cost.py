"""Measures that cost grows no faster than the work, on Linux. The exit status is 1 if a target is missed."""

import argparse
import asyncio
import itertools
import json
import os
import sys
import tempfile
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from time import perf_counter, process_time

from benchmarks.made_up import writer
from benchmarks.speed.desks import feed
from benchmarks.speed.rows import Figure
from dawnpost import settings
from dawnpost.core.assistant.sessions import SessionEvent
from dawnpost.cron.scheduler import Scheduler
from dawnpost.desk.sources import sources
from dawnpost.state import added_jobs, sessions
from dawnpost.wiring import open_desk
from tests.standins.discord import CHANNEL, OWNER, DiscordStandIn
from tests.standins.model import KEY, ModelStandIn, Says
from tests.standins.site import Answer, Site
from tests.support.desks import FakeClock, entry, load_settings
from tests.support.processes import Processes


@asynccontextmanager
async def processes(folder):
    async with DiscordStandIn(validate=False, timeout=120, deadline=120) as discord, Processes(folder, discord) as bot:
        yield bot


def family(pid):
    """A process and its children."""
    pids = [pid]
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            if int(path.read_text().rpartition(")")[2].split()[1]) == pid:
                pids.append(int(path.parent.name))
    return pids


def resident_mb(pid):
    with suppress(OSError):
        return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6
    return 0


async def peaks(pid, work):
    """The most processes and the most resident memory that a process and its children have until `work` ends."""
    working, most, largest = asyncio.ensure_future(work), 0, 0
    while not working.done():
        pids = family(pid)
        most, largest = max(most, len(pids)), max(largest, sum(map(resident_mb, pids)))
        await asyncio.wait([working], timeout=0.03)
    await working
    return most, largest


async def crowd(folder):
    async with processes(folder) as bot, Site() as site:
        names = [f"feed{number}" for number in range(4)]

        def with_news(visit):
            """A feed that has not changed would not be parsed."""
            return Answer(feed(f"{visit.path}/{next(editions)}"), after=partial(asyncio.sleep, 0.5))

        urls, editions = {name: site.serve(f"/{name}", with_news) for name in names}, itertools.count()
        bot.configure("".join(entry("sources", name, "feed", url=url) for name, url in urls.items()))
        process = await bot.run_bot()
        async with open_desk(settings.load(bot.path, {})) as desk:
            while await desk.db.read.value("SELECT count(*) FROM snapshots") < len(names):
                await asyncio.sleep(0.2)
            await asyncio.sleep(1)
            site.visits.clear()
            asked = [bot.discord.slash("brief") for _ in range(30)]
            most, largest = await peaks(process.pid, bot.discord.wait_for(lambda: all(each.message for each in asked)))
            failed = await desk.db.read.value("SELECT count(*) FROM snapshots WHERE status != 'ok'")
    yield Figure("30 /brief, 4 feeds: fetches", len(site.visits), "", limit=4)
    yield Figure("30 /brief, 4 feeds: processes", most, "")
    yield Figure("30 /brief, 4 feeds: memory in all", largest, "MB", limit=250)
    yield Figure("30 /brief, 4 feeds: called unreadable", failed, "", limit=0)


async def overlap(folder):
    """Two desks on one database stand for the bot and a command."""
    clock = FakeClock()
    async with Site() as site:
        url = site.serve("/feed", Answer(feed("old"), after=partial(asyncio.sleep, 2)), Answer(feed("new")))
        loaded = load_settings(folder, entry("sources", "news", "feed", url=url))
        async with open_desk(loaded, clock) as one, open_desk(loaded, clock) as other:
            older = asyncio.create_task(sources.refresh(one, loaded.sources))
            while not site.visits:
                await asyncio.sleep(0.01)
            clock.advance(seconds=1)
            await asyncio.gather(older, sources.refresh(other, loaded.sources))
            stale = await one.db.read.value("SELECT count(*) FROM candidates WHERE url LIKE '%/old/%'")
    yield Figure("overlapping reads: older entries stored", stale, "", limit=0)


async def add_overdue_reminders(desk, count):
    """One-time reminders that fell due a minute apart, on the days before the tests' Monday."""
    async with desk.db.transaction() as sql:
        for number in range(count):
            at = f"2026-03-{1 + number // 1440:02}T{number // 60 % 24:02}:{number % 60:02}:00+09:00"
            table = {"kind": "reminder", "text": f"Reminder {number}", "at": at, "author": OWNER, "channel": CHANNEL}
            await added_jobs.save(sql, await added_jobs.draft(sql, table, OWNER, 0, desk.now()))


async def catch_up(desk):
    scheduler = Scheduler(desk)
    scheduler.wake()
    await scheduler.wait()


async def reminders(folder):
    spent = {}
    for count in (10, 150, 1500):  # The first only warms up.
        (folder / str(count)).mkdir()
        async with open_desk(load_settings(folder / str(count)), FakeClock()) as desk:
            await add_overdue_reminders(desk, count)
            started = process_time()
            await catch_up(desk)
            spent[count] = process_time() - started
            assert await desk.db.read.value("SELECT count(*) FROM outbox") == count
    yield Figure("catching up 1,500 reminders, against 150", spent[1500], "s", spent[150], 12, relative=True)


async def importing(folder):
    write, path = writer("en"), folder / "history.jsonl"
    lines = ({"id": n, "session": n // 20, "author": "user", "at": 1.7e9 + n, "text": write(22)} for n in range(50_000))
    path.write_text("\n".join(map(json.dumps, lines)))
    async with processes(folder) as bot:
        await bot.run_bot()
        await bot.discord.wait_for(bot.discord.pins)
        began, waits = perf_counter(), []
        running = asyncio.create_task((await bot.start("history", "import", path)).wait())
        while not running.done():
            started, answer = perf_counter(), bot.discord.slash("ticket open", title=write(5))
            await bot.discord.wait_for(lambda answer=answer: answer.message)
            waits.append(perf_counter() - started)
            await asyncio.wait([running], timeout=0.5)
        assert running.result() == 0
    yield Figure("/ticket open beside an import: longest", max(waits), "s", limit=1)
    yield Figure("the import of 50,000 messages", perf_counter() - began, "s")


async def export(folder):
    write = writer("en")
    async with processes(folder) as bot:
        async with open_desk(settings.load(bot.path, {})) as desk, desk.db.transaction() as sql:
            session = await sessions.current_or_new(sql, "import:old", OWNER, OWNER, desk.now())
            for _ in range(1000):
                event = SessionEvent(session=session.id, role="user", at=desk.now(), text=write(22), audience=OWNER)
                await sessions.append(sql, event)
            columns = ", ".join(row["name"] for row in (await sql.rows("PRAGMA table_info(session_events)"))[1:])
            copy = f"INSERT INTO session_events ({columns}) SELECT {columns} FROM session_events LIMIT 1000"
            for _ in range(89):
                await sql.rows(copy)
        process = await bot.start("export")
        printing = asyncio.create_task(process.communicate())
        _, largest = await peaks(process.pid, printing)
    output = printing.result()[0]
    assert len(json.loads(output)["tables"]["session_events"]) == 90_000
    yield Figure(f"export of {len(output) / 1e6:.0f} MB: memory", largest, "MB", limit=150)


async def endless(folder):
    with ModelStandIn() as model:
        async with processes(folder) as bot:
            bot.configure(model.table())
            bot.environ |= KEY
            model.script(Says("And so on, and so forth. " * 8000, streams=False))
            await bot.run_bot()
            answer = await bot.discord.slash("ask", question="Tell me a story")
            await bot.discord.wait_for(lambda: "Why?" in [answer, *answer.followups][-1].labels)
    yield Figure("a model that never stops: messages", 1 + len(answer.followups), "", limit=5)


ROWS = {row.__name__: row for row in (crowd, overlap, reminders, importing, export, endless)}


def verdict(figure):
    if figure.limit is None:
        return ""
    ratio = f" {figure.value / figure.bare:.1f} times {figure.bare:.3g};" if figure.relative else ""
    return f"{ratio} at most {figure.limit:g}: {'MISSED' if figure.missed else 'held'}"


async def run(rows):
    missed = 0
    for name in rows:
        with tempfile.TemporaryDirectory() as folder:
            async for figure in ROWS[name](Path(folder)):
                missed += figure.missed
                print(f"{figure.name:44}{figure.value:9.4g} {figure.unit:3}{verdict(figure)}", flush=True)
    print(f"{missed} missed; load {os.getloadavg()[0]:.1f}")
    return missed > 0


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.cost", description=__doc__)
    parser.add_argument("--only", choices=ROWS, action="append", help="this row alone; may be repeated")
    return asyncio.run(run(parser.parse_args().only or ROWS))


if __name__ == "__main__":
    sys.exit(main())
