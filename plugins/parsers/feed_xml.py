"""Cuts an RSS or Atom document into one small document for each entry, for feedparser to read.

Given a whole feed, feedparser does not tell that it was cut short, and one open tag hides every entry after it.
"""

import re
from dataclasses import dataclass
from html import escape

from dawnpost.core.errors import SourceError
from dawnpost.core.markup import printable
from dawnpost.plugins.parsers.feed_text import unescape

ENTITY_BUDGET = 1_000_000
"""How many characters a document's own entities may add to it."""

_LITERAL = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)", re.DOTALL)
_ROOT = re.compile(r"<(html|rss|\w+:rdf|(\w+:)?(feed|entry))(?=[\s/>])[^<>]*+>", re.IGNORECASE)
_ENTITY = re.compile(r"""<!ENTITY\s++([^\s<%]++)\s++("[^"]*+"|'[^']*+')\s*+>""")
_REFERENCE = re.compile(r"&(?!(?:amp|lt|gt|quot|apos);)(?:(#?[\w.-]{1,64});)?|<(?![/?!]|[^\W\d][^<>]*+>)")


@dataclass(frozen=True)
class Split:
    head: str
    """The feed less its entries."""
    entries: list[str]
    """Empty text stands for one that has no end."""
    opening: str
    closing: str
    """With `opening`, what makes a document of an entry, with the feed's namespaces and `xml:base`."""
    is_atom: bool
    is_whole: bool


def split(text: str) -> Split:
    text = printable(re.sub("[\r\v\f\x1c-\x1f\x85]", "\n", text))
    text = _LITERAL.sub(lambda found: escape(found[1] or "", quote=False), text)
    # A server may print warnings before the feed, but a feed inside a web page is only an example.
    root = _ROOT.search(text)
    if not root or root[1].lower() == "html":
        raise SourceError("feed.not_a_feed")
    body = _escaped(text[root.start() :], prologue=text[: root.start()])
    opening, closing = body[: body.index(">") + 1], f"</{root[1]}>"
    end = re.search(rf"</{root[1]}\s*>", body, re.IGNORECASE)
    is_rdf = root[1].lower().endswith("rdf")
    prefix = r"(?:\w+:)?" if is_rdf else root[2] or ""
    head, entries = _cut(body[: end.end()] if end else body, prefix + ("entry" if root[3] else "item"))
    if root[1].lower().endswith("entry"):
        opening, closing = "<feed>", "</feed>"
    elif channel := re.search(rf"<({prefix}channel)(?=[\s/>])[^<>]*+>", head, re.IGNORECASE):
        opening, closing = opening + channel[0], f"</{channel[1]}>{closing}"
    elif is_rdf and not entries:
        raise SourceError("feed.not_a_feed")
    return Split(head, entries, opening, closing, bool(root[3]), bool(end) or root[0].endswith("/>"))


def _escaped(body: str, prologue: str) -> str:
    """The XML with stray `&` and `<` escaped and entities written out, so that no DTD has to reach the XML parser."""
    entities: dict[str, str] = {}
    budget = ENTITY_BUDGET

    def written_out(reference: re.Match[str]) -> str:
        nonlocal budget
        if reference[1] not in entities:
            return escape(unescape(reference[0]))
        budget -= len(entities[reference[1]])
        if budget < 0:
            raise SourceError("feed.entity_bomb")
        return entities[reference[1]]

    for name, value in _ENTITY.findall(prologue):
        entities.setdefault(name, _REFERENCE.sub(written_out, value[1:-1].replace("<", "&lt;")))
    return _REFERENCE.sub(written_out, body)


def _cut(body: str, name: str) -> tuple[str, list[str]]:
    """What is outside the elements of this name, and each of them. One that the text ends in is dropped."""
    outside, entries, position, is_open = [], [], 0, False
    for tag in re.finditer(rf"<(/?){name}(?=[\s/>])[^<>]*+>", body, re.IGNORECASE):
        if not tag[1]:
            if is_open:
                entries.append("")
            else:
                outside.append(body[position : tag.start()])
            position, is_open = tag.start(), True
        elif is_open:
            entries.append(body[position : tag.end()])
            position, is_open = tag.end(), False
    if not is_open:
        outside.append(body[position:])
    elif re.search(r"</(?:channel|(?:\w+:)?(?:feed|rdf)|rss)\s*>", body[position:], re.IGNORECASE):
        entries.append("")
    return "".join(outside), entries
