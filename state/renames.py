"""The jobs and sources that the desk has seen in the settings, and moving what is stored when they are edited."""

from collections.abc import Mapping
from datetime import datetime
from typing import Literal

from dawnpost.core.renames import Known
from dawnpost.state import key_values
from dawnpost.state.sql import Sql

Family = Literal["jobs", "sources"]
FAMILIES: tuple[Family, ...] = ("sources", "jobs")

_PLACES = {
    "jobs": (
        ("job_states", "name", ""),
        ("runs", "job", ""),
        ("standups", "job", ""),
        ("told", "recipient", "job:"),
        ("marks", "key", "ticket:"),
        ("marks", "key", "watch:"),
        ("marks", "key", "standup.roles:"),
        ("alerts", "origin", "watch:"),
        ("alerts", "origin", "job:"),
    ),
    "sources": (
        ("snapshots", "name", ""),
        ("facts", "source", ""),
        ("event_listings", "source", ""),
        ("sightings", "source", ""),
        ("candidate_changes", "source", ""),
        ("candidates", "source", ""),
    ),
}
"""Each table and column that holds a name, with what stands before it."""


async def known(sql: Sql, family: Family) -> dict[str, Known]:
    return await key_values.get(sql, f"known.{family}", dict[str, Known]) or {}


async def save(sql: Sql, family: Family, entries: Mapping[str, Known]) -> None:
    await key_values.put(sql, f"known.{family}", entries)


async def unknown(sql: Sql, family: Family) -> list[str]:
    """The names that have a schedule or a snapshot, and no record of their settings."""
    rows, entries = await sql.rows(f"SELECT name FROM {_PLACES[family][0][0]}"), await known(sql, family)
    return [name for (name,) in rows if name not in entries]


async def move(sql: Sql, family: Family, moves: Mapping[str, str]) -> None:
    """Move the rows of each old name to its new one, in place of what another entry left there, candidates apart."""
    for table, column, prefix in _PLACES[family]:
        query = f"UPDATE {table} SET {column} = ? WHERE {column} = ?"
        # By way of names that no entry can have, so that two can be swapped.
        await sql.many(query, ((f"{prefix}%{new}", prefix + old) for old, new in moves.items()))
        if table != "candidates":
            await sql.many(f"DELETE FROM {table} WHERE {column} = ?", ((prefix + new,) for new in moves.values()))
        await sql.many(query, ((prefix + new, f"{prefix}%{new}") for new in moves.values()))


async def move_slot(sql: Sql, run_id: int, slot: datetime) -> None:
    await sql.rows("UPDATE OR IGNORE runs SET slot = ? WHERE id = ?", slot, run_id)


async def set_fingerprint(sql: Sql, source: str, fingerprint: str) -> None:
    await sql.rows("UPDATE snapshots SET fingerprint = ? WHERE name = ?", fingerprint, source)
