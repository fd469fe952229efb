"""What was accepted of each user's last file to import, kept between its preview and their click."""

from msgspec import Struct
from msgspec.structs import asdict

from dawnpost.core.files.seen import Seen
from dawnpost.core.memory.records import Memory
from dawnpost.state.sql import Sql


class Accepted(Struct, frozen=True):
    candidates: list[Seen] = []
    memories: list[Memory] = []


async def keep(sql: Sql, user: int, accepted: Accepted) -> int:
    return await sql.insert("imports", {"user": user, **asdict(accepted)}, replace=True)


async def take(sql: Sql, user: int, import_id: int) -> Accepted | None:
    """Only one caller gets it."""
    return await sql.one(Accepted, "DELETE FROM imports WHERE id = ? AND user = ? RETURNING *", import_id, user)
