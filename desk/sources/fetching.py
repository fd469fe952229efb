"""What the desk adds to a source's requests: its turn on a host that limits us, and the desk's GitHub token."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from dawnpost.core.people import DESK
from dawnpost.core.secrets import Secret
from dawnpost.core.settings import Source
from dawnpost.core.settings.entries import AddedSource
from dawnpost.desk.desk import Desk
from dawnpost.plugins.github.api import API_URL
from dawnpost.plugins.limits import Gate, Hosts, Pause
from dawnpost.plugins.sources.github import PublicOptions
from dawnpost.plugins.web import same_site
from dawnpost.state import key_values
from dawnpost.state.sql import Sql

PATIENCE = 10.0
"""How many seconds one read may wait for its host."""
REMEMBERED = timedelta(days=8)
"""A host counts as limiting for this long after its last pause, which spans the reads of a weekly job."""

_JUST_NOW = timedelta(seconds=30)
_KEY = "sources.limits"


class Turn(Struct, frozen=True):
    """How a source last fared with its host."""

    host: str
    asked_at: datetime | None
    """When a request of its own was last sent."""
    served_at: datetime | None
    """When it last used up its turn."""
    waiting: bool
    """It was turned away, and is owed a read."""
    refusals: int
    """How many of its reads in a row the host has refused."""
    noted_at: datetime


class _Stored(Struct):
    pauses: dict[str, Pause] = {}
    turns: dict[str, Turn] = {}


@dataclass
class Turns:
    """The hosts that limit us, and each source's turn, by the source's fingerprint."""

    hosts: Hosts
    last: dict[str, Turn] = field(default_factory=dict)

    def limited(self, source: str) -> Turn | None:
        turn = self.last.get(source)
        return turn if turn and turn.host in self.hosts.pauses else None

    def must_wait(self, source: str) -> bool:
        turn = self.limited(source)
        return bool(turn and self.hosts.left(turn.host))

    def is_owed(self, source: str) -> bool:
        """Whether it was turned away and may try again. Each refusal in a row doubles the time until then."""
        turn = self.limited(source)
        if not (turn and turn.waiting):
            return False
        rest = timedelta(seconds=30 << min(turn.refusals, 12))
        return not (turn.refusals and turn.asked_at) or turn.asked_at + rest <= self.hosts.now()

    def note(self, source: str, gate: Gate) -> None:
        """Notes how a read fared.

        A source that was refused keeps its place if another has just used up the host's allowance. Otherwise it goes
        to the back, so that an address that is always refused cannot hold up the rest.
        """
        now = self.hosts.now()
        turn = self.last.get(source) or Turn(gate.host, None, None, False, 0, now)
        if gate.asked:
            others = (each for name, each in self.last.items() if name != source and each.host == gate.host)
            crowded = any(not each.waiting and now - each.noted_at < _JUST_NOW for each in others)
            refusals = turn.refusals + 1 if gate.turned_away else 0
            turn = replace(
                turn, asked_at=now, refusals=refusals, served_at=turn.served_at if refusals and crowded else now
            )
        self.last[source] = replace(turn, host=gate.host, waiting=gate.turned_away, noted_at=now)

    def lines(self, sources: Sequence[tuple[str, Source]]) -> list[list[Source]]:
        """The sources in lines to be read one by one: those of a limiting host together, the longest waiting first."""

        def place(pair: tuple[str, Source]) -> tuple[float, int]:
            turn = self.limited(pair[0])
            return (turn.served_at.timestamp() if turn and turn.served_at else 0, -turn.refusals if turn else 0)

        lines: dict[str, list[Source]] = {}
        for name, source in sorted(sources, key=place):
            lines.setdefault(turn.host if (turn := self.limited(name)) else name, []).append(source)
        return list(lines.values())


class _Kept(list[Turns]):
    """The desk's one `Turns`."""


async def turns(desk: Desk, sql: Sql | None = None) -> Turns:
    """What this process knows, with what earlier ones and others have stored."""
    stored = await key_values.get(sql or desk.db.read, _KEY, _Stored) or _Stored()
    if not (kept := desk.kept(_Kept)):
        kept.append(Turns(Hosts(desk.now)))
    known, since = kept[0], desk.now() - REMEMBERED
    for host, pause in stored.pauses.items():
        known.hosts.note(host, pause)
    for name, turn in stored.turns.items():
        if name not in known.last or known.last[name].noted_at < turn.noted_at:
            known.last[name] = turn
    known.hosts.pauses = {host: pause for host, pause in known.hosts.pauses.items() if pause.until > since}
    known.last = {name: turn for name, turn in known.last.items() if turn.noted_at > since}
    return known


@asynccontextmanager
async def gate(desk: Desk, source: Source, fingerprint: str) -> AsyncIterator[Gate]:
    """The gate for one read of a source. What it learns of a limit is stored, to outlast the process."""
    known = await turns(desk)
    opened = Gate(known.hosts, min(PATIENCE, source.timeout_seconds / 2))
    yield opened
    if not opened.host:
        return
    known.note(fingerprint, opened)
    if known.limited(fingerprint):
        async with desk.db.transaction() as sql:
            await turns(desk, sql)
            limited = {name: turn for name, turn in known.last.items() if known.limited(name)}
            await key_values.put(sql, _KEY, _Stored(known.hosts.pauses, limited))


def options(desk: Desk, source: Source) -> Any:
    """The options to read a source with. A repository that a user added gets the desk's token, and must be public."""
    if isinstance(source, AddedSource) and source.kind == "github":
        return PublicOptions(releases=source.options.releases, token=_github_token(desk, source.added_by))
    return source.options


def _github_token(desk: Desk, user: int) -> Secret | None:
    """A token for github.com: never one that is for another server, or is in another user's private source."""
    settings = desk.settings
    holders = [(each.options, each.audience) for each in settings.sources if each.kind == "github"]
    holders += [(each.options, DESK) for each in settings.checks if each.kind == "github_ci"]
    usable: list[Secret | None] = []
    barred: list[Secret | None] = []
    for held, audience in holders:
        fits = same_site(API_URL, held.api_url or API_URL) and audience in (DESK, user)
        (usable if fits else barred).append(held.token)
    return next(filter(None, usable), None if settings.github_token in barred else settings.github_token)
