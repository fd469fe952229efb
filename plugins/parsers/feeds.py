"""Parses RSS, Atom and JSON Feed: bytes in, findings out. It runs in a child process."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urljoin

from dawnpost.core.errors import Phrase, SourceError
from dawnpost.core.facts import Finding, Harvest
from dawnpost.core.markup import one_line, shorten
from dawnpost.core.text import decode_text
from dawnpost.plugins.location import Payload
from dawnpost.plugins.parsers import loose_xml
from dawnpost.plugins.parsers.feed_text import WordFilter, digest, from_html, from_maybe_html
from dawnpost.plugins.parsers.loose_xml import Node

TITLE_LENGTH = 500
SUMMARY_LENGTH = 300
FALLBACK_TITLE_LENGTH = 80

_PREFIXES = {
    "www.w3.org/2005/atom": "atom",
    "purl.org/atom/ns": "atom",
    "purl.org/rss/1.0": "",
    "my.netscape.com/rdf/simple/0.9": "",
    "purl.org/rss/1.0/modules/content": "content",
    "purl.org/dc/elements/1.1": "dc",
    "search.yahoo.com/mrss": "media",
    "www.itunes.com/dtds/podcast-1.0.dtd": "itunes",
    "www.w3.org/1999/02/22-rdf-syntax-ns": "rdf",
}
_ROOTS = ("rss", "rdf:rdf", "atom:feed", "feed", "atom:entry")
_ENTRIES = ("item", "atom:entry", "entry")
_TITLES = ("title", "atom:title", "dc:title", "media:title", "itunes:title")
_BODIES = ("description", "atom:summary", "summary", "content:encoded", "atom:content", "content")
_OTHER_BODIES = ("dc:description", "media:description", "itunes:summary")
_STRING_OR_LAST_COMMA = re.compile(r'("(?:[^"\\]++|\\.)*+"?)|,(?=\s*+[\]}])', re.DOTALL)
_WEB_LINK = re.compile(r"https?://[^/\s]", re.IGNORECASE)


@dataclass(frozen=True)
class Entry:
    """One entry in plain text, whatever the format. One that cannot be read is left empty."""

    title: str = ""
    link: str = ""
    guid: str = ""
    body: str = ""
    labels: list[str] = field(default_factory=list)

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
    )


def _tidy(text: str) -> str:
    return " ".join(one_line(text).split())


def absolute_link(base: str, link: str) -> str:
    """The link as a web address, or nothing."""
    link = _tidy(re.sub(r"\s*\n\s*", "", link.strip()[:4000])).replace(" ", "%20")
    if link and not _WEB_LINK.match(link):
        try:
            link = urljoin(base or ("https:" if link.startswith("//") else ""), link)
        except ValueError:
            return ""
    return link if _WEB_LINK.match(link) else ""


def _xml_feed(text: str, url: str) -> tuple[list[Entry], bool]:
    root = _root(loose_xml.parse(text, _PREFIXES))
    channels = root.children("channel")
    if root.name == "rdf:rdf" and not root.children("channel", "item"):
        raise SourceError("feed.not_a_feed")
    head = channels[0] if channels else root
    own = [link.attributes.get("href", "") for link in _links(head) if link.attributes.get("rel") == "self"]
    base = url or next(filter(None, (absolute_link("", link) for link in own)), "") or _link(head, "")
    if root.name in _ENTRIES:
        return [_entry(root, base)], root.closed
    return list(_entries(root, base)), root.closed


def _root(document: Node) -> Node:
    """A server may print warnings before the feed, but a feed inside a web page is only an example."""
    nodes = document.children()
    while nodes and not any(node.name == "html" for node in nodes):
        for node in nodes:
            if node.name in _ROOTS:
                return node
        nodes = [] if nodes[-1].closed else nodes[-1].children()
    raise SourceError("feed.not_a_feed")


def _entries(parent: Node, base: str) -> Iterator[Entry]:
    base = _base(parent, base)
    for node in parent.children():
        if node.name in _ENTRIES and (node.closed or parent.closed):
            yield _entry(node, base)
        elif node.name in ("channel", "items") or not node.closed:
            yield from _entries(node, base)


def _base(node: Node, base: str) -> str:
    return absolute_link(base, node.attributes.get("xml:base", "")) or base


def _entry(node: Node, base: str) -> Entry:
    if not node.closed or not all(title.closed for title in node.children("title", "atom:title")):
        return Entry()
    base = _base(node, base)
    ids = node.children("guid", "atom:id", "id")
    about = node.attributes.get("rdf:about", "")
    guid = _tidy(ids[0].inner()) if ids else _tidy(about)
    permalink = guid if not ids or ids[0].attributes.get("ispermalink", "").lower() != "false" else ""
    groups = [node, *node.children("media:group")]
    labels = node.children("category", "atom:category", "dc:subject")
    entry = Entry(
        title=_first_text(groups, _TITLES, atom=node.name != "item"),
        link=_link(node, base) or absolute_link("", permalink) or _recording(node, base),
        guid=guid,
        body=_first_text(groups, _BODIES + _OTHER_BODIES, atom=node.name != "item"),
        labels=[label.attributes.get("term") or label.inner() for label in labels],
    )
    # An entry may hold nothing but a date or an author.
    return entry if entry.is_readable else Entry(title=_tidy(from_html(node.inner(escaped=True))))


def _first_text(parents: list[Node], names: Sequence[str], *, atom: bool) -> str:
    nodes = [node for parent in parents for node in parent.children(*names)]
    texts = (_tidy(_plain(node, atom)) for node in sorted(nodes, key=lambda node: names.index(node.name)))
    return next(filter(None, texts), "")


def _plain(node: Node, atom: bool) -> str:
    kind = node.attributes.get("type", "").lower()
    if "xhtml" in kind and node.children():
        return from_html(node.inner(escaped=True))
    if "html" in kind:
        return from_html(node.inner())
    if kind and "text" not in kind and kind != "plain":  # Such as an image in Base64.
        return ""
    if node.name not in _TITLES:
        return node.inner() if kind else from_html(node.inner())
    return node.inner() if atom and not node.children() else from_maybe_html(node.inner())


def _links(node: Node) -> list[Node]:
    return node.children("link") + node.children("atom:link")


def _link(node: Node, base: str) -> str:
    pages = [link for link in _links(node) if link.attributes.get("rel", "").lower() in ("", "alternate")]
    pages.sort(key=lambda link: "html" not in link.attributes.get("type", "html"))
    addresses = (
        absolute_link(_base(link, base), link.attributes.get("href") or link.inner().replace("&amp;", "&"))
        for link in pages
    )
    return next(filter(None, addresses), "")


def _recording(node: Node, base: str) -> str:
    """An episode of a podcast may have no page."""
    for file in node.children("enclosure") + _links(node):
        if file.attributes.get("type", "").startswith(("audio/", "video/")):
            return absolute_link(base, file.attributes.get("url") or file.attributes.get("href", ""))
    return ""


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
    """The feed's own fields, and its items as far as the damage."""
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
    guid, tags = _tidy(_string(item, "id")), item.get("tags")
    return Entry(
        title=_tidy(_string(item, "title")),
        link=absolute_link(base, _string(item, "url", "external_url")) or absolute_link("", guid),
        guid=guid,
        body=_tidy(_string(item, "summary", "content_text") or from_html(_string(item, "content_html"))),
        labels=[str(tag) for tag in tags] if isinstance(tags, list) else [],
    )
