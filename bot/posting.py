"""Posts a message so that it can be found again, and finds one whose fate is unknown.

Discord honours a nonce for a few minutes only and does not return it in the history, so the message also carries
a number made from the nonce: as the id of its container or first button, or unseen at the end of its text.
"""

import zlib
from collections import Counter
from datetime import datetime, timedelta
from io import BytesIO

import discord

from dawnpost.bot import markdown, plain
from dawnpost.bot.plain import Post
from dawnpost.desk.desk import Desk

CLOCK_SLACK = timedelta(minutes=15)
"""How far this host's clock may be ahead of Discord's."""
LATEST, SEARCHED = 50, 1000
MOST_SEARCHES = 5
CONTENT_LIMIT = 2000


def _marker(nonce: str) -> int:
    """Clear of the small numbers that Discord gives to components that have none."""
    return zlib.crc32(nonce.encode()) % 2**30 + 2**30 - 1


def _hidden_marker(nonce: str) -> str:
    """The number in characters of no width."""
    return "\u2060" + f"{_marker(nonce):b}".replace("0", "\u200b").replace("1", "\u200c")


async def send(channel: discord.abc.Messageable, post: Post, nonce: str) -> discord.Message:
    """The first step, which notifies."""
    row = discord.ui.View(timeout=None)
    for number, each in enumerate(post.buttons):
        button: discord.ui.Button[discord.ui.View] = discord.ui.Button(
            style=each.style, label=each.label, disabled=each.disabled, custom_id=each.custom_id
        )
        button.id = None if number else _marker(nonce)
        row.add_item(button)
    row.stop()
    content = post.content if post.buttons else post.content + _hidden_marker(nonce)
    return await channel.send(content, view=row, nonce=nonce, allowed_mentions=post.mentions, silent=post.silent)


async def complete(message: discord.Message, post: Post, nonce: str) -> None:
    """The second step, which edits a line into the whole message. It does nothing where that has been done."""
    if post.rich and _is_bare(message, nonce):
        post.rich.container.id = _marker(nonce)
        await message.edit(
            content=None, view=post.rich, attachments=post.rich.uploads(), allowed_mentions=post.mentions
        )


async def complete_as_text(message: discord.Message, post: Post, nonce: str) -> None:
    """Attaches the text of a view that Discord fails on, as a file with the number in its name."""
    if post.rich:
        text = plain.text_of(post.rich)
        whole = discord.File(BytesIO(markdown.as_read(text).encode("utf-8-sig")), _file_name(nonce))
        content, files = markdown.clip(text, CONTENT_LIMIT), [whole, *post.rich.uploads()]
        await message.edit(content=content, attachments=files, allowed_mentions=post.mentions, suppress=True)


def _is_bare(message: discord.Message, nonce: str) -> bool:
    return message.content.endswith(_hidden_marker(nonce))


def _file_name(nonce: str) -> str:
    return f"message-{_marker(nonce)}.txt"


class _FailedSearches(Counter[str]):
    """How often the search for each nonce has got a server error."""


async def find(
    desk: Desk, client: discord.Client, channel: discord.abc.Messageable, nonce: str, since: datetime | None
) -> discord.Message | None:
    """The message, if it was tried `since` and has arrived.

    When the history keeps failing, it counts as not there: a message is better sent twice than never.
    """

    def is_it(message: discord.Message) -> bool:
        parts = (part for top in message.components for part in (top, *getattr(top, "children", ())))
        return message.author == client.user and (
            _is_bare(message, nonce)
            or any(getattr(part, "id", None) == _marker(nonce) for part in parts)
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
    return found
