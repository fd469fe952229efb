"""Runs SQL on one connection, taking and giving records."""

import logging
import sqlite3
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any, TypeVar

import aiosqlite
import msgspec

from dawnpost.core import codec
from dawnpost.core.errors import Refused
from dawnpost.core.time import When
from dawnpost.state.disk import explained

log = logging.getLogger(__name__)

T = TypeVar("T")
Mend = Callable[[dict[str, Any]], None]
"""Changes a row's plain values before they become a record."""

_LARGEST = 2**63 - 1


def _column(value: object) -> object:
    if value is None or isinstance(value, (str, float, bytes)):
        return value
    if isinstance(value, int):
        # A typed id past SQLite's range names no row, and should not be an overflow.
        return max(-_LARGEST, min(value, _LARGEST))
    if isinstance(value, datetime):
        return value.astimezone(UTC).isoformat(timespec="microseconds")
    if isinstance(value, date):
        return value.isoformat()
    return value.iso() if isinstance(value, When) else codec.encode(value)


def among(values: Iterable[str | int]) -> str:
    """The parameter for `IN (SELECT value FROM json_each(?))`, which has no limit on its length."""
    return codec.encode(list(values)).decode()


class Sql:
    """Runs queries on one connection.

    Times become sortable UTC text; lists, mappings and records become JSON in a BLOB, and come back.
    """

    def __init__(self, connection: aiosqlite.Connection, path: Path, unreadable: set[str] | None = None) -> None:
        self._connection = connection
        self._path = path
        self.unreadable = set() if unreadable is None else unreadable
        """The names of the rows that were passed over."""

    def pass_over(self, name: str, error: Exception) -> None:
        """Notes a row that cannot be used, for a chore to tell the owners of."""
        if name not in self.unreadable:
            self.unreadable.add(name)
            log.error("the stored %s cannot be read, and is passed over: %s", name, error.__cause__ or error)

    def decode(self, value: bytes, kind: Any = Any) -> Any:
        """Decodes a column that holds JSON, as a record or as plain values."""
        try:
            return codec.decode(value, kind)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:  # SQLite does not notice damage inside a value.
            raise Refused("state.damaged", path=str(self._path)) from error

    async def rows(self, query: str, *values: object) -> list[sqlite3.Row]:
        """Runs a statement and returns its rows, if any, as SQLite gives them."""
        return await self._fetch(query, [_column(value) for value in values])

    async def _fetch(self, query: str, values: list[object]) -> list[sqlite3.Row]:
        with explained(self._path):
            return list(await self._connection.execute_fetchall(query, values))

    async def all(self, kind: type[T], query: str, *values: object) -> list[T]:
        return self._records(kind, await self.rows(query, *values))

    async def readable(self, kind: type[T], query: str, *values: object, mend: Mend | None = None) -> list[T]:
        """Like `all`, but leaves out a row that cannot be read, and notes it. For lists of work to do."""
        records: list[T] = []
        for row in await self.rows(query, *values):
            try:
                records += self._records(kind, [row], mend)
            except (msgspec.ValidationError, Refused, LookupError, TypeError, AttributeError) as error:
                self.pass_over(f"{kind.__name__} {row[0]}", error)
        return records

    def _records(self, kind: type[T], rows: list[sqlite3.Row], mend: Mend | None = None) -> list[T]:
        if not rows:
            return []
        names = rows[0].keys()
        plain = [dict(zip(names, row, strict=True)) for row in rows]
        for each in plain:
            for name, value in each.items():
                if type(value) is bytes:
                    each[name] = self.decode(value)
            if mend:
                mend(each)
        return codec.convert(plain, list[kind])  # type: ignore[valid-type]

    async def one(self, kind: type[T], query: str, *values: object) -> T | None:
        return next(iter(await self.all(kind, query, *values)), None)

    async def value(self, query: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        rows = await self.rows(query, *values)
        value = rows[0][0] if rows else None
        return self.decode(value) if isinstance(value, bytes) else value

    async def many(self, query: str, rows: Iterable[Sequence[object]]) -> None:
        if batch := [[_column(value) for value in row] for row in rows]:
            with explained(self._path):
                await self._connection.executemany(query, batch)

    async def insert(self, table: str, row: Mapping[str, object], *, replace: bool = False) -> int:
        """Inserts a row and returns its id. `table` and the column names come from code, never from a user."""
        verb = "REPLACE" if replace else "INSERT"
        query = f"{verb} INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        with explained(self._path):
            inserted = await self._connection.execute_insert(query, [_column(value) for value in row.values()])
        return int(inserted[0]) if inserted else 0

    async def update(self, table: str, row_id: int, changes: Mapping[str, object]) -> None:
        columns = ", ".join(f"{name} = ?" for name in changes)
        await self.rows(f"UPDATE {table} SET {columns} WHERE id = ?", *changes.values(), row_id)
