"""The sources that users added, as the keys of their `[[sources]]` tables."""

from typing import Any

from msgspec import Struct
from msgspec.structs import asdict

from dawnpost.state.sql import Sql


class Added(Struct, frozen=True):
    name: str
    keys: dict[str, Any]
    added_by: int
    audience: int


async def every(sql: Sql) -> list[Added]:
    return await sql.all(Added, "SELECT * FROM added_sources ORDER BY rowid")


async def exists(sql: Sql, name: str) -> bool:
    return bool(await sql.value("SELECT 1 FROM added_sources WHERE name = ?", name))


async def add(sql: Sql, added: Added) -> None:
    await sql.insert("added_sources", asdict(added))


async def remove(sql: Sql, name: str) -> None:
    await sql.rows("DELETE FROM added_sources WHERE name = ?", name)


async def rename(sql: Sql, name: str, new: str) -> None:
    await sql.rows("UPDATE added_sources SET name = ? WHERE name = ?", new, name)
