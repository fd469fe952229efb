"""How each source last answered, and the facts of its last good answer."""

import asyncio
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime, timedelta
from hashlib import sha256
from typing import Any, Generic, Literal, TypeVar

from msgspec import Struct
from msgspec.structs import asdict, replace

from dawnpost.core import codec
from dawnpost.core.errors import Phrase
from dawnpost.core.facts import Deadline, Event, Harvest, LoggedError, Task, Tile
from dawnpost.core.github import Issue, Pull
from dawnpost.core.time import When
from dawnpost.state.sql import Sql, among

FactT = TypeVar("FactT", covariant=True)
RecordT = TypeVar("RecordT")

_OF_KIND = """SELECT source, fact, audience FROM facts INDEXED BY facts_time
    WHERE kind = ? AND audience IN (0, ?) AND source IN (SELECT value FROM json_each(?))"""
_KINDS: dict[type, str] = {Event: "event", Deadline: "deadline", Task: "task", Tile: "tile", LoggedError: "error"}
_KINDS |= {Pull: "pull", Issue: "issue"}
_STILL_OPEN = datetime(9999, 1, 1, tzinfo=UTC)
EVER = datetime(1900, 1, 1, tzinfo=UTC), datetime(9999, 2, 1, tzinfo=UTC)
"""For `items`: the closed ones and the open ones."""
_NEAR = "AND ends_at >= ? AND starts_at <= ?"
_AT_ONCE = 300
_MARGIN = timedelta(hours=14)
"""A whole day is stored as if in UTC, so a little more than a period is read. The caller trims it in its zone."""
_NO_END = "AND substr(starts_at, 11) = substr(ends_at, 11) AND json_extract(CAST(fact AS TEXT), '$.end') IS NULL"
"""The first test needs only the index: what has no end has no length, or is a whole day."""


class Snapshot(Struct, frozen=True, kw_only=True):
    name: str
    status: Literal["ok", "partial", "failed"]
    problems: list[Phrase] = []
    checked_at: datetime
    """When its latest read began."""
    as_of: datetime | None = None
    """When the stored facts were true; None when it has never been read."""
    dated: bool = False
    """The source gave `as_of` itself, so reading the same facts again does not renew it."""
    first_day: date | None = None
    last_day: date | None = None
    fingerprint: str = ""
    """Of the settings under which it was last read well."""
    audience: int

    def covers(self, day: date) -> bool:
        return self.first_day is not None and self.last_day is not None and self.first_day <= day <= self.last_day


class Sourced(Struct, Generic[FactT], frozen=True):
    """A fact with its origin."""

    source: str
    fact: FactT
    audience: int


async def of(sql: Sql, names: Iterable[str]) -> dict[str, Snapshot]:
    query = f"""SELECT {", ".join(Snapshot.__struct_fields__)} FROM snapshots
        WHERE name IN (SELECT value FROM json_each(?))"""
    return {snapshot.name: snapshot for snapshot in await sql.readable(Snapshot, query, among(names))}


async def memo(sql: Sql, name: str) -> dict[str, Any]:
    return await sql.value("SELECT memo FROM snapshots WHERE name = ?", name) or {}


async def save(sql: Sql, snapshot: Snapshot, harvest: Harvest | None = None) -> None:
    """Stores a source's snapshot and facts. Without a harvest, the facts of the last good one stay."""
    name, audience = snapshot.name, snapshot.audience
    kept = harvest.memo if harvest else await memo(sql, name)
    await sql.insert("snapshots", asdict(snapshot) | {"memo": kept}, replace=True)
    query = "UPDATE facts SET audience = ?2 WHERE source = ?1 AND audience != ?2 AND kind != 'task'"
    await sql.rows(query, name, audience)
    if harvest is None:
        return
    await sql.rows("DELETE FROM facts WHERE source = ? AND kind != 'event'", name)
    await _save_events(sql, name, audience, harvest.events)
    rows = [
        *(("deadline", each.due.start(UTC), each.due.end(UTC), each) for each in harvest.deadlines),
        *(("task", snapshot.checked_at, snapshot.checked_at, each) for each in harvest.tasks),
        *(("tile", snapshot.checked_at, snapshot.checked_at, each) for each in harvest.tiles),
        *(("error", each.at, each.at, each) for each in harvest.errors),
        *(("pull", each.merged_at or _STILL_OPEN, each.opened_at, each) for each in harvest.pulls),
        *(("issue", each.closed_at or _STILL_OPEN, each.opened_at, each) for each in harvest.issues),
    ]
    if harvest.account:
        await sql.rows(
            "INSERT INTO facts VALUES (?1, 'account', ?2, ?2, ?3, ?4)",
            name,
            snapshot.checked_at,
            {"login": harvest.account},
            audience,
        )
    await sql.many("INSERT INTO facts VALUES (?, ?, ?, ?, ?, ?)", ((name, *row, audience) for row in rows))


async def _save_events(sql: Sql, source: str, audience: int, listed: Sequence[Event]) -> None:
    """Writes only the events that changed, a few at a time. A year has many, and clicks are answered meanwhile."""
    stored: dict[bytes, list[int]] = {}
    query = """SELECT rowid, fact FROM facts INDEXED BY facts_source
        WHERE source = ? AND kind = 'event' AND rowid > ? ORDER BY rowid LIMIT ?"""
    after = 0
    while rows := await sql.rows(query, source, after, _AT_ONCE):
        for after, fact in rows:
            stored.setdefault(sha256(fact).digest(), []).append(after)
    for start in range(0, len(listed), _AT_ONCE):
        fresh = []
        for event in listed[start : start + _AT_ONCE]:
            if same := stored.get(sha256(codec.encode(event)).digest()):
                same.pop()
            else:
                fresh.append((source, event.start.start(UTC), (event.end or event.start).end(UTC), event, audience))
        await sql.many("INSERT INTO facts VALUES (?, 'event', ?, ?, ?, ?)", fresh)
        await asyncio.sleep(0)
    gone = [row for same in stored.values() for row in same]
    await sql.rows("DELETE FROM facts WHERE rowid IN (SELECT value FROM json_each(?))", among(gone))


async def forget(sql: Sql, name: str) -> None:
    await sql.rows("DELETE FROM snapshots WHERE name = ?", name)
    await sql.rows("DELETE FROM facts WHERE source = ?", name)


async def make_private(sql: Sql, name: str, user: int) -> None:
    """Makes a shared source private, with the candidates that it alone has found."""
    own = """SELECT id FROM candidates WHERE source = ?1 AND audience = 0
        AND NOT EXISTS (SELECT 1 FROM sightings WHERE candidate = id AND sightings.source != ?1)"""
    await sql.rows(f"UPDATE OR REPLACE candidate_aliases SET audience = ?2 WHERE candidate IN ({own})", name, user)
    await sql.rows(f"UPDATE candidates SET audience = ?2 WHERE id IN ({own})", name, user)


async def make_shared(sql: Sql, name: str, user: int) -> None:
    """Gives the desk the candidates that a private source lists now, so that they are not found a second time.

    One that the user follows or has made a ticket of stays theirs, and so does one that the desk has already.
    """
    query = """SELECT id FROM candidates JOIN sightings ON candidate = id AND sightings.source = ?1 AND listed
        WHERE candidates.source = ?1 AND audience = ?2 AND ticket IS NULL AND status IN ('candidate', 'dismissed')
        AND NOT EXISTS (SELECT 1 FROM sightings WHERE candidate = id AND source != ?1)
        AND NOT EXISTS (SELECT 1 FROM candidate_aliases AS own JOIN candidate_aliases AS other USING (alias)
            WHERE own.candidate = id AND other.audience = 0)"""
    ids = await sql.rows(query, name, user)
    await sql.many("UPDATE candidate_aliases SET audience = 0 WHERE candidate = ?", map(tuple, ids))
    await sql.many("UPDATE candidates SET audience = 0 WHERE id = ?", map(tuple, ids))


async def tasks(sql: Sql, viewer: int, sources: list[str]) -> list[Sourced[Task]]:
    return await _facts(sql, Task, viewer, sources, "ORDER BY rowid")


async def give_tasks(sql: Sql, source: str, audience: int) -> None:
    """Sets who sees a source's tasks, which `save` leaves to its caller."""
    query = "UPDATE facts SET audience = ?2 WHERE source = ?1 AND kind = 'task' AND audience != ?2"
    await sql.rows(query, source, audience)


async def account(sql: Sql, source: str) -> str:
    """The login that the source was last read as, if it has one."""
    fact = await sql.value("SELECT fact FROM facts WHERE source = ? AND kind = 'account'", source)
    return str(fact["login"]) if fact else ""


async def items(
    sql: Sql, kind: type[RecordT], viewer: int, sources: list[str], closed: tuple[datetime, datetime] | None
) -> list[Sourced[RecordT]]:
    """The pull requests or issues that are open, or else were closed in that time, the earliest first.

    Their rows start when they were closed, and end when they were opened.
    """
    span = closed or (_STILL_OPEN, _STILL_OPEN + _MARGIN)
    return await _facts(
        sql, kind, viewer, sources, "AND starts_at >= ? AND starts_at < ? ORDER BY starts_at, ends_at", *span
    )


async def tiles(sql: Sql, viewer: int, sources: list[str]) -> list[Sourced[Tile]]:
    return await _facts(sql, Tile, viewer, sources, "ORDER BY source, rowid")


async def errors(sql: Sql, viewer: int, sources: list[str], since: datetime) -> list[Sourced[LoggedError]]:
    return await _facts(sql, LoggedError, viewer, sources, "AND starts_at > ? ORDER BY starts_at, rowid", since)


async def events(sql: Sql, viewer: int, sources: list[str], start: datetime, end: datetime) -> list[Sourced[Event]]:
    return await _facts(sql, Event, viewer, sources, _NEAR, start - _MARGIN, end + _MARGIN)


class Title(Struct, frozen=True):
    """The coming events of one source that share a title."""

    source: str
    title: str
    private: bool
    first: When
    count: int


async def titles(sql: Sql, viewer: int, sources: list[str], start: datetime) -> list[Title]:
    """The titles of the events from about `start` on, soonest first. No event is decoded."""
    query = """SELECT source, json_extract(text, '$.title') AS title, json_extract(text, '$.private') IS 1 AS private,
            min(starts_at) AS soonest, json_extract(text, '$.start') AS first, count(*) AS count
        FROM (SELECT source, starts_at, CAST(fact AS TEXT) AS text FROM facts INDEXED BY facts_time
            WHERE kind = 'event' AND audience IN (0, ?) AND source IN (SELECT value FROM json_each(?)) AND ends_at >= ?)
        GROUP BY source, title, private ORDER BY soonest"""
    return await sql.all(Title, query, viewer, among(sources), start)


async def instants(sql: Sql, viewer: int, sources: list[str], start: datetime, end: datetime) -> list[Sourced[Event]]:
    """The events with no end, among which are a calendar's deadlines."""
    return await _facts(sql, Event, viewer, sources, f"{_NEAR} {_NO_END}", start - _MARGIN, end + _MARGIN)


async def deadlines(
    sql: Sql, viewer: int, sources: list[str], start: datetime, end: datetime
) -> list[Sourced[Deadline]]:
    return await _facts(sql, Deadline, viewer, sources, _NEAR, start - _MARGIN, end + _MARGIN)


async def _facts(
    sql: Sql, record: type[RecordT], viewer: int, sources: list[str], rest: str, *values: object
) -> list[Sourced[RecordT]]:
    rows = await sql.rows(f"{_OF_KIND} {rest}", _KINDS[record], viewer, among(sources), *values)
    return [Sourced(source, sql.decode(fact, record), audience) for source, fact, audience in rows]


# When each event was listed, so that any reader's last briefing can be compared with now.


KEPT = timedelta(days=35)


class Listing(Struct, frozen=True):
    source: str
    fact: Event
    since: datetime
    until: datetime | None
    audience: int


async def record_listings(
    sql: Sql, source: str, audience: int, harvest: Harvest, now: datetime, watched_until: date, seen_until: date | None
) -> None:
    """Records which events a source lists up to `watched_until`, and which of those were put off past that day.

    A missing event has ended if its key is there, or if the read was whole as far as its day. One that was only left
    out is forgotten, since nothing became of it.
    """
    await _forget_left_out(sql, source, harvest.left_out)
    query = """SELECT identity, json_extract(CAST(fact AS TEXT), '$.key') FROM event_listings
        WHERE source = ? AND until IS NULL"""
    before: dict[str, str] = {row[0]: row[1] for row in await sql.rows(query, source)}
    keys = Counter(event.key for event in harvest.events if event.key)
    followed = {key for key in before.values() if keys[key] == 1}
    listed = {
        identity: event
        for event in harvest.events
        if (identity := f"{event.start.iso()} {event.private:d} {event.title}") in before
        or event.start.day(UTC) <= watched_until
        or event.key in followed
    }
    last = seen_until.isoformat() if seen_until else ""
    ended = (name for name, key in before.items() if name not in listed and (name[:10] <= last or key in keys))
    end = "UPDATE event_listings SET until = ? WHERE source = ? AND until IS NULL AND identity = ?"
    await sql.many(end, ((now, source, identity) for identity in ended))
    begun = (
        (source, identity, replace(event, join_url="", attendees=(), description=""), now, audience)
        for identity, event in listed.items()
        if identity not in before
    )
    await sql.many("INSERT INTO event_listings VALUES (?, ?, ?, ?, NULL, ?)", begun)
    await sql.rows("DELETE FROM event_listings WHERE source = ? AND until < ?", source, now - KEPT)


async def _forget_left_out(sql: Sql, source: str, left_out: Sequence[Event]) -> None:
    if left_out:
        query = """DELETE FROM event_listings WHERE source = ? AND (identity IN (SELECT value FROM json_each(?))
            OR json_extract(CAST(fact AS TEXT), '$.key') IN (SELECT value FROM json_each(?)))"""
        identities = (f"{each.start.iso()} {private} {each.title}" for each in left_out for private in (0, 1))
        await sql.rows(query, source, among(identities), among(each.key for each in left_out))


async def listings_ended_since(sql: Sql, viewer: int, sources: Sequence[str], moment: datetime) -> list[Listing]:
    """The listings that stood at that moment, and no longer do."""
    query = """SELECT * FROM event_listings WHERE source IN (SELECT value FROM json_each(?1))
        AND until > ?2 AND since <= ?2 AND audience IN (0, ?3)"""
    return await sql.all(Listing, query, among(sources), moment, viewer)


async def standing_listings(sql: Sql, viewer: int, source: str) -> list[Listing]:
    query = "SELECT * FROM event_listings WHERE source = ? AND until IS NULL AND audience IN (0, ?)"
    return await sql.all(Listing, query, source, viewer)


async def forget_listings(sql: Sql, source: str) -> None:
    await sql.rows("DELETE FROM event_listings WHERE source = ?", source)
