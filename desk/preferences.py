"""A user's own zone, language, quiet hours and notices before a due time or an event."""

from collections.abc import Sequence

from markupsafe import Markup
from msgspec import Struct
from msgspec.structs import replace

from dawnpost.core.dates.times import parse_leads, parse_quiet_hours
from dawnpost.core.people import Actor
from dawnpost.core.settings import Language
from dawnpost.core.zones import read_zone
from dawnpost.desk import people, quiet
from dawnpost.desk.desk import Desk
from dawnpost.desk.memory import memories
from dawnpost.state import preferences
from dawnpost.state.preferences import Preferences

_AS_THE_DESK = ("desk", "default", "기본", "기본값")


class Typed(Struct, frozen=True, kw_only=True):
    """What a user wants changed, in their words. None stays as it is."""

    timezone: str | None = None
    language: Language | None = None
    quiet_hours: str | None = None
    notices: str | None = None
    event_notices: str | None = None


async def understand(desk: Desk, actor: Actor, typed: Typed) -> Preferences:
    """The user's preferences with the typed changes applied. It stores nothing."""
    own = await preferences.get(desk.db.read, actor.id)
    if typed.timezone is not None:
        own = replace(own, timezone=None if _is_default(typed.timezone) else read_zone(typed.timezone).key)
    if typed.quiet_hours is not None:
        own = replace(own, quiet_hours=None if _is_default(typed.quiet_hours) else parse_quiet_hours(typed.quiet_hours))
    if typed.notices is not None:
        own = replace(own, notice_minutes=parse_leads(typed.notices))
    if typed.event_notices is not None:
        own = replace(own, event_minutes=parse_leads(_with_unit(typed.event_notices)))
    return replace(own, language=typed.language or own.language)


def _is_default(text: str) -> bool:
    return text.strip().lower() in _AS_THE_DESK


def _with_unit(text: str) -> str:
    """Before an event, a bare number is minutes."""
    return ",".join(f"{part.strip()}m" if part.strip().isdecimal() else part for part in text.split(","))


async def change(desk: Desk, actor: Actor, typed: Typed) -> Preferences:
    async with desk.db.transaction() as sql:
        own = await understand(desk, actor, typed)
        await preferences.save_hours(sql, own)
        reader = people.reader_desk(desk, own)
        if typed.timezone is not None:
            await memories.set_in_profile(reader, sql, actor, "zone", own.timezone)
        if typed.language:
            await memories.set_in_profile(reader, sql, actor, "language", typed.language)
    return own


def worded(desk: Desk, own: Preferences, names: Sequence[str] = Typed.__struct_fields__) -> Markup:
    """Describe the named preferences, a line each. `names` are fields of `Typed`."""
    reader = people.reader_desk(desk, own)
    values = {"zone": reader.zone.key, "hours": quiet.hours_of(desk, own), "own": own}
    return Markup("\n").join(reader.texts(f"schedules.own.{name}", **values) for name in names)
