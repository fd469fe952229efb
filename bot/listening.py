"""Gets the text of messages once the settings name a channel to read. Discord gives it only to a new connection."""

import asyncio
from collections.abc import Callable, Coroutine
from datetime import datetime, timedelta
from typing import Any

import discord

from dawnpost.core.errors import Phrase
from dawnpost.core.settings import Settings
from dawnpost.desk.desk import Desk
from dawnpost.desk.today import health

ASK_AGAIN = timedelta(minutes=5)


def is_wanted(settings: Settings) -> bool:
    return bool(settings.assistant.chat_channels or settings.assistant.listen_channels)


async def is_allowed(client: discord.Client) -> bool:
    """Whether Message Content Intent is on in the Developer Portal. Asking for it without that ends the connection."""
    flags = (await client.application_info()).flags
    return flags.gateway_message_content or flags.gateway_message_content_limited


class Listening:
    def __init__(self, desk: Desk, client: discord.Client) -> None:
        self._desk, self._client = desk, client
        self._connection: asyncio.Task[None] | None = None
        self._refused_at: datetime | None = None

    async def stay_connected(self, connect: Callable[[], Coroutine[Any, Any, None]]) -> None:
        """Runs `connect`, and runs it anew when `look` has ended it."""
        while True:
            self._connection = asyncio.create_task(connect())
            try:
                return await self._connection
            except asyncio.CancelledError:
                if (own := asyncio.current_task()) and own.cancelling():
                    raise
                await self._client.ws.close(code=1000)

    async def look(self) -> None:
        """Connects again with the intent if it is now wanted and allowed, and warns while it is not allowed."""
        desk, client = self._desk, self._client
        if client.intents.message_content or not is_wanted(desk.settings):
            await health.set_warning(desk, "intent", None)
        elif self._connection and client.is_ready() and not self._was_just_refused():
            if await is_allowed(client):
                client._connection._intents.message_content = True  # discord.py has no public way to change them.
                self._connection.cancel()
            else:
                self._refused_at = desk.now()
                await health.set_warning(desk, "intent", Phrase.of("assistant.doctor.intent_off"))

    def _was_just_refused(self) -> bool:
        return self._refused_at is not None and abs(self._desk.now() - self._refused_at) < ASK_AGAIN
