"""Parses RSS, Atom and JSON Feed: bytes in, findings out. It runs in a child process."""

import json
import re
from calendar import timegm
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from io import BytesIO
from itertools import chain
from typing import Any

import feedparser

from dawnpost.core.errors import Phrase, SourceError
from dawnpost.core.facts import Finding, Harvest
from dawnpost.core.markup import shorten
from dawnpost.core.text import decode_text
from dawnpost.plugins.parsers.feed_text import (
    TITLE_LENGTH,
    WordFilter,
    absolute_link,
    digest,
    from_html,
    from_maybe_html,
    tidy,
    unescape,
)
from dawnpost.plugins.parsers.feed_xml import Split, split
from dawnpost.plugins.payload import Payload

SUMMARY_LENGTH = 300
FALLBACK_TITLE_LENGTH = 80

# So that feedparser gives the ids and texts by which stored candidates are known.
_ADJUSTMENTS = (
    # A picture's caption is not the entry's text, nor are these rare elements its text or labels.
    (r"<media:content\b[^<>]*+(?<!/)>(?:[^<]++|<(?!/?media:content\b))*+</media:content>", ""),
    (r"<(/?)(?:(?:media|itunes):(?:keywords|category)|(?:xhtml:)?body|fullitem)\b[^<>]*?(/?)>", r"<\1unused\2>"),
    # Under their own names these would replace the entry's title or description. They only stand in for one.
    (r"<(/?)(dc|media|itunes):(title|description|summary)\b[^<>]*?(/?)>", r"<\1\2-\3\4>"),
    # An id would be resolved against `xml:base`.
    (r"<(guid|id)(?:\s[^<>]*+)?(?<!/)>", r'<\1 isPermaLink="false">'),
    # Publishers put HTML in these without saying so.
    (r"<(summary|content)(?=[\s>])(?![^<>]*type\s*=)", r'<\1 type="html"'),
)
_STRING_OR_LAST_COMMA = re.compile(r'("(?:[^"\\]++|\\.)*+"?)|,(?=\s*+[\]}])', re.DOTALL)


@dataclass(frozen=True)
class Entry:
    """One entry in plain text, whatever the format. One that cannot be read is left empty."""

    title: str = ""
    link: str = ""
    guid: str = ""
    body: str = ""
    labels: list[str] = field(default_factory=list)
    published: datetime | None = None

    @property
    def is_readable(self) -> bool:
        return bool(self.title or self.link or self.body or self.guid)


def parse(payload: Payload, include: Sequence[str] = (), exclude: Sequence[str] = ()) -> Harvest:
    text = decode_text(payload.data, among=None).replace("\x00", "").lstrip()
    if not text:
        raise SourceError("feed.empty")
    entries, whole = _json_feed(text, payload.url) if text.startswith("{") else _xml_feed(text, payload.url)
    readable = [entry for entry in entries if entry.is_readable]
    if not readable and (entries or not whole):
        raise SourceError("feed.unreadable")
    problems = [] if whole else [Phrase.of("feed.cut_short")]
    if skipped := len(entries) - len(readable):
        problems.append(Phrase.of("feed.bad_entries", count=skipped))
    words = WordFilter(include, exclude)
    wanted = (entry for entry in readable if words.passes(" | ".join([entry.title, entry.body, *entry.labels])))
    return Harvest(findings=[_finding(entry) for entry in wanted], problems=problems)


def _finding(entry: Entry) -> Finding:
    fallback = shorten(entry.body or entry.link or entry.guid, FALLBACK_TITLE_LENGTH)
    return Finding(
        title=shorten(entry.title, TITLE_LENGTH) or fallback,
        url=entry.link,
        guid=entry.guid,
        summary=shorten(entry.body, SUMMARY_LENGTH),
        tracked={"summary": digest(entry.body)},
        # Some feeds write a missing date as the year 1 or 1970.
        published=entry.published if entry.published and 1970 < entry.published.year < 9000 else None,
    )


def _xml_feed(text: str, url: str) -> tuple[list[Entry], bool]:
    feed = split(text)
    links = _read(feed.head).get("feed", {}).get("links", [])
    own = (absolute_link("", link.get("href", "")) for link in links if link["rel"] == "self")
    base = url or next(filter(None, own), "") or _page(links, "")
    return [_entry(source, feed, base) for source in feed.entries], feed.is_whole


def _read(document: str) -> Any:
    """Parses with feedparser, or gives nothing. It is passed a stream, since it takes text for a path or an address."""
    for pattern, replacement in _ADJUSTMENTS:
        document = re.sub(pattern, replacement, document, flags=re.IGNORECASE)
    try:
        return feedparser.parse(BytesIO(document.encode()), sanitize_html=False, resolve_relative_uris=False)
    except (ValueError, LookupError, AssertionError, TypeError):  # Its lenient parser raises these on odd markup.
        return {}


def _entry(source: str, feed: Split, base: str) -> Entry:
    document = _read(feed.opening + source + feed.closing) if source else {}
    if not document.get("entries"):
        return Entry()
    read, damaged = document["entries"][0], document["bozo"]
    if damaged and "title" not in read and re.search(r"(?i)<title[\s>]", source):
        return Entry()
    # The lenient parser, which reads a damaged entry, leaves an id escaped.
    guid = tidy(unescape(read.get("id", "")) if damaged else read.get("id", ""))
    permalink = "" if re.search(r"""(?i)ispermalink\s*=\s*["']?false""", source) else guid
    links = read.get("links", [])
    title = _plain(read.get("title_detail")) if feed.is_atom else from_maybe_html(read.get("title", ""))
    titles = [title, *(from_maybe_html(read.get(name, "")) for name in ("dc-title", "media-title", "itunes-title"))]
    bodies = chain(
        map(_plain, [read.get("summary_detail"), *read.get("content", [])]),
        (from_html(read.get(name, "")) for name in ("dc-description", "media-description", "itunes-summary")),
    )
    entry = Entry(
        title=next(filter(None, map(tidy, titles)), ""),
        link=_page(links, base) or absolute_link("", permalink) or _recording(links, base),
        guid=guid,
        body=next(filter(None, map(tidy, bodies)), ""),
        labels=[tag["term"] or "" for tag in read.get("tags", [])],
        published=_xml_date(dict(read)),
    )
    # An entry may hold nothing but a date or an author.
    return entry if entry.is_readable else Entry(title=tidy(from_html(source)))


def _xml_date(read: dict[str, Any]) -> datetime | None:
    parsed = read.get("published_parsed") or read.get("updated_parsed")
    with suppress(ValueError, OverflowError):
        return datetime.fromtimestamp(timegm(parsed), UTC) if parsed else None
    return None


def _json_date(item: dict[str, Any]) -> datetime | None:
    with suppress(ValueError, OverflowError):
        given = datetime.fromisoformat(_string(item, "date_published", "date_modified"))
        return given.replace(tzinfo=given.tzinfo or UTC, microsecond=0).astimezone(UTC)
    return None


def _plain(detail: dict[str, str] | None) -> str:
    """The words of one of feedparser's texts. An image in Base64 has none."""
    if detail and "html" in detail["type"]:
        return from_html(detail["value"])
    return detail["value"] if detail and "text" in detail["type"] else ""


def _page(links: list[dict[str, str]], base: str) -> str:
    pages = [link for link in links if link["rel"] in ("", "alternate")]
    pages.sort(key=lambda link: "html" not in link["type"])
    return next(filter(None, (absolute_link(base, link.get("href", "")) for link in pages)), "")


def _recording(links: list[dict[str, str]], base: str) -> str:
    """The sound or video of an episode, which may have no page."""
    files = (link.get("href", "") for link in links if link.get("type", "").startswith(("audio/", "video/")))
    return absolute_link(base, next(files, ""))


def _json_feed(text: str, url: str) -> tuple[list[Entry], bool]:
    decoder = json.JSONDecoder(strict=False)
    text = _STRING_OR_LAST_COMMA.sub(r"\1", text)
    try:
        feed, whole = decoder.raw_decode(text)[0], True
    except (ValueError, RecursionError):
        feed, whole = _salvage(text, decoder), False
    items = feed.get("items")
    if "jsonfeed.org" not in _string(feed, "version") and not ("title" in feed and isinstance(items, list)):
        raise SourceError("feed.not_a_feed")
    if not isinstance(items, list | None):
        raise SourceError("feed.unreadable")
    base = url or absolute_link("", _string(feed, "feed_url", "home_page_url"))
    return [_json_entry(item, base) if isinstance(item, dict) else Entry() for item in items or []], whole


def _salvage(text: str, decoder: json.JSONDecoder) -> dict[str, Any]:
    """Recovers a damaged JSON feed's own fields, and its items as far as the damage."""
    feed: dict[str, Any] = {}
    if start := re.search(r'"items"\s*:\s*\[\s*', text):
        position, comma = start.end(), re.compile(r"[\s,]*")
        try:
            feed = decoder.decode(text[:position] + "]}")
            while True:
                item, position = decoder.raw_decode(text, position)
                feed["items"].append(item)
                position = gap.end() if (gap := comma.match(text, position)) else position
        except (ValueError, RecursionError):
            pass
    return feed


def _string(record: dict[str, Any], *names: str) -> str:
    """The first of these fields that holds text. Ids and titles are sometimes written as numbers."""
    values = (str(value) for name in names if type(value := record.get(name)) in (str, int, float))
    return next((value for value in values if value.strip()), "")


def _json_entry(item: dict[str, Any], base: str) -> Entry:
    guid, tags = tidy(_string(item, "id")), item.get("tags")
    return Entry(
        title=tidy(_string(item, "title")),
        link=absolute_link(base, _string(item, "url", "external_url")) or absolute_link("", guid),
        guid=guid,
        body=tidy(_string(item, "summary", "content_text") or from_html(_string(item, "content_html"))),
        labels=[str(tag) for tag in tags] if isinstance(tags, list) else [],
        published=_json_date(item),
    )
