"""Reads a CalDAV server's multistatus answers. It runs in a parser child."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError

from defusedxml.ElementTree import fromstring
from msgspec import Struct
from msgspec.structs import replace

from dawnpost.core.errors import Phrase, SourceError
from dawnpost.core.facts import Harvest
from dawnpost.core.text import decode_text
from dawnpost.plugins.payload import Payload


class Resource(Struct, frozen=True):
    href: str
    name: str
    has_events: bool
    """It is a calendar, and not one for tasks only."""
    homes: list[str]
    principal: str
    addresses: list[str]
    """A principal's own, under which it is invited."""


def _within(node: Element, name: str) -> Iterator[Element]:
    return node.iterfind(f".//{{*}}{name}")


def _texts(node: Element, *path: str) -> list[str]:
    nodes = [node]
    for name in path:
        nodes = [found for each in nodes for found in _within(each, name)]
    return [text for each in nodes if (text := "".join(each.itertext()).strip())]


def _responses(data: bytes) -> list[Element]:
    # Servers pass on the control characters in an event's notes, which XML forbids.
    text = re.sub("[\0-\x08\v\f\x0e-\x1f\ufffe\uffff]", "", decode_text(data))
    start = re.search(r"<(?:[\w.-]+:)?multistatus\b", text)
    if not start:
        raise SourceError("caldav.not_caldav")
    try:
        return list(_within(fromstring(text[start.start() :]), "response"))
    except ParseError:
        raise SourceError("web.broken") from None


def resources(data: bytes) -> list[Resource]:
    def read(response: Element) -> Resource:
        holds = {part.get("name", "").upper() for part in _within(response, "comp")}
        is_calendar = response.find(".//{*}resourcetype//{*}calendar") is not None
        return Resource(
            href=_href(response),
            name=next(iter(_texts(response, "displayname")), ""),
            has_events=is_calendar and (not holds or "VEVENT" in holds),
            homes=_texts(response, "calendar-home-set", "href"),
            principal=next(iter(_texts(response, "current-user-principal", "href")), ""),
            addresses=_texts(response, "calendar-user-address-set", "href"),
        )

    return [read(response) for response in _responses(data)]


def _href(response: Element) -> str:
    return next(iter(_texts(response, "href")), "")


def _is_cut(response: Element) -> bool:
    """Whether the server says here that there is more than it listed."""
    return any(" 507" in status for status in _texts(response, "status"))


def links_only(report: bytes) -> list[str]:
    """The addresses of the events that a report lists without their data."""
    bare = (_href(each) for each in _responses(report) if not (_texts(each, "calendar-data") or _is_cut(each)))
    return list(dict.fromkeys(href for href in bare if href and not href.endswith("/")))


def events(
    reports: Sequence[bytes],
    first_day: str,
    last_day: str,
    zone: str,
    me: Sequence[str] = (),
    exclude: Sequence[str] = (),
) -> Harvest:
    from dawnpost.plugins.parsers.ics.parser import parse

    found: dict[tuple[str, str], str] = {}
    unread, cut = set(), False
    for response in (each for report in reports for each in _responses(report)):
        text = "".join(_texts(response, "calendar-data"))
        path = unquote(re.sub(r"^https?://[^/]*", "", _href(response)))
        if "BEGIN:VCALENDAR" in text.upper():
            found[path, text] = text
        elif _is_cut(response):
            cut = True
        elif not path.endswith("/"):  # Some list the calendar itself.
            unread.add((path, text))
    calendars, skipped = list(found.values()), len(unread - {(path, "") for path, _ in found})
    joined = Payload("\r\n".join(calendars).encode())
    harvest = parse(joined, first_day, last_day, zone, me, exclude) if calendars else Harvest()
    problems = [Phrase.of("caldav.cut_short")] * cut
    problems += [Phrase.of("sources.bad_records", count=skipped, first="")] * bool(skipped)
    return replace(harvest, problems=harvest.problems + problems)
