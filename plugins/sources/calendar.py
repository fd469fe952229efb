"""The `calendar` source: an iCalendar file or address."""

from dawnpost.core.errors import Phrase
from dawnpost.core.facts import Harvest
from dawnpost.plugins.location import Located, read_located
from dawnpost.plugins.protocols import SourceKind, SourceRequest


async def read(options: Located, request: SourceRequest) -> Harvest | None:
    days = request.first_day.isoformat(), request.last_day.isoformat()
    return await read_located(options, request, "dawnpost.plugins.parsers.ics.parser:parse", *days, request.zone.key)


plugin = SourceKind("calendar", Located, read, caveat=Phrase("calendar.caveat"))
