"""Reads a CalDAV server's multistatus answers. It runs in a parser child."""

from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from dawnpost.core.errors import Phrase, SourceError
from dawnpost.core.facts import Harvest
from dawnpost.core.text import decode_text
from dawnpost.plugins.location import Payload
from dawnpost.plugins.parsers import loose_xml
from dawnpost.plugins.parsers.loose_xml import Node


class Resource(Struct, frozen=True):
    href: str
    name: str
    has_events: bool
    """It is a calendar, and not one for tasks only."""
    homes: list[str]
    principal: str


def _within(node: Node, name: str) -> Iterator[Node]:
    for child in node.children():
        if child.tag.rpartition(":")[2] == name:
            yield child
        else:
            yield from _within(child, name)


def _texts(node: Node, *path: str) -> list[str]:
    nodes = [node]
    for name in path:
        nodes = [found for each in nodes for found in _within(each, name)]
    return [text for each in nodes if (text := each.inner().strip())]


def _responses(data: bytes) -> list[Node]:
    root = next(_within(loose_xml.parse(decode_text(data), {}), "multistatus"), None)
    if root is None:
        raise SourceError("caldav.not_caldav")
    if not root.closed:
        raise SourceError("web.broken")
    return list(_within(root, "response"))


def resources(data: bytes) -> list[Resource]:
    def read(response: Node) -> Resource:
        holds = {part.attributes.get("name", "").upper() for part in _within(response, "comp")}
        is_calendar = any(any(_within(kind, "calendar")) for kind in _within(response, "resourcetype"))
        return Resource(
            href=next(iter(_texts(response, "href")), ""),
            name=next(iter(_texts(response, "displayname")), ""),
            has_events=is_calendar and (not holds or "VEVENT" in holds),
            homes=_texts(response, "calendar-home-set", "href"),
            principal=next(iter(_texts(response, "current-user-principal", "href")), ""),
        )

    return [read(response) for response in _responses(data)]


def events(reports: Sequence[bytes], first_day: str, last_day: str, zone: str) -> Harvest:
    from dawnpost.plugins.parsers.ics.parser import parse

    calendars: list[str] = []
    skipped, cut = 0, False
    for response in (each for report in reports for each in _responses(report)):
        text = "".join(_texts(response, "calendar-data"))
        if "BEGIN:VCALENDAR" in text.upper():
            calendars.append(text)
        elif any(" 507" in status for status in _texts(response, "status")):  # How a server says that there is more.
            cut = True
        elif not next(iter(_texts(response, "href")), "").endswith("/"):  # Some list the calendar itself.
            skipped += 1
    harvest = parse(Payload("\r\n".join(calendars).encode()), first_day, last_day, zone) if calendars else Harvest()
    problems = [Phrase.of("caldav.cut_short")] * cut
    problems += [Phrase.of("sources.bad_records", count=skipped, first="")] * bool(skipped)
    return replace(harvest, problems=harvest.problems + problems)
