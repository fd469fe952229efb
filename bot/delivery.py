"""Sends the outbox: each part once, in order for each destination, whatever dies in between.

A message is delivered, or a person is told that it was not. No destination or message holds up another.
"""

import asyncio
import logging

import discord
from msgspec.structs import replace

from dawnpost.bot import calls, failures, plain, posting, undelivered
from dawnpost.bot.admission import Admission
from dawnpost.bot.channel_watcher import ChannelWatcher
from dawnpost.bot.failures import Failure
from dawnpost.bot.plain import Post
from dawnpost.core.dates.runs import DeliveryStatus
from dawnpost.core.errors import Phrase
from dawnpost.core.people import DESK
from dawnpost.desk.desk import Desk
from dawnpost.desk.jobs import jobs
from dawnpost.state import incidents, outbox, tickets
from dawnpost.state.disk import is_of_the_whole_database
from dawnpost.state.incidents import Incident
from dawnpost.state.outbox import Outgoing, Queued

log = logging.getLogger(__name__)

MOST_ATTEMPTS = 1000
"""For a message that does not expire: over three days, at the longest wait between two."""
SUSPECT_AFTER = 2
"""After so many failures, a 500 may be the fault of the message itself."""
LOOK_SECONDS = 0.5
"""How often the outbox is read for other destinations while one is slow."""

Destination = tuple[int | None, int]
"""A channel, or else the user of a DM."""


class _FailsAsText(Exception):
    """Discord keeps answering 500 to a part, even as plain text."""


def _is_suspect(message: Outgoing, error: Exception) -> bool:
    return failures.sort(error).why == failures.SERVER_ERROR and message.attempts >= SUSPECT_AFTER


class Courier:
    def __init__(self, desk: Desk, client: discord.Client, admission: Admission) -> None:
        self._desk = desk
        self._client = client
        self._admission = admission
        self._delivered = 0
        self._suspects: dict[int, int] = {}
        """Messages that get a 500 even as plain text, each with how many others had been delivered by then."""
        self.waiting = False
        """Whether a message is due for another try."""

    async def flush(self) -> None:
        """Returns when every destination is empty or must wait."""
        self.waiting = True
        sending: dict[Destination, asyncio.Task[None]] = {}
        with calls.in_background():
            async with asyncio.TaskGroup() as group:
                while True:
                    sending = {place: task for place, task in sending.items() if not task.done()}
                    for place, lane in (await self._lanes()).items():
                        if place not in sending:
                            sending[place] = group.create_task(self._empty(lane))
                    if not sending or not (await asyncio.wait(sending.values(), timeout=LOOK_SECONDS))[1]:
                        break
        self.waiting = bool(sending) and await outbox.oldest_pending(self._desk.db.read) is not None

    async def _lanes(self) -> dict[Destination, list[Queued]]:
        db, now = self._desk.db, self._desk.now()
        if await outbox.any_to_release(db.read, now):
            async with db.transaction() as sql:
                await outbox.release(sql, now)
        queue = await outbox.queue(db.read)
        if await self._follow_the_settings(queue):
            queue = await outbox.queue(db.read)
        lanes: dict[Destination, list[Queued]] = {}
        for message in queue:
            channel = self._channel_id(message)
            lanes.setdefault((channel, DESK if channel else message.audience), []).append(message)
        return lanes

    async def _follow_the_settings(self, queue: list[Queued]) -> bool:
        """Moves what waits for a closed channel to the one that has taken its place. Gives whether any moved."""
        closed = {
            channel: each.error for each in queue if each.error and (channel := failures.closed_channel(each.error))
        }
        if not closed:
            return False
        home = self._desk.settings.discord.channel
        moves: list[tuple[Queued, int | None, int]] = []
        listed = {job.name: job for job in await jobs.listed(self._desk, None)}
        for message in queue:
            old = failures.closed_channel(message.error) or message.channel
            if old is None or old not in closed:
                continue
            job = listed.get(message.job or "")
            if job and job.user and message.owner in (DESK, job.user):
                moves.append((message, None, job.user))
            elif job and not job.user and (job.channel or home) != old:
                moves.append((message, job.channel or home, message.audience))
            elif not job and closed[old].values.get("home") and home != old:
                moves.append((message, home, message.audience))
        if moves:
            async with self._desk.db.transaction() as sql:
                for message, channel, audience in moves:
                    await outbox.redirect(sql, message, channel, audience)
        return bool(moves)

    async def _empty(self, lane: list[Queued]) -> None:
        """One destination's messages, in order. When one must wait, the rest wait with it."""
        for place, listed in enumerate(lane):
            try:
                # While the one before it was sent, words of it may have been forgotten, or its reader erased.
                if (message := await outbox.if_pending(self._desk.db.read, listed)) is None:
                    continue
                waits = message.retry_at and failures.must_wait(message.retry_at, self._desk.now(), message.error)
                if waits or not await self._deliver(message):
                    await undelivered.pass_on_alerts(self._desk, self._channel_id(message), lane[place:])
                    return
            except Exception as error:
                if is_of_the_whole_database(error):
                    raise
                log.exception("a message cannot be read or laid out")
                await self._finish(listed, "failed", Phrase.of("discord.unreadable"))

    def _channel_id(self, message: Queued) -> int | None:
        return message.channel or (self._desk.settings.discord.channel if message.audience == DESK else None)

    async def _deliver(self, message: Outgoing) -> bool:
        """Whether the next message may go."""
        try:
            if message.channel and message.audience != DESK:
                viewer = await self._desk.kept(ChannelWatcher).viewer_now(self._desk, message.channel)
                if viewer is None:
                    return False
                if viewer != message.audience:
                    await self._send_by_dm(message, message.channel)
                    return True
            if not self._channel_id(message) and await self._admission.has_lost_role(message.audience):
                await self._drop(message)
                return True
            await self._finish(message, await self._send(message))
        except _FailsAsText:
            others_arrived = self._suspects.get(message.id, self._delivered) < self._delivered
            self._suspects[message.id] = self._delivered
            await self._failed(message, Failure(failures.SERVER_ERROR, final=others_arrived))
        except failures.CALL_ERRORS as error:
            return await self._failed(message, failures.sort(error, self._channel_id(message)))
        return True

    async def _failed(self, message: Outgoing, failure: Failure) -> bool:
        """Gives the message up or sets its next try. Gives whether it is done with."""
        desk, why = self._desk, failure.why
        closed, gives_up = failures.closed_channel(why), failure.final
        if closed:
            if message.expires_at and message.expires_at <= desk.now():
                await self._finish(message, "expired")
                return True
            home = closed == desk.settings.discord.channel
            why = replace(why, values=why.values | {"home": home})
            gives_up = gives_up and not (home or message.job)  # The settings can name another channel for these.
        if gives_up or (message.attempts >= MOST_ATTEMPTS and not message.expires_at):
            await self._finish(message, "failed", why)
            return True
        if message.attempts == 0:
            log.warning("a message will be sent again: %s", desk.texts.plain_phrase(why))
        async with desk.db.transaction() as sql:
            await outbox.postpone(sql, message, desk.now() + failure.delay(message.attempts), why)
            if closed:
                await undelivered.tell_of_closed_channel(desk, sql, closed, why, message.owner)
        return False

    async def _drop(self, message: Outgoing) -> None:
        """For a DM to someone who is no longer a member, and so may not read it."""
        why = Phrase.of("people.not_a_member", id=message.audience)
        async with self._desk.db.transaction() as sql:
            await outbox.finish(sql, message, "failed", why)
            await incidents.add(sql, Incident(self._desk.now(), "delivery", why))

    async def _send_by_dm(self, message: Outgoing, channel: int) -> None:
        """For a private view whose channel is gone, or has come to have other readers since it was written."""
        t = (desk := self._desk).texts
        gone = self._client.get_channel(channel) is None and channel == desk.settings.discord.channel
        why = Phrase.of("discord.no_channel" if gone else "discord.redirected", channel=channel)
        async with desk.db.transaction() as sql:
            if current := await outbox.if_pending(sql, message):
                await outbox.rewrite(sql, current, current.document.with_notice(t.phrase(why)))
                await outbox.redirect(sql, current, None, current.audience)

    async def _send(self, message: Outgoing) -> DeliveryStatus:
        db, now = self._desk.db, self._desk.now()
        expired = message.expires_at is not None and message.expires_at <= now
        doubtful_since = message.first_tried_at
        if doubtful_since is None and expired:
            return "expired"
        channel = await self._open(message)
        for part, post in list(enumerate(plain.posts(message.document)))[message.parts_sent :]:
            nonce = f"{message.nonce}-{part}"
            sent = await posting.find(self._desk, self._client, channel, nonce, doubtful_since)
            if sent is None and part == 0 and expired:
                return "expired"
            sent = sent or await self._post(message, channel, post, part, nonce)
            await self._complete(message, sent, post, nonce)
            doubtful_since = None  # A part is sent only after the one before it is recorded.
            async with db.transaction() as sql:
                await outbox.record_part(sql, message.id, part, sent.id)
        return "sent"

    async def _post(
        self, message: Outgoing, channel: discord.abc.Messageable, post: Post, part: int, nonce: str
    ) -> discord.Message:
        db, is_first_try = self._desk.db, part == 0 and message.first_tried_at is None
        if is_first_try:
            async with db.transaction() as sql:
                await outbox.set_first_try(sql, message, self._desk.now())
        try:
            return await posting.send(channel, post, nonce)
        except failures.CALL_ERRORS as error:
            if is_first_try and failures.is_refusal(error):
                async with db.transaction() as sql:
                    await outbox.set_first_try(sql, message, None)
            if _is_suspect(message, error):
                raise _FailsAsText from error
            raise

    async def _complete(self, message: Outgoing, sent: discord.Message, post: Post, nonce: str) -> None:
        try:
            return await posting.complete(sent, post, nonce)
        except discord.HTTPException as error:
            if not _is_suspect(message, error):
                raise
        try:
            await posting.complete_as_text(sent, post, nonce)
        except discord.HTTPException as error:
            if _is_suspect(message, error):
                raise _FailsAsText from error
            raise

    async def _open(self, message: Outgoing) -> discord.abc.Messageable:
        if channel := self._channel_id(message):
            return self._client.get_partial_messageable(channel)
        return await self._client.create_dm(discord.Object(message.audience))

    async def _finish(self, message: Queued, status: DeliveryStatus, error: Phrase | None = None) -> None:
        desk, channel = self._desk, self._channel_id(message)
        self._suspects.pop(message.id, None)
        self._delivered += status == "sent"
        async with desk.db.transaction() as sql:
            if status == "sent" and channel:
                await undelivered.note_open_channel(sql, channel)
            elif status == "expired":
                if not await undelivered.is_known_closed(sql, channel):
                    await undelivered.tell_of_loss(desk, sql, message, Phrase.of("discord.too_late"))
            elif error and channel and failures.closed_channel(error) and await tickets.of_thread(sql, DESK, channel):
                # Its history has what the thread would have shown, but a notice must still reach those it names.
                if isinstance(message, Outgoing) and message.document.pings:
                    await outbox.add(sql, message.document, desk.now())
            elif error:
                await undelivered.tell_of_loss(desk, sql, message, error)
            await outbox.finish(sql, message, status, error)
            if error:
                await incidents.add(sql, Incident(desk.now(), "delivery", error, message.owner))
