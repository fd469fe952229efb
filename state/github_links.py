"""What has been done about each GitHub issue and merge, so that nothing is done twice. None of it is readable text."""

from collections.abc import Iterable
from datetime import datetime
from hashlib import blake2b

from msgspec import Struct

from dawnpost.core.github import Issue, Pull
from dawnpost.state import key_values
from dawnpost.state.sql import Sql, among


class Link(Struct, frozen=True, kw_only=True):
    """An issue's ticket, and the issue as that ticket last followed it."""

    ticket: int
    updated_at: datetime
    closed_at: datetime | None = None
    assignees: str = ""
    labels: tuple[str, ...] = ()
    """These two are digests."""


def digest(value: object) -> str:
    return blake2b(repr(value).encode(), digest_size=10).hexdigest()


def _issue_key(issue: Issue, audience: int) -> str:
    return f"github.issue.{digest((issue.key, audience))}"


async def of_issue(sql: Sql, issue: Issue, audience: int) -> Link | None:
    return await key_values.get(sql, _issue_key(issue, audience), Link)


async def save(sql: Sql, issue: Issue, audience: int, link: Link) -> None:
    await key_values.put(sql, _issue_key(issue, audience), link)


async def reached(sql: Sql, pull: Pull) -> list[int]:
    """The tickets that a merge has been attached to."""
    return await key_values.get(sql, f"github.merge.{digest(pull.key)}", list[int]) or []


async def save_reached(sql: Sql, pull: Pull, tickets: list[int]) -> None:
    await key_values.put(sql, f"github.merge.{digest(pull.key)}", tickets)


async def first_read(sql: Sql, repositories: list[str]) -> datetime | None:
    return await key_values.get(sql, f"github.since.{digest(repositories)}", datetime)


async def save_first_read(sql: Sql, repositories: list[str], at: datetime) -> None:
    await key_values.put(sql, f"github.since.{digest(repositories)}", at)


async def opened_by_webhooks(sql: Sql, viewer: int, webhooks: Iterable[str]) -> dict[str, int]:
    """The tickets that these webhooks opened, by their first line, which is the issue's address."""
    query = """SELECT substr(details, 1, instr(details || char(10), char(10)) - 1), id FROM tickets
        WHERE audience = ? AND EXISTS (SELECT 1 FROM ticket_events
            WHERE ticket = tickets.id AND kind = 'open' AND agent IN (SELECT value FROM json_each(?)))"""
    return {row[0]: row[1] for row in await sql.rows(query, viewer, among(webhooks)) if row[0]}
