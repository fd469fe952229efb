"""Puts a desk together from its settings."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from dawnpost.core.errors import Refused
from dawnpost.core.settings import Settings
from dawnpost.core.time import Clock, system_clock
from dawnpost.desk import people
from dawnpost.desk.conversations import channels
from dawnpost.desk.desk import Desk
from dawnpost.desk.jobs import renames
from dawnpost.desk.memory import memories
from dawnpost.desk.sources import added_sources
from dawnpost.settings import plugins_in
from dawnpost.settings_writer import SettingsWriter
from dawnpost.state.database import open_database


@asynccontextmanager
async def open_desk(settings: Settings, clock: Clock = system_clock) -> AsyncIterator[Desk]:
    async with open_database(settings.data_dir) as db:
        desk = Desk(settings, db, clock, plugins_in(settings.plugin_dir), SettingsWriter(settings))
        await added_sources.load(desk)
        with suppress(Refused):  # A desk on a full disk can still be read.
            await renames.follow(desk)
        await memories.reread(desk)
        await channels.load(desk)
        await people.compare_zones(desk)
        yield desk
