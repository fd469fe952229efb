"""Works out whom an alert pings, and the line that it goes down while nobody acknowledges it."""

from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from dawnpost.core.alerts import Called, Route
from dawnpost.core.people import DESK
from dawnpost.desk import people, quiet
from dawnpost.desk.alerts import on_call
from dawnpost.desk.conversations import channels
from dawnpost.desk.desk import Desk


class Line(Struct, frozen=True):
    called: Called
    order: dict[int, tuple[int, ...]]
    """Each user or role in turn, with the users who get a DM for it."""


async def of(desk: Desk, route: Route, audience: int) -> Line:
    """Whom an alert pings, and who is next. One that is not the whole desk's goes by DM to its user alone."""
    if audience != DESK and not route.channel:
        return Line(Called(), {})
    owners = desk.settings.discord.owners
    roles = await channels.known_roles(desk)
    wish = route if route.notify or route.on_call or audience != DESK else desk.settings.alerts
    duty = await on_call.read(desk) if wish.on_call else on_call.OnCall()
    first = [*(duty.turns[0] if duty.turns else ()), *(owners if duty.doubt else ())]
    first += [each for each in wish.notify if each in roles or await on_call.can_take_a_turn(desk, each)]
    first = list(dict.fromkeys(first or (owners if audience == DESK else (audience,))))
    backups = [user for turn in duty.turns[1:] for user in turn]
    order = {}
    for entry in (*first, *backups, *owners):
        users = await people.with_role(desk, entry) if entry in roles else [entry]
        order[entry] = tuple([user for user in users if await on_call.can_take_a_turn(desk, user)])
    # A new role in Discord cannot be mentioned, and its mention then pings nobody. So its holders are named too.
    named = (user for each in first for user in (order[each] if each in roles else (each,)))
    called = Called(
        users=tuple(dict.fromkeys(named)),
        roles=tuple(each for each in first if each in roles),
        on_call=duty.turns[0] if duty.turns else (),
        why=duty.doubt,
    )
    return Line(called, order if audience == DESK else {audience: (audience,)})


async def awake(desk: Desk, called: Called, reader: int) -> Called | datetime:
    """Those of the called who are not in their quiet hours, or else when the first of them is back.

    A role keeps the desk's hours.
    """
    ends = {user: await quiet.held_until(desk, user) for user in called.users}
    if called.roles or not ends:
        ends[DESK] = await quiet.held_until(desk, reader)
    if all(ends.values()):
        return min(filter(None, ends.values()))
    users = tuple(user for user in called.users if not ends[user])
    return replace(called, users=users, roles=() if ends.get(DESK) else called.roles)
