"""The bot's own recent failures, for Health."""

from datetime import datetime

from msgspec import Struct
from msgspec.structs import asdict

from dawnpost.core.errors import Phrase
from dawnpost.core.people import DESK
from dawnpost.state.sql import Sql

KEPT = 500


class Incident(Struct, frozen=True):
    at: datetime
    kind: str
    """The part that failed, such as `interaction` or `delivery`."""
    detail: Phrase
    audience: int = DESK


async def add(sql: Sql, incident: Incident) -> None:
    newest = await sql.insert("incidents", asdict(incident))
    await sql.rows("DELETE FROM incidents WHERE id <= ?", newest - KEPT)


async def since(sql: Sql, viewer: int, moment: datetime, limit: int) -> list[Incident]:
    """The incidents since that moment, the latest first."""
    query = "SELECT * FROM incidents WHERE at > ? AND audience IN (0, ?) ORDER BY at DESC, id DESC LIMIT ?"
    return await sql.readable(Incident, query, moment, viewer, limit)
