"""The FreshnessGuard: reads again the sources that are too old for the question, and says how fresh a fact is."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta

from dawnpost.agent.context.naming import Named
from dawnpost.core.assistant.evidence import Freshness
from dawnpost.core.settings import Source
from dawnpost.desk.desk import Desk
from dawnpost.desk.sources import sources
from dawnpost.state import snapshots
from dawnpost.state.snapshots import Snapshot

LIVE = timedelta(minutes=2)


async def guard(desk: Desk, viewer: int, named: Named, *, live: bool) -> None:
    """Read again the sources that the question needs. One that is only searched is never needed live."""
    if named.has("candidates", "github", "merged", "systems", "sources", "failed", "plan"):
        await refresh(desk, sources.visible(desk, viewer), live=live)
    elif named.has("agenda", "deadlines", "free", "overdue", "when") or (named.periods and not named.tickets):
        await refresh(desk, sources.timed(desk, viewer), live=live)
    elif named.words and not named.tickets:
        await refresh(desk, sources.visible(desk, viewer))


async def refresh(desk: Desk, needed: Sequence[Source], *, live: bool = False) -> None:
    """Read again the needed sources whose snapshots are too old.

    A source that does not answer in time keeps its last snapshot, which `of_source` then labels.
    """
    stored = await snapshots.of(desk.db.read, [source.name for source in needed])
    allowed = LIVE if live else _period(desk)
    fresh = {name for name, state in stored.items() if timedelta(0) <= desk.now() - state.checked_at <= allowed}
    if old := [source for source in needed if source.name not in fresh]:
        with suppress(TimeoutError):
            async with asyncio.timeout(desk.settings.assistant.refresh_timeout_seconds):
                await sources.refresh(desk, old)


def of_source(desk: Desk, state: Snapshot) -> Freshness:
    if state.as_of is None:
        return "unknown"
    # The background refresh may be a little late without anything being wrong.
    if sources.is_stale(desk, state) or desk.now() - state.checked_at > _period(desk) + LIVE:
        return "stale"
    return "live" if desk.now() - state.as_of <= LIVE else "today"


def of_moment(desk: Desk, moment: datetime | None) -> Freshness:
    """The freshness of something that was said or made once, and is not read again."""
    if moment is None:
        return "unknown"
    return "today" if desk.day_of(moment) == desk.today() else "stale"


def _period(desk: Desk) -> timedelta:
    return timedelta(minutes=desk.settings.refresh_minutes)
