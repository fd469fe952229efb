"""Every table as plain values, for taking the data elsewhere."""

import msgspec

from dawnpost.state.sql import Sql

_RAW = {("artifact_copies", "bytes")}
"""The BLOBs that hold a file and not JSON."""


async def everything(sql: Sql) -> dict[str, object]:
    """What is derived is left out. Call it in a transaction, for one consistent moment."""
    query = """SELECT name FROM sqlite_master WHERE type = 'table'
        AND name NOT GLOB 'sqlite_*' AND name NOT GLOB '*search*' AND name != 'status_counts' ORDER BY name"""
    tables = {name: await _rows(sql, name) for (name,) in await sql.rows(query)}
    return {"format": await sql.value("PRAGMA user_version"), "tables": tables}


async def _rows(sql: Sql, table: str) -> list[dict[str, object]]:
    def plain(column: str, value: object) -> object:
        return msgspec.json.decode(value) if isinstance(value, bytes) and (table, column) not in _RAW else value

    rows = await sql.rows(f"SELECT * FROM {table}")
    return [{column: plain(column, value) for column, value in zip(row.keys(), row, strict=True)} for row in rows]
