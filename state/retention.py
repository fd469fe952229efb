"""Deletes the desk's own history once it is old. Nothing here touches a ticket, a memory or a mark."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from dawnpost.state.sql import Sql, among

_NAMES = "(SELECT value FROM json_each(?2))"
_ACROSS_ZONES = timedelta(days=1)


async def prune_runs(sql: Sql, before: datetime, jobs: Iterable[str]) -> None:
    """Deletes old runs and their messages.

    Each of `jobs` keeps its last run, and the last that posted, to compare the next with.
    """
    unsent = "SELECT run FROM outbox WHERE status IN ('held', 'pending') AND run IS NOT NULL"
    query = f"""DELETE FROM runs WHERE status NOT IN ('queued', 'running') AND finished_at < ?1 AND id NOT IN ({unsent})
        AND id NOT IN (SELECT max(id) FROM runs WHERE job IN {_NAMES} GROUP BY job, status = 'ok')"""
    await sql.rows(query, before, among(jobs))
    messages = "DELETE FROM outbox WHERE run IS NULL AND status NOT IN ('held', 'pending') AND created_at < ?"
    await sql.rows(messages, before)
    removed = f"DELETE FROM job_states WHERE name GLOB '*#*' AND cursor < ?1 AND name NOT IN {_NAMES}"
    await sql.rows(removed, before, among(jobs))


async def prune_candidates(sql: Sql, before: datetime, sources: Iterable[str], now: datetime) -> None:
    """Deletes the candidates that a source found, that nobody marked or added, and that none has listed since then."""
    await sql.rows(
        f"UPDATE sightings SET gone_at = ?1 WHERE gone_at IS NULL AND NOT (listed AND source IN {_NAMES})",
        now,
        among(sources),
    )
    gone = """SELECT id FROM candidates AS c WHERE status = 'candidate' AND ticket IS NULL AND NOT by_hand
        AND EXISTS (SELECT 1 FROM sightings WHERE candidate = c.id AND source = c.source)
        AND NOT EXISTS (SELECT 1 FROM sightings WHERE candidate = c.id AND (gone_at IS NULL OR gone_at >= ?1))"""
    # Some feeds use a GUID again for another entry, which must not be taken for old news.
    remember = f"""REPLACE INTO pruned_aliases SELECT alias, audience, ?2 FROM candidate_aliases
        WHERE candidate IN ({gone}) AND alias NOT LIKE 'guid:%'"""
    await sql.rows(remember, before, now.date())
    await sql.rows(f"DELETE FROM candidates WHERE id IN ({gone})", before)
    await sql.rows("UPDATE candidate_changes SET noted_at = ? WHERE noted_at IS NULL", now)
    await sql.rows("DELETE FROM candidate_changes WHERE noted_at < ?", before)


async def prune_sources(sql: Sql, before: datetime, sources: Iterable[str]) -> None:
    """Deletes what is left of removed sources, and past events whose end no whole read has shown."""
    await sql.rows(f"DELETE FROM snapshots WHERE checked_at < ?1 AND name NOT IN {_NAMES}", before, among(sources))
    for table in ("facts", "event_listings"):
        await sql.rows(f"DELETE FROM {table} WHERE source NOT IN (SELECT name FROM snapshots)")
    # An identity begins with the event's start.
    await sql.rows("DELETE FROM event_listings WHERE since < ? AND identity < ?", before, before.date())


async def prune_lapsed(sql: Sql, before: datetime) -> None:
    await sql.rows("DELETE FROM snoozes WHERE until < ?", before)
    await sql.rows("DELETE FROM settings_changes WHERE at < ?", before)
    await sql.rows("DELETE FROM import_undos WHERE at < ?", before)
    await sql.rows("DELETE FROM due_notices WHERE due < ?", before)
    await sql.rows("DELETE FROM absences WHERE last < ?", before.date() - _ACROSS_ZONES)
    await sql.rows("DELETE FROM standups WHERE day < ?", before.date() - _ACROSS_ZONES)


async def prune_tallies(sql: Sql, before: datetime) -> None:
    """Deletes old spending and pruned aliases. These rows are so small that they are kept for years."""
    for table in ("spend", "pruned_aliases"):
        await sql.rows(f"DELETE FROM {table} WHERE day < ?", before.date())
