"""Loads the sources that users added, after which each is like one from the settings. Every command does this."""

import logging
from collections.abc import Sequence
from itertools import count
from typing import Any

from msgspec.structs import replace

from dawnpost.core.errors import Problem
from dawnpost.core.people import DESK
from dawnpost.core.secrets import Secret
from dawnpost.core.settings.entries import AddedSource, shown_name
from dawnpost.core.tables import secrets_of
from dawnpost.desk import people
from dawnpost.desk.desk import Desk
from dawnpost.plugins.kinds import read_entry
from dawnpost.state import added_sources, snapshots
from dawnpost.state.added_sources import Added
from dawnpost.state.sql import Sql

log = logging.getLogger(__name__)


async def load(desk: Desk) -> None:
    """Brings the desk's settings up to date with the stored sources. A namesake in the settings file wins."""
    stored = await _make_way(desk, await added_sources.every(desk.db.read))
    # Nobody else could see or remove the private source of someone who has left. Its address stays a secret.
    rows = [row for row in stored if await people.is_member(desk, row.audience)]
    settings = desk.common.settings
    from_file = [source for source in settings.sources if not isinstance(source, AddedSource)]
    taken, added = {source.name for source in from_file}, []
    for row in rows:
        try:
            added += [] if row.name in taken else [_stored(desk, row)]
        except Problem:
            log.warning("the added source %s is no longer valid", row.name)
    urls = (Secret(row.keys["url"]) for row in stored if "url" in row.keys and "token" not in row.keys)
    secrets = {*urls, *secrets_of(added)}.difference(settings.secrets)
    if (wanted := (*from_file, *added)) != settings.sources or secrets:
        desk.reconfigure(replace(settings, sources=wanted, secrets=(*settings.secrets, *secrets)))


def unused_name(desk: Desk, name: str, rows: Sequence[Added]) -> str:
    """The name to store a source under. It is shown as `name`, whoever else has a source of that name."""
    taken = {each.name for each in desk.settings.sources} | {row.name for row in rows}
    return next(key for number in count(1) if (key := name if number == 1 else f"{name}|{number}") not in taken)


async def _make_way(desk: Desk, rows: list[Added]) -> list[Added]:
    """Renames a stored source whose name the settings have since given to someone else's private one."""
    from_file = {each.name: each.audience for each in desk.settings.sources if not isinstance(each, AddedSource)}
    for row in tuple(rows):
        if from_file.get(row.name, DESK) not in (DESK, row.audience):
            async with desk.db.transaction() as sql:
                await free_name(desk, sql, row.name)
                rows = await added_sources.every(sql)
    return rows


async def free_name(desk: Desk, sql: Sql, name: str) -> None:
    """Stores the source that has this name, if one does, under another. It is shown as before."""
    if await added_sources.exists(sql, name):
        await added_sources.rename(sql, name, unused_name(desk, name, await added_sources.every(sql)))
        await snapshots.forget(sql, name)
        await snapshots.forget_listings(sql, name)


def _stored(desk: Desk, row: Added) -> AddedSource:
    source = read(desk, shown_name(row.name), row.keys)
    source.name = row.name
    return source


def read(desk: Desk, name: str, keys: dict[str, Any]) -> AddedSource:
    table = {"name": name, **keys}
    return read_entry(table, AddedSource, desk.plugins.sources, where="/source add", base=desk.settings.path.parent)
