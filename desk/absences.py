"""Who is away: by their own word, or by an all-day event of a calendar."""

import re
from datetime import date, timedelta

from dawnpost.core import absences as rules
from dawnpost.core.absences import Absence
from dawnpost.core.dates import parse_when
from dawnpost.core.errors import BadInput
from dawnpost.core.facts import Event
from dawnpost.core.people import DESK, Actor
from dawnpost.core.time import day_end, day_start
from dawnpost.desk import people, roster
from dawnpost.desk.desk import Desk
from dawnpost.state import absences, snapshots

LONGEST = timedelta(days=366)
_DAY = timedelta(days=1)


async def on(desk: Desk, user: int, day: date | None = None) -> Absence | None:
    """The user's absence on that day of their own calendar; by default, today. It reads only what is stored."""
    desk = await people.desk_for(desk, user)
    day = day or desk.today()
    said = (each for each in await absences.since(desk.db.read, day) if each.user == user and each.first <= day)
    return next(said, None) or await _in_calendars(desk, user, day)


async def _in_calendars(desk: Desk, user: int, day: date) -> Absence | None:
    calendars = {each.name: each for each in desk.settings.sources if each.audience in (DESK, user)}
    start, end = day_start(day, desk.zone), day_end(day, desk.zone)
    found = []
    for each in await snapshots.events(desk.db.read, user, list(calendars), start, end) if calendars else ():
        event, source = each.fact, calendars[each.source]
        until = event.ends_at(desk.zone)
        owner = source.private_to or source.owner or desk.settings.discord.sole_user
        # Some calendars end a whole day at 23:59.
        is_all_day = event.start.start(desk.zone) <= start and until + timedelta(minutes=1) >= end
        if is_all_day and await _is_of(desk, event, user, owner):
            first, last = event.start.day(desk.zone), max(day, desk.day_of(until + timedelta(minutes=1)) - _DAY)
            found.append(Absence(user=user, first=first, last=last, private=bool(event.private or source.private_to)))
    return min(found, key=lambda each: each.private, default=None)


async def _is_of(desk: Desk, event: Event, user: int, owner: int | None) -> bool:
    """Whether the event is the user's absence: it names them, or it is in their calendar and names nobody."""
    is_plain = rules.says_absent(event.title)
    if not (is_plain or rules.may_say_absent(event.title)):
        return False
    if named := roster.named_in(await roster.members(desk), f" {rules.subject_of(event.title)}")[0]:
        return any(each.id == user for each in named)
    return is_plain and owner == user and not rules.is_of_another(event.title)


async def coming(desk: Desk, viewer: int) -> list[Absence]:
    """The members' absences that the viewer may know of: today's, and those that were announced for later."""
    said, found = await absences.since(desk.db.read, desk.today() - 2 * _DAY), []
    for user in dict.fromkeys([*(each.id for each in await roster.members(desk)), *(each.user for each in said)]):
        today, now = (await people.desk_for(desk, user)).today(), await on(desk, user)
        found += [now] if now and (user == viewer or not now.private) else []
        found += (each for each in said if each.user == user and each.first > today)
    return found


async def announce(desk: Desk, actor: Actor, user: int, until: str, start: str = "") -> Absence:
    """Records that a user is away from today, or from `start`, through `until`. Only an owner may for another."""
    await _require_say(desk, actor, user)
    reader, today = await people.desk_for(desk, actor.id), (await people.desk_for(desk, user)).today()
    first = _day(reader, start, reader.today()) if start.strip() else today
    last = _day(reader, until, reader.today())
    if last < first and start.strip():  # From next Monday until Friday.
        last = _day(reader, until, first)
    if last < max(first, today):
        raise BadInput("standups.away.ends_before", first=max(first, today), last=last)
    if last - today > LONGEST:
        raise BadInput("standups.away.too_long", last=last)
    async with desk.db.transaction() as sql:
        await absences.add(sql, user, first, last)
    return Absence(user=user, first=first, last=last)


def _day(reader: Desk, typed: str, seen_from: date) -> date:
    words = re.sub(r"(?i)^(?:until|till|through|from)\s+|(?:까지|부터)$", "", typed.strip())
    now = day_start(seen_from, reader.zone)
    return parse_when(words, now, reader.zone, reader.texts.language).day(reader.zone)


async def withdraw(desk: Desk, actor: Actor, user: int, absence_id: int | None = None) -> None:
    """Takes back one absence that was announced. With none named, the present one, or else the next."""
    await _require_say(desk, actor, user)
    today = (await people.desk_for(desk, user)).today()
    async with desk.db.transaction() as sql:
        own = (each for each in await absences.since(sql, today) if each.user == user)
        if absence := next((each for each in own if absence_id in (None, each.id)), None):
            await absences.delete(sql, absence)


async def _require_say(desk: Desk, actor: Actor, user: int) -> None:
    if user != actor.id:
        people.require_owner(actor)
        await people.admit_by_id(desk, user)
