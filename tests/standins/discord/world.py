"""What the stand-in holds: one guild with its people, channels, permissions and messages."""

import asyncio
import re
from datetime import timedelta
from enum import IntFlag
from posixpath import splitext
from urllib.parse import quote

from tests.standins.discord.messages import EPHEMERAL, FILE, LOADING, SILENT, V2, Message, number, of_type, text_of

GUILD = 100
CHANNEL, OTHER_CHANNEL, RESTRICTED_CHANNEL = 200, 201, 202
OWNER, MEMBER, STRANGER, ROLE_MEMBER = 300, 301, 302, 303
ROLE, BOT_ROLE = 400, 401
BOT = 900000000000000900
DM, PUBLIC_THREAD, PRIVATE_THREAD = 1, 11, 12
PIN_NOTICE, REPLY = 6, 19
NONCE_LIFE = timedelta(minutes=3)
EPOCH_MS = 1420070400000
INVITE_PERMISSIONS = 2252109051448320
ALL_PERMISSIONS = (1 << 53) - 1

ERRORS = {
    0: (500, "500: Internal Server Error"),
    10003: (404, "Unknown Channel"),
    10004: (404, "Unknown Guild"),
    10007: (404, "Unknown Member"),
    10008: (404, "Unknown Message"),
    10013: (404, "Unknown User"),
    10015: (404, "Unknown Webhook"),
    10062: (404, "Unknown interaction"),
    40060: (400, "Interaction has already been acknowledged."),
    50001: (403, "Missing Access"),
    50005: (403, "Cannot edit a message authored by another user"),
    50007: (403, "Cannot send messages to this user"),
    50013: (403, "Missing Permissions"),
    50024: (400, "Cannot execute action on this channel type"),
    50027: (401, "Invalid Webhook Token"),
    50278: (403, "Cannot send messages to this user due to having no mutual guilds"),
    160004: (400, "A thread has already been created for this message"),
    200001: (400, "Title was blocked by automatic moderation"),
}


class Permission(IntFlag):
    ADMINISTRATOR = 1 << 3
    VIEW = 1 << 10
    SEND = 1 << 11
    MANAGE_MESSAGES = 1 << 13
    ATTACH = 1 << 15
    HISTORY = 1 << 16
    PUBLIC_THREADS = 1 << 35
    PRIVATE_THREADS = 1 << 36
    SEND_IN_THREADS = 1 << 38
    PIN = 1 << 51


class ApiError(Exception):
    """One of Discord's numbered errors."""

    def __init__(self, code):
        self.code = code
        self.status, self.message = ERRORS[code]


class InvalidPayload(Exception):
    """A request that the bot should never have made. Its arguments are the problems."""


class World:
    def __init__(self, clock):
        self.clock = clock
        self.url = ""
        self.dispatch = lambda event, data: None
        self.application_flags = 0
        self.in_guild = True
        self.users, self.members, self.roles, self.channels = {}, {}, {}, {}
        self.messages, self.attachments, self.commands = {}, {}, {}
        self.closed_dms, self.server_dms_off, self.blocked_words = set(), set(), set()
        self._nonces = {}
        self._last_id = 0
        self._changed = asyncio.Event()
        self.add_role(GUILD, "@everyone", Permission.VIEW | Permission.SEND | Permission.HISTORY)
        self.add_role(ROLE, "team")
        self.add_role(BOT_ROLE, "dawnpost", INVITE_PERMISSIONS, bot=BOT)
        self.add_user(OWNER, "owner")
        self.add_user(MEMBER, "member")
        self.add_user(STRANGER, "stranger")
        self.add_user(ROLE_MEMBER, "teammate", roles=[ROLE])
        self.add_user(BOT, "dawnpost", roles=[BOT_ROLE], bot=True)
        self.add_channel(CHANNEL, "desk")
        self.add_channel(OTHER_CHANNEL, "general")
        self.add_channel(RESTRICTED_CHANNEL, "restricted")
        self.overwrite(RESTRICTED_CHANNEL, GUILD, deny=Permission.VIEW)
        self.overwrite(RESTRICTED_CHANNEL, BOT, allow=Permission.VIEW)

    def changed(self):
        self._changed.set()
        self._changed = asyncio.Event()

    async def next_change(self):
        await self._changed.wait()

    def snowflake(self):
        self._last_id = max(self._last_id + 1, (int(self.clock().timestamp() * 1000) - EPOCH_MS) << 22)
        return self._last_id

    def add_role(self, id, name, permissions=0, bot=None):
        """Or changes it. `bot` is the bot that it came with."""
        event = "GUILD_ROLE_UPDATE" if id in self.roles else "GUILD_ROLE_CREATE"
        self.roles[id] = {
            "id": str(id), "name": name, "permissions": str(int(permissions)), "position": len(self.roles),
            "color": 0, "colors": {"primary_color": 0}, "hoist": False, "managed": bool(bot),
            "mentionable": True, "flags": 0, **({"tags": {"bot_id": str(bot)}} if bot else {}),
        }  # fmt: skip
        self.dispatch(event, {"guild_id": str(GUILD), "role": self.roles[id]})

    def keep_only(self, *users):
        """Everyone else but the bot leaves the server, of which no event tells without the members intent."""
        self.members = {id: member for id, member in self.members.items() if id in (*users, BOT)}

    def make_private(self, channel, *readers):
        for reader in (BOT, *readers):
            self.overwrite(channel, reader, allow=Permission.VIEW)
        self.overwrite(channel, GUILD, deny=Permission.VIEW)

    def add_user(self, id, name, roles=(), bot=False):
        self.users[id] = {
            "id": str(id), "username": name, "global_name": None, "discriminator": "0", "avatar": None, "bot": bot,
        }  # fmt: skip
        self.members[id] = {
            "user": self.users[id], "roles": [str(role) for role in roles], "nick": None,
            "joined_at": "2024-01-01T00:00:00+00:00", "deaf": False, "mute": False, "flags": 0,
        }  # fmt: skip

    def add_channel(self, id, name):
        self.channels[id] = {
            "id": str(id), "type": 0, "guild_id": str(GUILD), "name": name, "position": len(self.channels),
            "parent_id": None, "nsfw": False, "permission_overwrites": [],
        }  # fmt: skip
        self.dispatch("CHANNEL_CREATE", self.channels[id])

    def add_thread(self, parent, name, *, id=None, type=PUBLIC_THREAD, owner=BOT):
        id = id or self.snowflake()
        self.channels[id] = {
            "id": str(id), "type": type, "guild_id": str(GUILD), "name": name, "parent_id": str(parent),
            "owner_id": str(owner), "message_count": 0, "member_count": 1,
            "thread_metadata": {
                "archived": False, "locked": False, "auto_archive_duration": 1440,
                "archive_timestamp": self.clock().isoformat(),
            },
        }  # fmt: skip
        self.dispatch("THREAD_CREATE", {**self.channels[id], "newly_created": True})
        return id

    def kick_and_invite(self):
        """While the bot is not connected. Discord drops the server's commands."""
        self.commands.pop(GUILD, None)

    def delete_channel(self, id):
        channel = self.channels.pop(id)
        self.dispatch("THREAD_DELETE" if "thread_metadata" in channel else "CHANNEL_DELETE", channel)

    def dm(self, user):
        """The id of the channel between a user and the bot."""
        for id, channel in self.channels.items():
            if channel.get("recipients") == [self.users[user]]:
                return id
        id = self.snowflake()
        self.channels[id] = {"id": str(id), "type": DM, "recipients": [self.users[user]]}
        return id

    def is_dm(self, channel):
        return self.channels[channel]["type"] == DM

    def guild_of(self, channel):
        return {} if self.is_dm(channel) else {"guild_id": str(GUILD)}

    def guild(self):
        return {
            "id": str(GUILD), "name": "Test server", "icon": None, "owner_id": str(OWNER), "features": [],
            "roles": list(self.roles.values()), "emojis": [], "stickers": [], "preferred_locale": "en-US",
        }  # fmt: skip

    def channels_of_type(self, *types):
        return [channel for channel in self.channels.values() if channel["type"] in types]

    def overwrite(self, channel, target, *, allow=0, deny=0):
        """Sets a user's or a role's permissions in a channel; GUILD is the role @everyone."""
        data = self.channels[channel]
        new = {"id": str(target), "type": int(target in self.users), "allow": str(int(allow)), "deny": str(int(deny))}
        data["permission_overwrites"] = [*(old for old in data["permission_overwrites"] if old["id"] != new["id"]), new]
        self.dispatch("CHANNEL_UPDATE", data)

    def permissions(self, user, channel=None):
        data = self.channels[channel] if channel else {}
        if data.get("type") == DM:
            return INVITE_PERMISSIONS
        if "thread_metadata" in data:
            return self.permissions(user, int(data["parent_id"]))
        roles, granted = self.members[user]["roles"], 0
        for role in (GUILD, *roles):
            granted |= int(self.roles[int(role)]["permissions"])
        if user == OWNER or granted & Permission.ADMINISTRATOR:
            return ALL_PERMISSIONS
        for targets in ([str(GUILD)], roles, [str(user)]):
            overwrites = [each for each in data.get("permission_overwrites", ()) if each["id"] in targets]
            for each in overwrites:
                granted &= ~int(each["deny"])
            for each in overwrites:
                granted |= int(each["allow"])
        return granted

    def history(self, channel):
        return [each for each in self.messages.values() if each.channel_id == channel and not each.ephemeral]

    def forget_nonces(self, messages=None):
        for nonce in list(self._nonces) if messages is None else (str(each.nonce) for each in messages):
            self._nonces.pop(nonce, None)

    def sent_with(self, nonce):
        message, at = self._nonces.get(str(nonce), (None, None))
        return message if message and self.clock() - at < NONCE_LIFE else None

    def post(self, channel, author, payload, files=None, *, viewer=None, **fields):
        data = {
            "id": str(self.snowflake()), "channel_id": str(channel), "author": self.users[author], "type": 0,
            "content": "", "components": [], "embeds": [], "attachments": [], "pinned": False, "tts": False,
            "timestamp": self.clock().isoformat(), "edited_timestamp": None, "flags": payload.get("flags") or 0,
            **fields,
        }  # fmt: skip
        if reference := payload.get("message_reference"):
            replied = self.messages.get(int(reference["message_id"]))
            if replied:
                data["message_reference"] = {"message_id": str(replied.id), "channel_id": str(channel)}
                data.update(type=REPLY, referenced_message=replied.data)
            elif reference.get("fail_if_not_exists", True):
                raise InvalidPayload("message_reference: Unknown message")
        message = Message(data, viewer if data["flags"] & EPHEMERAL else None)
        self._write(message, payload, files or {})
        if not data["flags"] & (SILENT | EPHEMERAL):
            message.notification, message.notified = text_of({"content": data["content"]}), message.pings
        self.messages[message.id] = message
        if payload.get("nonce") is not None:
            message.nonce = payload["nonce"]
            self._nonces[str(message.nonce)] = (message, self.clock())
        self._announce("MESSAGE_CREATE", message)
        return message

    def forward(self, original, channel, user):
        """A forward has no text of its own, and does not name the author of what it holds."""
        keys = ("type", "content", "embeds", "attachments", "components", "timestamp", "edited_timestamp", "flags")
        reference = {"type": 1, "message_id": str(original.id), "channel_id": str(original.channel_id)}
        snapshots = [{"message": {key: original.data[key] for key in keys}}]
        return self.post(channel, user, {"flags": 1 << 14}, message_reference=reference, message_snapshots=snapshots)

    def edit(self, message, payload, files):
        self._write(message, payload, files)
        if not message.loading:
            message.edits += 1
            message.data["edited_timestamp"] = self.clock().isoformat()
        message.data["flags"] = (message.data["flags"] & ~LOADING) | ((payload.get("flags") or 0) & V2)
        self._announce("MESSAGE_UPDATE", message)

    def delete(self, message):
        del self.messages[message.id]
        message.deleted = True
        if not message.ephemeral:
            where = {"channel_id": str(message.channel_id), **self.guild_of(message.channel_id)}
            self.dispatch("MESSAGE_DELETE", {"id": str(message.id), **where})
        self.changed()

    def _write(self, message, payload, files):
        data, attachments = message.data, message.data["attachments"]
        if payload.get("attachments") is not None:
            kept = {str(each["id"]) for each in payload["attachments"]}
            attachments = [each for each in attachments if each["id"] in kept]
        attachments = attachments + [self.attach(name, content) for name, content in files.items()]
        named = {f"attachment://{_real_name(each)}": each for each in attachments}
        for part in of_type(payload.get("components"), FILE):
            if not (file := named.get(part["file"]["url"])):
                raise InvalidPayload(f"{part['file']['url']} was not uploaded")
            part.update(
                file={"url": file["url"], "attachment_id": file["id"]}, name=file["filename"], size=file["size"]
            )
        for key, empty in (("content", ""), ("components", []), ("embeds", [])):
            if key in payload:
                data[key] = payload[key] or empty
        number(data["components"])
        data["attachments"] = attachments
        message.files = {_real_name(each): self.attachments[each["id"]] for each in attachments}
        message.allowed_mentions = payload.get("allowed_mentions")
        pings = message.pings
        data["mentions"] = [user for id, user in self.users.items() if id in pings]
        data["mention_roles"] = [str(id) for id in self.roles if id in pings]
        data["mention_everyone"] = "everyone" in pings

    def attach(self, name, content):
        id = str(self.snowflake())
        self.attachments[id] = content
        stem, extension = splitext(name)
        kept = re.sub(r"[^A-Za-z0-9_.-]", "", stem.replace(" ", "_")).strip("._")
        filename = (kept or f"{int(id):x}") + extension
        url = f"{self.url}/attachments/{id}/{quote(filename, safe='')}"
        title = {"title": stem} if filename != name else {}
        return {"id": id, "filename": filename, "size": len(content), "url": url, "proxy_url": url} | title

    def _announce(self, event, message):
        if not message.ephemeral and self.permissions(BOT, message.channel_id) & Permission.VIEW:
            guild = self.guild_of(message.channel_id)
            member = {"member": self.members[message.author_id]} if guild else {}
            self.dispatch(event, {**message.data, **guild, **member})
        self.changed()


def _real_name(attachment):
    """What a file is shown and downloaded as. Its `filename` is ASCII, and `title` has the stem that it was given."""
    return (
        attachment["title"] + splitext(attachment["filename"])[1] if "title" in attachment else attachment["filename"]
    )
