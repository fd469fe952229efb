"""Keeps one pinned dashboard message, edited only when what it shows has changed."""

import hashlib
import os
from contextlib import suppress
from datetime import datetime, timedelta

import discord
from msgspec import Struct
from msgspec.structs import replace

from dawnpost.bot import layout, plain, posting
from dawnpost.bot.channel_watcher import ChannelWatcher
from dawnpost.core import codec
from dawnpost.core.documents import Document
from dawnpost.core.errors import Phrase
from dawnpost.core.people import DESK
from dawnpost.desk.desk import Desk
from dawnpost.desk.panels.dashboard import draw
from dawnpost.desk.panels.navigation import PANELS
from dawnpost.desk.today import dashboard, health
from dawnpost.state import key_values

PIN_RETRY = timedelta(minutes=15)

_KEY = "dashboard.message"
_UNKNOWN_MESSAGE = 10008


class Posted(Struct, frozen=True):
    """Stored before the message is sent, so that a crash in between cannot leave two."""

    channel: int
    nonce: str
    tried_at: datetime
    message: int | None = None
    digest: str = ""
    pinned: bool = False


def _is_dashboard(message: discord.Message) -> bool:
    """Whether a message is the dashboard, which alone has a button for every panel."""
    items = discord.ui.LayoutView.from_message(message).walk_children()
    actions = {str(getattr(item, "custom_id", "")).partition(":")[2].partition(":")[0] for item in items}
    return actions >= set(PANELS)


class PinnedDashboard:
    def __init__(self, desk: Desk, client: discord.Client) -> None:
        self._desk = desk
        self._client = client
        self._posted: Posted | None = None
        self._checked = False
        self._pin_refused_at: datetime | None = None

    @property
    def channel(self) -> int:
        settings = self._desk.settings.discord
        return settings.dashboard_channel or settings.channel or 0

    def is_among(self, messages: set[int]) -> bool:
        return self._posted is not None and self._posted.message in messages

    def doubt(self) -> None:
        """Has the next `sync` look whether the message is still there."""
        self._checked = False

    async def sync(self) -> None:
        desk = self._desk
        if desk.viewer_of(self.channel) != DESK and not await desk.kept(ChannelWatcher).look(desk):
            return  # Until the gateway is back, nobody knows who can read the channel.
        document, digest = await self._draw()
        posted = self._posted or await key_values.get(self._desk.db.read, _KEY, Posted)
        if desk.viewer_of(self.channel) != DESK and not (posted and posted.digest == digest):
            if (viewer := await desk.kept(ChannelWatcher).viewer_now(desk, self.channel)) is None:
                return
            if viewer == DESK:
                document, digest = await self._draw()
        if posted and posted.channel != self.channel:
            await self._take_down(posted)
            posted = None
        if posted and posted.message is None:
            channel = self._client.get_partial_messageable(posted.channel)
            found = await posting.find(desk, self._client, channel, posted.nonce, posted.tried_at)
            posted = await self._save(replace(posted, message=found.id)) if found else posted
        if posted and posted.message:
            posted = await self._update(posted, document, digest)
        if posted is None or posted.message is None:
            posted = await self._post(posted, document, digest)
        self._posted = posted
        if not posted.pinned:
            await self._pin(posted)

    async def _draw(self) -> tuple[Document, str]:
        document = draw(self._desk.texts, dashboard.read(await dashboard.publish(self._desk)))
        return document, hashlib.sha256(codec.encode(document)).hexdigest()

    def _message(self, posted: Posted) -> discord.PartialMessage:
        return self._client.get_partial_messageable(posted.channel).get_partial_message(posted.message or 0)

    async def _post(self, posted: Posted | None, document: Document, digest: str) -> Posted:
        posted = posted or await self._save(Posted(self.channel, os.urandom(10).hex(), self._desk.now()))
        channel = self._client.get_partial_messageable(posted.channel)
        post = plain.posts(document)[0]
        message = await posting.send(channel, post, posted.nonce)
        posted = await self._save(replace(posted, message=message.id, digest=""))
        await posting.complete(message, post, posted.nonce)
        self._checked = True
        return await self._save(replace(posted, digest=digest))

    async def _update(self, posted: Posted, document: Document, digest: str) -> Posted | None:
        """Edits the dashboard. None if Discord says that it is gone: no other failure may lead to a second one."""
        try:
            if posted.digest != digest:
                # Until the answer comes, the message may show either drawing.
                posted = await self._save(replace(posted, digest="")) if posted.digest else posted
                await self._message(posted).edit(
                    content=None, view=layout.views(document)[0], allowed_mentions=layout.mentions(document)
                )
                posted = await self._save(replace(posted, digest=digest))
            elif not self._checked:
                posted = replace(posted, pinned=(await self._message(posted).fetch()).pinned)
        except discord.NotFound as error:
            if error.code == _UNKNOWN_MESSAGE:
                return None
            raise
        self._checked = True
        return posted

    async def _pin(self, posted: Posted) -> None:
        now = self._desk.now()
        if self._pin_refused_at and abs(now - self._pin_refused_at) < PIN_RETRY:
            return
        try:
            await self._take_down_others(posted)
            await self._message(posted).pin()
        except discord.HTTPException as error:
            if error.status not in (400, 403):
                raise
            self._pin_refused_at = now
            await health.set_warning(self._desk, "pin", Phrase.of("discord.cannot_pin", channel=posted.channel))
        else:
            await self._save(replace(posted, pinned=True))
            await health.set_warning(self._desk, "pin", None)

    async def _take_down_others(self, posted: Posted) -> None:
        """Delete the pinned dashboards of which the database knows nothing, as after a restore on another machine."""
        channel = self._client.get_partial_messageable(posted.channel)
        with suppress(discord.Forbidden):
            for message in [each async for each in channel.pins(limit=None)]:
                if message.author == self._client.user and message.id != posted.message and _is_dashboard(message):
                    await self._take_down(replace(posted, message=message.id))

    async def _take_down(self, posted: Posted) -> None:
        with suppress(discord.NotFound, discord.Forbidden):
            await self._message(posted).delete()

    async def _save(self, posted: Posted) -> Posted:
        async with self._desk.db.transaction() as sql:
            await key_values.put(sql, _KEY, posted)
        self._posted = posted
        return posted
