"""Puts a backup in the place of the desk's database.

What users stored goes back. What happened in Discord cannot, so the record of it is carried over from the replaced
database: the ids that were given out, the runs and their messages, alerts, stand-ups, the news that was told, and
the dashboard.
"""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from dawnpost.core.errors import Refused
from dawnpost.state import copies, key_values, renames, ticket_runs
from dawnpost.state.database import FILE_NAME, open_database
from dawnpost.state.disk import explained, run_lock
from dawnpost.state.sql import Sql, among

TYPED_IDS_SKIPPED, OTHER_IDS_SKIPPED = 1_000, 100_000
"""How far ids leap when the database that gave out the latest ones is lost. Those that people type stay short."""

_TYPED = ("tickets", "added_jobs", "memories")
_UNKNOWN_UNTIL = "restore.unknown_until"

_CARRIED = (
    # A job that was removed since keeps its history, but not a snooze whose time has passed.
    "DELETE FROM main.outbox WHERE status IN ('held', 'pending') OR run IS NULL",
    """DELETE FROM main.runs WHERE job IN (SELECT job FROM live.runs)
        OR (status IN ('queued', 'running') AND coalesce(slot, due_at) <= (SELECT now FROM moment))""",
    "DELETE FROM main.outbox WHERE run IS NULL",
    "REPLACE INTO main.runs SELECT * FROM live.runs",
    "REPLACE INTO main.outbox SELECT * FROM live.outbox",
    "REPLACE INTO main.outbox_parts SELECT * FROM live.outbox_parts",
    "REPLACE INTO main.live_messages SELECT * FROM live.live_messages",
    """INSERT INTO main.job_states SELECT * FROM live.job_states WHERE true
        ON CONFLICT (name) DO UPDATE SET schedule = excluded.schedule, cursor = excluded.cursor""",
    "REPLACE INTO main.due_notices SELECT * FROM live.due_notices",
    """REPLACE INTO main.marks SELECT * FROM live.marks WHERE key GLOB 'watch:*' OR key GLOB 'known.*'
        OR key GLOB 'heartbeat:*' OR key GLOB 'standup.roles:*' OR key GLOB 'github.since.*' OR key GLOB 'delivery.*'
        OR key = 'sources.limits'
        OR key IN ('dashboard.message', 'discord.commands', 'ping.outbox', 'desk.id', 'restore.unknown_until')""",
    """UPDATE main.tickets SET thread = later.thread FROM live.tickets AS later
        WHERE later.id = tickets.id AND later.thread IS NOT NULL""",
    "DELETE FROM main.wanted_threads WHERE ticket IN (SELECT id FROM main.tickets WHERE thread IS NOT NULL)",
    "UPDATE live.alerts SET ticket = NULL WHERE ticket NOT IN (SELECT id FROM main.tickets)",
    *(f"REPLACE INTO main.{table} SELECT * FROM live.{table}" for table in ("alerts", "alert_posts", "posted_alerts")),
    *(f"REPLACE INTO main.{table} SELECT * FROM live.{table}" for table in ("standups", "standup_turns")),
    # What sources have found since, and how much of it each recipient was told.
    "UPDATE live.candidates SET ticket = NULL WHERE ticket NOT IN (SELECT id FROM main.tickets)",
    """INSERT INTO main.candidates SELECT * FROM live.candidates
        WHERE id NOT IN (SELECT id FROM main.candidates) AND id IN (SELECT candidate FROM live.sightings)""",
    *(
        f"REPLACE INTO main.{table} SELECT * FROM live.{table} WHERE candidate IN (SELECT id FROM main.candidates)"
        for table in ("candidate_aliases", "sightings", "candidate_changes")
    ),
    "REPLACE INTO main.pruned_aliases SELECT * FROM live.pruned_aliases",
    "REPLACE INTO main.told SELECT * FROM live.told",
    "REPLACE INTO main.waiting SELECT * FROM live.waiting WHERE candidate IN (SELECT id FROM main.candidates)",
    "DELETE FROM main.event_listings WHERE source IN (SELECT name FROM live.snapshots)",
    "INSERT INTO main.event_listings SELECT * FROM live.event_listings",
    "DELETE FROM main.facts WHERE source IN (SELECT name FROM live.snapshots)",
    "INSERT INTO main.facts SELECT * FROM live.facts",
    "REPLACE INTO main.snapshots SELECT * FROM live.snapshots",
)


async def restore(
    backup: Path, data_dir: Path, now: datetime, amend: Callable[[Sql], Awaitable[None]], reminders: Collection[str]
) -> Path | None:
    """Put a backup in the database's place, and return where the replaced one was put, if there was one.

    `amend` changes it before anything can read it. `reminders` names the reminders of the settings.
    """
    live, kept = data_dir / FILE_NAME, data_dir / copies.FOLDER / f"before-restore-{now:%Y%m%d-%H%M%S-%f}.db"
    with explained(data_dir), TemporaryDirectory(prefix=copies.SCRATCH, dir=data_dir) as folder:
        prepared, later = Path(folder, FILE_NAME), Path(folder, "later", FILE_NAME)
        await asyncio.to_thread(copies.write, backup, prepared)
        async with open_database(prepared.parent):
            pass  # It is migrated, or refused as too new, before anything is set aside.
        others = await asyncio.to_thread(copies.listed, data_dir)
        had_one = await asyncio.to_thread(_set_aside, live, kept)
        counted = [path for path in (kept, *others) if await _continues(path, backup)]
        ids = {path: await _last_ids(path) for path in (backup, *counted)}
        latest = max(counted, key=lambda path: sum(ids[path].values()), default=None)
        readable = latest is not None and await _migrated(latest, later)
        async with copies.opened(prepared, "rw") as sql:
            await sql.rows("PRAGMA foreign_keys = ON")
            await sql.rows("PRAGMA secure_delete = ON")
            if readable:
                await _carry_over(sql, later, now)
            await sql.rows("BEGIN")
            lost = latest != kept or not live.exists()
            await _raise_ids(sql, list(ids.values()), leap=lost)
            if lost or not readable:
                await _assume_posted(sql, now, reminders)
            await ticket_runs.stop_all(sql, now)
            await amend(sql)
            await sql.rows("COMMIT")
        await asyncio.to_thread(copies.overwrite, prepared, live)
    return kept if had_one else None


async def name_last_message(sql: Sql, identity: str, due: datetime) -> None:
    """Give the message just added a nonce that can be worked out again.

    If a lost database may have sent it already, it is then looked for in Discord first.
    """
    unknown_until = await key_values.get(sql, _UNKNOWN_UNTIL, datetime)
    nonce = hashlib.blake2b(identity.encode(), digest_size=9).hexdigest()
    query = "UPDATE outbox SET nonce = ?, first_tried_at = ? WHERE id = (SELECT max(id) FROM outbox)"
    await sql.rows(query, nonce, due if unknown_until and due <= unknown_until else None)


async def _last_ids(path: Path) -> dict[str, int]:
    async with copies.opened(path) as sql:
        return {row["name"]: row["seq"] for row in await sql.rows("SELECT * FROM sqlite_sequence")}


async def _continues(path: Path, backup: Path) -> bool:
    """Whether `path` is a later state of the backup's desk, and not an earlier one or a new, empty desk."""
    with suppress(Refused):
        async with copies.opened(path) as own, copies.opened(backup) as other:
            desks = {await key_values.get(sql, "desk.id", str) for sql in (own, other)} - {None}
        ids = await _last_ids(path)
        return len(desks) < 2 and all(ids.get(table, 0) >= last for table, last in (await _last_ids(backup)).items())
    return False


async def _migrated(source: Path, target: Path) -> bool:
    """Copy a database into this version's format. False when it is damaged, or of a newer version."""
    with suppress(Refused):
        if await asyncio.to_thread(copies.is_sound, source):
            await asyncio.to_thread(copies.write, source, target)
            async with open_database(target.parent):
                return True
    return False


async def _carry_over(sql: Sql, later: Path, now: datetime) -> None:
    async with copies.opened(later) as live:
        known_later = {family: await renames.known(live, family) for family in renames.FAMILIES}
    await sql.rows("ATTACH ? AS live", str(later))
    await sql.rows("BEGIN")
    for family, entries in known_later.items():
        names = {each.origin: name for name, each in (await renames.known(sql, family)).items()}
        pairs = ((names.get(each.origin, each.origin), name) for name, each in entries.items())
        await renames.move(sql, family, {old: new for old, new in pairs if old != new})
    await sql.rows("CREATE TEMP TABLE moment AS SELECT ? AS now", now)
    for statement in _CARRIED:
        await sql.rows(statement)
    await sql.rows("COMMIT")
    await sql.rows("DETACH live")


async def _raise_ids(sql: Sql, given_out: list[dict[str, int]], *, leap: bool) -> None:
    for (table,) in await sql.rows("SELECT name FROM sqlite_master WHERE sql LIKE '%AUTOINCREMENT%'"):
        last = max(each.get(table, 0) for each in given_out)
        if leap:
            last += TYPED_IDS_SKIPPED if table in _TYPED else OTHER_IDS_SKIPPED
        if last and not await sql.rows(
            "UPDATE sqlite_sequence SET seq = max(seq, ?) WHERE name = ? RETURNING 1", last, table
        ):
            await sql.insert("sqlite_sequence", {"name": table, "seq": last})


async def _assume_posted(sql: Sql, now: datetime, reminders: Collection[str]) -> None:
    """With no record of what was posted since, only reminders are still owed, and Discord is asked before a send."""
    query = """UPDATE job_states SET cursor = max(cursor, ?)
        WHERE name NOT GLOB 'reminder#*' AND name NOT IN (SELECT value FROM json_each(?))"""
    await sql.rows(query, now, among(reminders))
    await sql.rows("UPDATE outbox SET first_tried_at = created_at WHERE status IN ('pending', 'held')")
    await key_values.put(sql, _UNKNOWN_UNTIL, now)


def _set_aside(live: Path, kept: Path) -> bool:
    if not live.exists():
        return False
    if copies.is_sound(live):
        copies.write(live, kept)
        return True
    # A damaged file can be neither copied nor written over, only moved, and not from under a running bot.
    with run_lock(live.parent):
        kept.parent.mkdir(mode=0o700, exist_ok=True)
        for ending in ("", "-wal", "-shm"):
            if (part := Path(f"{live}{ending}")).exists():
                part.replace(f"{kept}{ending}")
    return True
