"""Posts the alerts that are due, passes on those that nobody has acknowledged, and keeps their messages true.

It works from stored times alone, so a restart loses nothing.
"""

from collections.abc import Awaitable, Callable
from datetime import datetime, timedelta
from functools import partial

from msgspec.structs import replace

from dawnpost.core.alerts import Alert, Called, Route
from dawnpost.desk import background, quiet
from dawnpost.desk.alerts import line, posts
from dawnpost.desk.alerts.alerts import end_with_tickets
from dawnpost.desk.desk import Desk
from dawnpost.state import alert_posts, alerts
from dawnpost.state.alert_posts import Post
from dawnpost.state.sql import Sql

GroupKey = tuple[bool, Route, int, tuple[int, ...]]
Due = Callable[[Sql, datetime], Awaitable[list[Alert]]]
Step = Callable[[Desk, Sql, list[Alert]], Awaitable[list[Alert]]]


async def announce(desk: Desk) -> None:
    """Does what is due, the critical alerts first, and writes nothing if that is nothing."""
    if not await alerts.any_due(desk.db.read, desk.now()):
        return
    for due, step in ((alerts.to_announce, _announce), (alerts.to_escalate, _escalate)):
        origins = {_group_key(each): each.origin for each in await due(desk.db.read, desk.now())}
        for key in sorted(origins, key=lambda key: not key[0]):
            await background.attempt(desk, f"the alerts of {origins[key]}", partial(_take, desk, due, step, key))


def _group_key(alert: Alert) -> GroupKey:
    """What is the same for alerts that can be told of together."""
    return alert.critical, alert.route, alert.audience, alert.reached


async def _take(desk: Desk, due: Due, step: Step, key: GroupKey) -> None:
    async with desk.db.transaction() as sql:
        if group := [each for each in await due(sql, desk.now()) if _group_key(each) == key]:
            await alerts.save(sql, await step(desk, sql, group))


def _next_turn(desk: Desk, route: Route) -> datetime | None:
    minutes = desk.settings.alerts.escalate_minutes if route.escalate_minutes is None else route.escalate_minutes
    return desk.now() + timedelta(minutes=minutes) if minutes else None


async def _announce(desk: Desk, sql: Sql, group: list[Alert]) -> list[Alert]:
    """Posts a group of alerts. One that was dealt with before its first message still gets one, with no ping."""
    done = [replace(each, announce_at=None) for each in group if each.told_at and each.status == "acknowledged"]
    if not (news := [each for each in group if not (each.told_at and each.status == "acknowledged")]):
        return done
    route = news[0].route
    people = await line.of(desk, route, news[0].audience)
    called = people.called if news[0].critical else await line.awake(desk, people.called, route.reader)
    if isinstance(called, datetime):
        return done + [replace(each, announce_at=called, escalate_at=None) for each in news]
    await posts.show(desk, sql, news, route.channel, route.reader, called)
    # Someone who is alone in line has the next turn too: a DM gets through where a channel is muted.
    first = next((each for each in people.order if each in (*called.users, *called.roles)), None)
    reached = (first,) if first and any(users for each, users in people.order.items() if each != first) else ()
    for each in news:
        told = replace(each, told_at=each.told_at or desk.now(), announce_at=None)
        if each.status == "firing":
            turn = {} if each.escalate_at else {"reached": reached, "escalate_at": _next_turn(desk, route)}
            told = replace(told, told_at=desk.now(), silenced_until=None, **turn)
        done.append(told)
    return done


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
                await posts.show(desk, sql, group, None, user, Called(escalated=True))
            turn = {"reached": (*alert.reached, entry), "escalate_at": _next_turn(desk, alert.route)}
            return [replace(each, **turn) for each in group]
    return [replace(each, escalate_at=min(mornings, default=None)) for each in group]


async def redraw(desk: Desk) -> None:
    """Draws anew the messages whose alerts have changed."""
    await end_with_tickets(desk)
    for post in await alert_posts.stale(desk.db.read):
        await background.attempt(desk, f"the drawing of {post.topic}", partial(_redraw, desk, post))


async def _redraw(desk: Desk, post: Post) -> None:
    async with desk.db.transaction() as sql:
        await posts.redraw(desk, sql, await alert_posts.get(sql, post.id) or post)
