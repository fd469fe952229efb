"""Keeps the snapshots fresh between briefings, so that a click never has to wait for a source."""

from dawnpost.desk.desk import Desk
from dawnpost.desk.sources import added_sources, sources


async def work(desk: Desk) -> None:
    await added_sources.load(desk)  # Another process may have added one.
    await sources.refresh_stale(desk)
