"""The jobs that were added in Discord. Each is a draft from its preview until it is saved."""

from datetime import datetime
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from dawnpost.core.people import DESK
from dawnpost.state.sql import Sql


class AddedJob(Struct, frozen=True):
    id: int
    entry: dict[str, Any]
    """Its table, as the settings would hold it, without the name."""
    drafted_at: datetime
    saved: bool

    @property
    def name(self) -> str:
        return f"{self.entry['kind']}#{self.id}"


async def draft(sql: Sql, entry: dict[str, Any], author: int, audience: int, now: datetime) -> AddedJob:
    row = {"entry": entry, "author": author, "drafted_at": now, "audience": audience}
    return AddedJob(await sql.insert("added_jobs", row), entry, now, saved=False)


async def put(sql: Sql, job: AddedJob) -> AddedJob:
    """Stores a job in the place of the one with its id. With the id 0 it is a new one."""
    row = {"id": job.id or None, "entry": job.entry, "drafted_at": job.drafted_at, "saved": job.saved}
    row |= {"author": job.entry["author"], "audience": job.entry.get("user") or DESK}
    return replace(job, id=await sql.insert("added_jobs", row, replace=True))


async def by_author(sql: Sql, author: int, job_id: int) -> AddedJob | None:
    return await sql.one(AddedJob, "SELECT * FROM added_jobs WHERE id = ? AND author = ?", job_id, author)


async def save(sql: Sql, job: AddedJob) -> None:
    await sql.update("added_jobs", job.id, {"saved": True})


async def make_private(sql: Sql, job: AddedJob, user: int) -> None:
    await sql.update("added_jobs", job.id, {"audience": user})


async def saved(sql: Sql, viewer: int | None) -> list[AddedJob]:
    """The saved jobs that the viewer may see. With no viewer, everyone's: that is for the scheduler alone."""
    query = "SELECT * FROM added_jobs WHERE saved AND (?1 IS NULL OR audience IN (0, ?1)) ORDER BY id"
    return await sql.readable(AddedJob, query, viewer)


async def delete(sql: Sql, job: AddedJob) -> None:
    await sql.rows("DELETE FROM added_jobs WHERE id = ?", job.id)


async def delete_drafts(sql: Sql, before: datetime) -> None:
    await sql.rows("DELETE FROM added_jobs WHERE NOT saved AND drafted_at < ?", before)
