"""Candidates, the aliases that identify them, each source's view of them, and their changes."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta

from msgspec import Struct
from msgspec.structs import astuple, replace

from dawnpost.core.candidates import Candidate, DeliveryCursor, Sighting, Status
from dawnpost.state.sql import Sql, among

_VISIBLE = "SELECT * FROM candidates WHERE audience IN (0, ?1)"
_OPEN = "status IN ('candidate', 'watch')"
_UNDECIDED = "status = 'candidate' AND NOT imported"
WAIT = timedelta(days=7, hours=12)
"""A week, and enough more that a briefing at the same hour a week later is always within it."""


class Revision(Struct, frozen=True):
    """One source's view of a candidate as a recipient was last told it, and as it is now."""

    candidate: int
    before: dict[str, str]
    after: dict[str, str]


async def add(sql: Sql, candidates: Sequence[Candidate]) -> list[Candidate]:
    """Stores new candidates and returns them with their ids."""
    last = await sql.value("SELECT seq FROM sqlite_sequence WHERE name = 'candidates'") or 0
    added = [replace(candidate, id=number) for number, candidate in enumerate(candidates, last + 1)]
    columns = Candidate.__struct_fields__
    query = f"INSERT INTO candidates ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
    await sql.many(query, map(astuple, added))
    return added


async def update(sql: Sql, candidate_id: int, **changes: object) -> None:
    await sql.update("candidates", candidate_id, changes)


async def get(sql: Sql, viewer: int, candidate_id: int) -> Candidate | None:
    return await sql.one(Candidate, f"{_VISIBLE} AND id = ?2", viewer, candidate_id)


async def by_id(sql: Sql, viewer: int, ids: Iterable[int]) -> dict[int, Candidate]:
    query = f"{_VISIBLE} AND id IN (SELECT value FROM json_each(?2))"
    return {candidate.id: candidate for candidate in await sql.all(Candidate, query, viewer, among(ids))}


async def with_status(
    sql: Sql,
    viewer: int,
    status: Status | None,
    limit: int = -1,
    offset: int = 0,
    *,
    found: tuple[datetime, datetime] | None = None,
) -> list[Candidate]:
    """The candidates with this status, or all of them, the latest found first. `found` is between when."""
    condition = "status = ?2" if status else "?2 IS NULL"
    condition += " AND found_at >= ?5 AND found_at < ?6" if found else ""
    query = f"{_VISIBLE} AND {condition} ORDER BY found_at DESC, id LIMIT ?3 OFFSET ?4"
    return await sql.all(Candidate, query, viewer, status, limit, offset, *(found or ()))


async def matching(sql: Sql, viewer: int, typed: str, limit: int) -> list[Candidate]:
    query = f"{_VISIBLE} AND (instr(lower(title), lower(?2)) OR id = ?2) ORDER BY id DESC LIMIT ?3"
    return await sql.all(Candidate, query, viewer, typed, limit)


async def count(sql: Sql, viewer: int, status: Status) -> int:
    query = "SELECT sum(count) FROM status_counts WHERE kind = 'candidates' AND status = ? AND audience IN (0, ?)"
    return int(await sql.value(query, status, viewer) or 0)


async def count_new(sql: Sql, viewer: int, after: int) -> int:
    """Counts the undecided candidates found after that id."""
    query = """SELECT count(*) FROM candidates
        WHERE status = 'candidate' AND id > ? AND audience IN (0, ?) AND NOT imported"""
    return int(await sql.value(query, after, viewer))


async def mark_imported(sql: Sql, statuses: Mapping[int, Status]) -> None:
    """Marks candidates as imported. Another bot has told the user of these, so they are never new."""
    await sql.many("UPDATE candidates SET imported = 1, status = ?2 WHERE id = ?1", statuses.items())


async def sighted_by(sql: Sql, sources: Iterable[str], ids: Iterable[int]) -> set[int]:
    query = """SELECT candidate FROM sightings
        WHERE candidate IN (SELECT value FROM json_each(?)) AND source IN (SELECT value FROM json_each(?))"""
    return {row[0] for row in await sql.rows(query, among(ids), among(sources))}


async def known_aliases(sql: Sql, audience: int, aliases: Iterable[str]) -> dict[str, int]:
    query = """SELECT alias, candidate FROM candidate_aliases
        WHERE audience = ? AND alias IN (SELECT value FROM json_each(?))"""
    return {row[0]: row[1] for row in await sql.rows(query, audience, among(aliases))}


async def add_aliases(sql: Sql, audience: int, aliases: Iterable[tuple[str, int]]) -> None:
    rows = ((alias, audience, candidate) for alias, candidate in aliases)
    await sql.many("REPLACE INTO candidate_aliases VALUES (?, ?, ?)", rows)


async def sightings(sql: Sql, source: str, ids: Iterable[int]) -> dict[int, Sighting]:
    query = "SELECT * FROM sightings WHERE source = ? AND candidate IN (SELECT value FROM json_each(?))"
    return {each.candidate: each for each in await sql.all(Sighting, query, source, among(ids))}


async def listed_by(sql: Sql, source: str) -> list[Sighting]:
    return await sql.all(Sighting, "SELECT * FROM sightings WHERE source = ? AND listed", source)


async def renew(sql: Sql, ids: Iterable[int]) -> None:
    """Makes new again those that took a pruned candidate's link, but are dated after it was pruned."""
    query = """UPDATE candidates SET imported = 0 WHERE id IN (SELECT value FROM json_each(?)) AND imported
        AND published > (SELECT max(day) FROM candidate_aliases JOIN pruned_aliases USING (alias, audience)
            WHERE candidate = candidates.id)"""
    await sql.rows(query, among(ids))


async def list_only(sql: Sql, source: str, listed: Iterable[Sighting]) -> None:
    """Records what the source lists now. What it listed before is remembered, in case it comes back."""
    await sql.rows("UPDATE sightings SET listed = 0 WHERE source = ? AND listed", source)
    rows = ((each.candidate, source, each.fields, each.published) for each in listed)
    await sql.many("REPLACE INTO sightings (candidate, source, fields, published, listed) VALUES (?, ?, ?, ?, 1)", rows)


async def record_change(sql: Sql, source: str, before: Sighting) -> None:
    await sql.insert(
        "candidate_changes", {"candidate": before.candidate, "source": source, "fields_before": before.fields}
    )


async def latest(sql: Sql) -> tuple[int, int]:
    """The highest candidate id and change number so far."""
    rows = await sql.rows("SELECT name, seq FROM sqlite_sequence WHERE name IN ('candidates', 'candidate_changes')")
    highest = {row["name"]: row["seq"] for row in rows}
    return highest.get("candidates", 0), highest.get("candidate_changes", 0)


async def new_between(sql: Sql, viewer: int, since: DeliveryCursor, until: DeliveryCursor) -> list[Candidate]:
    query = f"{_VISIBLE} AND id > ?2 AND id <= ?3 AND {_UNDECIDED}"
    return await sql.all(Candidate, query, viewer, since.candidate, until.candidate)


async def private_until(sql: Sql, viewer: int, until: DeliveryCursor) -> list[Candidate]:
    """The viewer's own undecided candidates, as far as a cursor reaches."""
    query = f"SELECT * FROM candidates WHERE audience = ?1 AND ?1 != 0 AND id <= ?2 AND {_UNDECIDED}"
    return await sql.all(Candidate, query, viewer, until.candidate)


async def waiting(sql: Sql, viewer: int, delivered: DeliveryCursor, now: datetime) -> list[Candidate]:
    """The undecided candidates that the recipient's messages of the last week only counted."""
    query = f"""SELECT candidates.* FROM waiting CROSS JOIN candidates ON id = candidate
        WHERE recipient = ? AND since > ? AND change IS NULL AND audience IN (0, ?) AND {_UNDECIDED}"""
    return await sql.all(Candidate, query, delivered.follows or delivered.recipient, now - WAIT, viewer)


async def revisions_between(sql: Sql, viewer: int, since: DeliveryCursor, until: DeliveryCursor) -> list[Revision]:
    """What changed between two cursors, and what earlier messages had no room to name."""
    # With min(), SQLite takes the group's other columns from the row that has the minimum.
    # CROSS JOIN keeps the few changes as the outer loop.
    query = f"""SELECT changes.candidate, fields_before AS before, fields AS after, min(changes.id)
        FROM (SELECT * FROM candidate_changes WHERE id > ?1
            UNION ALL SELECT candidate_changes.* FROM waiting CROSS JOIN candidate_changes USING (candidate)
            WHERE recipient = ?5 AND id > change) AS changes
        CROSS JOIN sightings ON sightings.candidate = changes.candidate AND sightings.source = changes.source
        CROSS JOIN candidates ON candidates.id = changes.candidate
        WHERE changes.id <= ?2 AND (changes.candidate <= ?3 OR status = 'watch') AND {_OPEN} AND audience IN (0, ?4)
        GROUP BY changes.candidate, changes.source"""
    recipient = since.follows or since.recipient
    return await sql.all(Revision, query, since.change, until.change, since.candidate, viewer, recipient)


async def still_listed(sql: Sql, viewer: int, sources: Iterable[str], delivered: DeliveryCursor) -> set[int]:
    """The candidates that a recipient was told of and that are watched or still listed."""
    query = f"""SELECT id FROM candidates WHERE status = 'watch' AND id <= ?1 AND audience IN (0, ?2)
        UNION SELECT id FROM sightings JOIN candidates ON id = candidate
        WHERE listed AND sightings.source IN (SELECT value FROM json_each(?3))
        AND id <= ?1 AND {_OPEN} AND audience IN (0, ?2)"""
    return {row[0] for row in await sql.rows(query, delivered.candidate, viewer, among(sources))}


# DeliveryCursor cursors: how far each recipient's delivered briefings reach.


async def cursor(sql: Sql, recipient: str) -> DeliveryCursor:
    return await sql.one(DeliveryCursor, "SELECT * FROM told WHERE recipient = ?", recipient) or DeliveryCursor(
        recipient
    )


async def hand_over(sql: Sql, old: str, new: str) -> None:
    """Starts a recipient that has had no delivery from where another stands."""
    query = "INSERT OR IGNORE INTO told SELECT ?, candidate, change, at FROM told WHERE recipient = ? RETURNING 1"
    if await sql.rows(query, new, old):
        await sql.rows(
            "REPLACE INTO waiting SELECT ?, candidate, since, change FROM waiting WHERE recipient = ?", new, old
        )


async def advance_cursor(sql: Sql, delivered: DeliveryCursor) -> None:
    """Moves a recipient's delivery cursor forward: never backwards, in whatever order briefings arrive.

    The news that the message left out waits, and what it showed waits no longer.
    """
    recipient, at = delivered.recipient, delivered.at
    own = await cursor(sql, recipient)
    inherits = bool(delivered.follows) and own.at is None
    before = await cursor(sql, delivered.follows) if inherits else own
    query = """INSERT INTO told VALUES (?, ?, ?, ?) ON CONFLICT (recipient) DO UPDATE
        SET candidate = max(candidate, excluded.candidate), change = max(change, excluded.change), at = excluded.at"""
    await sql.rows(query, recipient, delivered.candidate, delivered.change, at)
    if inherits:
        query = "REPLACE INTO waiting SELECT ?, candidate, since, change FROM waiting WHERE recipient = ?"
        await sql.rows(query, recipient, delivered.follows)
    if at is None:
        return
    wait = """INSERT OR IGNORE INTO waiting SELECT ?, id, ?, ? FROM candidates
        WHERE id IN (SELECT value FROM json_each(?))"""
    await sql.rows(wait, recipient, at, None, among(each for each in delivered.left_out if each > own.candidate))
    # One that was watched while it waited now waits with its change.
    settled = """DELETE FROM waiting WHERE recipient = ?
        AND (since <= ? OR candidate IN (SELECT value FROM json_each(?))
        OR change IS NULL AND candidate IN (SELECT value FROM json_each(?)))"""
    await sql.rows(settled, recipient, at - WAIT, among(delivered.shown), among(delivered.changes_left_out))
    if delivered.change >= own.change:
        await sql.rows(wait, recipient, at, before.change, among(delivered.changes_left_out))
