"""What a VEVENT says besides its times: who is invited, whether the calendar's owner declined, and how to join."""

import re
from collections.abc import Collection
from typing import Any, NamedTuple
from urllib.parse import unquote

from dawnpost.plugins.parsers import meetings
from dawnpost.plugins.parsers.ics.components import CONFERENCE_FIELDS, Component, parameters, unescape, value_of

_ADDRESS = re.compile(r"[\w.+'-]{1,64}@[\w-]+(?:\.[\w-]+)+")


class _Guest(NamedTuple):
    address: str
    name: str
    declined: bool
    is_person: bool


def _address(text: str) -> str:
    return unquote(text).strip().lower().removeprefix("mailto:")


def _guest(line: str) -> _Guest:
    given = parameters(line)
    address = _address(given.get("EMAIL") or value_of(line))
    return _Guest(
        address=address,
        name=unescape(given.get("CN", "")) or (address if "@" in address else ""),
        declined=given.get("PARTSTAT", "").upper() == "DECLINED",
        is_person=given.get("CUTYPE", "").upper() not in ("ROOM", "RESOURCE"),
    )


def own_addresses(calendar: Component) -> list[str]:
    """The address in a calendar's name, which is how Google names a person's own."""
    return _ADDRESS.findall(calendar.text("X-WR-CALNAME")[:200])[:1]


def is_declined(event: Component, me: Collection[str]) -> bool:
    """Whether it was declined under each address of `me` that is invited.

    A user name with no domain stands for the one guest whose address begins with it.
    """
    lines = event.lines.get("ATTENDEE", ())
    if not (me and any("DECLINED" in line.upper() for line in lines)):
        return False
    guests, own = [_guest(line) for line in lines], {_address(each) for each in me}
    mine = [guest for guest in guests if guest.address in own]
    if not mine:
        people = guests + [_guest(line) for line in event.lines.get("ORGANIZER", ())]
        alike = {each.address for each in people if each.address.partition("@")[0] in own}
        mine = [guest for guest in guests if {guest.address} == alike]
    return bool(mine) and all(guest.declined for guest in mine)


def fields(event: Component, series: Component) -> dict[str, Any]:
    """The fields of an `Event` that all of an entry's occurrences share, less its title and privacy.

    An override that says nothing of its guests, or of where it is held, has those of its `series`.
    """
    where = event if event.lines.keys() & {"LOCATION", "DESCRIPTION", *CONFERENCE_FIELDS} else series
    invited = event if "ATTENDEE" in event.lines else series
    guests = map(_guest, invited.lines.get("ATTENDEE", [])[: 5 * meetings.MOST_ATTENDEES])
    notes = unescape(where.value("DESCRIPTION"))
    conference = (unescape(link) for name in CONFERENCE_FIELDS for link in where.values(name))
    call = meetings.join_url(conference, where.text("LOCATION"), where.text("URL"), notes, where.text("X-ALT-DESC"))
    busy = event.value("X-MICROSOFT-CDO-BUSYSTATUS").upper()
    return {
        "location": meetings.place(event.text("LOCATION"), call),
        "url": event.text("URL"),
        "free": busy == "FREE" or event.value("TRANSP").upper() == "TRANSPARENT",
        "join_url": call,
        "attendees": meetings.names(guest.name for guest in guests if guest.is_person and not guest.declined),
        "description": notes and meetings.description(notes),
    }
