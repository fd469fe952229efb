"""The record of changes to the settings, and to the jobs and sources that members keep in the database."""

from datetime import datetime

from msgspec import Struct
from msgspec.structs import asdict, replace

from dawnpost.core.people import Actor
from dawnpost.core.settings.edits import Edit
from dawnpost.state.sql import Sql


class Change(Struct, frozen=True, kw_only=True):
    id: int = 0
    at: datetime
    author: int
    audience: int
    edits: list[Edit]
    """Those of the file hold no secret. Undo reads what they replaced from `version`."""
    version: str = ""
    """The kept copy of the file from before it."""
    digest: str = ""
    """Of the file after it."""
    undoes: int | None = None
    undone: bool = False


async def add(sql: Sql, change: Change) -> Change:
    row = {key: value for key, value in asdict(change).items() if key != "id"}
    if change.undoes:
        await sql.update("settings_changes", change.undoes, {"undone": True})
    return replace(change, id=await sql.insert("settings_changes", row))


async def get(sql: Sql, viewer: int, change_id: int) -> Change | None:
    return await sql.one(
        Change, "SELECT * FROM settings_changes WHERE id = ? AND audience IN (0, ?)", change_id, viewer
    )


async def latest(sql: Sql, reader: Actor, limit: int, offset: int = 0) -> list[Change]:
    """The reader's own changes and, for an owner, those that the whole desk may know of."""
    query = (
        "SELECT * FROM settings_changes WHERE audience = ? OR (audience = 0 AND ?) ORDER BY id DESC LIMIT ? OFFSET ?"
    )
    return await sql.readable(Change, query, reader.id, reader.is_owner, limit, offset)
