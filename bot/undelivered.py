"""Tells a person that a message was not delivered, or that a channel takes none."""

import hashlib
from datetime import datetime, timedelta

from msgspec.structs import replace

from dawnpost.bot import failures
from dawnpost.core import codec
from dawnpost.core.documents import Button, Document
from dawnpost.core.errors import Phrase
from dawnpost.core.people import DESK
from dawnpost.desk.alerts import posts
from dawnpost.desk.desk import Desk
from dawnpost.desk.today import health
from dawnpost.state import added_jobs, alert_posts, incidents, key_values, outbox, sent_reminders
from dawnpost.state.incidents import Incident
from dawnpost.state.outbox import Queued
from dawnpost.state.sql import Sql

REPEAT_AFTER = timedelta(hours=1)
"""The same loss is told no more often, which also ends a chain of notices that are themselves lost."""

_CLOSED, _LOST = "delivery.closed", "delivery.lost"


async def tell_of_loss(desk: Desk, sql: Sql, message: Queued, why: Phrase) -> None:
    """Call it before the message is finished."""
    if message.job and (sent := await sent_reminders.of_job(sql, message.job)):
        for added in await added_jobs.saved(sql, sent.user):
            if added.name == sent.job and sent.audience != sent.user:
                words = Phrase.of("reminders.not_delivered", user=sent.user, text=added.entry["text"])
                await health.tell(desk, sql, sent.audience, words)
    if failures.closed_channel(why):
        await posts.call_by_dm(desk, sql, message.id)
    if why == failures.DM_CLOSED:
        await _tell_of_closed_dms(desk, sql, message)
    elif await _is_news(desk, sql, message.owner, message.job, message.channel, why):
        words = Phrase.of("discord.not_delivered", job=message.job, channel=message.channel, why=why)
        await health.tell(desk, sql, message.owner, words)


async def _tell_of_closed_dms(desk: Desk, sql: Sql, message: Queued) -> None:
    """It is said once, until a DM gets through again. An alert cannot wait for that."""
    user = message.audience
    if post := await alert_posts.of_message(sql, message.id):
        if await posts.call_in_channel(desk, sql, post) or not await _is_news(desk, sql, user, "alert"):
            return
        button = Button(desk.texts.plain("alerts.do.list"), "alerts")
        notice = Document.saying(desk.texts("alerts.dm_closed", user=user), button)
    elif await outbox.last_dm_failed(sql, user):
        return
    else:
        notice = Document.saying(desk.texts("jobs.dm_closed", user=user))
    await outbox.add(sql, replace(notice, pings=(user,)), desk.now())


async def _is_news(desk: Desk, sql: Sql, *loss: object) -> bool:
    """Whether that loss has not been told lately. From now on it has."""
    now, told = desk.now(), await key_values.get(sql, _LOST, dict[str, datetime]) or {}
    told = {mark: at for mark, at in told.items() if abs(now - at) < REPEAT_AFTER}
    if is_new := _mark(*loss) not in told:
        await key_values.put(sql, _LOST, told | {_mark(*loss): now})
    return is_new


async def tell_of_closed_channel(desk: Desk, sql: Sql, channel: int, why: Phrase, owner: int = DESK) -> None:
    """Says that a channel takes no messages: once for each owner of one, until one has arrived there again."""
    owner = DESK if channel == desk.settings.discord.channel else owner
    told = await _closed(sql)
    if (mark := _mark(channel, owner)) not in told:
        await key_values.put(sql, _CLOSED, told | {mark: channel})
        await incidents.add(sql, Incident(desk.now(), "delivery", why, owner))
        await health.tell(desk, sql, owner, Phrase.of("discord.channel_closed", why=why))


async def pass_on_alerts(desk: Desk, channel: int | None, waiting: list[Queued]) -> None:
    """Sends by DM the alerts among the messages that wait for a closed channel."""
    for message in waiting if await is_known_closed(desk.db.read, channel) else ():
        if await posts.owed_by_dm(desk.db.read, message.id):
            async with desk.db.transaction() as sql:
                await posts.call_by_dm(desk, sql, message.id)


async def is_known_closed(sql: Sql, channel: int | None) -> bool:
    return channel in (await _closed(sql)).values()


async def note_open_channel(sql: Sql, channel: int) -> None:
    if channel in (told := await _closed(sql)).values():
        await key_values.put(sql, _CLOSED, {mark: each for mark, each in told.items() if each != channel})


async def _closed(sql: Sql) -> dict[str, int]:
    return await key_values.get(sql, _CLOSED, dict[str, int]) or {}


def _mark(*facts: object) -> str:
    """Stands for what was told, and names no person or job."""
    return hashlib.sha256(codec.encode(facts)).hexdigest()
