"""Opens the desk's SQLite file, migrates it, and holds the one transaction helper."""

import asyncio
import sqlite3
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

import aiosqlite

from dawnpost.core.errors import BadInput, Refused
from dawnpost.state import copies
from dawnpost.state.disk import explained
from dawnpost.state.sql import Sql

FILE_NAME = "dawnpost.db"
MIGRATIONS = Path(__file__).parent / "migrations"
BUSY_SECONDS = 15
POLL_SECONDS = 0.01
"""How often a writer asks for another process's lock. SQLite's own waits grow to 0.1 s, and miss a short gap."""
OLDEST_SQLITE = (3, 35)
"""The first with RETURNING."""


class Database:
    """The open database.

    `read` has a connection of its own, so that a click never waits for a writer or sees half its work.
    """

    def __init__(self, path: Path, reader: aiosqlite.Connection, exits: AsyncExitStack) -> None:
        self.path = path
        self.read = Sql(reader, path)
        self.on_commit: list[Callable[[], None]] = []
        self.migrations = sorted(MIGRATIONS.glob("*.sql"))
        self._exits = exits
        self._writer: aiosqlite.Connection | None = None
        self._lock = asyncio.Lock()

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[Sql]:
        """A write transaction.

        One writer at a time, across tasks and processes. Do nothing slow inside, and do not nest them.
        """
        async with self._lock:
            writer = self._writer = self._writer or await self._open_writer()
            sql = Sql(writer, self.path, self.read.unreadable)
            try:
                await _when_free(sql, "BEGIN IMMEDIATE")
                await self.format(sql)  # A newer dawnpost may have migrated it under a running bot.
                yield sql
                await sql.rows("COMMIT")
            except BaseException:
                # The rollback is queued behind whatever a cancelled task left running, BEGIN included.
                with explained(self.path):
                    await asyncio.shield(writer.rollback())
                raise
        for listener in self.on_commit:
            listener()

    async def give_way(self) -> None:
        """Pauses long work between two of its transactions, so that a writer in another process gets its turn."""
        await asyncio.sleep(3 * POLL_SECONDS)

    async def responds(self) -> None:
        """Returns once no transaction of this process is in the way and a read has been answered."""
        async with self._lock:
            await self.version()

    async def _open_writer(self) -> aiosqlite.Connection:
        with explained(self.path):
            writer = await self._exits.enter_async_context(_connect(self.path))
            await writer.execute_fetchall("PRAGMA foreign_keys = ON")
            await writer.execute_fetchall("PRAGMA busy_timeout = 0")  # `_when_free` does the waiting.
            # What a user has had forgotten must not stay in the file's free pages.
            await writer.execute_fetchall("PRAGMA secure_delete = ON")
        return writer

    async def format(self, sql: Sql) -> int:
        """The database's format: how many migrations it has had. A format newer than this program's is refused."""
        found, known = int(await sql.value("PRAGMA user_version")), len(self.migrations)
        if found > known:
            raise Refused("state.newer", path=str(self.path), found=found, known=known)
        return found

    async def version(self) -> int:
        """A number that changes after any commit, by this process or another."""
        return int(await self.read.value("PRAGMA data_version"))


@asynccontextmanager
async def open_database(data_dir: Path) -> AsyncIterator[Database]:
    """Opens the database. The folder and the file are made on first use."""
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise BadInput("state.old_sqlite", found=sqlite3.sqlite_version, needed=".".join(map(str, OLDEST_SQLITE)))
    path = data_dir / FILE_NAME
    create_folder(data_dir, FILE_NAME)
    async with AsyncExitStack() as exits:
        with explained(path):
            database = Database(path, await exits.enter_async_context(_connect(path)), exits)
        await _migrate(database)
        yield database


def create_folder(data_dir: Path, *files: str) -> None:
    """Creates the data folder and files, private to this user. SQLite gives its other files the same permissions."""
    try:
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        for name in files:
            if not (data_dir / name).exists():
                (data_dir / name).touch(mode=0o600)
    except OSError as error:
        raise Refused("state.cannot_create", path=str(data_dir), reason=error.strerror) from error


@asynccontextmanager
async def _connect(path: Path) -> AsyncIterator[aiosqlite.Connection]:
    async with aiosqlite.connect(path, timeout=BUSY_SECONDS, isolation_level=None) as connection:
        connection.row_factory = sqlite3.Row
        yield connection


async def _migrate(database: Database) -> None:
    scripts, version = database.migrations, await database.format(database.read)
    if version == len(scripts):
        return
    if version:
        copy = database.path.parent / copies.FOLDER / f"before-format-{len(scripts)}.db"
        await asyncio.to_thread(copies.write, database.path, copy)
    # SQLite does not wait for a lock when it changes journal mode, and two first commands may start at once.
    await _when_free(database.read, "PRAGMA journal_mode = WAL")
    async with database.transaction() as sql:
        # Read again under the lock: another process may have migrated meanwhile.
        for script in scripts[await sql.value("PRAGMA user_version") :]:
            for statement in _statements(script.read_text(encoding="utf-8")):
                await sql.rows(statement)
        await sql.rows(f"PRAGMA user_version = {len(scripts)}")


async def _when_free(sql: Sql, statement: str) -> None:
    """Runs a statement that needs the database's lock, trying again while another process has it."""
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            await sql.rows(statement)
            return
        except Refused as refused:
            if refused.phrase.key != "state.busy" or time.monotonic() > deadline:
                raise
            await asyncio.sleep(POLL_SECONDS)


def _statements(script: str) -> Iterator[str]:
    """Splits a script into statements, because `executescript` would commit the transaction first."""
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
