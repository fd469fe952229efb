"""Runs parsers in child processes, so that a huge or hostile file can neither stall the bot nor swell it."""

import asyncio
import faulthandler
import os
import pickle
import signal
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import BinaryIO, Self, TypeVar

from dawnpost.core import codec
from dawnpost.core.errors import Phrase, Problem, SourceError

if sys.platform != "win32":
    import resource

T = TypeVar("T")

TIME_LIMIT = 60.0
MEMORY_LIMIT_MB = 1024
AT_ONCE = 2

_KEPT_VARIABLES = ("SYSTEMROOT", "LANG", "LC_ALL", "LD_LIBRARY_PATH", "PYTHONHOME", "PYTHONTZPATH", "PYTHONUSERBASE")
_RESULT, _PROBLEM, _FATAL = b"r", b"p", b"f"
_SIZE_BYTES = 8


class Children:
    """The parser processes of one refresh. They start when needed, and each serves calls until `close`."""

    def __init__(self) -> None:
        self._turns = asyncio.Semaphore(AT_ONCE)
        self._idle: list[Process] = []

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        idle, self._idle = self._idle, []
        await asyncio.gather(*map(_stop, idle))

    async def call(self, function: str, *args: object, returns: type[T], timeout: float = TIME_LIMIT) -> T:
        """Call "module:function". Every failure is a `SourceError`; the wait for a turn is not part of `timeout`."""
        async with self._turns:
            process = self._idle.pop() if self._idle else await _start()
            outcome = _FATAL
            try:
                async with asyncio.timeout(timeout):
                    outcome, body = await _exchange(process, pickle.dumps((function, args, timeout)))
            except TimeoutError:
                raise SourceError("web.parse_too_slow", seconds=round(timeout)) from None
            except (asyncio.IncompleteReadError, OSError):
                raise SourceError("web.parser_died") from None
            finally:
                if outcome == _FATAL:
                    await _stop(process)
                else:
                    self._idle.append(process)
        if outcome != _RESULT:
            raise SourceError(codec.decode(body, Phrase))
        return codec.decode(body, returns)


async def _start() -> Process:
    # The current folder may hold anything, such as a checkout's `core` and `state`; -P keeps it off the path.
    here = Path.cwd()
    folders = [folder for folder in sys.path if Path(folder).is_absolute() and Path(folder) != here]
    environment = {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ}
    environment["PYTHONPATH"] = os.pathsep.join(folders)
    try:
        return await asyncio.create_subprocess_exec(
            sys.executable, "-P", "-m", __name__, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=environment
        )
    except OSError:
        raise SourceError("web.parser_died") from None


async def _stop(process: Process) -> None:
    with suppress(ProcessLookupError):
        process.kill()
    await process.communicate()


async def _exchange(process: Process, call: bytes) -> tuple[bytes, bytes]:
    """Sends a call to a child and reads its answer.

    Calls go down as pickles, but answers come back as JSON: the child has read outside data.
    """
    assert process.stdin and process.stdout
    process.stdin.write(call)
    await process.stdin.drain()
    head = await process.stdout.readexactly(1 + _SIZE_BYTES)
    return head[:1], await process.stdout.readexactly(int.from_bytes(head[1:]))


def _answer(function: str, args: tuple[object, ...]) -> tuple[bytes, bytes]:
    try:
        return _RESULT, codec.encode(resolve_name(function)(*args))
    except Problem as problem:
        return _PROBLEM, codec.encode(problem.phrase)
    except MemoryError:
        failure = Phrase.of("web.parse_too_big", megabytes=MEMORY_LIMIT_MB)
    except Exception as error:  # Only its type is reported: the message may quote the source.
        failure = Phrase.of("web.parser_failed", error=type(error).__name__)
    return _FATAL, codec.encode(failure)


def _limit_memory() -> None:
    if sys.platform != "win32":
        with suppress(ValueError, OSError):  # macOS refuses this limit, and a lower one may be in force.
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY_LIMIT_MB << 20, MEMORY_LIMIT_MB << 20))


def _serve(calls: BinaryIO) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    _limit_memory()
    with os.fdopen(os.dup(1), "wb") as answers:
        os.dup2(2, 1)  # What a parser prints must not be taken for an answer.
        while True:
            try:
                function, args, timeout = pickle.load(calls)
            except EOFError:
                return
            faulthandler.dump_traceback_later(timeout + 5, exit=True)  # In case the parent is killed meanwhile.
            outcome, body = _answer(function, args)
            faulthandler.cancel_dump_traceback_later()
            answers.write(outcome + len(body).to_bytes(_SIZE_BYTES) + body)
            answers.flush()


if __name__ == "__main__":
    _serve(sys.stdin.buffer)
