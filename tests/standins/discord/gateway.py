"""The gateway: sessions, resuming, the events that the bot's intents allow, and the ways in which it fails."""

import asyncio
import json
from contextlib import suppress

from aiohttp import WSMsgType, web

from tests.standins.discord.world import BOT, GUILD, PRIVATE_THREAD, PUBLIC_THREAD

DISPATCH, HEARTBEAT, IDENTIFY, RESUME, REQUEST_MEMBERS, INVALID_SESSION, HELLO, HEARTBEAT_ACK = 0, 1, 2, 6, 8, 9, 10, 11
GUILDS, GUILD_MESSAGES, DIRECT_MESSAGES, MESSAGE_CONTENT = 1, 1 << 9, 1 << 12, 1 << 15
# Each privileged intent, and the application flags of which one must be set for it.
PRIVILEGED = ((1 << 1, 3 << 14), (1 << 8, 3 << 12), (MESSAGE_CONTENT, 3 << 18))


class Connection:
    """One socket. Its frames are queued, so that plain functions can send them and they stay in order."""

    def __init__(self, socket, transport):
        self.socket, self.transport = socket, transport
        self.frames = asyncio.Queue()

    def send(self, op, data=None):
        self.frames.put_nowait(json.dumps({"op": op, "d": data, "s": None, "t": None}))

    def close(self, code):
        self.frames.put_nowait(code)

    async def write(self):
        with suppress(ConnectionError):
            while isinstance(frame := await self.frames.get(), str):
                await self.socket.send_str(frame)
            await self.socket.close(code=frame)


class Gateway:
    def __init__(self, world, token):
        self.identifies = 0
        self.resumes = 0
        self.intents = 0
        self.close_code = None
        self.session = None
        self._world, self._token = world, token
        self._events = []
        self._live = None
        world.dispatch = self.dispatch

    @property
    def url(self):
        return self._world.url.replace("http", "ws", 1) + "/gateway"

    @property
    def connected(self):
        return self._live is not None

    def close(self, code):
        """Closes with a code. One that Discord holds to be final is repeated until `close_code` is set to None."""
        if code == 4004 or 4010 <= code <= 4014:
            self.close_code = code
        if self._live:
            self._live.close(code)
            self._live = None

    def drop(self):
        assert self._live, "no bot is connected"
        self._live.transport.abort()
        self._live = None

    def send_ready(self):
        world = self._world
        guilds = [{"id": str(GUILD), "unavailable": True}] if world.in_guild else []
        application = {"id": str(BOT), "flags": world.application_flags}
        session = {"session_id": self.session, "resume_gateway_url": self.url}
        self.dispatch(
            "READY", {"v": 10, "user": world.users[BOT], "guilds": guilds, "application": application, **session}
        )
        if world.in_guild:
            contents = {
                "unavailable": False,
                "channels": world.channels_of_type(0),
                "threads": [
                    each
                    for each in world.channels_of_type(PUBLIC_THREAD, PRIVATE_THREAD)
                    if not each["thread_metadata"]["archived"]
                ],
                "members": [world.members[BOT]],
                "member_count": len(world.members),
            }
            self.dispatch("GUILD_CREATE", world.guild() | contents)

    def forget_events(self, keeping):
        """No resume can reach back past the latest so many."""
        self._events[:-keeping] = [None] * len(self._events[:-keeping])

    def dispatch(self, event, data):
        if self.session and (data := self._allowed(event, data)) is not None:
            self._events.append(json.dumps({"op": DISPATCH, "t": event, "s": len(self._events) + 1, "d": data}))
            if self._live:
                self._live.frames.put_nowait(self._events[-1])

    def _allowed(self, event, data):
        if event.startswith(("GUILD_CREATE", "GUILD_ROLE_", "CHANNEL_", "THREAD_")):
            return data if self.intents & GUILDS else None
        if not event.startswith("MESSAGE_"):
            return data
        if not self.intents & (GUILD_MESSAGES if "guild_id" in data else DIRECT_MESSAGES):
            return None
        if "author" not in data or "guild_id" not in data or self.intents & MESSAGE_CONTENT:
            return data
        if self._world.users[BOT] in (data["author"], *data["mentions"]):
            return data
        return data | {"content": "", "attachments": [], "embeds": [], "components": []}

    async def serve(self, request):
        socket = web.WebSocketResponse(compress=False, timeout=1)
        await socket.prepare(request)
        connection = Connection(socket, request.transport)
        writer = asyncio.create_task(connection.write())
        connection.send(HELLO, {"heartbeat_interval": 41250})
        try:
            async for frame in socket:
                if frame.type is WSMsgType.TEXT:
                    self._receive(connection, frame.json())
                    self._world.changed()
        finally:
            writer.cancel()
            if self._live is connection:
                self._live = None
            self._world.changed()
        return socket

    def _receive(self, connection, frame):
        op, data = frame["op"], frame.get("d")
        self.identifies += op == IDENTIFY
        if op == HEARTBEAT:
            connection.send(HEARTBEAT_ACK)
        elif op in (IDENTIFY, RESUME) and (code := self._refusal(data)):
            connection.close(code)
        elif op == IDENTIFY:
            self._live, self._events = connection, []
            self.session, self.intents = f"session-{self.identifies}", data.get("intents", 0)
            self.send_ready()
        elif op == RESUME and data["session_id"] != self.session:
            connection.send(INVALID_SESSION, False)
        elif op == RESUME:
            self._live = connection
            self.resumes += 1
            for event in self._events[data["seq"] or 0 :]:
                connection.frames.put_nowait(event)
            self.dispatch("RESUMED", {})
        elif op == REQUEST_MEMBERS:
            chunk = {"members": list(self._world.members.values()), "chunk_index": 0, "chunk_count": 1}
            self.dispatch("GUILD_MEMBERS_CHUNK", {"guild_id": str(GUILD), "nonce": data.get("nonce"), **chunk})

    def _refusal(self, data):
        if data["token"].removeprefix("Bot ") != self._token:
            return 4004
        asked, flags = data.get("intents", 0), self._world.application_flags
        if any(asked & intent and not flags & needed for intent, needed in PRIVILEGED):
            return 4014
        return self.close_code
