"""Puts a desk together from its settings."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

from dawnpost.core.errors import Refused
from dawnpost.core.settings import Settings
from dawnpost.core.time import Clock, system_clock
from dawnpost.desk.conversations import channels
from dawnpost.desk.desk import Desk, Plugins
from dawnpost.desk.integrations import plugins
from dawnpost.desk.jobs import renames
from dawnpost.desk.memory import memories
from dawnpost.desk.sources import added_sources
from dawnpost.plugins.kinds import Kinds
from dawnpost.plugins.third_party.catalog import ThirdParty
from dawnpost.state.database import open_database


def plugins_in(folder: Path) -> Plugins:
    """The built-in kinds, and those of installed plugins and of the files in `folder`."""
    third_party = ThirdParty(folder)

    def kinds(family: str, package: str) -> Kinds[Any]:
        def others() -> Mapping[str, Any]:
            return plugins.kinds(third_party, family)

        def stand_in(name: str) -> Any:
            return plugins.unavailable(family, name) if third_party.failures else None

        return Kinds(package, others, stand_in)

    return Plugins(
        sources=kinds("sources", "dawnpost.plugins.sources"),
        jobs=kinds("jobs", "dawnpost.cron.jobs"),
        checks=kinds("checks", "dawnpost.plugins.checks"),
        third_party=third_party,
    )


@asynccontextmanager
async def open_desk(settings: Settings, clock: Clock = system_clock) -> AsyncIterator[Desk]:
    async with open_database(settings.data_dir) as db:
        desk = Desk(settings, db, clock, plugins_in(settings.plugin_dir))
        await added_sources.load(desk)
        with suppress(Refused):  # A desk on a full disk can still be read.
            await renames.follow(desk)
        await memories.reread(desk)
        await channels.load(desk)
        yield desk
