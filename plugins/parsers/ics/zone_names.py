"""Finds the zone that a TZID means when the file does not define it."""

import re
from datetime import datetime, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from tzlocal.windows_tz import win_tz

from dawnpost.core.zones import AREAS, zones_named
from dawnpost.plugins.parsers.ics.values import read_offset

_LABEL = re.compile(r"\(?(?:(?:utc|gmt)\b|(?=[+-]))\s*([+-]\s*\d\d?(?:[:.]?\d\d)?)?\s*\)?\s*(.*)")
_SEASON = re.compile(r" (?:standard |daylight |summer )?time\b")
# What Windows shows, in English or translated, that is neither a Windows id nor known to `core.zones`.
_ALIASES = {
    "America/Chicago": "heure du centre",
    "America/Indiana/Indianapolis": "indiana",
    "America/Los_Angeles": "heure du pacifique|hora del pacífico",
    "America/New_York": "heure de l'est|hora del este",
    "America/Regina": "saskatchewan",
    "America/Sao_Paulo": "hora oficial do brasil",
    "Asia/Shanghai": "中国标准时间",
    "Europe/Berlin": "mitteleuropäische zeit|mitteleuropäische sommerzeit",
    "Europe/London": "londres",
    "Europe/Paris": "hora estándar romance",
}
# These stand beside a place and are none: "Hartford, CT", "Phoenix (MST)", "Mumbai (UTC+05:30)".
_NO_PLACE = re.compile(r"[a-z]{2}|est|mst|utc|.*\d.*")


@cache
def _database() -> dict[str, str]:
    # "localtime" is the host's own zone.
    return {key.casefold(): key for key in sorted(available_timezones() - {"localtime"})}


@cache
def _windows_names() -> dict[str, str]:
    ids = {_SEASON.sub("", name.casefold()): key for name, key in win_tz.items() if name.endswith(("Time", ")"))}
    return ids | {alias: key for key, aliases in _ALIASES.items() for alias in aliases.split("|")}


def _place(name: str) -> ZoneInfo | None:
    """The zone of a Windows name, a city, a country or an abbreviation, unless it could mean several."""
    if key := _windows_names().get(name):
        return ZoneInfo(key)
    keys = [] if "/" in name or _NO_PLACE.fullmatch(name) else zones_named(name)
    return ZoneInfo(keys[0]) if len(keys) == 1 else None


def _offsets(zone: tzinfo, year: int) -> list[timedelta]:
    """A zone's offsets in January and July; the standard offset first."""
    return sorted({datetime(year, month, 15, tzinfo=zone).utcoffset() or timedelta() for month in (1, 7)})


def database_zone(name: str) -> ZoneInfo | None:
    """The IANA zone with exactly this `Area/City` name."""
    try:
        return ZoneInfo(name) if name.startswith(AREAS) else None
    except (LookupError, ValueError, OSError):
        return None


def named_zone(name: str, desk: tzinfo, year: int) -> tuple[tzinfo, bool]:
    """The zone, and whether it is certain. The last resort is the desk's own."""
    if name in win_tz:
        return ZoneInfo(win_tz[name]), True
    name = " ".join(name.casefold().replace("−", "-").split())
    steps = name.replace(" ", "_").strip("/").split("/")
    for index in range(len(steps)):  # Mozilla and others put a path in front: /mozilla.org/20070129_1/Europe/Berlin
        if key := _database().get("/".join(steps[index:])):
            return ZoneInfo(key), True
    if zone := _place(_SEASON.sub("", name)):
        return zone, True

    label = _LABEL.fullmatch(name)
    try:
        offset = read_offset(label[1] or "+0") if label else None
    except ValueError:
        return desk, False
    words = _SEASON.sub("", label[2] if label else name)
    if offset is not None and not words:
        return timezone(offset), True
    places = [words, *re.split(r"[,，、;:/()]| - ", words)]
    zones = [zone for place in places if (zone := _place(place.strip()))]
    if offset is None:
        agreed = len({tuple(_offsets(zone, year)) for zone in zones}) == 1
        return (zones[0] if zones else desk), agreed
    if zones:
        fitting = [zone for zone in zones if offset in _offsets(zone, year)]
        return (fitting or zones)[0], bool(fitting)
    # The label gives the standard offset, which is enough where no zone with that offset has summer time.
    seasons = (_offsets(ZoneInfo(key), year) for key in win_tz.values() if key.casefold() in _database())
    if not any(len(offsets) > 1 and offsets[0] == offset for offsets in seasons):
        return timezone(offset), True
    return (desk if _offsets(desk, year)[0] == offset else timezone(offset)), False
