"""Streams one answer into one message, with a Stop button, and then puts the finished reply in its place."""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Protocol

import discord
from msgspec.structs import replace

from dawnpost.agent.changes import proposals
from dawnpost.agent.context import attachments
from dawnpost.agent.context.question import Question
from dawnpost.agent.rounds import Progress
from dawnpost.agent.turn import Conversation, TurnOptions, run_turn
from dawnpost.bot import failures, layout
from dawnpost.bot.talk import surroundings
from dawnpost.core.assistant import citations
from dawnpost.core.assistant.traces import Trace
from dawnpost.core.documents import Button, Document, Row, Section
from dawnpost.core.people import DESK
from dawnpost.desk import people
from dawnpost.desk.conversations import channels, sessions, spending
from dawnpost.desk.conversations.sessions import Turns
from dawnpost.desk.desk import Desk
from dawnpost.desk.memory import scrubbing
from dawnpost.desk.panels import answer
from dawnpost.state import outbox

log = logging.getLogger(__name__)

EDIT_SECONDS = 1.5
"""Discord allows about five edits in five seconds in a channel."""
DRAFT_LENGTH = 3000


class Sheet(Protocol):
    """Where an answer is written."""

    async def show(self, document: Document) -> None:
        """Replaces what it showed before. What one message cannot hold follows it."""

    async def follow(self, document: Document) -> None: ...


@dataclass
class Answering:
    desk: Desk
    sheet: Sheet
    key: int
    """Names this answer to its Stop button."""
    question: Question
    conversation: Conversation
    channel: object
    bot: int
    files: Sequence[discord.Attachment] = ()
    by_command: bool = False
    """Then the question is in no message of its own, so the answer repeats it."""
    shareable: bool = False

    async def run(self) -> None:
        self.desk = await people.desk_for(self.desk, self.question.viewer)
        with self.desk.kept(Turns).stoppable(self.question.actor.id, self.key) as stop:
            if self.by_command or spending.has_model(self.desk):
                with suppress(*failures.CALL_ERRORS):  # The answer can still go by the outbox.
                    await self.sheet.show(self._draft(Progress()))
            await self._deliver(await self._turn(stop))

    async def _turn(self, stop: asyncio.Event) -> Trace:
        desk, ended = self.desk, asyncio.Event()
        texts, images = await attachments.read(desk.texts, await surroundings.download(self.files))
        talk = await surroundings.recent_talk(desk, self.channel, self.bot, but=self.key)
        question, progress = (
            replace(self.question, attachments=(*self.question.attachments, *texts), talk=talk),
            Progress(),
        )
        options = TurnOptions(conversation=self.conversation, images=images, stop=stop, progress=progress)
        streaming = asyncio.create_task(self._stream(progress, ended))
        try:
            return await run_turn(desk, question, options)
        finally:
            # An edit that is on its way is waited for, or it could land after the finished reply.
            ended.set()
            await streaming

    async def _stream(self, progress: Progress, ended: asyncio.Event) -> None:
        shown = self._draft(Progress())
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(ended.wait(), EDIT_SECONDS)
                return
            if not self._is_exposed() and (draft := self._draft(progress)) != shown:
                with suppress(*failures.CALL_ERRORS):
                    await self.sheet.show(shown := draft)

    def _draft(self, progress: Progress) -> Document:
        """As much of the start of the answer as one message holds."""
        t, text = self.desk.texts, citations.without(sessions.clean(self.desk, progress.text[:DRAFT_LENGTH]))
        stop = Button(t.plain("assistant.stop"), "ask.stop", (self.key,), "danger")
        status = Section(None, [Row(t("assistant.thinking", tool=progress.tool), (stop,), quiet=True)])
        while len(layout.views(draft := self._headed(Document(None, [answer.prose_of(text), status])))) > 1:
            text = text[: len(text) // 2]
        return draft

    def _is_exposed(self) -> bool:
        """Whether a private view was being answered in the open, and others have come to read there."""
        channel, viewer = self.conversation.channel, self.question.viewer
        parent = self.channel.parent_id if isinstance(self.channel, discord.Thread) else channel
        return channel is not None and viewer not in (DESK, self.desk.viewer_of(parent))

    def _headed(self, document: Document) -> Document:
        if not self.by_command:
            return document
        asked = self.desk.texts("assistant.asked", question=sessions.clean(self.desk, self.question.text))
        return document.with_notice(asked)

    async def _deliver(self, trace: Trace) -> None:
        """What Discord will not take now goes to the outbox, since the answer is paid for and may hold a receipt."""
        desk, t = self.desk, self.desk.texts
        share = [Button(t.plain("assistant.share"), "ask.share", (trace.id,))]
        reply = answer.reply(t, trace, *(share if self.shareable and trace.turn.reply else ()))
        documents = [self._headed(channels.with_left_out(desk, reply, trace.turn.viewer))]
        if changes := await proposals.of_trace(desk, trace):
            documents.append(answer.changes(t, changes))
        if self._is_exposed():
            await self._post(trace, *documents)
            await self.sheet.show(Document.saying(t("discord.answered_by_dm")))
            return
        for write, document in zip((self.sheet.show, self.sheet.follow), documents, strict=False):
            try:
                await write(document)
            except failures.CALL_ERRORS as error:
                log.warning("an answer goes to the outbox: %s", type(error).__name__)
                await self._post(trace, document)

    async def _post(self, trace: Trace, *documents: Document) -> None:
        desk, channel = self.desk, self.conversation.channel
        audience = trace.turn.viewer if channel else trace.user
        async with desk.db.transaction() as sql:
            for document in documents:
                if not await scrubbing.is_overtaken(sql, document):
                    await outbox.add(sql, document, desk.now(), channel=channel, audience=audience)
