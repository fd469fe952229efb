"""Keeps the desk's record of who can read each channel up to date.

Changes of channels and roles arrive as events. That someone has joined does not, without a privileged intent, so the
server's members are counted before a private view is posted, and for as long as the pinned dashboard has a private row.
"""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta

import discord
from msgspec.structs import replace

from dawnpost.bot import failures, readers
from dawnpost.core.people import DESK
from dawnpost.desk.conversations import channels
from dawnpost.desk.conversations.channels import Seen
from dawnpost.desk.desk import Desk
from dawnpost.desk.jobs import jobs
from dawnpost.desk.panels.dashboard import draw
from dawnpost.desk.today import dashboard
from dawnpost.state import restricting

COUNT_WHILE_ALONE = timedelta(seconds=15)
COUNT_IN_COMPANY = timedelta(hours=6)


@dataclass
class _Connection:
    """The state of one connection: what has been learned since the gateway last sent the whole server."""

    guild: discord.Guild
    members: int | None
    counted_at: datetime
    threads: dict[int, object] = field(default_factory=dict)
    """Those of jobs and of past conversations. The gateway leaves out the archived ones."""


class ChannelWatcher:
    """Tracks who can read the desk's channels.

    Each desk has one, `desk.kept(ChannelWatcher)`, given the bot's client.
    """

    def __init__(self) -> None:
        self.client: discord.Client | None = None
        self._turn = asyncio.Lock()
        self._known: _Connection | None = None
        self._visitor: int | None = None

    def note(self, desk: Desk, person: discord.User | discord.Member, guild: int | None) -> bool:
        """Records that someone else is in the server, since Discord's count may lag. Returns whether that is news."""
        settings = desk.settings.discord
        if self._visitor or person.bot or guild != settings.guild or settings.sole_user in (None, person.id):
            return False
        self._visitor = person.id
        return True

    async def look(self, desk: Desk, *, afresh: bool = False) -> bool:
        """Updates who can read the channels.

        False while the gateway is away, when nothing can be confirmed. `afresh` is for just before a post.
        """
        async with self._turn:
            client = self.client
            if not (client and client.is_ready() and client.ws and client.ws.open and client.user):
                return False
            if (guild := client.get_guild(desk.settings.discord.guild or 0)) is None or guild.unavailable:
                return False
            if self._known is None or self._known.guild is not guild:
                self._known = _Connection(guild, guild.member_count, desk.now())
            known, bot, listed = self._known, client.user.id, await jobs.listed(desk, None)
            wanted = {job.channel for job in listed if job.channel}
            apart = {each.id for each in guild.channels if readers.is_apart(desk, each.id, each)}
            if apart.difference((await channels.last_seen(desk) or Seen()).restricted):
                wanted |= await restricting.shared_conversations(desk.db.read)
            for channel in wanted:
                if thread := guild.get_thread(channel):
                    known.threads[channel] = thread
                elif not (guild.get_channel(channel) or channel in known.threads):
                    known.threads[channel] = await _fetch(guild, channel)
            own = await self._own(desk, client, known, bot, afresh)
            places = known.threads | {each.id: each for each in (*guild.channels, *guild.threads)}
            restricted = {each for each, place in places.items() if place and readers.is_apart(desk, each, place)}
            shared = {each for each, place in places.items() if place} - restricted
            roles = tuple(sorted(role.id for role in guild.roles))
            await channels.record(desk, Seen(tuple(sorted(shared)), tuple(sorted(restricted)), own, roles), listed)
            return True

    async def _own(
        self, desk: Desk, client: discord.Client, known: _Connection, bot: int, afresh: bool
    ) -> dict[int, int]:
        settings = desk.settings.discord
        if not (user := settings.sole_user):
            return {}
        named = (known.guild.get_channel(each or 0) for each in (settings.channel, settings.dashboard_channel))
        exposed = {each.id: readers.lets_others_in(each, user, bot) for each in named if each}
        alone = any(exposed.values()) and await self._is_alone(desk, client, known, user, bot, afresh)
        return {channel: user for channel, is_exposed in exposed.items() if alone or not is_exposed}

    async def _is_alone(
        self, desk: Desk, client: discord.Client, known: _Connection, user: int, bot: int, afresh: bool
    ) -> bool:
        def alone() -> bool:
            return not self._visitor and readers.has_one_person(known.guild, user, bot, known.members)

        age = abs(desk.now() - known.counted_at)
        if alone() and (afresh or (age >= COUNT_WHILE_ALONE and await _pins_private_rows(desk, user))):
            await self._count(desk, client, known)
        elif age >= COUNT_IN_COMPANY and not alone():
            known.counted_at = desk.now()
            with suppress(*failures.CALL_ERRORS):  # The last count holds, and it is the safe one.
                await self._count(desk, client, known)
        return alone()

    async def _count(self, desk: Desk, client: discord.Client, known: _Connection) -> None:
        counted = await client.fetch_guild(known.guild.id, with_counts=True)
        known.members, known.counted_at = counted.approximate_member_count or known.members, desk.now()
        if self._visitor:
            try:
                await known.guild.fetch_member(self._visitor)
            except discord.NotFound:
                self._visitor = None

    async def viewer_now(self, desk: Desk, channel: int) -> int | None:
        """Whose view that channel or thread may show at this moment. None when that cannot be told yet."""
        if not (self.client and await self.look(desk, afresh=True)):
            return None
        place = self.client.get_channel(channel)
        return desk.viewer_of(place.parent_id if isinstance(place, discord.Thread) else channel)


async def _fetch(guild: discord.Guild, channel: int) -> object:
    try:
        return await guild.fetch_channel(channel)
    except discord.Forbidden:
        return discord.Object(channel)  # It is there, and not for everyone.
    except (discord.NotFound, discord.InvalidData):
        return None


async def _pins_private_rows(desk: Desk, user: int) -> bool:
    """Whether that user's dashboard looks different from the shared one, the desk's own jobs apart."""
    own, shared = await dashboard.derive(desk, user), await dashboard.derive(desk, DESK)
    owners = await channels.owners_of(desk, await jobs.listed(desk, user))
    shared = replace(shared, jobs=[each for each in own.jobs if owners.get(each.name) == DESK])
    return draw(desk.texts, own) != draw(desk.texts, shared)
