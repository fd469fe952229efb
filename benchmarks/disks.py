"""Gives the real command line and the running bot a disk or a database that has gone bad. For Linux.

python -m benchmarks.disks [FOLDER]

FOLDER is a small file system of its own, which is filled up: `mount -t tmpfs -o size=16m tmpfs FOLDER`.
Without it, a limit on the size of files stands in for the full disk.
"""

import asyncio
import os
import random
import resource
import sqlite3
import sys
import tempfile
from contextlib import asynccontextmanager, closing, contextmanager, suppress
from pathlib import Path

from dawnpost import settings
from dawnpost.desk.tickets import tickets
from dawnpost.state import copies
from dawnpost.wiring import open_desk
from tests.standins.discord import DiscordStandIn
from tests.support.desks import MORNING, THE_OWNER, FeedFile
from tests.support.processes import Processes

TICKETS, PAGE = 40, 4096
COMMANDS = ("ticket open More", "ticket list", "brief", "dashboard", "jobs run morning", "export", "doctor")
COMMANDS += ("backup copy.db", "restore copy.db", "run")
BIG_ENOUGH = 40_000
"""As a limit on files, it lets SQLite's index of its log be made, and a few pages be written."""


@contextmanager
def full(desk, bot):
    if desk.own_disk:
        filler = desk.own_disk / "filler"
        with suppress(OSError), filler.open("wb", buffering=0) as file:
            for _ in range(100_000):
                file.write(bytes(PAGE))
        yield
        filler.unlink()
    elif bot:
        resource.prlimit(bot.pid, resource.RLIMIT_FSIZE, (BIG_ENOUGH, resource.RLIM_INFINITY))
        yield
        resource.prlimit(bot.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))
    else:
        desk.launcher = ("prlimit", f"--fsize={BIG_ENOUGH // 2}")
        yield
        desk.launcher = ()


@contextmanager
def read_only(desk, bot):
    paths = [desk.data, *desk.data.iterdir()]
    for path in paths:
        path.chmod(0o500)
    yield
    for path in paths:
        path.chmod(0o700)


def _overwritten(desk, pages):
    desk.sql("PRAGMA wal_checkpoint(TRUNCATE)")
    with desk.database.open("r+b") as file:
        for page in pages:
            file.seek((page - 1) * PAGE)
            file.write(random.Random(page).randbytes(PAGE))


@contextmanager
def damaged_header(desk, bot):
    _overwritten(desk, [1])
    yield


@contextmanager
def damaged_pages(desk, bot):
    _overwritten(desk, [page for (page,) in desk.sql("SELECT rootpage FROM sqlite_schema WHERE name = 'tickets'")])
    yield


@contextmanager
def newer(desk, bot):
    [(before,)] = desk.sql("PRAGMA user_version")
    desk.sql("PRAGMA user_version = 999")
    yield
    desk.sql(f"PRAGMA user_version = {before}")


FAULTS = {
    full: ("is full", "free space", "No space"),
    read_only: ("cannot be written", "permissions"),
    damaged_header: ("is damaged",),
    damaged_pages: ("is damaged",),
    newer: ("newer dawnpost",),
}
"""With the words that name each."""
DAMAGE = (damaged_header, damaged_pages)


class Desk(Processes):
    def __init__(self, folder, discord, data, own_disk):
        super().__init__(folder, discord)
        self.data, self.database, self.own_disk = data, data / "dawnpost.db", own_disk
        self.configure(MORNING + FeedFile(folder / "news.json").write("News").source(), top=f'data_dir = "{data}"')
        # Under a limit on file size, Python would leave a cut-off .pyc that breaks every later import of that module.
        self.environ["PYTHONDONTWRITEBYTECODE"] = "1"
        if os.geteuid() == 0:  # Root is to heed permissions like anyone else.
            self.launcher = ("setpriv", "--bounding-set=-dac_override")

    def sql(self, query):
        with closing(sqlite3.connect(self.database)) as connection:
            return connection.execute(query).fetchall()

    async def say(self, command):
        """The exit status and all that it printed. A bot that stays up is stopped, and has no status."""
        (self.folder / "stderr.log").write_text("")
        process = await self.start(*command.split())
        if command == "run":
            while process.returncode is None and "ERROR" not in self.log:
                await asyncio.sleep(0.05)
            if process.returncode is None:
                await self.kill(process)
                return None, self.log
        output, _ = await process.communicate()
        return process.returncode, output.decode() + self.log

    async def is_whole(self, fault, acknowledged):
        """Once the fault is gone, or the backup restored: no ticket is lost or made up, and the backup is good."""
        if fault in DAMAGE:
            acknowledged = 0
            await self.say("restore copy.db")
        counted = self.sql("SELECT count(*) FROM tickets") == [(TICKETS + acknowledged,)]
        return counted and copies.is_sound(self.database) and copies.is_sound(self.folder / "copy.db")


@asynccontextmanager
async def prepared(own_disk):
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory(dir=own_disk) as data:
        async with (
            asyncio.timeout(600),
            DiscordStandIn(timeout=60, deadline=60, validate=False) as discord,
            Desk(Path(folder), discord, Path(data), own_disk) as desk,
        ):
            async with open_desk(settings.load(desk.path, {})) as opened:
                for number in range(TICKETS):
                    await tickets.open_ticket(opened, THE_OWNER, tickets.Draft(title=f"Task {number}", due="today"))
            copies.write(desk.database, desk.folder / "copy.db")
            yield desk


def verdict(fault, worked, words):
    if "Traceback" in words:
        return f"FAULT, a traceback: {words[-1500:]}"
    if worked:
        return "works"
    return "names the cause" if any(each in words for each in FAULTS[fault]) else f"FAULT, unclear: {words[-500:]}"


async def on_command_line(fault, commands=COMMANDS, own_disk=None):
    """A verdict for each command, and one on the data afterwards."""
    verdicts = {}
    async with prepared(own_disk) as desk:
        with fault(desk, None):
            before = desk.database.read_bytes()
            for command in commands:
                if not (command.startswith("restore") and fault in (*DAMAGE, newer)):  # There it is the remedy.
                    status, words = await desk.say(command)
                    verdicts[command] = verdict(fault, status == 0, words)
            untouched = fault is damaged_pages or desk.database.read_bytes() == before
        whole = untouched and await desk.is_whole(fault, verdicts.get("ticket open More") == "works")
    return verdicts | {"afterwards": "whole" if whole else "FAULT, made worse"}


async def under_the_bot(fault, own_disk=None, linger=3):
    """The fault comes while the bot runs. One that can be mended is, and the same process must carry on."""
    async with prepared(own_disk) as desk:
        discord, bot = desk.discord, await desk.run_bot()
        await discord.wait_for(discord.pins)
        with fault(desk, bot):
            answers = [(await discord.slash("ticket open", title="More", due="today")).text]
            await asyncio.sleep(linger)
        verdicts = {"/ticket open": verdict(fault, "Opened #" in answers[0], answers[0])}
        if fault not in DAMAGE:
            answers.append((await discord.slash("ticket open", title="Later", due="today")).text)
            verdicts["once mended"] = "works" if "Opened #" in answers[-1] else f"FAULT: {answers[-1]}"
        await desk.kill(bot)
        verdicts["log"] = verdict(fault, "ERROR" not in desk.log and "WARNING" not in desk.log, desk.log)
        whole = await desk.is_whole(fault, sum("Opened #" in answer for answer in answers))
    return verdicts | {"afterwards": "whole" if whole else "FAULT, made worse"}


async def main(own_disk=None):
    failed = False
    for fault in FAULTS:
        for interface in (on_command_line, under_the_bot):
            for what, found in (await interface(fault, own_disk=own_disk and Path(own_disk))).items():
                print(f"{fault.__name__:15}{interface.__name__:17}{what:18}{found}", flush=True)
                failed |= found.startswith("FAULT")
    return failed


if __name__ == "__main__":
    sys.exit(asyncio.run(main(*sys.argv[1:])))
