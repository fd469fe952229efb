"""The Discord client: it connects, hands events to their handlers, and keeps its commands and dashboard in place."""

import asyncio
import logging
import sys
from collections.abc import Awaitable, Callable
from datetime import datetime
from functools import partial
from typing import Any

import discord
import yarl
from discord.gateway import DiscordWebSocket

from dawnpost.bot import calls, command_list, failures, listening, posting, redrawing, undelivered, upkeep
from dawnpost.bot.admission import Admission
from dawnpost.bot.channel_watcher import ChannelWatcher
from dawnpost.bot.delivery import Courier
from dawnpost.bot.interactions import Interactions
from dawnpost.bot.pinned import PinnedDashboard
from dawnpost.bot.talk.messages import Messages
from dawnpost.core.errors import BadInput, Phrase
from dawnpost.core.settings import Discord
from dawnpost.desk.conversations.sessions import Turns
from dawnpost.desk.desk import Desk
from dawnpost.desk.today import health
from dawnpost.state import ledger, live_messages

log = logging.getLogger(__name__)

CLOSING_SECONDS = 2
WARN_AFTER = 5
"""After so many failures in a row, even one that should pass by itself is shown in Health."""


def use_addresses(settings: Discord) -> None:
    """discord.py keeps its addresses for the whole process."""
    discord.http.Route.BASE = (settings.api_url or "https://discord.com/api/v10").rstrip("/")
    DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(settings.gateway_url or "wss://gateway.discord.gg/")


class Bot(calls.Client):
    """It starts no background work of its own: it calls `wake` when there may be some."""

    def __init__(self, desk: Desk, wake: Callable[[], None]) -> None:
        listens = listening.is_wanted(desk.settings)
        super().__init__(
            desk.now,
            intents=discord.Intents(guilds=True, guild_messages=True, dm_messages=True, message_content=listens),
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=posting.LATEST,
            guild_ready_timeout=0.05,
        )
        self._desk = desk
        self._wake = wake
        admission = Admission(desk, self)
        self._interactions = Interactions(desk, admission, command_list.ROUTES)
        self._messages = Messages(desk, admission)
        self._handling: set[asyncio.Task[Any]] = set()
        self._dashboard = PinnedDashboard(desk, self)
        self._courier = Courier(desk, self, admission)
        self._watcher = desk.kept(ChannelWatcher)
        self._watcher.client = self
        self._listening = listening.Listening(desk, self)
        self._logged_in = False
        self._was_ready = False
        self._commands_synced = False
        self._held_back: dict[tuple[str, int | None], tuple[int, datetime, Phrase | None]] = {}
        """For a topic and its subject: how often it has failed, when to try again, and why."""

    @property
    def connected(self) -> bool:
        return self.is_ready() and self.ws is not None and self.ws.open

    @property
    def retrying(self) -> bool:
        """Whether something failed and is waiting for another try."""
        return self._courier.waiting or bool(self._held_back)

    async def serve(self, token: str) -> None:
        """Waits out a network that is down. Raises `BadInput` for what only the operator can mend."""
        use_addresses(self._desk.settings.discord)
        attempts = 0
        while not self.is_closed():
            try:
                if not self._logged_in:
                    await self.login(token)
                await self._listening.stay_connected(self.connect)
            except discord.LoginFailure:
                raise BadInput("discord.bad_token") from None
            except discord.PrivilegedIntentsRequired:
                raise BadInput("discord.no_intent") from None
            except discord.ConnectionClosed as closed:
                await self._note(Phrase.of("assistant.gateway.closed", code=closed.code))
                raise BadInput(
                    "discord.bad_token" if closed.code == 4004 else "discord.closed", code=closed.code
                ) from None
            except (*failures.CALL_ERRORS, AttributeError) as error:
                # discord.py reads the socket that it does not have yet when its very first connection fails.
                if isinstance(error, AttributeError) and self.ws is not None:
                    raise
                if not self._logged_in:
                    await self.http.close()
                failure = failures.sort(error)
                delay = min(failure.delay(attempts).total_seconds(), 60)
                why = self._desk.texts.plain_phrase(failure.why)
                log.warning("Discord cannot be reached; trying again in %d s. %s", delay, why)
                if attempts == 0:
                    await self._note(Phrase.of("assistant.gateway.unreachable"))
                attempts += 1
                await asyncio.sleep(delay)

    async def close(self) -> None:
        """An answer under way is stopped, and has a moment to say so."""
        self._desk.kept(Turns).stop_all()
        if self._handling:
            _, unfinished = await asyncio.wait(self._handling, timeout=CLOSING_SECONDS)
            for task in unfinished:
                task.cancel()
            await asyncio.gather(*unfinished, return_exceptions=True)
        await super().close()

    def dispatch(self, event: str, /, *args: Any, **kwargs: Any) -> None:
        """Drops an event that comes after closing: discord.py's timer for `ready` outlives the loop that it needs."""
        if not self.is_closed():
            super().dispatch(event, *args, **kwargs)

    async def on_error(self, event_method: str, /, *args: Any, **kwargs: Any) -> None:
        log.exception("%s failed", event_method)
        cause = type(sys.exception()).__name__
        await self._note(Phrase.of("assistant.gateway.event_failed", event=event_method, cause=cause))

    async def _note(self, detail: Phrase) -> None:
        await health.record_incident(self._desk, "gateway", detail)

    def _track(self) -> None:
        if task := asyncio.current_task():
            self._handling.add(task)
            task.add_done_callback(self._handling.discard)

    async def setup_hook(self) -> None:
        self._logged_in = True
        await self._sync_commands()

    async def on_ready(self) -> None:
        """Also comes after a reconnect, in which events may have been lost."""
        log.info("connected to Discord as %s", self.user)
        if self._was_ready:
            self._commands_synced = False
        self._was_ready = True
        self._dashboard.doubt()
        self._wake()

    async def on_guild_join(self, guild: discord.Guild) -> None:
        if guild.id == self._desk.settings.discord.guild:
            self._commands_synced = False
            self._held_back.clear()
            self._wake()

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        self._track()
        self._note_person(interaction.user, interaction.guild_id)
        await self._interactions.handle(interaction)

    async def on_message(self, message: discord.Message) -> None:
        self._track()
        self._note_person(message.author, message.guild.id if message.guild else None)
        await self._messages.handle(message, self.user.id if self.user else 0)

    def _note_person(self, person: discord.User | discord.Member, guild: int | None) -> None:
        """Shows the channel watcher someone who was seen, also as the author of the notice that they joined."""
        if self._watcher.note(self._desk, person, guild):
            self._wake()

    async def _on_readers_changed(self, *_: object) -> None:
        self._wake()

    on_guild_available = on_guild_update = on_resumed = on_thread_join = on_thread_create = _on_readers_changed
    on_guild_channel_create = on_guild_channel_update = on_guild_channel_delete = _on_readers_changed
    on_guild_role_create = on_guild_role_update = on_guild_role_delete = _on_readers_changed

    async def on_raw_message_delete(self, event: discord.RawMessageDeleteEvent) -> None:
        self._on_deleted({event.message_id})

    async def on_raw_bulk_message_delete(self, event: discord.RawBulkMessageDeleteEvent) -> None:
        self._on_deleted(event.message_ids)

    def _on_deleted(self, messages: set[int]) -> None:
        if self._dashboard.is_among(messages):
            self._dashboard.doubt()
            self._wake()

    async def check_readers(self) -> None:
        """Finds out who can read the channels."""
        await self._try("readers", partial(self._watcher.look, self._desk))

    async def deliver(self) -> None:
        if self._logged_in:
            await self._courier.flush()

    async def redraw(self) -> None:
        """Edits the posted messages whose documents have changed."""
        stale = await live_messages.stale(self._desk.db.read) if self._logged_in else []
        self._forget_failures({"edits"}, {("edits", message) for message in stale})
        for message in stale:
            await self._try("edits", partial(redrawing.bring_up_to_date, self._desk, self, message), subject=message)

    def _forget_failures(self, topics: set[str], current: set[tuple[str, int]]) -> None:
        """Forgets those topics' subjects that are no longer to be tried."""
        self._held_back = {key: held for key, held in self._held_back.items() if key[0] not in topics or key in current}

    async def keep_up(self) -> None:
        """Brings the commands, the tickets' threads and the pinned dashboard up to date."""
        if not self._logged_in:
            return
        desk, shown_in = self._desk, self._dashboard.channel
        await self._sync_commands()
        await self.check_readers()
        await self._try("listening", self._listening.look)
        await upkeep.warn_of_privacy(desk)
        wanted = await ledger.wanted_threads(desk.db.read)
        current = {("threads", each.ticket) for each in wanted} | {("dashboard", shown_in)}
        self._forget_failures({"threads", "dashboard"}, current)
        if not wanted:
            await health.set_warning(desk, "threads", None)
        for each in wanted:
            making = partial(upkeep.make_thread, desk, self, each)
            await self._try("threads", making, desk.settings.discord.channel, subject=each.ticket)
        await self._try("dashboard", self._dashboard.sync, shown_in, subject=shown_in)

    async def _sync_commands(self) -> None:
        if not self._commands_synced:
            self._commands_synced = await self._try(
                "commands", lambda: command_list.sync(self._desk, self, command_list.ROUTES)
            )

    async def _try(
        self, topic: str, work: Callable[[], Awaitable[object]], channel: int | None = None, subject: int | None = None
    ) -> bool:
        """Whether it worked. After a failure that subject is held back for a while, and one that lasts is shown."""
        desk, key = self._desk, (topic, subject)
        attempts, not_before, why = self._held_back.get(key, (0, desk.now(), None))
        if why and failures.must_wait(not_before, desk.now(), why):
            return False
        try:
            with calls.in_background():
                await work()
        except failures.CALL_ERRORS as error:
            failure = failures.sort(error, channel)
            self._held_back[key] = (attempts + 1, desk.now() + failure.delay(attempts), failure.why)
            if attempts == 0:
                log.warning("%s: %s", topic, desk.texts.plain_phrase(failure.why))
            if failure.needs_operator or attempts + 1 >= WARN_AFTER:
                await health.set_warning(desk, topic, failure.why)
            if topic == "dashboard" and attempts == 0 and (closed := failures.closed_channel(failure.why)):
                async with desk.db.transaction() as sql:  # The warning is on the dashboard, which nobody can see.
                    await undelivered.tell_of_closed_channel(desk, sql, closed, failure.why)
            return False
        self._held_back.pop(key, None)
        await health.set_warning(desk, topic, None)
        return True
