"""Handles messages: a mention, a reply to the bot, a DM, or anything said in a chat channel."""

import re

import discord

from dawnpost.agent.context.question import Attachment, Question
from dawnpost.bot import layout
from dawnpost.bot.admission import Admission
from dawnpost.bot.talk import places, surroundings
from dawnpost.bot.talk.answering import Answering
from dawnpost.core.documents import Document
from dawnpost.core.errors import BadInput, Problem
from dawnpost.core.people import Actor
from dawnpost.desk.conversations import sessions
from dawnpost.desk.desk import Desk

_TYPED = (discord.MessageType.default, discord.MessageType.reply)


class _Response:
    """The bot's reply to one message."""

    def __init__(self, asked: discord.Message) -> None:
        self._asked = asked
        self._own: discord.Message | None = None

    async def show(self, document: Document) -> None:
        first, *rest = layout.views(document)
        if self._own:
            # discord.py applies the client's own rule on mentions only to an edit of `content`.
            await self._own.edit(
                view=first, attachments=first.uploads(), allowed_mentions=discord.AllowedMentions.none()
            )
        else:
            reference = self._asked.to_reference(fail_if_not_exists=False)
            self._own = await self._asked.channel.send(view=first, files=first.uploads(), reference=reference)
        await self._send(rest)

    async def follow(self, document: Document) -> None:
        await self._send(layout.views(document))

    async def _send(self, views: list[layout.View]) -> None:
        for view in views:
            await self._asked.channel.send(view=view, files=view.uploads())


class Messages:
    def __init__(self, desk: Desk, admission: Admission) -> None:
        self._desk = desk
        self._admission = admission
        self._turned_away: set[int] = set()

    async def handle(self, message: discord.Message, bot: int) -> None:
        if message.author.bot or message.type not in _TYPED:
            return
        addressed = _is_addressed(message, bot)
        if not (addressed or self._is_chat(message)):
            return
        response = _Response(message)
        try:
            actor = await self._admission.admit(message.author, message.guild.id if message.guild else None)
        except Problem as problem:
            # A stranger is told once, and so cannot make the bot fill a channel.
            if addressed and message.author.id not in self._turned_away:
                self._turned_away.add(message.author.id)
                await response.show(Document.saying(self._desk.texts.phrase(problem.phrase), tone="bad"))
            return
        try:
            await self._answer(message, actor, response, bot)
        except Problem as problem:
            await response.show(Document.saying(self._desk.texts.phrase(problem.phrase), tone="bad"))
        except Exception:
            await response.show(Document.saying(self._desk.texts("discord.crashed"), tone="bad"))
            raise

    def _is_chat(self, message: discord.Message) -> bool:
        """Whether the message is in a chat channel and not addressed to another person."""
        answered = _replied_to(message)
        to_another = any(
            each != message.author for each in (*message.mentions, *([answered.author] if answered else ()))
        )
        in_chat = places.named_in(self._desk.settings.assistant.chat_channels, message.channel)
        return in_chat and not to_another and bool(message.content or message.attachments or message.message_snapshots)

    async def _answer(self, message: discord.Message, actor: Actor, response: _Response, bot: int) -> None:
        desk, channel, answered = self._desk, message.channel, _replied_to(message)
        spot = await places.spot_of(desk, actor, channel.id, channel, dm=message.guild is None, private=False)
        text = re.sub(f"<@!?{bot}>", "", message.content).strip()
        if text.lower() == "/new":  # Sent as text, without picking the command.
            await sessions.start_afresh(desk, actor, spot.conversation.place)
            await response.show(Document.saying(desk.texts("assistant.fresh")))
            return
        t, forwarded = desk.texts, surroundings.forwarded(message)
        files = [*message.attachments, *(file for each in message.message_snapshots for file in each.attachments)]
        if not (text or files or forwarded):
            raise BadInput("assistant.unseen")
        question = Question(
            actor=actor,
            viewer=spot.viewer,
            text=text or t.plain("lines.look_at_forward" if forwarded else "assistant.look_at_files"),
            place=spot.place,
            ticket=spot.conversation.ticket,
            replied_to=surroundings.said(t, answered, bot) if answered else None,
            attachments=tuple(Attachment(t.plain("lines.forwarded"), each) for each in forwarded),
        )
        await Answering(desk, response, message.id, question, spot.conversation, channel, bot, files).run()


def _replied_to(message: discord.Message) -> discord.Message | None:
    """A forward refers to a message too, but does not answer it."""
    resolved = not message.message_snapshots and message.reference and message.reference.resolved
    return resolved if isinstance(resolved, discord.Message) else None


def _is_addressed(message: discord.Message, bot: int) -> bool:
    """Whether the message is a DM, mentions the bot or replies to it.

    Discord's picker offers the bot's own role beside the bot, and people take either.
    """
    answered = _replied_to(message)
    return (
        message.guild is None
        or any(user.id == bot for user in message.mentions)
        or any(role.tags and role.tags.bot_id == bot for role in message.role_mentions)
        or (answered is not None and answered.author.id == bot)
    )
