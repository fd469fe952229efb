"""The Discord half of `init`: the token, the invitation, and the ids, which the bot lists itself."""

import asyncio
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from msgspec.structs import replace

from dawnpost.bot import server_info
from dawnpost.bot.server_info import Server, ServerInfo
from dawnpost.cli.init.questions import Questions
from dawnpost.core.errors import BadInput, Refused
from dawnpost.core.secrets import Secret
from dawnpost.core.settings import Discord
from dawnpost.settings_file import read_token

WAIT_SECONDS = 600


@dataclass(frozen=True)
class Wanted:
    """The Discord flags of `init`. A server, a channel or a role is an id or a name."""

    token: str | None
    guild: str | None
    channel: str | None
    owners: tuple[str, ...]
    members: tuple[str, ...]
    solo: bool
    offline: bool
    wait: int | None
    api_url: str | None
    gateway_url: str | None


@dataclass(frozen=True)
class Joined:
    discord: Discord
    token: Secret | None
    names: Mapping[int, str] = field(default_factory=dict)


def join(ask: Questions, wanted: Wanted, stored_token: str | None) -> Joined:
    """Work out the Discord settings from the flags, the user's answers and Discord.

    Discord is left out when there is no token, or when it gives no answer and the flags hold every id.
    """
    discord = Discord(api_url=wanted.api_url, gateway_url=wanted.gateway_url)
    token: Secret | None = None

    def log_in(typed: str) -> ServerInfo | None:
        nonlocal token
        token = read_token(typed)
        if token and not re.fullmatch("[!-~]+", token.reveal()):
            raise BadInput("init.not_a_token")
        return asyncio.run(server_info.fetch(discord, token)) if token and not wanted.offline else None

    def get_token() -> ServerInfo | None:
        if wanted.token is None and stored_token:
            try:
                return log_in(stored_token)
            except BadInput as problem:
                if not ask.asking:
                    raise
                ask.tell(problem.phrase)
        if wanted.token is None and ask.asking:
            ask.say("init.token_help")
        return ask.text("init.ask.token", wanted.token, log_in, hidden=True)

    try:
        seen = get_token()
    except Refused as problem:
        if not (wanted.guild and wanted.channel and wanted.owners):
            raise Refused("init.no_answer", why=problem.phrase) from None
        ask.say("init.unchecked", why=problem.phrase)
        seen = None
    if token and seen:
        ask.say("doctor.token", name=seen.application.name)
        return _choose(ask, wanted, discord, token, seen)
    if application := token and server_info.application_of(token):
        ask.say("init.invite", link=server_info.invite_link(application))
    return Joined(_as_given(wanted, discord), token)


def _as_given(wanted: Wanted, discord: Discord) -> Discord:
    return replace(
        discord,
        guild=_id("--guild", wanted.guild) if wanted.guild else None,
        channel=_id("--channel", wanted.channel) if wanted.channel else None,
        owners=tuple(_id("--owner", each) for each in wanted.owners),
        members=tuple(_id("--member", each) for each in wanted.members),
    )


def _as_id(text: str | None) -> int | None:
    return int(text) if text and re.fullmatch("[0-9]{1,19}", text.strip()) and 0 < int(text) < 2**63 else None


def _id(flag: str, text: str) -> int:
    if id := _as_id(text):
        return id
    raise BadInput("init.not_an_id", flag=flag)


def _choose(ask: Questions, wanted: Wanted, discord: Discord, token: Secret, seen: ServerInfo) -> Joined:
    guild = _choose_server(ask, wanted, discord, token, seen)
    owners = tuple(_id("--owner", each) for each in wanted.owners)
    by_id = tuple(id for each in wanted.members if (id := _as_id(each)))
    discord = replace(discord, guild=guild, owners=owners, members=by_id)
    server = asyncio.run(server_info.fetch(discord, token)).server
    if server is None:
        raise Refused("init.not_joined")
    ask.say("doctor.server", name=server.name)
    channels = {id: f"#{each.name}" for id, each in server.channels.items()}
    if not channels:
        raise Refused("init.no_channels")
    channel = ask.one_of("init.ask.channel", "--channel", wanted.channel, channels)
    if stranger := next((id for id in owners if id not in server.people), None):
        likely = {"id": server.likely_owner, "name": server.people.get(server.likely_owner, "")}
        raise BadInput("doctor.no_owner", id=stranger, likely=likely)
    owners = owners or (server.likely_owner,)
    names = server.people | server.roles | channels
    ask.say("init.owners", names=[names.get(id, id) for id in owners])
    discord = replace(discord, channel=channel, owners=owners, members=_choose_members(ask, wanted, server))
    chosen = server.channels[channel]
    if missing := chosen.lacks():
        ask.say("doctor.lacks", name=chosen.name, permissions=missing)
    if discord.sole_user and chosen.others_can_read:
        ask.say("doctor.exposed", name=chosen.name)
    # The role @everyone has its server's id, as may the oldest channel.
    return Joined(discord, token, names | {guild: server.name})


def _choose_server(ask: Questions, wanted: Wanted, discord: Discord, token: Secret, seen: ServerInfo) -> int:
    ask.say("init.invite", link=server_info.invite_link(seen.application.id))
    servers, named = seen.servers, _as_id(wanted.guild)
    if not servers or (named and named not in servers):
        wait = wanted.wait if wanted.wait is not None else WAIT_SECONDS if ask.asking else 0
        if wait:
            ask.say("init.waiting")
            servers = asyncio.run(server_info.fetch(replace(discord, guild=named), token, wait=wait)).servers
        if not servers:
            raise Refused("init.not_joined")
    return ask.one_of("init.ask.guild", "--guild", wanted.guild, servers)


def _choose_members(ask: Questions, wanted: Wanted, server: Server) -> tuple[int, ...]:
    if wanted.members or wanted.solo or not ask.asking:
        return tuple(dict.fromkeys(ask.find("--member", each, server.roles | server.people) for each in wanted.members))
    kinds = {1: ask.texts.plain("init.solo"), 2: ask.texts.plain("init.team")}
    ask.show(kinds)
    if ask.text("init.ask.team", None, lambda typed: ask.find("--solo", typed, kinds, numbered=True), "1") == 1:
        return ()

    def read(typed: str) -> tuple[int, ...]:
        parts = typed.split() if re.fullmatch(r"[\d\s]+", typed) else typed.split(",")
        return tuple(dict.fromkeys(ask.find("--member", each, server.roles, numbered=True) for each in parts))

    ask.show(server.roles)
    return ask.text("init.ask.roles", None, read)
