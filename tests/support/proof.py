"""Checks that pass when a test says so."""

import asyncio

from tests.support.desks import entry


class Proof:
    """The check `proof`, which passes while its file is there, and `slow`, which waits for that file."""

    def __init__(self, folder):
        self.path, self.started = folder / "proof.txt", folder / "started"
        waiting = "echo $$ >> started; until test -e proof.txt; do sleep 0.02; done"
        self.tables = entry("checks", "proof", "file", path="proof.txt")
        self.tables += entry("checks", "slow", "command", command=["sh", "-c", waiting])

    def give(self):
        self.path.write_text("yes")

    async def running(self):
        async with asyncio.timeout(60):
            while not (self.started.exists() and self.started.read_text().endswith("\n")):
                await asyncio.sleep(0.01)
