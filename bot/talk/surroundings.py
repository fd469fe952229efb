"""What comes with a question in Discord: other messages, and attached files."""

import asyncio
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import timedelta

import discord

from dawnpost.agent.context import attachments
from dawnpost.agent.context.question import Said
from dawnpost.bot import calls, failures, markdown, uploads
from dawnpost.bot.talk.places import named_in
from dawnpost.core.documents import File
from dawnpost.core.errors import Refused
from dawnpost.desk.desk import Desk

TALK_MESSAGES = 15
TALK_AGE = timedelta(hours=12)
TALK_SECONDS = 3


def said(message: discord.Message, bot: int) -> Said:
    text = "\n".join(filter(None, [message.content, *_texts(message.components)]))
    if message.author.id == bot:
        return Said(text=markdown.as_read(text), at=message.created_at)
    return Said(text=text, author=message.author.id, name=message.author.display_name, at=message.created_at)


def _texts(components: Iterable[object]) -> Iterator[str]:
    for each in components:
        if isinstance(each, discord.TextDisplay):
            yield each.content
        yield from _texts(getattr(each, "children", ()))


async def recent_talk(desk: Desk, channel: object, bot: int, but: int = 0) -> tuple[Said, ...]:
    """Only in the channels that the settings name. An answer does not wait long for it, or fail without it."""
    named = (*desk.settings.assistant.chat_channels, *desk.settings.assistant.listen_channels)
    talk = []
    if named_in(named, channel) and isinstance(channel, discord.abc.Messageable):
        with suppress(*failures.CALL_ERRORS):
            async with asyncio.timeout(TALK_SECONDS):
                async for message in channel.history(limit=2 * TALK_MESSAGES):
                    recent = message.created_at > desk.now() - TALK_AGE
                    if recent and message.content and message.author.id != bot and message.id != but:
                        talk.append(said(message, bot))
    return tuple(reversed(talk[:TALK_MESSAGES]))


async def download(files: Sequence[discord.Attachment]) -> list[File]:
    named = [(uploads.real_name(each.filename, each.title), each) for each in files]
    attachments.check_sizes([(name, each.size) for name, each in named])
    read = []
    for name, each in named:
        try:
            read.append(File(name, await asyncio.wait_for(each.read(), calls.CALL_SECONDS)))
        except failures.CALL_ERRORS:
            raise Refused("assistant.file.unavailable", name=name) from None
    return read
