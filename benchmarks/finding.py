"""Times a search of everything on the large desk, in processor time.

python -m benchmarks.finding
"""

import asyncio
import statistics
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.made_up import writer
from benchmarks.speed import desks
from dawnpost.desk.search import finding
from dawnpost.desk.sources import sources
from dawnpost.wiring import open_desk
from tests.standins.discord import OWNER
from tests.support.desks import entry, load_settings

QUERIES = {"two words": ("en", 2), "six words": ("en", 6), "Korean": ("ko", 4), "a paragraph": ("en", 40)}


async def measure(desk):
    await finding.search(desk, OWNER, "warm up")
    for name, (language, size) in QUERIES.items():
        write, times = writer(language), []
        for _ in range(60):
            text, start = write(size), time.process_time()
            await finding.search(desk, OWNER, text)
            times.append(1000 * (time.process_time() - start))
        print(f"{name}: p50 {statistics.median(times):.0f} ms, p95 {statistics.quantiles(times, n=20)[-1]:.0f} ms")


async def main():
    with TemporaryDirectory() as folder:
        Path(folder, "work.ics").write_text(desks.agenda(600, 200), encoding="utf-8")
        async with open_desk(
            load_settings(Path(folder), entry("sources", "work", "calendar", path="work.ics"))
        ) as desk:
            await sources.refresh(desk, desk.settings.sources)
            await desks.fill(desk, desks.SIZES["large"])
            await measure(desk)


if __name__ == "__main__":
    asyncio.run(main())
