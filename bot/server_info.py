"""What Discord says of the bot and its server, read over REST alone, for `init` and `doctor`."""

import asyncio
import base64
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

import discord

from dawnpost.bot import calls, failures, readers
from dawnpost.bot.client import use_addresses
from dawnpost.core.errors import BadInput, Refused
from dawnpost.core.secrets import Secret
from dawnpost.core.settings import Discord

TO_POST = ("view_channel", "send_messages", "embed_links", "attach_files", "read_message_history")
TO_PIN = ("pin_messages",)
TO_CONVERSE = ("create_public_threads", "send_messages_in_threads")
PERMISSIONS = (*TO_POST, *TO_PIN, *TO_CONVERSE)

SURVEY_SECONDS = 30
POLL_SECONDS = 2


@dataclass(frozen=True)
class Application:
    id: int
    bot: int
    name: str
    owner: int
    flags: frozenset[str]
    """Those that are set, by the names of discord.py's `ApplicationFlags`."""
    has_interactions_url: bool


@dataclass(frozen=True)
class Channel:
    name: str
    granted: frozenset[str]
    """Which of `PERMISSIONS` the bot has there."""
    others_can_read: bool
    """Whether anyone but the desk's first owner can."""

    def lacks(self, needed: Iterable[str] = PERMISSIONS) -> list[str]:
        """The missing permissions. Without View Channel all count as denied, so that one is named alone."""
        return [each for each in needed if each not in self.granted] if "view_channel" in self.granted else [TO_POST[0]]


@dataclass(frozen=True)
class Server:
    id: int
    name: str
    channels: dict[int, Channel]
    roles: dict[int, str]
    people: dict[int, str]
    """Those of the settings' owners and members who are in the server, and `likely_owner`."""
    likely_owner: int
    """Whoever made the application, if they are in the server; else the server's owner."""


@dataclass(frozen=True)
class ServerInfo:
    application: Application
    servers: dict[int, str]
    server: Server | None
    """The one that the settings name, if the bot is in it."""


def invite_link(application: int) -> str:
    permissions = discord.Permissions(**dict.fromkeys(PERMISSIONS, True))
    return discord.utils.oauth_url(application, permissions=permissions, scopes=("bot", "applications.commands"))


def application_of(token: Secret) -> int | None:
    """A token begins with its bot's id, which gives an invite link when Discord cannot be asked."""
    with suppress(ValueError):
        return int(base64.urlsafe_b64decode(token.reveal().partition(".")[0] + "=="))
    return None


async def fetch(settings: Discord, token: Secret, *, channels: Iterable[int] = (), wait: float = 0) -> ServerInfo:
    """Raises `BadInput` when the token is refused, and `Refused` when Discord gives no answer.

    Threads are not listed by Discord, so any that matter must be among `channels`. `wait` is how many seconds the bot
    is given to join the settings' server, or any server if they name none.
    """
    if not re.fullmatch("[!-~]+", token.reveal()):
        raise BadInput("discord.bad_token")
    use_addresses(settings)
    try:
        async with calls.Client(intents=discord.Intents.none()) as client, asyncio.timeout(SURVEY_SECONDS + wait):
            application = await _log_in(client, token)
            servers = await _servers(client, settings.guild, wait)
            if settings.guild is None or settings.guild not in servers:
                return ServerInfo(application, servers, None)
            guild = await client.fetch_guild(settings.guild, with_counts=True)
            return ServerInfo(application, servers, await _server(guild, settings, application, channels))
    except discord.LoginFailure:
        raise BadInput("discord.bad_token") from None
    except failures.CALL_ERRORS as error:
        raise Refused("doctor.no_answer", why=failures.sort(error).why) from None


async def _log_in(client: discord.Client, token: Secret) -> Application:
    try:
        await client.login(token.reveal())
    except (KeyError, TypeError):
        raise Refused("doctor.not_discord") from None
    info = client.application
    assert info and client.user
    return Application(
        id=info.id,
        bot=client.user.id,
        name=client.user.name,
        owner=(info.team and info.team.owner_id) or info.owner.id,
        flags=frozenset(name for name, is_set in info.flags if is_set),
        has_interactions_url=bool(info.interactions_endpoint_url),
    )


async def _servers(client: discord.Client, wanted: int | None, wait: float) -> dict[int, str]:
    loop = asyncio.get_running_loop()
    deadline = loop.time() + wait
    while True:
        servers = {guild.id: guild.name async for guild in client.fetch_guilds(limit=None, with_counts=False)}
        if (wanted in servers if wanted else servers) or loop.time() >= deadline:
            return servers
        await asyncio.sleep(min(POLL_SECONDS, wait))


async def _server(guild: discord.Guild, settings: Discord, application: Application, wanted: Iterable[int]) -> Server:
    bot = await guild.fetch_member(application.bot)
    people = {}
    for user in {*settings.owners, *settings.members, application.owner, guild.owner_id or application.owner}:
        if not guild.get_role(user):
            with suppress(discord.NotFound):
                member = await guild.fetch_member(user)
                if not member.bot:
                    people[user] = member.display_name
    likely_owner = application.owner if application.owner in people else guild.owner_id or application.owner
    owner = next(iter(settings.owners), likely_owner)

    def describe(name: str, channel: discord.abc.GuildChannel) -> Channel:
        permissions = channel.permissions_for(bot)
        granted = frozenset(each for each in PERMISSIONS if getattr(permissions, each))
        return Channel(name, granted, readers.others_can_read(channel, owner, bot.id, guild.approximate_member_count))

    listed = {each.id: each for each in sorted(await guild.fetch_channels(), key=lambda each: each.position)}
    channels = {id: describe(each.name, each) for id, each in listed.items() if isinstance(each, discord.TextChannel)}
    for id in set(wanted) - listed.keys():
        with suppress(discord.NotFound, discord.Forbidden, discord.InvalidData):
            thread = await guild.fetch_channel(id)
            if isinstance(thread, discord.Thread) and thread.parent_id in listed:
                channels[id] = describe(thread.name, listed[thread.parent_id])
    roles = {role.id: role.name for role in reversed(guild.roles) if not role.managed}
    return Server(guild.id, guild.name, channels, roles, people, likely_owner)
