"""Single values that the desk must remember, such as which message is the dashboard."""

from typing import TypeVar

from dawnpost.core import codec
from dawnpost.state.sql import Sql

T = TypeVar("T")


async def get(sql: Sql, key: str, kind: type[T]) -> T | None:
    value = await sql.value("SELECT value FROM marks WHERE key = ?", key)
    return None if value is None else codec.convert(value, kind)


async def put(sql: Sql, key: str, value: object) -> None:
    await sql.insert("marks", {"key": key, "value": codec.encode(value)}, replace=True)
