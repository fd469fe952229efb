"""Posts the alerts that are due, passes on those that nobody has acknowledged, and keeps their messages true.

It works from stored times alone, so a restart loses nothing. Alerts that come too fast for a message each share one.
"""

from collections.abc import Awaitable, Callable
from datetime import datetime, timedelta
from functools import partial

from msgspec.structs import replace

from dawnpost.core.alerts import Alert, Called, Route
from dawnpost.desk import background, quiet
from dawnpost.desk.alerts import cards, line
from dawnpost.desk.alerts.alerts import end_with_tickets
from dawnpost.desk.desk import Desk
from dawnpost.state import alert_posts, alerts, live_messages, outbox
from dawnpost.state.alert_posts import Post
from dawnpost.state.sql import Sql

MINUTE = timedelta(minutes=1)
SINGLES_A_MINUTE, SINGLES_AT_ONCE = 5, 3
"""Past either, alerts share a message."""
STORM_MESSAGE_LASTS = timedelta(minutes=10)
"""A storm that goes on for longer gets a new message, which pings again."""

Way = tuple[bool, Route, int, tuple[int, ...]]
Due = Callable[[Sql, datetime], Awaitable[list[Alert]]]
Step = Callable[[Desk, Sql, list[Alert]], Awaitable[list[Alert]]]


async def announce(desk: Desk) -> None:
    """Does what is due, the critical alerts first, and writes nothing if that is nothing."""
    if not await alerts.any_due(desk.db.read, desk.now()):
        return
    for due, step in ((alerts.to_announce, _announce), (alerts.to_escalate, _escalate)):
        ways = {_way(each): each.origin for each in await due(desk.db.read, desk.now())}
        for way in sorted(ways, key=lambda way: not way[0]):
            await background.attempt(desk, f"the alerts of {ways[way]}", partial(_take, desk, due, step, way))


def _way(alert: Alert) -> Way:
    """What is the same for alerts that can be told of together."""
    return alert.critical, alert.route, alert.audience, alert.reached


async def _take(desk: Desk, due: Due, step: Step, way: Way) -> None:
    async with desk.db.transaction() as sql:
        if group := [each for each in await due(sql, desk.now()) if _way(each) == way]:
            await alerts.save(sql, await step(desk, sql, group))


def _next_turn(desk: Desk, route: Route) -> datetime | None:
    minutes = desk.settings.alerts.escalate_minutes if route.escalate_minutes is None else route.escalate_minutes
    return desk.now() + minutes * MINUTE if minutes else None


async def _announce(desk: Desk, sql: Sql, group: list[Alert]) -> list[Alert]:
    """An alert that was dealt with before its first message still gets one, which pings nobody."""
    done = [replace(each, announce_at=None) for each in group if each.told_at and each.status != "firing"]
    if not (news := [each for each in group if not each.told_at or each.status == "firing"]):
        return done
    route = news[0].route
    people = await line.of(desk, route, news[0].audience)
    called = people.called if news[0].critical else await line.awake(desk, people.called, route.reader)
    if isinstance(called, datetime):
        return done + [replace(each, announce_at=called, escalate_at=None) for each in news]
    await _post(desk, sql, news, route.channel, route.reader, called)
    # Someone who is alone in line has the next turn too: a DM gets through where a channel is muted.
    pinged = tuple(each for each in people.order if each in (*called.users, *called.roles))
    reached = pinged[:1] if len(people.order) > 1 else ()
    told = [replace(each, told_at=desk.now(), announce_at=None, silenced_until=None) for each in news]
    turn = {"reached": reached, "escalate_at": _next_turn(desk, route)}
    return done + [each if each.escalate_at else replace(each, **turn) for each in told]


async def _escalate(desk: Desk, sql: Sql, group: list[Alert]) -> list[Alert]:
    """Gives the next in line who is awake their turn."""
    alert = group[0]
    people, mornings = await line.of(desk, alert.route, alert.audience), list[datetime]()
    for entry, users in people.order.items():
        if entry in alert.reached:
            continue
        ends = {user: None if alert.critical else await quiet.held_until(desk, user) for user in users}
        mornings += filter(None, ends.values())
        if awake := [user for user, end in ends.items() if not end]:
            for user in awake:
                await _post(desk, sql, group, None, user, Called(escalated=True))
            turn = {"reached": (*alert.reached, entry), "escalate_at": _next_turn(desk, alert.route)}
            return [replace(each, **turn) for each in group]
    return [replace(each, escalate_at=min(mornings, default=None)) for each in group]


async def _post(desk: Desk, sql: Sql, group: list[Alert], channel: int | None, reader: int, called: Called) -> None:
    now = desk.now()
    recent = await alert_posts.made_between(sql, now - STORM_MESSAGE_LASTS - MINUTE, now)
    storms = [
        each
        for each in recent
        if (each.channel, each.audience) == (channel, reader) and each.joined_at and now - each.joined_at < MINUTE
    ]
    room = min(SINGLES_AT_ONCE, SINGLES_A_MINUTE - sum(now - each.at < MINUTE for each in recent))

    def post_for(shown: list[Alert]) -> Post:
        pinged = called if any(each.status == "firing" for each in shown) else Called()
        return Post(at=now, channel=channel, called=pinged, critical=shown[0].critical, audience=reader)

    if len(group) <= room and not storms:
        for alert in group:
            await _send(desk, sql, post_for([alert]), [alert])
    elif storm := _covering(storms, post_for(group)):
        await alert_posts.join(sql, storm, group, now)
    else:
        await _send(desk, sql, replace(post_for(group), joined_at=now), group)


def _covering(storms: list[Post], wanted: Post) -> Post | None:
    """The storm's message that has lately pinged all whom a new one would, and as urgently."""
    for storm in storms:
        pinged = {*wanted.called.users, *wanted.called.roles} <= {*storm.called.users, *storm.called.roles}
        if pinged and storm.critical >= wanted.critical and wanted.at - storm.at < STORM_MESSAGE_LASTS:
            return storm
    return None


async def _send(desk: Desk, sql: Sql, post: Post, shown: list[Alert]) -> None:
    post = await alert_posts.add(sql, post, shown)
    document = await cards.of_post(desk, sql, post)
    await outbox.add(sql, document, post.at, channel=post.channel, audience=post.audience, topic=post.topic)


async def redraw(desk: Desk) -> None:
    """Draws anew the messages whose alerts have changed."""
    await end_with_tickets(desk)
    for post in await alert_posts.stale(desk.db.read):
        await background.attempt(desk, f"the drawing of {post.topic}", partial(_redraw, desk, post))


async def _redraw(desk: Desk, post: Post) -> None:
    async with desk.db.transaction() as sql:
        await live_messages.redraw(sql, post.topic, await cards.of_post(desk, sql, post))
        await alert_posts.set_drawn(sql, post)
