"""Who can read a channel, as far as its permissions tell without the privileged list of members."""

import discord

from dawnpost.desk.desk import Desk


def is_apart(desk: Desk, channel_id: int, channel: object) -> bool:
    """Whether some who read the desk's own channel may be unable to read this one."""
    home = desk.settings.discord.channel
    if channel_id == home or not _is_restricted(channel):
        return False
    if desk.is_team and isinstance(channel, discord.Thread | discord.abc.GuildChannel):
        return not _is_like(channel, channel.guild.get_channel(home or 0), channel.guild.me.id)
    return True


def _is_restricted(channel: object) -> bool:
    """Whether some of the server cannot read it. A channel that we know nothing of counts as restricted."""
    if isinstance(channel, discord.Thread):
        return channel.is_private() or _is_restricted(channel.parent)
    if not isinstance(channel, discord.abc.GuildChannel):
        return True
    hidden_from_some = any(overwrite.view_channel is False for overwrite in channel.overwrites.values())
    return hidden_from_some or not channel.permissions_for(channel.guild.default_role).view_channel


def _is_like(channel: object, other: object, bot: int) -> bool:
    """Whether it has the same readers as `other`, as two channels that are private to one team have."""
    if isinstance(channel, discord.Thread):
        return not channel.is_private() and _is_like(channel.parent, other, bot)
    if not (isinstance(channel, discord.abc.GuildChannel) and isinstance(other, discord.abc.GuildChannel)):
        return False
    rules = _rules(channel, bot)
    return rules == _rules(other, bot) and (not rules or any(rules.values()))


def _rules(channel: discord.abc.GuildChannel, bot: int) -> dict[int, bool]:
    """The roles and users, but for the bot, that the channel lets in or keeps out."""
    own = {bot, *(role.id for role in channel.guild.roles if _bot_of(role) == bot)}
    return {
        target.id: overwrite.view_channel
        for target, overwrite in channel.overwrites.items()
        if overwrite.view_channel is not None and target.id not in own
    }


def _bot_of(role: discord.Role) -> int | None:
    return role.tags.bot_id if role.tags else None


def has_one_person(guild: discord.Guild, user: int, bot: int, member_count: int | None) -> bool:
    """Whether that user is the only person in the server. Another bot is known by the role that came with it."""
    bots = {bot, *filter(None, map(_bot_of, guild.roles))}
    return guild.owner_id == user and member_count is not None and member_count - len(bots) <= 1


def lets_others_in(channel: discord.abc.GuildChannel, user: int, bot: int) -> bool:
    """Whether it is open to a role, or to anyone but that user and the bot."""
    guild = channel.guild
    invited = (each for each, allowed in _rules(channel, bot).items() if allowed and not guild.get_role(each))
    return (
        guild.owner_id != user
        or any(channel.permissions_for(role).view_channel for role in guild.roles if _bot_of(role) != bot)
        or any(person != user for person in invited)
    )


def others_can_read(channel: discord.abc.GuildChannel, user: int, bot: int, member_count: int | None) -> bool:
    return lets_others_in(channel, user, bot) and not has_one_person(channel.guild, user, bot, member_count)
