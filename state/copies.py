"""Whole copies of a database, by SQLite's online backup, which is safe while others write. These calls block."""

import sqlite3
from contextlib import closing
from pathlib import Path

from dawnpost.core.errors import Refused
from dawnpost.state.disk import replacing

FOLDER = "backups"


def _open(path: Path, mode: str) -> "closing[sqlite3.Connection]":
    return closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode={mode}", uri=True, timeout=15))


def write(source: Path, target: Path) -> None:
    """`target` appears whole or not at all, as one file that only this user can read."""
    try:
        target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with replacing(target) as draft, _open(source, "ro") as original, _open(draft, "rw") as copy:
            original.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")
    except (OSError, sqlite3.Error) as error:
        raise Refused("backups.not_written", path=str(target), reason=getattr(error, "strerror", str(error))) from error


def is_sound(path: Path) -> bool:
    """Whether it is an undamaged dawnpost database, of any version."""
    try:
        with _open(path, "ro") as connection:
            ours = connection.execute("SELECT count(*) FROM sqlite_master WHERE name IN ('tickets', 'outbox', 'told')")
            return list(ours) == [(3,)] and list(connection.execute("PRAGMA integrity_check(1)")) == [("ok",)]
    except sqlite3.Error:
        return False


def overwrite(source: Path, live: Path) -> None:
    """In one transaction, so that a process that has `live` open sees the old content or the new."""
    try:
        live.touch(mode=0o600)
        with _open(source, "ro") as original, _open(live, "rw") as target:
            original.backup(target)
            target.execute("PRAGMA journal_mode = WAL")
    except (OSError, sqlite3.Error) as error:
        raise Refused("backups.not_written", path=str(live), reason=getattr(error, "strerror", str(error))) from error
