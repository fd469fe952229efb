"""Files on the disk: replacing one whole, locking one, and naming the failures that the operator can mend."""

import errno
import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from pathlib import Path

from dawnpost.core.errors import Refused

_OF_SQLITE = {
    "BUSY": "state.busy",
    "FULL": "state.disk_full",
    "IOERR": "state.io_error",
    "READONLY": "state.read_only",
    "CANTOPEN": "state.read_only",
    "CORRUPT": "state.damaged",
    "NOTADB": "state.damaged",
}
_OF_SYSTEM: dict[int | None, str] = {
    errno.ENOSPC: "state.disk_full",
    errno.EDQUOT: "state.disk_full",
    errno.EFBIG: "state.io_error",
    errno.EIO: "state.io_error",
    errno.EROFS: "state.read_only",
    errno.EACCES: "state.read_only",
}
_GARBLED = "Could not decode to UTF-8"


def _cause(error: sqlite3.Error | OSError) -> str | None:
    if isinstance(error, OSError):
        return _OF_SYSTEM.get(error.errno)
    if str(error).startswith((_GARBLED, "vtable constructor failed")):  # These have no such code.
        return "state.damaged"
    return _OF_SQLITE.get(getattr(error, "sqlite_errorname", "SQLITE_").split("_")[1])


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turns a failure of the disk or of `path` into a refusal that names its cause. Any other is a bug, and stays."""
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        if key := _cause(error):
            raise Refused(key, path=str(path)) from error
        raise


def is_of_the_whole_database(error: Exception) -> bool:
    """Whether any other row would fail in the same way, as on a full disk. A value that is garbled is one row's."""
    if not (isinstance(error, Refused) and error.phrase.key.startswith("state.")):
        return False
    cause = error.__cause__
    is_garbled = not isinstance(cause, sqlite3.Error) or str(cause).startswith(_GARBLED)
    return not (error.phrase.key == "state.damaged" and is_garbled)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives an empty draft that only this user can read. It takes the place of `path` unless the block raises."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.unlink(missing_ok=True)
        draft.touch(mode=0o600, exist_ok=False)
        yield draft
        draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def locked(path: Path, taken: Callable[[], Refused]) -> Iterator[None]:
    """Holds a lock between processes.

    SQLite's own file lock works on every system, and ends with the process however that dies.
    """
    with ExitStack() as exits:
        with explained(path.parent):
            path.parent.mkdir(exist_ok=True)
            lock = exits.enter_context(closing(sqlite3.connect(path, timeout=0, isolation_level=None)))
            try:
                lock.execute("PRAGMA journal_mode = OFF")
                lock.execute("BEGIN IMMEDIATE")
            except sqlite3.OperationalError as error:
                if error.sqlite_errorname.startswith("SQLITE_BUSY"):
                    raise taken() from None
                raise
        yield


@contextmanager
def run_lock(data_dir: Path) -> Iterator[None]:
    """Allows one `dawnpost run` for each data folder."""
    pid_file = data_dir / "run.pid"

    def running() -> Refused:
        pid = pid_file.read_text() if pid_file.exists() else "?"
        return Refused("state.already_running", path=str(data_dir), pid=pid)

    with locked(data_dir / "run.lock", running):
        with explained(data_dir):
            pid_file.write_text(str(os.getpid()))
        yield


class Busy(Refused):
    """Another process, or another task, holds the lock."""


def bot_is_running(data_dir: Path) -> bool:
    with suppress(Busy), locked(data_dir / "run.lock", lambda: Busy("state.busy", path=str(data_dir))):
        return False
    return True


def check_lock(data_dir: Path, ticket_id: int) -> AbstractContextManager[None]:
    """Locks a ticket while its checks run.

    The lock ends with its process, so a killed close can be repeated at once.
    """
    return locked(data_dir / "locks" / f"ticket-{ticket_id}", lambda: Busy("proof.busy", id=ticket_id))


FILE_NAME = "dashboard.json"


def write_dashboard(data_dir: Path, content: bytes) -> None:
    """Writes `dashboard.json`, which other programs may read.

    It is replaced atomically, and only when its content differs, which also mends a missing or damaged file.
    """
    path = data_dir / FILE_NAME
    with explained(path):
        if path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content:
            return
        with replacing(path) as draft:
            draft.write_bytes(content)
