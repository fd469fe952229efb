"""Finds the zone that is typed beside a time: `9am UTC`, `09:00 CET tomorrow`, `뉴욕 시간으로 오전 9시`."""

import re
from collections.abc import Callable
from typing import TypeVar
from zoneinfo import ZoneInfo

from dawnpost.core.dates.words import LENGTH_LIMIT, normalize, trim
from dawnpost.core.errors import BadInput
from dawnpost.core.zones import zones_named

OFFSET = r"(?:utc|gmt) ?([+-])(0?\d|1[0-4])(?::?([0-5]\d))?"

_Read = TypeVar("_Read")
_NAME = r"(?:[a-z]+/)*[^\W\d][\w +-]*"
_LONGEST_NAME = 4


def with_any_zone(read: Callable[[str, str], _Read], phrase: str) -> _Read:
    """Call `read` with the phrase and the name of its zone, if any. A phrase that can be read whole names none."""
    try:
        return read(phrase, "")
    except BadInput:
        if not (found := _split_zone(phrase)):
            raise
    return read(*found)


def names_a_zone(text: str) -> bool:
    return _split_zone(normalize(text[:LENGTH_LIMIT])) is not None


def one_zone(name: str) -> ZoneInfo:
    zones = zones_named(name)
    if len(zones) != 1:
        raise BadInput("dates.which_zone", words=name, readings=zones)
    return ZoneInfo(zones[0])


def _split_zone(phrase: str) -> tuple[str, str] | None:
    words = phrase.split()
    for length in range(min(_LONGEST_NAME, len(words) - 1), 0, -1):
        for start in range(len(words) - length + 1):
            name = re.sub(r"^in |(?: ?기준)?(?:으로|(?<=시)로)?$", "", " ".join(words[start : start + length]))
            if re.fullmatch(OFFSET, name) or (re.fullmatch(_NAME, name) and zones_named(name)):
                return trim(" ".join(words[:start] + words[start + length :])), name
    return None
