"""Sends the outbox: each part once, in order for each destination, whatever dies in between."""

import asyncio
import logging

import discord
from msgspec.structs import replace

from dawnpost.bot import failures, layout, posting
from dawnpost.bot.channel_watcher import ChannelWatcher
from dawnpost.core.dates.runs import DeliveryStatus
from dawnpost.core.documents import Document
from dawnpost.core.errors import Phrase
from dawnpost.core.people import DESK
from dawnpost.desk.desk import Desk
from dawnpost.state import incidents, outbox
from dawnpost.state.incidents import Incident
from dawnpost.state.outbox import Outgoing

log = logging.getLogger(__name__)

MOST_ATTEMPTS = 1000
"""Over three days, at the longest wait between two."""

_DM_CLOSED = Phrase.of("discord.dm_closed")


class Courier:
    def __init__(self, desk: Desk, client: discord.Client) -> None:
        self._desk = desk
        self._client = client
        self.waiting = False
        """Whether a message is due for another try."""

    async def flush(self) -> None:
        db, now = self._desk.db, self._desk.now()
        if await outbox.any_to_release(db.read, now):
            async with db.transaction() as sql:
                await outbox.release(sql, now)
        lanes: dict[tuple[int | None, int], list[Outgoing]] = {}
        for message in await outbox.pending(db.read):
            channel = self._channel_id(message)
            lanes.setdefault((channel, DESK if channel else message.audience), []).append(message)
        async with asyncio.TaskGroup() as group:
            emptied = [group.create_task(self._empty(lane)) for lane in lanes.values()]
        self.waiting = not all(task.result() for task in emptied)

    async def _empty(self, lane: list[Outgoing]) -> bool:
        """One destination's messages, in order. False when one must wait, and the rest with it."""
        for listed in lane:
            # While the one before it was sent, words of it may have been forgotten, or its reader erased.
            if (message := await outbox.if_pending(self._desk.db.read, listed)) is None:
                continue
            waiting = message.retry_at and failures.must_wait(message.retry_at, self._desk.now())
            if waiting or not await self._deliver(message):
                return False
        return True

    def _channel_id(self, message: Outgoing) -> int | None:
        return message.channel or (self._desk.settings.discord.channel if message.audience == DESK else None)

    async def _deliver(self, message: Outgoing) -> bool:
        """Whether it is done with, one way or another."""
        try:
            if message.channel and message.audience != DESK:
                async with asyncio.timeout(failures.CALL_SECONDS):
                    viewer = await self._desk.kept(ChannelWatcher).viewer_now(self._desk, message.channel)
                if viewer is None:
                    return False
                if viewer != message.audience:
                    await self._redirect(message)
                    return True
            await self._finish(message, await self._send(message))
        except failures.CALL_ERRORS as error:
            failure = failures.sort(error, self._channel_id(message))
            if failure.final or message.attempts >= MOST_ATTEMPTS:
                await self._finish(message, "failed", failure.why)
                return True
            if message.attempts == 0:
                log.warning("a message will be sent again: %s", self._desk.texts.plain_phrase(failure.why))
            async with self._desk.db.transaction() as sql:
                await outbox.postpone(sql, message, self._desk.now() + failure.delay(message.attempts), failure.why)
            return False
        except (ValueError, TypeError, LookupError) as error:  # A document that cannot be drawn must not block others.
            log.exception("a message cannot be laid out")
            await self._finish(message, "failed", Phrase.of("jobs.crashed", error=type(error).__name__))
        return True

    async def _redirect(self, message: Outgoing) -> None:
        """A private view goes by DM when others have come to read its channel since it was written."""
        why = self._desk.texts("discord.redirected", channel=message.channel)
        async with self._desk.db.transaction() as sql:
            if current := await outbox.if_pending(sql, message):
                await outbox.redirect(sql, current, current.document.with_notice(why))

    async def _send(self, message: Outgoing) -> DeliveryStatus:
        db, now = self._desk.db, self._desk.now()
        expired = message.expires_at is not None and message.expires_at <= now
        doubtful_since = message.first_tried_at
        if doubtful_since is None:
            if expired:
                return "expired"
            async with db.transaction() as sql:
                await outbox.begin(sql, message, now)
        for part, view in list(enumerate(layout.views(message.document)))[message.parts_sent :]:
            nonce = f"{message.nonce}-{part}"
            async with asyncio.timeout(failures.CALL_SECONDS):
                channel = await self._open(message)
                sent = await posting.find(self._client, channel, nonce, doubtful_since) if doubtful_since else None
                if sent is None and part == 0 and expired:
                    return "expired"
                sent = sent or await posting.post(channel, view, nonce, layout.mentions(message.document))
            doubtful_since = None  # A part is sent only after the one before it is recorded.
            async with db.transaction() as sql:
                await outbox.record_part(sql, message, part, sent)
        return "sent"

    async def _open(self, message: Outgoing) -> discord.abc.Messageable:
        if channel := self._channel_id(message):
            return self._client.get_partial_messageable(channel)
        return await self._client.create_dm(discord.Object(message.audience))

    async def _finish(self, message: Outgoing, status: DeliveryStatus, error: Phrase | None = None) -> None:
        async with self._desk.db.transaction() as sql:
            if error == _DM_CLOSED and not await outbox.last_dm_failed(sql, message.audience):
                notice = Document.saying(self._desk.texts("jobs.dm_closed", user=message.audience))
                await outbox.add(sql, replace(notice, pings=(message.audience,)), self._desk.now())
            await outbox.finish(sql, message, status, error)
            if error:
                await incidents.add(sql, Incident(self._desk.now(), "delivery", error, message.owner))
