"""How the reader's systems are doing: status tiles, and errors from logs and from the bot itself."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import get_args

from msgspec import Struct
from msgspec.structs import asdict

from dawnpost.core.emails import without_emails
from dawnpost.core.facts import LoggedError, Tile, TileState
from dawnpost.desk.desk import Desk
from dawnpost.desk.sources import sources
from dawnpost.state import incidents, snapshots, webhooks
from dawnpost.state.snapshots import Snapshot

OWN_NAME = "dawnpost"
_OWN_KINDS = ("gateway", "interaction")


class ShownTile(Tile, frozen=True, kw_only=True, omit_defaults=True):
    """A tile with its origin."""

    source: str
    as_of: datetime | None = None
    """Given only when it is stale."""


class ErrorGroup(Struct, frozen=True):
    source: str
    text: str
    """That of the latest."""
    count: int


async def tiles(desk: Desk, viewer: int, states: Sequence[Snapshot]) -> list[ShownTile]:
    """The status tiles of these sources and of the webhooks, the worst first."""
    by_name = {state.name: state for state in states}

    def as_of(name: str) -> datetime | None:
        return by_name[name].as_of if sources.is_stale(desk, by_name[name]) else None

    stored = await snapshots.tiles(desk.db.read, viewer, list(by_name))
    found = [ShownTile(**asdict(each.fact), source=each.source, as_of=as_of(each.source)) for each in stored]
    found += await published(desk, viewer)
    return sorted(found, key=lambda tile: get_args(TileState).index(tile.state))


async def published(desk: Desk, viewer: int) -> list[ShownTile]:
    """The status tiles that the webhooks last reported."""
    listener = desk.settings.listener
    lasts = {each.name: timedelta(hours=each.stale_after_hours) for each in listener.webhooks} if listener else {}
    return [
        ShownTile(
            **asdict(each.tile),
            source=f"webhook:{each.webhook}",
            as_of=each.at if each.at + lasts[each.webhook] <= desk.now() else None,
        )
        for each in (await webhooks.published(desk.db.read, viewer, lasts) if lasts else ())
    ]


async def errors(desk: Desk, viewer: int, since: datetime, until: datetime | None = None) -> list[ErrorGroup]:
    """The errors of the sources and of the desk itself since then, grouped, the most frequent first."""
    sql = desk.db.read
    found = [
        (each.source, each.fact) for each in await snapshots.errors(sql, viewer, sources.names(desk, viewer), since)
    ]
    found += [
        (OWN_NAME, LoggedError(text=desk.texts.plain_phrase(each.detail), at=each.at))
        for each in await incidents.since(sql, viewer, since, incidents.KEPT)
        if each.kind in _OWN_KINDS
    ]
    groups: dict[tuple[str, str], ErrorGroup] = {}
    for source, error in found:
        if until and error.at >= until:
            continue
        text = without_emails(error.text)
        key = source, error.group or text
        groups[key] = ErrorGroup(source, text, error.count + (groups[key].count if key in groups else 0))
    return sorted(groups.values(), key=lambda group: -group.count)
