"""Turns a Discord user into an actor, or refuses them."""

from collections.abc import Mapping
from typing import Any

import discord

from dawnpost.core.errors import Refused
from dawnpost.core.people import Actor
from dawnpost.desk import people
from dawnpost.desk.desk import Desk
from dawnpost.state.people import Person


class Admission:
    def __init__(self, desk: Desk, client: discord.Client) -> None:
        self._desk = desk
        self._client = client
        self._known: dict[int, Person] = {}

    async def admit(self, user: discord.User | discord.Member, guild_id: int | None) -> Actor:
        """The user as an actor, if they may use the desk.

        `guild_id` is None in a DM, where a user who is let in by a role is looked up in the server.
        """
        settings = self._desk.settings.discord
        if guild_id not in (None, settings.guild):
            raise Refused("discord.other_server")
        if not isinstance(user, discord.Member):
            if user.id in (*settings.owners, *settings.members):
                return people.admit(self._desk, user.id, ())
            user = await self._member(user.id)
        person = Person(user.id, user.display_name, tuple(role.id for role in user.roles))
        try:
            actor = people.admit(self._desk, user.id, person.roles)
        except Refused:
            await people.drop_roles(self._desk, user.id)
            self._known.pop(user.id, None)
            raise
        await self._remember(person)
        return actor

    async def has_lost_role(self, user_id: int) -> bool:
        """Whether a user who was let in by a role has lost it, or left the server. Discord sends no word of that."""
        desk, settings = self._desk, self._desk.settings.discord
        if user_id in (*settings.owners, *settings.members) or not self._client.get_guild(settings.guild or 0):
            return False
        if not await people.is_member(desk, user_id):
            return False
        try:
            await self.admit(await self._member(user_id), settings.guild)
        except Refused:
            await people.drop_roles(desk, user_id)
            self._known.pop(user_id, None)
        return not await people.is_member(desk, user_id)

    async def note_resolved(self, resolved: Mapping[str, Any]) -> None:
        """Keeps the roles of users named in a command or picked in a menu, so that the desk can tell if they belong."""
        for key, member in resolved.get("members", {}).items():
            user = resolved["users"][key]
            name = member.get("nick") or user.get("global_name") or user["username"]
            roles = (self._desk.settings.discord.guild or 0, *map(int, member.get("roles", ())))
            await self._remember(Person(int(key), name, roles))

    async def _member(self, user_id: int) -> discord.Member:
        guild = self._client.get_guild(self._desk.settings.discord.guild or 0)
        try:
            if guild:
                return await guild.fetch_member(user_id)
        except discord.NotFound:
            pass
        raise Refused("people.not_a_member", id=user_id)

    async def _remember(self, person: Person) -> None:
        if self._known.get(person.id) != person:
            await people.remember(self._desk, person)
            self._known[person.id] = person
