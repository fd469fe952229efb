"""Who is let in, and the desk as each reads it. Everyone whom the settings do not name is refused."""

from collections.abc import Iterable

from dawnpost.core.errors import Refused
from dawnpost.core.people import DESK, OPERATOR, Actor
from dawnpost.core.settings.listener import Webhook
from dawnpost.core.zones import read_zone
from dawnpost.desk.desk import Desk, TeamZones
from dawnpost.state import people, preferences
from dawnpost.state.preferences import Preferences


def admit(desk: Desk, user: int, roles: Iterable[int]) -> Actor:
    discord = desk.settings.discord
    if user in discord.owners:
        return Actor(user, is_owner=True)
    if {user, *roles}.isdisjoint(discord.members):
        raise Refused("people.not_a_member", id=user)
    return Actor(user)


async def admit_by_id(desk: Desk, user: int) -> Actor:
    """Admit a user by id alone, using the roles that Discord last showed for them."""
    if user == operator(desk).id:
        return operator(desk)
    known = await people.get(desk.db.read, user)
    return admit(desk, user, known.roles if known else ())


async def is_member(desk: Desk, user: int | None) -> bool:
    """Whether the user may use the desk. The desk itself, or nobody in particular, always may."""
    try:
        return not user or bool(await admit_by_id(desk, user))
    except Refused:
        return False


async def with_role(desk: Desk, role: int) -> list[int]:
    """The members whom the bot has seen with that role."""
    seen = await people.everyone(desk.db.read)
    return [each.id for each in seen if role in each.roles and await is_member(desk, each.id)]


def operator(desk: Desk) -> Actor:
    """The actor for whoever runs the command line.

    They can read the settings and the database, so they are an owner.
    """
    return Actor(next(iter(desk.settings.discord.owners), OPERATOR), is_owner=True)


def audience_of(desk: Desk, webhook: Webhook) -> int:
    """Who sees what a webhook delivers: the desk or, for a private one, its user or else the first owner."""
    return (webhook.user or operator(desk).id) if webhook.private else DESK


def require_owner(actor: Actor) -> None:
    if not actor.is_owner:
        raise Refused("people.owners_only")


async def remember(desk: Desk, person: people.Person) -> None:
    if await people.get(desk.db.read, person.id) != person:
        async with desk.db.transaction() as sql:
            await people.save(sql, person)


async def drop_roles(desk: Desk, user: int) -> None:
    """Clear the stored roles of someone who has lost their role in Discord. Nothing is stored of a stranger."""
    if known := await people.get(desk.db.read, user):
        await remember(desk, people.Person(user, known.name))


def reader_desk(desk: Desk, own: Preferences) -> Desk:
    return desk.reading_as(own.language, read_zone(own.timezone) if own.timezone else None, shared=own.user == DESK)


async def compare_zones(desk: Desk) -> None:
    """Notes whether the team spans zones. Shared messages then show their times by each reader's clock."""
    now, everyone = desk.now(), await preferences.everyone(desk.db.read) if desk.is_team else {}
    home = now.astimezone(desk.settings.zone).utcoffset()
    away = [user for user, own in everyone.items() if now.astimezone(reader_desk(desk, own).zone).utcoffset() != home]
    desk.kept(TeamZones).differ = any([await is_member(desk, user) for user in away])


async def desk_for(desk: Desk, user: int) -> Desk:
    return reader_desk(desk, await preferences.get(desk.db.read, user))
