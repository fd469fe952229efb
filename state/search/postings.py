"""Reads the index's terms and postings, a bounded number at a time."""

import re
from collections.abc import Iterable, Sequence

from dawnpost.core import codec
from dawnpost.state.sql import Sql

_LIKE = """WITH wanted AS MATERIALIZED (SELECT json_extract(value, '$[0]') AS least,
        json_extract(value, '$[1]') AS most, json_extract(value, '$[2]') AS pattern FROM json_each(?))
    SELECT term, items FROM wanted CROSS JOIN search_counts ON term BETWEEN least AND most AND term GLOB pattern"""
_NEWEST = """(SELECT json_group_array(rowid) FROM
    (SELECT rowid FROM search_postings WHERE search_postings MATCH ? ORDER BY rowid DESC LIMIT ?))"""


async def counts(sql: Sql, shelves: Sequence[str], patterns: Iterable[str]) -> dict[str, dict[str, int]]:
    """For each shelf, the terms that fit a GLOB pattern and how many items hold each. All hold the empty term."""
    ranges = []
    for pattern in set(patterns):
        start = re.split(r"[*?]", pattern)[0]
        end = start if start == pattern else start + "\U0010ffff"
        ranges += [[f"{shelf}§{each}" for each in (start, end, pattern)] for shelf in shelves]
    found: dict[str, dict[str, int]] = {}
    for posted, items in await sql.rows(_LIKE, codec.encode(ranges).decode()) if ranges else ():
        shelf, _, term = posted.partition("§")
        found.setdefault(shelf, {})[term] = items
    return found


def all_of(shelf: str, terms: Iterable[str]) -> str:
    """The expression for the items that hold every term. Each is quoted, so none is syntax."""
    return "(" + " AND ".join(f'"{shelf}§{term}"' for term in terms) + ")"


async def newest(sql: Sql, wanted: Sequence[tuple[str, int]]) -> list[list[int]]:
    """For each expression and count, the keys of the newest items that match it."""
    if not wanted:
        return []
    [row] = await sql.rows(
        "SELECT " + ", ".join([_NEWEST] * len(wanted)), *(value for each in wanted for value in each)
    )
    return [codec.decode(keys.encode(), list[int]) for keys in row]
