"""Adding and removing sources with no file to edit."""

import re
from collections.abc import Collection, Mapping
from copy import copy
from itertools import count
from typing import Any, Literal
from urllib.parse import urlsplit

from msgspec import Struct
from msgspec.structs import replace

from dawnpost.core.errors import BadInput, Refused
from dawnpost.core.facts import Harvest
from dawnpost.core.people import DESK, Actor
from dawnpost.core.settings import Source
from dawnpost.core.settings.entries import NAME_LIMIT, AddedSource, shown_name
from dawnpost.desk.desk import Desk
from dawnpost.desk.sources import sources
from dawnpost.desk.sources.added_sources import load, read, unused_name
from dawnpost.plugins.sources.github import repository_name
from dawnpost.plugins.web import is_web_address
from dawnpost.state import added_sources
from dawnpost.state.added_sources import Added
from dawnpost.state.snapshots import Snapshot

Kind = Literal["feed", "repository", "calendar"]
KINDS: tuple[Kind, ...] = ("feed", "repository", "calendar")
MOST_EACH = 25
ADDRESS_LIMIT = 2000


class Draft(Struct, frozen=True, kw_only=True):
    kind: Kind
    address: str
    name: str = ""
    private: bool | None = None
    """None is private for a calendar, and shared for the rest."""


class Tried(Struct, frozen=True):
    source: AddedSource
    state: Snapshot
    harvest: Harvest


async def plan(desk: Desk, actor: Actor, draft: Draft) -> AddedSource:
    """The source that a draft would add, without reading it. Raises when that is not allowed."""
    keys = _keys(actor, draft)
    rows = await added_sources.every(desk.db.read)
    name = " ".join(draft.name.split()) or free_name(stem_of(keys), _names_seen(desk, actor.id, rows))
    source = read(desk, name, keys)
    check_room(desk, source, rows)
    return source


async def add(desk: Desk, actor: Actor, draft: Draft) -> Tried:
    """Add a source. It is read first, and nothing is saved when that fails."""
    source = await plan(desk, actor, draft)
    [(state, harvest)] = await sources.read_once(desk, [source], sources.stored_days(desk))
    if state.status == "failed":
        raise Refused("sources.not_added", problem=state.problems[0])
    async with desk.db.transaction() as sql:
        rows, stored = await added_sources.every(sql), copy(source)
        check_room(desk, source, rows)
        stored.name = unused_name(desk, source.name, rows)
        await added_sources.add(sql, Added(stored.name, _keys(actor, draft), actor.id, source.audience))
        await sources.forget(sql, stored.name)
        await sources.store(desk, sql, stored, replace(state, name=stored.name), harvest)
    await load(desk)
    return Tried(source, state, harvest)


def handle(source: Source) -> str:
    """A short id for the source, to put in a button. An old button cannot remove a new source of the same name."""
    return sources.fingerprint(source)[:16]


def may_remove(actor: Actor, source: Source) -> bool:
    return isinstance(source, AddedSource) and (actor.is_owner or source.added_by == actor.id)


async def remove(desk: Desk, actor: Actor, name: str) -> Source:
    await load(desk)
    found = [each for each in sources.visible(desk, actor.id) if name.strip() in (each.label, handle(each))]
    if not found:
        raise Refused("sources.not_found")
    if sum(may_remove(actor, each) for each in found) > 1:
        raise Refused("sources.two_named", name=found[0].label)
    source = max(found, key=lambda each: may_remove(actor, each))
    if not may_remove(actor, source):
        raise Refused("sources.not_yours" if isinstance(source, AddedSource) else "sources.in_file", name=source.label)
    async with desk.db.transaction() as sql:
        await added_sources.remove(sql, source.name)
        await sources.forget(sql, source.name)
    await load(desk)
    return source


def _keys(actor: Actor, draft: Draft) -> dict[str, Any]:
    typed = draft.address.strip().strip("<>")
    keys: dict[str, Any] = {"added_by": actor.id, "owner": actor.id}
    if draft.kind == "calendar" if draft.private is None else draft.private:
        keys["private_to"] = actor.id
    if len(typed) > ADDRESS_LIMIT:
        raise BadInput("sources.bad_address", limit=ADDRESS_LIMIT)
    if draft.kind == "repository":
        try:
            path = typed.split("://")[-1].removeprefix("www.").removeprefix("github.com/")
            return keys | {"kind": "github", "releases": [repository_name(path)]}
        except BadInput:  # Its phrase would repeat what was pasted, which may be a secret address.
            raise BadInput("sources.bad_repository") from None
    return keys | {"kind": draft.kind, "url": address(typed)}


def address(typed: str) -> str:
    """A web address as people paste it: in angle brackets, with no scheme, or as `webcal://`."""
    url = re.sub("(?i)^webcals?://", "https://", typed.strip("<>"))
    url = url if "://" in url else f"https://{url}"
    if not is_web_address(url) or len(url.split()) > 1:
        raise BadInput("sources.bad_address", limit=ADDRESS_LIMIT)
    return url


def stem_of(table: Mapping[str, Any]) -> str:
    """What to call an entry that was given no name: its site, its repository or its kind."""
    url = str(table.get("url", ""))
    site = (urlsplit(url).hostname or "").removeprefix("www.") if "://" in url else ""
    repositories = (*table.get("releases", ()), *table.get("repositories", ()))
    return site or table.get("repo") or next(iter(repositories), "") or table.get("kind", "watch")


def free_name(stem: str, taken: Collection[str]) -> str:
    stem = " ".join("".join(" " if each in ":%|$" else each for each in stem).split())[: NAME_LIMIT - 4].strip()
    return next(name for number in count(1) if (name := stem if number == 1 else f"{stem} {number}") not in taken)


def _names_seen(desk: Desk, user: int, rows: list[Added]) -> set[str]:
    """The source names that the user can see.

    Only these count as taken, or a refusal or a numbered name would reveal someone else's private source.
    """
    stored = {shown_name(row.name) for row in rows if row.audience in (DESK, user)}
    return stored | {each.label for each in sources.visible(desk, user)}


def check_room(desk: Desk, source: AddedSource, rows: list[Added]) -> None:
    for other in sources.visible(desk, source.added_by):
        if (other.kind, other.options, other.audience) == (source.kind, source.options, source.audience):
            raise Refused("sources.already", name="" if other.private_to else other.label)
    if source.name in _names_seen(desk, source.added_by, rows):
        raise Refused("sources.name_taken", name=source.name)
    if sum(row.added_by == source.added_by for row in rows) >= MOST_EACH:
        raise Refused("sources.too_many", limit=MOST_EACH)
