"""Where a question is asked decides whose rows the answer may show, and which conversation it continues."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

import discord

from dawnpost.agent.context.question import Place
from dawnpost.agent.turn import Conversation
from dawnpost.bot import failures, readers
from dawnpost.bot.channel_watcher import ChannelWatcher
from dawnpost.core.people import DESK, Actor
from dawnpost.desk.desk import Desk
from dawnpost.state import tickets

CONFIRM_SECONDS = 5


@dataclass(frozen=True)
class Spot:
    place: Place
    viewer: int
    conversation: Conversation


def named_in(channels: tuple[int, ...], channel: object) -> bool:
    """Whether the channel is one of these. A thread counts as its channel."""
    return getattr(channel, "id", None) in channels or getattr(channel, "parent_id", None) in channels


async def _open_viewer(desk: Desk, channel: int) -> int:
    """Whose view a channel may show: the shared one, unless it is confirmed right now to be one user's own."""
    if desk.viewer_of(channel) != DESK:
        with suppress(*failures.CALL_ERRORS):
            async with asyncio.timeout(CONFIRM_SECONDS):
                return await desk.kept(ChannelWatcher).viewer_now(desk, channel) or DESK
    return DESK


async def spot_of(desk: Desk, actor: Actor, channel_id: int, channel: object, *, dm: bool, private: bool) -> Spot:
    """Where a question was asked: its place, viewer and conversation.

    `private` is for an answer that only the asker is shown.
    """
    if dm:
        return Spot("dm", actor.id, Conversation("dm", actor.id))
    thread = channel if isinstance(channel, discord.Thread) else None
    place: Place = "thread" if thread else "channel"
    viewer = actor.id if private else await _open_viewer(desk, thread.parent_id if thread else channel_id)
    ticket = await tickets.of_thread(desk.db.read, viewer, channel_id)
    name = f"ticket:{ticket.id}" if ticket else f"channel:{channel_id}"
    audience = viewer
    if viewer == DESK and not ticket and readers.is_apart(desk, channel_id, channel):
        # The rest of the desk cannot read that channel, so they may not read its traces or search its history.
        name, audience = f"restricted:{channel_id}", actor.id
    conversation = Conversation(name, audience, ticket.id if ticket else None, None if private else channel_id)
    return Spot(place, viewer, conversation)
