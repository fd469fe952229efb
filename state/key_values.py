"""Single values that the desk must remember, such as which message is the dashboard."""

from typing import TypeVar

import msgspec

from dawnpost.core import codec
from dawnpost.core.errors import Refused
from dawnpost.state.sql import Sql

T = TypeVar("T")


async def get(sql: Sql, key: str, kind: type[T]) -> T | None:
    """A value that cannot be read counts as absent, so that the next `put` mends it."""
    for (stored,) in await sql.rows("SELECT CAST(value AS BLOB) FROM marks WHERE key = ?", key):
        try:
            value = sql.decode(stored)
            return None if value is None else codec.convert(value, kind)
        except (Refused, msgspec.ValidationError) as error:
            sql.pass_over(f"value {key}", error)
    return None


async def put(sql: Sql, key: str, value: object) -> None:
    await sql.insert("marks", {"key": key, "value": codec.encode(value)}, replace=True)
