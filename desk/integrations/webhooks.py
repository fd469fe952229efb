"""Carries out what a webhook delivered, once: status tiles, tickets and alerts."""

import hashlib
from datetime import datetime, timedelta

from msgspec import Struct
from msgspec.structs import replace

from dawnpost.core import codec, markup
from dawnpost.core.alerts import Alert, Signal
from dawnpost.core.credentials import MASK
from dawnpost.core.facts import Tile
from dawnpost.core.github import Issue, Pull
from dawnpost.core.people import DESK, Actor
from dawnpost.core.settings.listener import Webhook
from dawnpost.core.tickets import Ticket
from dawnpost.desk import people
from dawnpost.desk.alerts import alerts
from dawnpost.desk.conversations import sessions
from dawnpost.desk.desk import Desk
from dawnpost.desk.github import issues, merges, polling
from dawnpost.desk.integrations import agents
from dawnpost.desk.sources import logins
from dawnpost.desk.tickets import tickets
from dawnpost.desk.tickets.changes import apply
from dawnpost.desk.tickets.tickets import Draft
from dawnpost.state import tickets as ticket_rows
from dawnpost.state import webhooks
from dawnpost.state.sql import Sql
from dawnpost.state.webhooks import Published

MOST_TILES = 10
TEXT_LENGTH = 300
REMEMBERED = timedelta(days=366)


class Delivery(Struct, frozen=True, kw_only=True):
    keys: tuple[str, ...] = ()
    """It is a repeat if any of them has been seen."""
    tile: Tile | None = None
    at: datetime | None = None
    """When the tile became true, if the sender says."""
    ticket: Draft | None = None
    signals: tuple[Signal, ...] = ()
    repository: str = ""
    """One on GitHub in which something changed."""
    item: Issue | Pull | None = None
    wanted: bool = False
    """The item is an issue that is to become a ticket."""


class Receipt(Struct, frozen=True, omit_defaults=True):
    outcome: str
    ticket: int | None = None
    masked: bool = False
    """Whether a secret in its text was replaced."""
    alert: int | None = None


async def receive(desk: Desk, webhook: Webhook, delivery: Delivery) -> Receipt:
    """Record a webhook's tile, ticket or alerts. A refused delivery leaves no trace, so that it can be sent again."""
    polling.hurry(desk, delivery.repository)
    if not (delivery.tile or delivery.ticket or delivery.signals or delivery.item):
        return Receipt("ignored")
    actor, now = await agents.admit(desk, webhook.user, webhook.name), desk.now()
    origin, draft = alerts.origin_of(desk, webhook), delivery.ticket
    keys = [hashlib.sha256(key.encode(errors="replace")).hexdigest()[:32] for key in delivery.keys]
    async with desk.db.transaction() as sql:
        if keys:
            await webhooks.forget_deliveries(sql, now - REMEMBERED)
            if not await webhooks.claim(sql, webhook.name, keys, now):
                return Receipt("duplicate")
        if delivery.item:
            return await _follow(desk, sql, webhook, actor, delivery, delivery.item)
        tile = delivery.tile and _tidy(desk, delivery.tile)
        if tile:
            result = Published(webhook.name, tile, min(delivery.at or now, now), origin.audience)
            await webhooks.publish(sql, result, MOST_TILES)
        if draft:
            texts = {name: sessions.clean(desk, getattr(draft, name) or "") for name in ("title", "details")}
            draft = replace(draft, **texts, template=webhook.template, private=webhook.private)
        signals = delivery.signals or _for_urgent(draft)
        if webhook.urgent:
            signals = tuple(replace(each, severity="critical") for each in signals)
        changed = await alerts.receive(desk, sql, origin, signals) if signals else []
        alert = changed[0] if len(changed) == 1 else None
        ticket = None
        if draft and all(each.firing for each in signals):
            ticket = (await _ticket(desk, sql, actor, draft, alert)).id
        said = [tile, draft and (draft.title, draft.details), [(each.title, each.text) for each in changed]]
    return Receipt("recorded", ticket, MASK.encode() in codec.encode(said), alert.id if alert else None)


async def _follow(
    desk: Desk, sql: Sql, webhook: Webhook, actor: Actor, delivery: Delivery, item: Issue | Pull
) -> Receipt:
    """Does at once what the next read of the repository would."""
    audience, known = people.audience_of(desk, webhook), await logins.listed(desk)
    if isinstance(item, Pull):
        author = known.member(item.author)
        # A source may know an author whom `[[people]]` does not, by its token.
        left = author is None and polling.sources_of(desk, delivery.repository)
        reached = [] if left else await merges.follow(desk, sql, item, author, audience)
        return Receipt("recorded", reached[0].id) if reached else Receipt("ignored")
    how = await issues.intake(desk, sql, actor, audience, webhook.template, known)
    ticket = await issues.follow(desk, sql, how, item, wanted=delivery.wanted)
    if ticket is None:
        return Receipt("duplicate" if delivery.wanted else "ignored")
    return Receipt("recorded", ticket.id, delivery.wanted and MASK in ticket.title + ticket.details)


def _for_urgent(draft: Draft | None) -> tuple[Signal, ...]:
    """A critical signal for an urgent ticket, so that it reaches a person."""
    if not (draft and draft.priority == "urgent"):
        return ()
    title = str(draft.title)
    return (Signal(key=alerts.FOR_A_TICKET + title, title=title, text=str(draft.details), severity="critical"),)


async def _ticket(desk: Desk, sql: Sql, actor: Actor, draft: Draft, alert: Alert | None) -> Ticket:
    """Opens a ticket, unless its alert has one open, or the webhook has opened the same one and that is still open."""
    details = str(draft.details).strip()
    ticket = await alerts.open_ticket_of(sql, alert) if alert else None
    if not (ticket or draft.due):
        viewer, title = actor.id if draft.private else DESK, markup.one_line(str(draft.title))
        ticket = await ticket_rows.get(sql, viewer, await webhooks.open_twin(sql, actor.agent, viewer, title, details))
    if ticket is None:
        ticket = await tickets.open_within(desk, sql, actor, draft)
    elif details not in (ticket.details, await webhooks.last_note(sql, ticket.id), ""):
        await apply(desk, sql, actor, ticket, "note", {"text": details})
    if alert:
        await alerts.attach(sql, alert, ticket)
    return ticket


def _tidy(desk: Desk, tile: Tile) -> Tile:
    def line(text: str) -> str:
        return markup.shorten(sessions.clean(desk, markup.one_line(text)[: 2 * TEXT_LENGTH]), TEXT_LENGTH)

    return replace(tile, title=line(tile.title), text=line(tile.text), url=alerts.safe_link(desk, tile.url))
