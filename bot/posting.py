"""Posts a message so that it can be found again, and finds one whose fate is unknown.

Discord honours a nonce for a few minutes only and does not return it in the history, so the message's container
also carries a number made from the nonce.
"""

import zlib
from datetime import datetime, timedelta

import discord

from dawnpost.bot.layout import View

CLOCK_SLACK = timedelta(minutes=15)
"""How far this host's clock may be ahead of Discord's."""
LATEST, SEARCHED = 50, 1000


def _marker(nonce: str) -> int:
    """Clear of the small numbers that Discord gives to components that have none."""
    return zlib.crc32(nonce.encode()) % 2**30 + 2**30 - 1


async def post(channel: discord.abc.Messageable, view: View, nonce: str, mentions: discord.AllowedMentions) -> int:
    view.container.id = _marker(nonce)
    return (await channel.send(view=view, files=view.uploads(), nonce=nonce, allowed_mentions=mentions)).id


async def find(client: discord.Client, channel: discord.abc.Messageable, nonce: str, since: datetime) -> int | None:
    """The latest messages are searched too, because `since` is by this host's clock, which may have been wrong."""
    for messages in (channel.history(limit=LATEST), channel.history(after=since - CLOCK_SLACK, limit=SEARCHED)):
        async for message in messages:
            if message.author == client.user and any(
                getattr(part, "id", None) == _marker(nonce) for part in message.components
            ):
                return message.id
    return None
