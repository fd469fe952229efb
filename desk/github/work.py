"""The stored pull requests and issues, with the members whom each concerns."""

from collections.abc import Sequence
from datetime import datetime
from typing import Generic, TypeVar

from msgspec import Struct

from dawnpost.core.github import Issue, Pull
from dawnpost.core.settings import Source
from dawnpost.desk.desk import Desk
from dawnpost.desk.sources import logins, sources
from dawnpost.state import snapshots
from dawnpost.state.snapshots import Sourced

ItemT = TypeVar("ItemT", Pull, Issue)


class Work(Struct, Generic[ItemT], frozen=True):
    source: str
    fact: ItemT
    audience: int
    author: int | None
    """None for anyone who is not a member."""
    asked: tuple[int, ...]
    """The members who are asked to review it, or to whom it is assigned."""

    @property
    def people(self) -> tuple[int, ...]:
        """Those whose work it is. An issue is not its author's."""
        return (self.author, *self.asked) if self.author and isinstance(self.fact, Pull) else self.asked


def followed(desk: Desk, viewer: int) -> list[Source]:
    """The viewer's sources that read a team's repositories."""
    return [source for source in sources.visible(desk, viewer) if is_followed(source)]


def is_followed(source: Source) -> bool:
    return source.kind == "github" and bool(source.options.repositories)


async def open_pulls(desk: Desk, viewer: int) -> list[Work[Pull]]:
    """The open pull requests, the oldest first."""
    return await _stored(desk, viewer, Pull, None)


async def open_issues(desk: Desk, viewer: int) -> list[Work[Issue]]:
    """Those that are assigned or were changed lately, the oldest first."""
    return await _stored(desk, viewer, Issue, None)


async def merged(desk: Desk, viewer: int, start: datetime, end: datetime, by: int | None = None) -> list[Work[Pull]]:
    """What was merged from `start` until `end`, in that order. `by` is a member who wrote it."""
    return [each for each in await _stored(desk, viewer, Pull, (start, end)) if by in (None, each.author)]


async def _stored(
    desk: Desk, viewer: int, kind: type[ItemT], closed: tuple[datetime, datetime] | None
) -> list[Work[ItemT]]:
    names = [source.name for source in followed(desk, viewer)]
    return await with_people(desk, await snapshots.items(desk.db.read, kind, viewer, names, closed)) if names else []


async def with_people(desk: Desk, facts: Sequence[Sourced[ItemT]]) -> list[Work[ItemT]]:
    """The items with their members. Each comes once, although two sources may read one repository."""
    known: dict[str, logins.Logins] = {}
    found: dict[str, Work[ItemT]] = {}
    for each in facts:
        if each.source not in known and (source := sources.named(desk, each.source)):
            known[each.source] = await logins.of_source(desk, desk.db.read, source)
        fact, who = each.fact, known.get(each.source, logins.Logins())
        asked = who.members(fact.asked if isinstance(fact, Pull) else fact.assignees)
        if fact.key not in found or not (found[fact.key].author or found[fact.key].asked):
            found[fact.key] = Work(each.source, fact, each.audience, who.member(fact.author), asked)
    return list(found.values())
