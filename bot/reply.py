"""The private answer to one interaction, whether it comes at once or after a deferral."""

import asyncio

import discord

from dawnpost.bot import layout
from dawnpost.core.documents import Document, Form


class Reply:
    """The answer to one interaction.

    A control on a private panel updates that panel in place. Anything else is answered in a new private message.
    """

    def __init__(self, interaction: discord.Interaction) -> None:
        self._interaction = interaction
        self._in_place = interaction.message is not None and interaction.message.flags.ephemeral
        self._private = True
        self._turn = asyncio.Lock()

    def take_over(self) -> None:
        """Answers in the message that was clicked, even if all can see it."""
        if not self._interaction.response.is_done():
            self._in_place = True

    def start_anew(self, *, private: bool) -> None:
        """Answers in a new message, unless the interaction was already deferred."""
        if not self._interaction.response.is_done():
            self._in_place, self._private = False, private

    async def defer(self) -> None:
        async with self._turn:
            if not self._interaction.response.is_done():
                await self._interaction.response.defer(ephemeral=self._private, thinking=not self._in_place)

    async def show(self, document: Document) -> None:
        """Shows the answer.

        It may be called again, to replace progress with a result. What one message cannot hold follows it.
        A plain message that was clicked gives up its `content`, which a view cannot stand beside.
        """
        first, *rest = layout.views(document)
        interaction = self._interaction
        async with self._turn:
            if interaction.response.is_done():
                await interaction.edit_original_response(content=None, view=first, attachments=first.uploads())
            elif self._in_place:
                await interaction.response.edit_message(content=None, view=first, attachments=first.uploads())
            else:
                await interaction.response.send_message(view=first, files=first.uploads(), ephemeral=self._private)
            await self._send(rest, private=self._private)

    async def follow(self, document: Document) -> None:
        """Sends another message after the answer, to the same readers."""
        await self._send(layout.views(document), private=self._private)

    async def _send(self, views: list[layout.View], *, private: bool) -> None:
        for view in views:
            await self._interaction.followup.send(view=view, files=view.uploads(), ephemeral=private)

    async def aside(self, document: Document) -> None:
        """Answers without replacing the panel that was clicked."""
        if not (self._in_place and self._interaction.response.is_done()):
            self._in_place = False
            await self.show(document)
            return
        await self._send(layout.views(document), private=True)

    async def ask(self, form: Form) -> bool:
        """Opens a form. False when it is too late: a modal can only be the first response."""
        async with self._turn:
            if self._interaction.response.is_done():
                return False
            await self._interaction.response.send_modal(layout.modal(form))
            return True
