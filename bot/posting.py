"""Posts a message so that it can be found again, and finds one whose fate is unknown.

Discord honours a nonce for a few minutes only and does not return it in the history, so the message's container
also carries a number made from the nonce.
"""

import zlib
from collections import Counter
from datetime import datetime, timedelta
from io import BytesIO

import discord

from dawnpost.bot import markdown
from dawnpost.bot.layout import View
from dawnpost.desk.desk import Desk

CLOCK_SLACK = timedelta(minutes=15)
"""How far this host's clock may be ahead of Discord's."""
LATEST, SEARCHED = 50, 1000
MOST_SEARCHES = 5
CONTENT_LIMIT = 2000


def _marker(nonce: str) -> int:
    """Clear of the small numbers that Discord gives to components that have none."""
    return zlib.crc32(nonce.encode()) % 2**30 + 2**30 - 1


async def post(channel: discord.abc.Messageable, view: View, nonce: str, mentions: discord.AllowedMentions) -> int:
    view.container.id = _marker(nonce)
    return (await channel.send(view=view, files=view.uploads(), nonce=nonce, allowed_mentions=mentions)).id


async def post_as_text(
    channel: discord.abc.Messageable, view: View, nonce: str, mentions: discord.AllowedMentions
) -> int:
    """For a view that Discord fails on. A file has all of its text, and the number in its name."""
    text = "\n".join(each.content for each in view.walk_children() if isinstance(each, discord.ui.TextDisplay))
    whole = discord.File(BytesIO(markdown.as_read(text).encode("utf-8-sig")), _file_name(nonce))
    content, files = markdown.clip(text, CONTENT_LIMIT), [whole, *view.uploads()]
    return (await channel.send(content, files=files, nonce=nonce, allowed_mentions=mentions, suppress_embeds=True)).id


def _file_name(nonce: str) -> str:
    return f"message-{_marker(nonce)}.txt"


class _FailedSearches(Counter[str]):
    """How often the search for each nonce has got a server error."""


async def find(
    desk: Desk, client: discord.Client, channel: discord.abc.Messageable, nonce: str, since: datetime | None
) -> int | None:
    """The message, if it was tried `since` and has arrived.

    When the history keeps failing, it counts as not there: a message is better sent twice than never.
    """

    def is_it(message: discord.Message) -> bool:
        return message.author == client.user and (
            any(getattr(part, "id", None) == _marker(nonce) for part in message.components)
            or any(file.filename == _file_name(nonce) for file in message.attachments)
        )

    if since is None:
        return None
    failed = desk.kept(_FailedSearches)
    try:
        # The gateway tells of the bot's own messages too. The latest are searched as `since` may be by a wrong clock.
        found = (
            discord.utils.find(is_it, client.cached_messages)
            or await discord.utils.find(is_it, channel.history(limit=LATEST))
            or await discord.utils.find(is_it, channel.history(after=since - CLOCK_SLACK, limit=SEARCHED))
        )
    except discord.DiscordServerError:
        failed[nonce] += 1
        if failed[nonce] < MOST_SEARCHES:
            raise
        return None
    del failed[nonce]
    return found.id if found else None
