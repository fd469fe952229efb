"""Hands the desk input that is far past its limits, each in a process of its own under a cap on memory and time.

python -m benchmarks.limits [CASE]
"""

import asyncio
import logging
import resource
import subprocess
import sys
import tempfile
import time
import zlib
from pathlib import Path

from dawnpost.desk.sources import sources
from dawnpost.wiring import open_desk
from tests.standins.calendars import calendar, event
from tests.standins.site import Answer, Site
from tests.support.desks import FakeClock, entry, load_settings
from tests.support.packs import toolbox

GIGABYTE = 1 << 30
MOST_BYTES, MOST_SECONDS = GIGABYTE // 2, 30
"""Of data and of processor time, for the case's process and for each of its parsers."""


async def problem_with(folder, kind, **where):
    async with open_desk(load_settings(folder, entry("sources", "odd", kind, **where)), FakeClock()) as desk:
        await sources.refresh(desk, desk.settings.sources)
        [state] = await sources.states(desk, desk.settings.sources)
        return " ".join(desk.texts.plain(each.key, **each.values) for each in state.problems)


async def problem_with_text(folder, kind, text):
    (folder / "input").write_text(text)
    return await problem_with(folder, kind, path="input")


async def gigabyte_file(folder):
    with (folder / "input").open("wb") as file:
        file.truncate(GIGABYTE)
    return await problem_with(folder, "feed", path="input")


async def gigabyte_answer(folder):
    """It does not say how long it is."""

    async def pour(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(b"HTTP/1.0 200 OK\r\n\r\n<rss>")
        try:
            for _ in range(GIGABYTE >> 16):
                writer.write(b" " * (1 << 16))
                await writer.drain()
        except ConnectionError:
            pass
        finally:
            writer.close()

    async with await asyncio.start_server(pour, "127.0.0.1", 0) as server:
        return await problem_with(folder, "feed", url=f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/")


async def compression_bomb(folder):
    """A megabyte of gzip that unpacks to a gigabyte."""
    packer = zlib.compressobj(9, wbits=31)
    first, more = (packer.compress(b" " * (1 << 20)) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    async with Site() as site:
        url = site.serve("/feed", Answer(first + more * 1023, headers={"Content-Encoding": "gzip"}))
        return await problem_with(folder, "feed", url=url)


async def entity_bomb(folder):
    entities = "".join(f'<!ENTITY e{level} "{f"&e{level - 1};" * 10}">' for level in range(1, 11))
    feed = "<rss><channel><item><title>&e10;</title></item></channel></rss>"
    return await problem_with_text(folder, "feed", f'<!DOCTYPE rss [<!ENTITY e0 "x">{entities}]>{feed}')


async def deep_json(folder):
    return await problem_with_text(folder, "json", '{"candidates": ' + "[" * 1_000_000)


async def deep_xml(folder):
    return await problem_with_text(folder, "feed", "<rss><channel><item><title>" + "<b>" * 100_000)


async def event_every_second(folder):
    forever = event("DTSTART:19700101T000000Z", "RRULE:FREQ=SECONDLY")
    return await problem_with_text(folder, "calendar", calendar(forever))


async def costly_grep(folder):
    (folder / "docs").mkdir()
    (folder / "docs" / "a.txt").write_text("a" * 60 + "!")
    async with open_desk(load_settings(folder, '[[assistant.workspaces]]\nname = "docs"\npath = "docs"')) as desk:
        return (await (await toolbox(desk)).run("grep", {"pattern": "(a+)+$"})).text


CASES = {
    gigabyte_file: "25 MB",
    gigabyte_answer: "25 MB",
    compression_bomb: "25 MB",
    entity_bomb: "entit",
    deep_json: "JSON",
    deep_xml: "damaged",
    event_every_second: "too often",
    costly_grep: "simpler pattern",
}
"""With words that the refusal must hold."""


def measure(case):
    logging.disable()
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (MOST_SECONDS, MOST_SECONDS))
    with tempfile.TemporaryDirectory() as folder:
        began = time.monotonic()
        refusal = asyncio.run(case(Path(folder)))
    peak = max(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    print(f"{case.__name__:20}{time.monotonic() - began:5.1f} s {peak >> 10:4} MB  {' '.join(refusal.split())}")
    return CASES[case] not in refusal


def main(name=None):
    if name:
        return measure(next(case for case in CASES if case.__name__ == name))
    runs = [subprocess.run([sys.executable, "-m", "benchmarks.limits", case.__name__], check=False) for case in CASES]
    return any(each.returncode for each in runs)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
