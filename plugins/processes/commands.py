"""Runs a command from the settings: no shell, a time limit, capped output, and none of our secrets."""

import asyncio
import errno
import os
import shutil
import signal
from asyncio.subprocess import DEVNULL, PIPE, STDOUT
from collections.abc import Callable, Mapping, Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

from dawnpost.core.errors import SourceError

OUTPUT_LIMIT = 64 << 10

_KEPT_VARIABLES = ("PATH", "HOME", "USER", "LOGNAME", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "TMPDIR", "SSH_AUTH_SOCK")
_DRAIN_SECONDS = 1.0
"""A process that left the group can hold the pipes open for ever."""
_GUARD = """read -r _ || kill -s KILL -- "-$0"
[ -z "$1" ] || for each in $(grep -lsF "$1" /proc/[0-9]*/environ); do each=${each%/*}; kill -s KILL "${each##*/}"; done
"""
_GATE = 'read -r _ && exec "$@"'
"""Holds a command back until it is guarded, so that not even a kill in mid-start leaves it running."""


@dataclass(frozen=True)
class Finished:
    status: int
    """Negative when a signal ended it."""
    stdout: bytes
    stderr: bytes


class _Watcher(asyncio.SubprocessProtocol):
    """Keeps the end of each stream. `Process.wait` would also wait for every child that holds a pipe."""

    def __init__(self, limit: int, whole: bool, heard: Callable[[bytes], None] | None) -> None:
        self.streams = {1: bytearray(), 2: bytearray()}
        self.overflowed = False
        self.over = asyncio.Event()
        self.drained = asyncio.Event()
        self._limit = limit
        self._whole = whole
        self._heard = heard

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if self._heard:
            self._heard(data)
        stream = self.streams[fd]
        stream += data
        if self._whole and fd == 1 and len(stream) > self._limit:
            self.overflowed = True
            self.over.set()
        del stream[: -self._limit]

    def process_exited(self) -> None:
        self.over.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self.drained.set()


def find_program(program: str, folder: Path, path: str | None) -> str | None:
    """The file that would be started from that folder, with that `PATH`."""
    places = os.pathsep.join(str(folder / each) for each in (path or os.defpath).split(os.pathsep))
    return shutil.which(str(folder / program) if "/" in program else program, path=places)


async def run_command(
    command: Sequence[str],
    *,
    timeout: float,
    cwd: Path | None = None,
    env: Mapping[str, str | None] | None = None,
    stdin: bytes | None = None,
    limit: int = OUTPUT_LIMIT,
    whole: bool = False,
    merged: bool = False,
    heard: Callable[[bytes], None] | None = None,
    grace: float = 0,
    with_strays: bool = False,
) -> Finished:
    """Runs a command.

    Gives any exit status, with the last `limit` bytes of each stream; with `merged`, both are in `stdout`. Raises
    `SourceError` when it cannot start, runs out of time or, with `whole`, prints more than `limit`. Its process group
    is ended however it finishes, also when this task is cancelled or this process is killed.

    None in `env` takes a variable away. `heard` gets the output as it comes. With `grace`, a command that is still
    running is first sent SIGTERM, and has that many seconds to exit. With `with_strays`, the processes that left its
    group are ended too, on Linux: they are known by a variable that they inherit.
    """
    program, watcher = Path(command[0]).name, _Watcher(limit, whole, heard)
    environment = {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ} | dict(env or {})
    if cwd and not await asyncio.to_thread(cwd.is_dir):
        raise SourceError("subprocess.no_folder", folder=cwd.name)
    if not find_program(command[0], cwd or Path(), environment.get("PATH")):
        cause = errno.EACCES if "/" in command[0] and ((cwd or Path()) / command[0]).exists() else errno.ENOENT
        raise SourceError("subprocess.cannot_start", program=program, reason=os.strerror(cause))
    mark = uuid4().hex if with_strays else ""
    environment["DAWNPOST_PROCESS"] = mark or None
    async with AsyncExitStack() as exits:

        async def start() -> asyncio.SubprocessTransport:
            transport, _ = await asyncio.get_running_loop().subprocess_exec(
                lambda: watcher,
                *("/bin/sh", "-c", _GATE + (" </dev/null" if stdin is None else ""), "dawnpost", *command),
                stdin=PIPE,
                stderr=STDOUT if merged else PIPE,
                cwd=cwd,
                env={name: value for name, value in environment.items() if value is not None},
                start_new_session=True,
            )
            exits.push_async_callback(_end, transport, watcher)
            exits.push_async_callback(_dismiss, await _start_guard(transport.get_pid(), mark))
            if grace:
                exits.push_async_callback(_ask_to_end, transport, watcher, grace)
            if isinstance(pipe := transport.get_pipe_transport(0), asyncio.WriteTransport):
                pipe.write(b"\n" + (stdin or b""))
                pipe.close()
            return transport

        starting = asyncio.create_task(start())
        try:
            transport = await asyncio.shield(starting)
        except asyncio.CancelledError:
            # Cancelled in mid-start, asyncio would end the first process alone and wait for its children.
            await asyncio.gather(starting, return_exceptions=True)
            raise
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or type(error).__name__
            raise SourceError("subprocess.cannot_start", program=program, reason=reason) from None
        try:
            async with asyncio.timeout(timeout):
                await watcher.over.wait()
        except TimeoutError:
            raise SourceError("subprocess.timeout", program=program, seconds=f"{timeout:g}") from None
    if watcher.overflowed:
        raise SourceError("subprocess.too_much", program=program, kilobytes=limit >> 10)
    status = transport.get_returncode()
    return Finished(-signal.SIGKILL if status is None else status, *map(bytes, watcher.streams.values()))


async def _start_guard(group: int, mark: str) -> asyncio.subprocess.Process:
    """Starts a process that kills the group if we die, which it sees as its input closing without a line.

    Either way, it then kills the processes whose environment holds the mark.
    """
    command = ("/bin/sh", "-c", _GUARD, str(group), mark)
    return await asyncio.create_subprocess_exec(
        *command, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL, env={}, start_new_session=True
    )


async def _dismiss(guard: asyncio.subprocess.Process) -> None:
    await guard.communicate(b"\n")


async def _ask_to_end(transport: asyncio.SubprocessTransport, watcher: _Watcher, grace: float) -> None:
    with suppress(ProcessLookupError, PermissionError, TimeoutError):
        os.killpg(transport.get_pid(), signal.SIGTERM)
        await asyncio.wait_for(watcher.over.wait(), grace)


async def _end(transport: asyncio.SubprocessTransport, watcher: _Watcher) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(transport.get_pid(), signal.SIGKILL)
    try:
        with suppress(TimeoutError):
            async with asyncio.timeout(_DRAIN_SECONDS):
                await watcher.drained.wait()
    finally:
        transport.close()
