"""Whole copies of a database: making one while the bot runs, checking one, and amending one."""

import asyncio
import shutil
import sqlite3
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from pathlib import Path

import aiosqlite

from dawnpost.core.errors import Refused
from dawnpost.state.disk import explained, replacing
from dawnpost.state.sql import Sql

FOLDER = "backups"
SCRATCH = ".restoring-"
"""The start of the name of the folder in which a backup is prepared."""
_OWN = ("nightly-", "before-")
_COLUMNS = """SELECT tables.name, group_concat('"' || columns.name || '"')
    FROM sqlite_schema AS tables, pragma_table_xinfo(tables.name) AS columns
    WHERE tables.type = 'table' AND tables.name NOT GLOB 'sqlite_*' GROUP BY tables.name"""


def _uri(path: Path, mode: str) -> str:
    return f"{path.absolute().as_uri()}?mode={mode}"


def connect(path: Path, mode: str) -> "closing[sqlite3.Connection]":
    return closing(sqlite3.connect(_uri(path, mode), uri=True, timeout=15))


def write(source: Path, target: Path) -> None:
    """Copies a database. `target` appears whole or not at all, as one file that only this user can read."""
    try:
        target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with replacing(target) as draft, connect(source, "ro") as original, connect(draft, "rw") as copy:
            original.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")
    except (OSError, sqlite3.Error) as error:
        raise Refused("backups.not_written", path=str(target), reason=getattr(error, "strerror", str(error))) from error


def is_sound(path: Path) -> bool:
    """Whether it is an undamaged dawnpost database, of any version."""
    try:
        with connect(path, "ro") as connection:
            ours = connection.execute("SELECT count(*) FROM sqlite_master WHERE name IN ('tickets', 'outbox', 'told')")
            return list(ours) == [(3,)] and list(connection.execute("PRAGMA integrity_check(1)")) == [("ok",)]
    except sqlite3.Error:
        return False


def overwrite(source: Path, live: Path) -> None:
    """Copies `source` over the live database in one transaction, so that a process that has `live` open
    sees the old content or the new.
    """
    try:
        live.touch(mode=0o600)
        with connect(source, "ro") as original, connect(live, "rw") as target:
            original.backup(target)
            target.execute("PRAGMA journal_mode = WAL")
    except (OSError, sqlite3.Error) as error:
        raise Refused("backups.not_written", path=str(live), reason=getattr(error, "strerror", str(error))) from error


def listed(data_dir: Path) -> list[Path]:
    """The desk's own backups, and any other that was put in their folder."""
    found = sorted((data_dir / FOLDER).glob("*.db"))
    return [path for path in found if path.name.startswith(_OWN) or is_sound(path)]


def remove_drafts(data_dir: Path) -> None:
    """Deletes the half-made copies that a killed process left. The caller must hold `forgotten.lock`."""
    with explained(data_dir):
        for draft in (data_dir / FOLDER).glob(".*.db.[0-9]*"):
            draft.unlink(missing_ok=True)
        for folder in data_dir.glob(f"{SCRATCH}*"):
            shutil.rmtree(folder)


@asynccontextmanager
async def opened(path: Path, mode: str = "ro") -> AsyncIterator[Sql]:
    """Opens a database file as it is, without migrating it."""
    with explained(path):
        async with aiosqlite.connect(_uri(path, mode), uri=True, timeout=15, isolation_level=None) as connection:
            connection.row_factory = sqlite3.Row
            yield Sql(connection, path)


@asynccontextmanager
async def amending(path: Path, live: Sql) -> AsyncIterator[Sql]:
    """Edits a backup through a draft that then takes its place: a kill leaves it whole, and its format stays."""
    with explained(path), replacing(path) as draft:
        await asyncio.to_thread(write, path, draft)
        async with opened(draft, "rw") as sql:
            await sql.rows("PRAGMA foreign_keys = ON")
            await sql.rows("PRAGMA secure_delete = ON")
            # The tables of later formats are stood in for by empty ones, which are not stored.
            has = {table for table, _ in await sql.rows(_COLUMNS)}
            for table, columns in await live.rows(_COLUMNS):
                if table not in has:
                    await sql.rows(f"CREATE TEMP TABLE {table} ({columns})")
            await sql.rows("BEGIN")
            yield sql
            await sql.rows("COMMIT")
