"""Decides when old history may be deleted, and deletes it."""

from datetime import datetime, timedelta

from msgspec import Struct

from dawnpost.desk.desk import Desk
from dawnpost.desk.jobs import jobs
from dawnpost.state import alerts, key_values, retention, sent_reminders

TALLIES_KEPT = timedelta(days=3 * 365)
LEAP = timedelta(days=7)
DOUBTED_FOR = timedelta(days=3)
"""A clock that leaps may be wrong, and by a clock that is years ahead everything is old."""

_KEY = "retention.clock"


class _Watched(Struct, frozen=True):
    at: datetime
    trusted_from: datetime | None = None


async def trusts_clock(desk: Desk) -> bool:
    """Whether the clock has gone long enough without a leap to be trusted.

    It records the time, so call it once a day.
    """
    now = desk.now()
    async with desk.db.transaction() as sql:
        last = await key_values.get(sql, _KEY, _Watched) or _Watched(now)
        trusted_from = now + DOUBTED_FOR if abs(now - last.at) > LEAP else last.trusted_from
        await key_values.put(sql, _KEY, _Watched(now, trusted_from))
    return trusted_from is None or trusted_from <= now


async def prune(desk: Desk) -> None:
    now, kept = desk.now(), timedelta(days=desk.settings.keep_days)
    sources = [source.name for source in desk.settings.sources]
    listed = [job.name for job in await jobs.listed(desk, None)]
    async with desk.db.transaction() as sql:
        await retention.prune_runs(sql, now - kept, listed)
        await retention.prune_candidates(sql, now - kept, sources, now)
        await retention.prune_sources(sql, now - kept, sources)
        await alerts.prune(sql, now - kept)
        await sent_reminders.prune(sql, now - timedelta(days=1))
        await retention.prune_lapsed(sql, now - kept)
        await retention.prune_tallies(sql, now - max(kept, TALLIES_KEPT))
