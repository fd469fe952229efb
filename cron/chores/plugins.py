"""Imports the plugins off the event loop, and keeps their failures in Health."""

import asyncio

from dawnpost.core.errors import Phrase
from dawnpost.desk.desk import Desk
from dawnpost.desk.today import health


async def work(desk: Desk) -> None:
    outside = desk.plugins.outside
    if not outside.loaded:
        await asyncio.to_thread(outside.load)
    failures = outside.failures
    await health.set_warning(desk, "plugins", Phrase.of("plugins.failures", failures=failures) if failures else None)
