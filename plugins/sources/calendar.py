"""The `calendar` source: an iCalendar file or address."""

import re
from urllib.parse import unquote

from msgspec import UNSET, UnsetType

from dawnpost.core.errors import BadInput, Phrase
from dawnpost.core.facts import Harvest
from dawnpost.plugins.location import Located, read_located
from dawnpost.plugins.protocols import SourceKind, SourceRequest

Words = tuple[str, ...] | UnsetType
"""While it is unset, it is no part of the source's fingerprint."""

_PARSER = "dawnpost.plugins.parsers.ics.parser:parse"
_GOOGLE_OWNER = re.compile(r"/calendar/ical/([^/@]+@[^/]+)/")


class CalendarOptions(Located, kw_only=True):
    me: Words = UNSET
    exclude: Words = UNSET

    def __post_init__(self) -> None:
        super().__post_init__()
        check_words(self.me, self.exclude)


def check_words(me: Words, exclude: Words) -> None:
    if not all(re.fullmatch(r"[^\s@,;<>]+@[^\s@,;<>]+", address.strip()) for address in me or ()):
        raise BadInput("calendar.bad_me")
    if not all(word.strip() for word in exclude or ()):
        raise BadInput("calendar.empty_word")


async def read(options: CalendarOptions, request: SourceRequest) -> Harvest | None:
    days = request.first_day.isoformat(), request.last_day.isoformat()
    me = options.me or _GOOGLE_OWNER.findall(unquote(options.url.reveal()) if options.url else "")
    return await read_located(options, request, _PARSER, *days, request.zone.key, me, options.exclude or ())


plugin = SourceKind("calendar", CalendarOptions, read, caveat=Phrase("calendar.caveat"))
