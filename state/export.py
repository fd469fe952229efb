"""Writes every table as JSON, a row at a time, for taking the data elsewhere."""

import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from dawnpost.state import copies
from dawnpost.state.disk import explained

_TABLES = """SELECT name FROM sqlite_master WHERE type = 'table'
    AND name NOT GLOB 'sqlite_*' AND name NOT GLOB '*search*' AND name != 'status_counts' ORDER BY name"""
_RAW = {("artifact_copies", "bytes")}
"""The BLOBs that hold a file and not JSON."""
_WITH_SECRETS = {("added_sources", "keys"), ("settings_changes", "edits")}
"""They may hold the secrets of a source that is no longer read, which the desk would not know to mask."""


def pieces(path: Path) -> Iterator[str]:
    """Yield one JSON value in pieces, none of which ends inside a row. What is derived is left out.

    It shows one moment of the database, and holds up no writer.
    """
    with explained(path), copies.connect(path, "ro") as connection:
        connection.row_factory = sqlite3.Row
        connection.execute("BEGIN")
        yield f'{{"format":{connection.execute("PRAGMA user_version").fetchone()[0]},"tables":{{'
        for place, (table,) in enumerate(connection.execute(_TABLES).fetchall()):
            yield f'{"," if place else ""}"{table}":['
            for number, row in enumerate(connection.execute(f"SELECT * FROM {table}")):
                plain = {column: _plain(table, column, value) for column, value in zip(row.keys(), row, strict=True)}
                yield ("," if number else "") + msgspec.json.encode(plain).decode()
            yield "]"
        yield "}}"


def _plain(table: str, column: str, value: object) -> object:
    """A value whose JSON is damaged stays bytes, which come out in base64 as a file does."""
    if isinstance(value, bytes) and (table, column) not in _RAW:
        with suppress(msgspec.DecodeError, UnicodeDecodeError):
            decoded = msgspec.json.decode(value)
            return _masked(decoded) if (table, column) in _WITH_SECRETS else decoded
    return value


def _masked(value: object) -> object:
    if isinstance(value, dict):
        return {key: "***" if key in ("url", "token", "password") else _masked(each) for key, each in value.items()}
    return [_masked(each) for each in value] if isinstance(value, list) else value
