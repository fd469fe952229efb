"""Writes small calendars, and reads them with the real parser."""

from zoneinfo import ZoneInfo

from dawnpost.plugins.parsers.ics.parser import parse
from dawnpost.plugins.payload import Payload


def event(*lines, uid="one", title="Meeting"):
    head = [f"UID:{uid}"] * bool(uid) + [f"SUMMARY:{title}"] * bool(title)
    return "\r\n".join(["BEGIN:VEVENT", *head, *lines, "END:VEVENT"])


def calendar(*parts):
    return "\r\n".join(["BEGIN:VCALENDAR", "VERSION:2.0", *parts, "END:VCALENDAR", ""])


def zone(tzid, standard="+0100", summer="+0200"):
    """A definition as Outlook writes it, with Europe's dates for summer time."""
    lines = ["BEGIN:VTIMEZONE", f"TZID:{tzid}"]
    for kind, hour, month, before, after in ("STANDARD", 3, 10, summer, standard), ("DAYLIGHT", 2, 3, standard, summer):
        lines += [f"BEGIN:{kind}", f"DTSTART:16010101T0{hour}0000", f"TZOFFSETFROM:{before}", f"TZOFFSETTO:{after}"]
        lines += [f"RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH={month}", f"END:{kind}"]
    return "\r\n".join([*lines, "END:VTIMEZONE"])


def read(data, first="2026-03-09", last="2026-03-15", tz="UTC"):
    return parse(Payload(data.encode() if isinstance(data, str) else data), first, last, tz)


def starts(*parts, tz="UTC", **days):
    """Each start as `MM-DD` or `MM-DD HH:MM` in `tz`, from a calendar that must read with no problem."""
    harvest = read(calendar(*parts), tz=tz, **days)
    assert harvest.problems == []
    return [found.start.iso(ZoneInfo(tz))[5:16].replace("T", " ") for found in harvest.events]
