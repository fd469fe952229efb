"""Gives the shared rows that came from a channel to single users, once that channel is found to be restricted."""

from collections.abc import Iterable

from dawnpost.state.search import items
from dawnpost.state.sql import Sql, among


async def give_job(sql: Sql, job: str, prompt: str | None, user: int) -> None:
    """Makes a job's shared runs and stand-ups private to the user, and the traces of its prompt's answers too."""
    for table in ("runs", "standups"):
        await sql.rows(f"UPDATE {table} SET audience = ? WHERE job = ? AND audience = 0", user, job)
    query = """UPDATE traces SET audience = ? WHERE audience = 0 AND session IS NULL
        AND json_extract(CAST(turn AS TEXT), '$.question') = ?"""
    await sql.rows(query, user, prompt)


async def give_runs(sql: Sql, channels: Iterable[int], user: int) -> None:
    """Makes the runs posted in these channels private to the user, also if their job has since moved or gone."""
    query = """UPDATE runs SET audience = ? WHERE audience = 0
        AND id IN (SELECT run FROM outbox WHERE channel IN (SELECT value FROM json_each(?)))"""
    await sql.rows(query, user, among(channels))
    query = "UPDATE standups SET audience = ? WHERE audience = 0 AND channel IN (SELECT value FROM json_each(?))"
    await sql.rows(query, user, among(channels))


async def give_alerts(sql: Sql, job: str, user: int) -> None:
    query = "UPDATE alerts SET audience = ? WHERE origin IN ('watch:' || ?2, 'job:' || ?2) AND audience = 0"
    await sql.rows(query, user, job)


async def shared_conversations(sql: Sql) -> set[int]:
    """The ids of the channels and threads that have shared conversations."""
    rows = await sql.rows("SELECT DISTINCT place FROM sessions WHERE audience = 0 AND place GLOB 'channel:[0-9]*'")
    return {int(place.removeprefix("channel:")) for (place,) in rows}


async def give_conversations(sql: Sql, channels: Iterable[int]) -> None:
    """Makes these channels' conversations private, each to its user, and ends them: the next begins restricted."""
    query = """UPDATE sessions SET audience = user, place = replace(place, 'channel:', 'restricted:'),
        ended_at = coalesce(ended_at, last_at)
        WHERE audience = 0 AND place IN (SELECT 'channel:' || value FROM json_each(?)) RETURNING id, user"""
    for session, user in await sql.rows(query, among(channels)):
        for table in ("session_events", "traces"):
            await sql.rows(f"UPDATE {table} SET audience = ? WHERE session = ?", user, session)
        proposals = "UPDATE proposals SET audience = ? WHERE trace IN (SELECT id FROM traces WHERE session = ?)"
        await sql.rows(proposals, user, session)
        await items.reshelve(sql, session, user)
