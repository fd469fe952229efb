"""What the model has cost, by local day, model and user."""

from datetime import date

from dawnpost.core.assistant.traces import Usage
from dawnpost.state.sql import Sql

_SUMS = """sum(calls) AS calls, CAST(total(input_tokens) AS INTEGER) AS input_tokens,
    CAST(total(cached_tokens) AS INTEGER) AS cached_tokens, CAST(total(output_tokens) AS INTEGER) AS output_tokens,
    sum(usd) AS usd"""
"""A database of format 8 may hold a count with a fraction, as the model's server sent it."""


class Day(Usage, frozen=True, kw_only=True):
    day: date


async def add(sql: Sql, day: date, model: str, user: int, usage: Usage) -> None:
    query = """INSERT INTO spend VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
        calls = calls + excluded.calls, input_tokens = input_tokens + excluded.input_tokens,
        cached_tokens = cached_tokens + excluded.cached_tokens,
        output_tokens = output_tokens + excluded.output_tokens, usd = usd + excluded.usd"""
    tokens = (usage.input_tokens, usage.cached_tokens, usage.output_tokens)
    await sql.rows(query, day, model, user, usage.calls, *tokens, usage.usd)


async def usd_since(sql: Sql, first: date, user: int | None = None) -> float:
    query = "SELECT total(usd) FROM spend WHERE day >= ? AND user = coalesce(?, user)"
    return float(await sql.value(query, first, user))


async def usd_on(sql: Sql, day: date) -> float:
    return float(await sql.value("SELECT total(usd) FROM spend WHERE day = ?", day))


async def days_since(sql: Sql, first: date) -> list[Day]:
    """The spending of each day from `first` on, the latest first."""
    return await sql.all(Day, f"SELECT day, {_SUMS} FROM spend WHERE day >= ? GROUP BY day ORDER BY day DESC", first)
