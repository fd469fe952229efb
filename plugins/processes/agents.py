"""Runs a coding agent until it exits, falls silent or runs out of time."""

import asyncio
import os
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from dawnpost.core.errors import Phrase, Refused, SourceError
from dawnpost.core.settings.agents import Runner
from dawnpost.plugins.processes.commands import find_program, run_command

LOG_LIMIT = 1 << 20
_GRACE_SECONDS = 2
"""To end what it started in other process groups, as agents do with their tools."""


def _last_change(folder: Path) -> float:
    latest = 0.0
    for parent, _, names in os.walk(folder):
        for name in (".", *names):
            with suppress(OSError):
                latest = max(latest, Path(parent, name).lstat().st_mtime)
    return latest


class Agent:
    """One attempt. `log` is the end of what it has printed, also when the attempt was cancelled."""

    def __init__(self, runner: Runner, folder: Path) -> None:
        self._runner = runner
        self._folder = folder
        self._printed = bytearray()
        self._cut = False
        self._heard_at = time.time()

    @property
    def log(self) -> str:
        text = self._printed.decode(errors="replace")
        return "…\n" + text.partition("\n")[2] if self._cut else text  # Half a secret would not be recognised.

    def _hear(self, data: bytes) -> None:
        self._heard_at = time.time()
        self._printed += data
        self._cut = self._cut or len(self._printed) > LOG_LIMIT
        del self._printed[:-LOG_LIMIT]

    async def _falls_silent(self) -> None:
        """Returns when it has neither printed nor changed a file for too long. Some agents print only at their end."""
        limit = self._runner.silent_minutes * 60
        while (left := self._heard_at + limit - time.time()) > 0:
            await asyncio.sleep(left)
            changed = await asyncio.to_thread(_last_change, self._folder)
            self._heard_at = max(self._heard_at, min(changed, time.time()))

    async def run(self, command: Sequence[str], env: Mapping[str, str], task: str) -> int | Phrase:
        """Gives its exit status, or why it was ended."""
        runner = self._runner
        if not find_program(command[0], self._folder, env.get("PATH", os.environ.get("PATH"))):
            raise Refused("runners.no_program", program=runner.command[0], runner=runner.name)
        running = asyncio.create_task(
            run_command(
                command,
                cwd=self._folder,
                env={"SSH_AUTH_SOCK": None, "GIT_CEILING_DIRECTORIES": str(self._folder.parent), **env},
                stdin=task.encode(errors="replace"),
                timeout=runner.timeout_minutes * 60,
                merged=True,
                heard=self._hear,
                grace=_GRACE_SECONDS,
                with_strays=True,
            )
        )
        silence = asyncio.create_task(self._falls_silent())
        try:
            await asyncio.wait([running, silence], return_when=asyncio.FIRST_COMPLETED)
            if not running.done():
                return Phrase.of("runners.fault.silent", minutes=f"{runner.silent_minutes:g}")
            return running.result().status
        except SourceError as error:
            if error.phrase.key != "subprocess.timeout":
                raise
            return Phrase.of("runners.fault.timeout", minutes=f"{runner.timeout_minutes:g}")
        finally:
            running.cancel()
            silence.cancel()
            await asyncio.wait([running, silence])
