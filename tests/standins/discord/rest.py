"""The routes that take the bot's token. A handler's name is the route's name in faults and in the log."""

from tests.standins.discord.messages import EPHEMERAL
from tests.standins.discord.server import check, check_message
from tests.standins.discord.world import (
    BOT,
    GUILD,
    OWNER,
    PIN_NOTICE,
    PRIVATE_THREAD,
    PUBLIC_THREAD,
    ApiError,
    InvalidPayload,
    Permission,
)


class Rest:
    def __init__(self, world):
        self.world = world

    def routes(self):
        guild, channel = "/guilds/{guild_id}", "/channels/{channel_id}"
        application, message = "/applications/{application_id}", channel + "/messages/{message_id}"
        return [
            ("GET", "/users/@me", self.me),
            ("GET", "/users/@me/guilds", self.guilds),
            ("POST", "/users/@me/channels", self.open_dm),
            ("GET", "/users/{user_id}", self.user),
            ("GET", "/oauth2/applications/@me", self.application),
            ("GET", "/applications/@me", self.application),
            ("GET", application + "/commands", self.commands),
            ("PUT", application + "/commands", self.put_commands),
            ("GET", application + guild + "/commands", self.commands),
            ("PUT", application + guild + "/commands", self.put_commands),
            ("GET", guild, self.guild),
            ("GET", guild + "/channels", self.channels),
            ("GET", guild + "/roles", self.roles),
            ("GET", guild + "/members/{user_id}", self.member),
            ("GET", channel, self.channel),
            ("POST", channel + "/typing", self.typing),
            ("POST", channel + "/threads", self.create_thread),
            ("GET", channel + "/pins", self.pins),
            ("PUT", channel + "/pins/{message_id}", self.pin),
            ("DELETE", channel + "/pins/{message_id}", self.unpin),
            ("GET", channel + "/messages/pins", self.pins),
            ("PUT", channel + "/messages/pins/{message_id}", self.pin),
            ("DELETE", channel + "/messages/pins/{message_id}", self.unpin),
            ("GET", channel + "/messages", self.history),
            ("POST", channel + "/messages", self.send),
            ("GET", message, self.fetch),
            ("PATCH", message, self.edit),
            ("DELETE", message, self.delete),
            ("POST", message + "/threads", self.create_thread),
        ]

    def me(self, request):
        return self.world.users[BOT]

    def user(self, request):
        return _found(self.world.users, request.id("user"), 10013)

    def application(self, request):
        return {
            "id": str(BOT), "name": "dawnpost", "description": "", "icon": None, "verify_key": "0" * 64,
            "bot_public": False, "bot_require_code_grant": False, "bot": self.world.users[BOT],
            "owner": self.world.users[OWNER], "team": None, "flags": self.world.application_flags,
        }  # fmt: skip

    def guilds(self, request):
        if not self.world.in_guild or int(request.query.get("after", 0)) >= GUILD:
            return []
        guild = {key: self.world.guild()[key] for key in ("id", "name", "icon", "features")}
        return [guild | {"owner": False, "permissions": str(self.world.permissions(BOT))}]

    def guild(self, request):
        self._in_guild(request)
        counted = request.query.get("with_counts", "").lower() in ("1", "true")
        return self.world.guild() | ({"approximate_member_count": len(self.world.members)} if counted else {})

    def channels(self, request):
        self._in_guild(request)
        return self.world.channels_of_type(0)

    def roles(self, request):
        return self.guild(request)["roles"]

    def member(self, request):
        self._in_guild(request)
        return _found(self.world.members, request.id("user"), 10007)

    def commands(self, request):
        return self.world.commands.get(self._scope(request), [])

    def put_commands(self, request):
        check(request.payload)
        scope = self._scope(request)
        ids = {(old["type"], old["name"]): old["id"] for old in self.commands(request)}
        for command in request.payload:
            command.update(type=command.get("type") or 1, description=command.get("description") or "")
            id = ids.get((command["type"], command["name"])) or str(self.world.snowflake())
            command.update(id=id, application_id=str(BOT), version=id, **({"guild_id": str(scope)} if scope else {}))
        self.world.commands[scope] = request.payload
        return request.payload

    def open_dm(self, request):
        user = _found(self.world.users, int(request.payload["recipient_id"]), 10013)
        return self.world.channels[self.world.dm(int(user["id"]))]

    def channel(self, request):
        return self.world.channels[self._channel(request)]

    def typing(self, request):
        self._channel(request)

    def create_thread(self, request):
        id = self._message(request).id if "message_id" in request.params else None
        kind = PUBLIC_THREAD if id else request.payload.get("type") or PRIVATE_THREAD
        parent = self._channel(
            request, Permission.PUBLIC_THREADS if kind == PUBLIC_THREAD else Permission.PRIVATE_THREADS
        )
        if self.world.channels[parent]["type"] != 0:
            raise ApiError(50024)
        if id in self.world.channels:
            raise ApiError(160004)
        if not 1 <= len(request.payload["name"]) <= 100:
            raise InvalidPayload("a thread's name has 1 to 100 characters")
        if any(word in request.payload["name"] for word in self.world.blocked_words):
            raise ApiError(200001)
        return self.world.channels[self.world.add_thread(parent, request.payload["name"], id=id, type=kind)]

    def send(self, request):
        world, payload, channel = self.world, request.payload, self.channel(request)
        needs = Permission.SEND_IN_THREADS if "thread_metadata" in channel else Permission.SEND
        id = self._channel(request, needs | (Permission.ATTACH if request.files else 0))
        check_message(payload, request.files)
        if world.is_dm(id) and int(channel["recipients"][0]["id"]) in world.closed_dms:
            raise ApiError(50007)
        if world.is_dm(id) and int(channel["recipients"][0]["id"]) in world.server_dms_off:
            raise ApiError(50278)
        payload["flags"] = (payload.get("flags") or 0) & ~EPHEMERAL
        earlier = world.sent_with(payload.get("nonce")) if payload.get("enforce_nonce") else None
        message = earlier or world.post(id, BOT, payload, request.files)
        # Only this answer has the nonce; history does not.
        return message.data | ({} if message.nonce is None else {"nonce": message.nonce})

    def history(self, request):
        channel, query = self._channel(request), request.query
        if not 1 <= (limit := int(query.get("limit", 50))) <= 100:
            raise InvalidPayload("limit must be 1 to 100")
        if not self.world.permissions(BOT, channel) & Permission.HISTORY:
            return []
        after, before = int(query.get("after", 0)), int(query.get("before", 1 << 64))
        found = [message.data for message in self.world.history(channel) if after < message.id < before]
        return (found[:limit] if "after" in query else found[-limit:])[::-1]

    def fetch(self, request):
        return self._message(request, Permission.HISTORY).data

    def edit(self, request):
        message = self._message(request)
        if message.author_id != BOT:
            raise ApiError(50005)
        check_message(request.payload, request.files, message)
        self.world.edit(message, request.payload, request.files)
        return message.data

    def delete(self, request):
        own = self._message(request).author_id == BOT
        self.world.delete(self._message(request, 0 if own else Permission.MANAGE_MESSAGES))

    def pins(self, request):
        pinned = [message.data for message in self.world.history(self._channel(request)) if message.pinned][::-1]
        if not request.path.endswith("/messages/pins"):
            return pinned
        return {"items": [{"pinned_at": data["timestamp"], "message": data} for data in pinned], "has_more": False}

    def pin(self, request):
        message = self._message(request, Permission.PIN)
        if not message.pinned:
            message.data["pinned"] = True
            reference = {"message_id": str(message.id), "channel_id": str(message.channel_id)}
            self.world.post(message.channel_id, BOT, {}, type=PIN_NOTICE, message_reference=reference)

    def unpin(self, request):
        self._message(request, Permission.PIN).data["pinned"] = False

    def _in_guild(self, request, code=10004):
        if request.id("guild") != GUILD or not self.world.in_guild:
            raise ApiError(code)

    def _scope(self, request):
        if "guild_id" not in request.params:
            return None
        self._in_guild(request, 50001)
        return GUILD

    def _channel(self, request, needs=0):
        id = request.id("channel")
        _found(self.world.channels, id, 10003)
        granted = self.world.permissions(BOT, id)
        if not granted & Permission.VIEW or not (self.world.in_guild or self.world.is_dm(id)):
            raise ApiError(50001)
        if granted & needs != needs:
            raise ApiError(50013)
        return id

    def _message(self, request, needs=0):
        channel = self._channel(request, needs)
        message = _found(self.world.messages, request.id("message"), 10008)
        if message.channel_id != channel or message.ephemeral:
            raise ApiError(10008)
        return message


def _found(records, id, code):
    if id not in records:
        raise ApiError(code)
    return records[id]
