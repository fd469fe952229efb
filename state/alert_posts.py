"""The messages that show alerts, and which alerts each of them shows."""

from collections.abc import Iterable
from datetime import datetime

from msgspec import Struct
from msgspec.structs import asdict, replace

from dawnpost.core.alerts import Alert, Called, Status
from dawnpost.state.alerts import WORST_FIRST
from dawnpost.state.live_messages import STANDING
from dawnpost.state.sql import Sql, among

_STANDS = f"""EXISTS (SELECT 1 FROM live_messages JOIN outbox ON outbox.id = outbox
    WHERE topic = 'alert:' || alert_posts.id AND {STANDING})"""
_SHOWN = "posted_alerts CROSS JOIN alerts ON id = alert WHERE post = ?"


class Post(Struct, frozen=True, kw_only=True):
    id: int = 0
    at: datetime
    """In the future while it is held."""
    joined_at: datetime | None = None
    """When a storm's message last took in an alert. None for the message of one alert."""
    channel: int | None
    called: Called
    critical: bool
    audience: int

    @property
    def topic(self) -> str:
        return f"alert:{self.id}"


async def add(sql: Sql, post: Post, alerts: Iterable[Alert]) -> Post:
    post = replace(post, id=await sql.insert("alert_posts", asdict(post) | {"id": None}))
    await _show(sql, post, alerts)
    return post


async def join(sql: Sql, post: Post, alerts: Iterable[Alert]) -> None:
    """Adds alerts to a message, and saves what else has changed of it."""
    await _show(sql, post, alerts)
    await sql.update("alert_posts", post.id, asdict(post) | {"stale": True})


async def _show(sql: Sql, post: Post, alerts: Iterable[Alert]) -> None:
    await sql.many("INSERT OR IGNORE INTO posted_alerts VALUES (?, ?)", ((post.id, each.id) for each in alerts))


async def get(sql: Sql, post: int) -> Post | None:
    return await sql.one(Post, "SELECT * FROM alert_posts WHERE id = ?", post)


async def of_message(sql: Sql, message: int) -> Post | None:
    """The post that a message of the outbox carries, if it is about alerts."""
    query = """SELECT * FROM alert_posts
        WHERE id = (SELECT substr(topic, 7) FROM live_messages WHERE outbox = ? AND topic GLOB 'alert:*')"""
    return await sql.one(Post, query, message)


async def made_between(sql: Sql, start: datetime, end: datetime) -> list[Post]:
    """Those that were not lost or deleted, the latest first."""
    query = f"SELECT * FROM alert_posts WHERE at BETWEEN ? AND ? AND {_STANDS} ORDER BY at DESC, id DESC"
    return await sql.readable(Post, query, start, end)


async def still_shown(sql: Sql, alerts: Iterable[int]) -> set[int]:
    """Those of the alerts that have a message in Discord, or one on its way."""
    query = f"""SELECT alert FROM posted_alerts CROSS JOIN alert_posts ON id = post
        WHERE alert IN (SELECT value FROM json_each(?)) AND {_STANDS}"""
    return {alert for (alert,) in await sql.rows(query, among(alerts))}


async def alerts_of(sql: Sql, post: Post, limit: int = -1) -> list[Alert]:
    return await sql.readable(Alert, f"SELECT alerts.* FROM {_SHOWN} ORDER BY {WORST_FIRST} LIMIT ?", post.id, limit)


async def not_sent_to(sql: Sql, post: Post, user: int) -> list[Alert]:
    """Its firing alerts that no DM to that user shows."""
    query = f"""SELECT alerts.* FROM {_SHOWN} AND status = 'firing' AND NOT EXISTS (
        SELECT 1 FROM posted_alerts AS other CROSS JOIN alert_posts AS dm ON dm.id = other.post
        WHERE other.alert = alerts.id AND dm.channel IS NULL AND dm.audience = ?)"""
    return await sql.readable(Alert, query, post.id, user)


async def tally(sql: Sql, post: Post) -> dict[Status, int]:
    rows = await sql.rows(f"SELECT status, count(*) FROM {_SHOWN} GROUP BY status", post.id)
    return {row[0]: row[1] for row in rows}


async def stale(sql: Sql) -> list[Post]:
    return await sql.readable(Post, "SELECT * FROM alert_posts WHERE stale")


async def set_drawn(sql: Sql, post: Post) -> None:
    await sql.update("alert_posts", post.id, {"stale": False})
