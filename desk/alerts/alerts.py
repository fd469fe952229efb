"""What a sender or a person can do to an alert. `announcing` then tells those who must know."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from hashlib import sha256

from msgspec.structs import replace

from dawnpost.core import alerts as rules
from dawnpost.core import markup
from dawnpost.core.alerts import Alert, Origin, Route, Signal
from dawnpost.core.errors import Refused
from dawnpost.core.people import DESK, Actor
from dawnpost.core.settings.listener import Webhook
from dawnpost.core.tickets import Ticket
from dawnpost.desk import people
from dawnpost.desk.conversations import sessions
from dawnpost.desk.desk import Desk
from dawnpost.desk.tickets import tickets
from dawnpost.state import alert_posts, alerts
from dawnpost.state import tickets as ticket_rows
from dawnpost.state.alert_posts import Post
from dawnpost.state.sql import Sql

TITLE_LENGTH, TEXT_LENGTH, KEY_LENGTH, URL_LIMIT = 150, 1000, 200, 500
FOR_A_TICKET = "ticket:"
"""Starts the key of an alert that only stands for an urgent ticket, and so ends with it."""

Target = int | Post
"""An alert's id, or a message with all the alerts that it shows."""


def origin_of(desk: Desk, webhook: Webhook) -> Origin:
    audience = people.audience_of(desk, webhook)
    route = Route(
        notify=webhook.notify, on_call=webhook.on_call, escalate_minutes=webhook.escalate_minutes, reader=audience
    )
    return Origin(kind="webhook", name=webhook.name, route=route, audience=audience)


async def receive(desk: Desk, sql: Sql, origin: Origin, signals: Sequence[Signal]) -> list[Alert]:
    """Applies a sender's signals in the caller's transaction, and returns the alerts that they changed."""
    now, tidied = desk.now(), {(tidy := _tidy(desk, each)).key: tidy for each in signals}
    cleared = await alerts.open_of(sql, origin, (key for key, each in tidied.items() if not each.firing))
    changed, added = [rules.cleared(each, now) for each in cleared], []
    if firing := [each for each in tidied.values() if each.firing]:
        latest = await alerts.latest(sql, origin, (each.key for each in firing))
        shown = await alert_posts.still_shown(sql, (each.id for each in latest.values())) if latest else set()
        for signal in firing:
            alert = rules.fired(latest.get(signal.key), origin, signal, now)
            if not alert.id:
                added.append(await alerts.add(sql, alert))
            elif alert.id in shown or alert.announce_at or alert.status != "firing":
                changed.append(alert)
            else:  # Its message was lost or deleted.
                changed.append(replace(alert, announce_at=now))
    if changed:
        await alerts.save(sql, changed)
    return added + changed


def _tidy(desk: Desk, signal: Signal) -> Signal:
    """Cuts a sender's words to size, and masks the secrets in them."""
    key = sessions.clean(desk, signal.key[: KEY_LENGTH + 1])
    if key != signal.key or len(key) > KEY_LENGTH:
        key = f"{key[:40]}…{sha256(signal.key.encode(errors='replace')).hexdigest()[:32]}"
    title = sessions.clean(desk, markup.one_line(signal.title[: 8 * TITLE_LENGTH])).strip() or key
    text = sessions.clean(desk, signal.text[: 4 * TEXT_LENGTH]).strip()
    title, text = markup.shorten(title, TITLE_LENGTH), markup.shorten(text, TEXT_LENGTH)
    return replace(signal, key=key, title=title, text=text, url=safe_link(desk, signal.url))


def safe_link(desk: Desk, url: str) -> str:
    """A sender's link, or nothing if it is no web address, is too long or holds a secret."""
    url = url.strip()
    usable = len(url) <= URL_LIMIT and markup.is_link(url) and "@" not in url.split("/")[2]
    return url if usable and sessions.clean(desk, url) == url else ""


async def get(desk: Desk, actor: Actor, alert_id: int, sql: Sql | None = None) -> Alert:
    if (alert := await alerts.get(sql or desk.db.read, actor.id, alert_id)) is None:
        raise Refused("alerts.not_found", id=alert_id)
    return alert


async def post_in(desk: Desk, actor: Actor, post_id: int, channel: int | None) -> Post:
    """The message that was clicked in that channel. Whoever can read it there may answer its alerts."""
    post = await alert_posts.get(desk.db.read, post_id)
    if post and post.audience in (DESK, actor.id):
        shown = await alert_posts.alerts_of(desk.db.read, post)
        if post.channel == channel or all(each.audience in (DESK, actor.id) for each in shown):
            return post
    raise Refused("alerts.gone")


async def acknowledge(desk: Desk, actor: Actor, target: Target) -> list[Alert]:
    return await _change(desk, actor, target, lambda alert: rules.acknowledged(alert, actor.id, desk.now()))


async def resolve(desk: Desk, actor: Actor, target: Target) -> list[Alert]:
    return await _change(desk, actor, target, lambda alert: rules.resolved(alert, actor.id, desk.now()))


async def silence(desk: Desk, actor: Actor, target: Target, length: timedelta) -> list[Alert]:
    """Silences alerts for that long. A length of zero ends a silence."""

    def change(alert: Alert) -> Alert:
        return rules.silenced(alert, desk.now() + length) if length or alert.is_silenced(desk.now()) else alert

    return await _change(desk, actor, target, change)


async def _found(desk: Desk, sql: Sql, actor: Actor, target: Target) -> list[Alert]:
    found = (
        await alert_posts.alerts_of(sql, target) if isinstance(target, Post) else [await get(desk, actor, target, sql)]
    )
    if not found:
        raise Refused("alerts.gone")
    return found


async def _change(desk: Desk, actor: Actor, target: Target, change: Callable[[Alert], Alert]) -> list[Alert]:
    async with desk.db.transaction() as sql:
        before = await _found(desk, sql, actor, target)
        after = list(map(change, before))
        await alerts.save(sql, (new for old, new in zip(before, after, strict=True) if new != old))
    return after


async def open_ticket_of(sql: Sql, alert: Alert) -> Ticket | None:
    ticket = await ticket_rows.get(sql, alert.audience, alert.ticket) if alert.ticket else None
    return ticket if ticket and ticket.active else None


async def attach(sql: Sql, alert: Alert, ticket: Ticket) -> None:
    await alerts.save(sql, [replace(alert, ticket=ticket.id)])


async def make_ticket(desk: Desk, actor: Actor, target: Target) -> Ticket:
    """Opens a ticket for an alert, unless it has an open one, and acknowledges the alert."""
    async with desk.db.transaction() as sql:
        alert = (await _found(desk, sql, actor, target))[0]
        if alert.audience not in (DESK, actor.id):
            raise Refused("alerts.not_yours", user=alert.audience)
        ticket = await open_ticket_of(sql, alert) or await open_ticket_for(desk, sql, actor, alert)
        await alerts.save(sql, [replace(rules.acknowledged(alert, actor.id, desk.now()), ticket=ticket.id)])
    return ticket


async def open_ticket_for(desk: Desk, sql: Sql, actor: Actor, alert: Alert) -> Ticket:
    """Opens an alert's ticket. A watch's carries its check, so it cannot be closed while that fails."""
    draft = tickets.Draft(
        title=alert.title,
        details="\n".join(filter(None, (alert.text, alert.url))),
        priority="urgent" if alert.critical else "high",
        checks=[alert.ticket_check] if alert.ticket_check else [],
    )
    if alert.origin.startswith("webhook:"):  # Its words stay outside text.
        actor = replace(actor, agent=alert.source)
    return await tickets.open_within(desk, sql, actor, draft, alert.audience)


async def end_with_tickets(desk: Desk) -> None:
    """Resolves the alerts that stood for urgent tickets which have been closed."""
    if await alerts.with_closed_ticket(desk.db.read, FOR_A_TICKET):
        async with desk.db.transaction() as sql:
            ended = await alerts.with_closed_ticket(sql, FOR_A_TICKET)
            await alerts.save(sql, (rules.resolved(each, None, desk.now()) for each in ended))
