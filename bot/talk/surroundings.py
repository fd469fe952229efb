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
from dawnpost.templates.texts import Texts

TALK_MESSAGES = 15
TALK_AGE = timedelta(hours=12)
TALK_SECONDS = 3


def text_of(message: discord.Message | discord.MessageSnapshot) -> str:
    """A message's own text. That of its embeds counts when it has no other, as another bot's may not."""
    embedded = (text for each in message.embeds for text in (each.title, each.description))
    return "\n".join(filter(None, [message.content, *_texts(message.components)])) or "\n".join(filter(None, embedded))


def forwarded(message: discord.Message) -> list[str]:
    """The text that a message forwards. Discord does not say who wrote it."""
    return [text for each in message.message_snapshots if (text := text_of(each))]


def said(t: Texts, message: discord.Message, bot: int) -> Said:
    passed_on = (f"{t.plain('lines.forwarded')}: {text}" for text in forwarded(message))
    text = "\n".join(filter(None, [text_of(message), *passed_on]))
    if message.author.id == bot:
        return Said(text=markdown.as_read(text, t.zone), at=message.created_at)
    return Said(text=text, author=message.author.id, name=message.author.display_name, at=message.created_at)


def _texts(components: Iterable[object]) -> Iterator[str]:
    for each in components:
        if isinstance(each, discord.TextDisplay):
            yield each.content
        yield from _texts(getattr(each, "children", ()))


async def recent_talk(desk: Desk, channel: object, bot: int, but: int = 0) -> tuple[Said, ...]:
    """The latest messages of a chat channel. An answer does not wait long for them, or fail without them."""
    named = (*desk.settings.assistant.chat_channels, *desk.settings.assistant.listen_channels)
    talk = []
    if named_in(named, channel) and isinstance(channel, discord.abc.Messageable):
        with suppress(*failures.CALL_ERRORS):
            async with asyncio.timeout(TALK_SECONDS):
                async for message in channel.history(limit=2 * TALK_MESSAGES):
                    recent = message.created_at > desk.now() - TALK_AGE
                    has_words = message.content or message.message_snapshots
                    if recent and has_words and message.author.id != bot and message.id != but:
                        talk.append(said(desk.texts, message, bot))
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
