"""Which deliveries each webhook has made, and the latest publish results that it reported."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from msgspec import Struct
from msgspec.structs import asdict

from dawnpost.core.facts import Tile
from dawnpost.core.tickets import ACTIVE
from dawnpost.state.sql import Sql, among


class Published(Struct, frozen=True):
    webhook: str
    tile: Tile
    at: datetime
    audience: int


async def claim(sql: Sql, webhook: str, keys: Sequence[str], now: datetime) -> bool:
    """Records a delivery's keys. False when one of the keys has been seen."""
    seen = "SELECT 1 FROM webhook_deliveries WHERE webhook = ? AND key IN (SELECT value FROM json_each(?))"
    if await sql.value(seen, webhook, among(keys)):
        return False
    await sql.many("INSERT INTO webhook_deliveries VALUES (?, ?, ?)", ((webhook, key, now) for key in set(keys)))
    return True


async def forget_deliveries(sql: Sql, before: datetime) -> None:
    await sql.rows("DELETE FROM webhook_deliveries WHERE at < ?", before)


async def publish(sql: Sql, result: Published, kept: int) -> None:
    """Stores a webhook's result. Deliveries come in any order, so an older result does not replace a newer one."""
    newer = "SELECT 1 FROM published WHERE webhook = ? AND title = ? AND at > ?"
    if not await sql.value(newer, result.webhook, result.tile.title, result.at):
        await sql.insert("published", asdict(result) | {"title": result.tile.title}, replace=True)
    query = """DELETE FROM published WHERE webhook = ?1
        AND rowid NOT IN (SELECT rowid FROM published WHERE webhook = ?1 ORDER BY at DESC, rowid DESC LIMIT ?2)"""
    await sql.rows(query, result.webhook, kept)


async def published(sql: Sql, viewer: int, webhooks: Iterable[str]) -> list[Published]:
    query = """SELECT * FROM published WHERE audience IN (0, ?) AND webhook IN (SELECT value FROM json_each(?))
        ORDER BY webhook, title"""
    return await sql.all(Published, query, viewer, among(webhooks))


async def open_twin(sql: Sql, webhook: str, audience: int, title: str, details: str) -> int:
    """The id of an open ticket with these words that the webhook opened, or 0."""
    query = """SELECT max(id) FROM tickets WHERE status IN (SELECT value FROM json_each(?))
        AND audience = ? AND title = ? AND details = ?
        AND EXISTS (SELECT 1 FROM ticket_events WHERE ticket = tickets.id AND kind = 'open' AND agent = ?)"""
    return int(await sql.value(query, among(ACTIVE), audience, title, details, webhook) or 0)


async def last_note(sql: Sql, ticket: int) -> str:
    query = "SELECT detail FROM ticket_events WHERE ticket = ? AND kind = 'note' ORDER BY id DESC LIMIT 1"
    return str((await sql.value(query, ticket) or {}).get("text", ""))
