"""The real `dawnpost` command as a child process, pointed at the Discord stand-in."""

import asyncio
import os
import sys
from contextlib import suppress

from tests.support.desks import write_settings


class Processes:
    """`async with Processes(folder, discord) as desk:` kills what is still running when it ends."""

    def __init__(self, folder, discord):
        self.folder = folder
        self.discord = discord
        self.environ = {"DISCORD_TOKEN": discord.token}
        self.launcher = ()
        """A command to start each process through, such as one that sets a limit."""
        self._started = []
        self.configure()

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        for process in self._started:
            await self.kill(process)

    def configure(self, tables="", **keys):
        addresses = f'api_url = "{self.discord.api_url}"\ngateway_url = "{self.discord.gateway_url}"\n'
        self.path = write_settings(self.folder, tables, discord=addresses + keys.pop("discord", ""), **keys)

    @property
    def log(self):
        return (self.folder / "stderr.log").read_text(encoding="utf-8")

    async def start(self, *args):
        with (self.folder / "stderr.log").open("ab") as log:
            process = await asyncio.create_subprocess_exec(
                *(*self.launcher, sys.executable, "-m", "dawnpost", "--config", self.path, *args),
                cwd=self.folder,
                env={"PATH": os.environ["PATH"], **self.environ},
                stdout=asyncio.subprocess.PIPE,
                stderr=log,
            )
        self._started.append(process)
        return process

    async def finish(self, *args):
        """Gives the exit status and the output."""
        process = await self.start(*args)
        output, _ = await asyncio.wait_for(process.communicate(), 60)
        return process.returncode, output.decode()

    async def run_bot(self):
        identifies = self.discord.gateway.identifies
        process = await self.start("run")
        await self.discord.ready(identifies + 1)
        return process

    async def kill(self, process):
        with suppress(ProcessLookupError):
            process.kill()
        await process.communicate()
