"""Loads the sources that users added, after which each is like one from the settings. Every command does this."""

import logging
from typing import Any

from msgspec.structs import replace

from dawnpost.core.errors import Problem
from dawnpost.core.secrets import Secret
from dawnpost.core.settings.sources import AddedSource
from dawnpost.desk import people
from dawnpost.desk.desk import Desk
from dawnpost.plugins.kinds import read_entry
from dawnpost.state import added_sources

log = logging.getLogger(__name__)


async def load(desk: Desk) -> None:
    """Brings the desk's settings up to date with the stored sources. A name in the settings file wins."""
    stored = await added_sources.every(desk.db.read)
    # Nobody else could see or remove the private source of someone who has left. Its address stays a secret.
    rows = [row for row in stored if await people.is_member(desk, row.audience)]
    settings = desk.common.settings
    from_file = [source for source in settings.sources if not isinstance(source, AddedSource)]
    taken, added = {source.name for source in from_file}, []
    for row in rows:
        try:
            added += [] if row.name in taken else [read(desk, row.name, row.keys)]
        except Problem:
            log.warning("the added source %s is no longer valid", row.name)
    urls = {Secret(row.keys["url"]) for row in stored if "url" in row.keys}.difference(settings.secrets)
    if (wanted := (*from_file, *added)) != settings.sources or urls:
        desk.reconfigure(replace(settings, sources=wanted, secrets=(*settings.secrets, *urls)))


def read(desk: Desk, name: str, keys: dict[str, Any]) -> AddedSource:
    table = {"name": name, **keys}
    return read_entry(table, AddedSource, desk.plugins.sources, where="/source add", base=desk.settings.path.parent)
