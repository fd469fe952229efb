"""Carries out what a webhook delivered, once: a publish result becomes a status tile, and a request a ticket."""

import hashlib
from datetime import datetime, timedelta

from msgspec import Struct
from msgspec.structs import replace

from dawnpost.core import codec, markup
from dawnpost.core.credentials import MASK
from dawnpost.core.facts import Tile
from dawnpost.core.people import DESK
from dawnpost.core.settings.listener import Webhook
from dawnpost.desk.conversations import sessions
from dawnpost.desk.desk import Desk
from dawnpost.desk.integrations import agents
from dawnpost.desk.tickets import tickets
from dawnpost.desk.tickets.tickets import Draft
from dawnpost.state import webhooks
from dawnpost.state.webhooks import Published

MOST_TILES = 10
TEXT_LENGTH = 300
URL_LIMIT = 500
REMEMBERED = timedelta(days=366)


class Delivery(Struct, frozen=True, kw_only=True):
    keys: tuple[str, ...]
    """It is a repeat if any of them has been seen."""
    tile: Tile | None = None
    at: datetime | None = None
    """When the tile became true, if the sender says."""
    ticket: Draft | None = None


class Receipt(Struct, frozen=True, omit_defaults=True):
    outcome: str
    ticket: int | None = None
    masked: bool = False
    """Whether a secret in its text was replaced."""


async def receive(desk: Desk, webhook: Webhook, delivery: Delivery) -> Receipt:
    """Record a webhook's status tile or ticket. A refused delivery leaves no trace, so that it can be sent again."""
    if not (delivery.tile or delivery.ticket):
        return Receipt("ignored")
    actor, now = await agents.admit(desk, webhook.user, webhook.name), desk.now()
    audience = actor.id if webhook.private else DESK
    keys = [hashlib.sha256(key.encode(errors="replace")).hexdigest()[:32] for key in delivery.keys]
    async with desk.db.transaction() as sql:
        await webhooks.forget_deliveries(sql, now - REMEMBERED)
        if not await webhooks.claim(sql, webhook.name, keys, now):
            return Receipt("duplicate")
        masked = False
        if delivery.tile:
            result = Published(webhook.name, _tidy(desk, delivery.tile), min(delivery.at or now, now), audience)
            masked = MASK.encode() in codec.encode(result.tile)
            await webhooks.publish(sql, result, MOST_TILES)
        if draft := delivery.ticket:
            texts = {name: sessions.clean(desk, getattr(draft, name) or "") for name in ("title", "details")}
            masked = masked or any(MASK in text for text in texts.values())
            draft = replace(draft, **texts, template=webhook.template, private=webhook.private)
            return Receipt("recorded", (await tickets.open_within(desk, sql, actor, draft)).id, masked)
    return Receipt("recorded", masked=masked)


def _tidy(desk: Desk, tile: Tile) -> Tile:
    def line(text: str) -> str:
        return markup.shorten(sessions.clean(desk, markup.one_line(text)[: 2 * TEXT_LENGTH]), TEXT_LENGTH)

    url = tile.url.strip()
    usable = len(url) <= URL_LIMIT and markup.is_link(url) and sessions.clean(desk, url) == url
    return replace(tile, title=line(tile.title), text=line(tile.text), url=url if usable else "")
