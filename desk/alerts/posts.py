"""Finds alerts a message: one each, or one that they share when they come too fast."""

from datetime import timedelta

from msgspec.structs import replace

from dawnpost.core.alerts import Alert, Called
from dawnpost.core.people import DESK
from dawnpost.desk.alerts import cards
from dawnpost.desk.desk import Desk
from dawnpost.state import alert_posts, live_messages, outbox
from dawnpost.state.alert_posts import Post
from dawnpost.state.sql import Sql

MINUTE = timedelta(minutes=1)
STORM_MESSAGE_LASTS = timedelta(minutes=10)
"""A storm that goes on for longer gets a new message, which pings again."""
SINGLES_AT_ONCE, SINGLES_A_MINUTE, SINGLES_IN_TEN_MINUTES = 3, 5, 15
"""Past any of them, alerts share a message."""
MESSAGES_A_MINUTE = 7
"""One more for a critical alert. Past that, one message is held for a minute, and gathers all who are to be pinged."""


async def show(desk: Desk, sql: Sql, group: list[Alert], channel: int | None, reader: int, called: Called) -> None:
    """Gives them new messages, or adds them to a storm's. Only those that are firing ping the `called`."""
    now = desk.now()
    recent = await alert_posts.made_between(sql, now - STORM_MESSAGE_LASTS - MINUTE, now + MINUTE)
    here = [each for each in recent if (each.channel, each.audience) == (channel, reader)]
    storms = [each for each in here if each.joined_at and now - max(each.at, each.joined_at) < MINUTE]
    this_minute = sum(now - each.at < MINUTE for each in recent)
    lately = sum(now - each.at < STORM_MESSAGE_LASTS for each in here)
    room = min(SINGLES_AT_ONCE, SINGLES_A_MINUTE - this_minute, SINGLES_IN_TEN_MINUTES - lately)

    def post_for(shown: list[Alert]) -> Post:
        firing = [each for each in shown if each.status == "firing"]
        critical = any(each.critical for each in firing)
        return Post(at=now, channel=channel, called=called if firing else Called(), critical=critical, audience=reader)

    wanted = replace(post_for(group), joined_at=now)
    if len(group) <= room and not storms:
        for alert in group:
            await _send(desk, sql, post_for([alert]), [alert])
    elif storm := next((each for each in storms if each.at <= now and _covers(each, wanted)), None):
        await alert_posts.join(sql, replace(storm, joined_at=now), group)
    elif held := next((each for each in storms if each.at > now), None):
        held = replace(held, called=held.called.joined(wanted.called), critical=held.critical or wanted.critical)
        await alert_posts.join(sql, held, group)
        await redraw(desk, sql, held)  # It is sent as it was last drawn.
    elif this_minute < MESSAGES_A_MINUTE + wanted.critical:
        await _send(desk, sql, wanted, group)
    else:
        await _send(desk, sql, replace(wanted, at=now + MINUTE), group, held=True)


def _covers(storm: Post, wanted: Post) -> bool:
    """Whether a storm's message has lately pinged all whom a new one would, and as urgently."""
    is_recent = wanted.at - storm.at < STORM_MESSAGE_LASTS
    is_as_urgent = storm.critical >= wanted.critical and storm.called.escalated >= wanted.called.escalated
    return is_recent and is_as_urgent and storm.called.includes(wanted.called)


async def _send(desk: Desk, sql: Sql, post: Post, shown: list[Alert], *, held: bool = False) -> None:
    post = await alert_posts.add(sql, post, shown)
    document, until = await cards.of_post(desk, sql, post), post.at if held else None
    await outbox.add(
        sql, document, desk.now(), channel=post.channel, audience=post.audience, held_until=until, topic=post.topic
    )


async def redraw(desk: Desk, sql: Sql, post: Post) -> None:
    await live_messages.redraw(sql, post.topic, await cards.of_post(desk, sql, post))
    await alert_posts.set_drawn(sql, post)


async def call_in_channel(desk: Desk, sql: Sql, post: Post) -> bool:
    """Pings someone whose DM was refused in the alerts' own channel. False if they have none, being private."""
    places: dict[tuple[int | None, int], list[Alert]] = {}
    for alert in await alert_posts.alerts_of(sql, post):
        if alert.status == "firing":
            places.setdefault((alert.route.channel, alert.route.reader), []).append(alert)
    shared = {(channel, reader): group for (channel, reader), group in places.items() if channel or reader == DESK}
    for (channel, reader), group in shared.items():
        await show(desk, sql, group, channel, reader, Called(users=(post.audience,), escalated=True))
    return shared == places


async def owed_by_dm(sql: Sql, message: int) -> dict[int, list[Alert]]:
    """For a message whose channel is closed: each user whom it pings, with its alerts that they have no DM of."""
    post = await alert_posts.of_message(sql, message)
    if post is None or post.called.escalated:  # That one is there because the DM was refused.
        return {}
    users = (user for user in post.called.users if post.audience in (DESK, user))
    return {user: group for user in users if (group := await alert_posts.not_sent_to(sql, post, user))}


async def call_by_dm(desk: Desk, sql: Sql, message: int) -> None:
    for user, group in (await owed_by_dm(sql, message)).items():
        await show(desk, sql, group, None, user, Called())
