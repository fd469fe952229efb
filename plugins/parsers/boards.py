"""Turns the bytes of a notice board into findings. It runs in a parser child."""

import re
from collections.abc import Sequence

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from dawnpost.core.errors import Phrase, SourceError
from dawnpost.core.facts import Finding, Harvest
from dawnpost.core.markup import one_line, shorten
from dawnpost.core.text import decode_text
from dawnpost.plugins.parsers.feed_text import TITLE_LENGTH, WordFilter, absolute_link, from_html
from dawnpost.plugins.payload import Payload

MOST_ITEMS = 1000

_BADGES = ".new, .ico-new, .ico_new, .icon-new, .icon_new, .blind, .sr-only, .screen-reader-text"
_COMMENT_COUNT = re.compile(r" ?\[\d{1,3}\]$")
_SESSION = re.compile(r"(?i);jsessionid=[^?#]*|(?<=[?&])phpsessid=\w*&?")


def parse(payload: Payload, selector: str, include: Sequence[str] = (), exclude: Sequence[str] = ()) -> Harvest:
    page = LexborHTMLParser(decode_text(payload.data, among=None))
    try:
        picked = page.css(selector)
    except SelectolaxError:
        raise SourceError("page.bad_selector") from None
    if len(picked) > MOST_ITEMS:
        raise SourceError("page.too_many", limit=MOST_ITEMS)
    base = page.css_first("base[href]")
    address = absolute_link(payload.page, base.attributes["href"] or "") if base else ""
    items = [each for each in picked if each.tag != "tr" or each.css_first("td")]  # A table's heading is no notice.
    findings = [finding for each in items if (finding := _finding(each, address or payload.page))]
    if not findings:
        raise SourceError("page.no_match")
    words, blank = WordFilter(include, exclude), len(items) - len(findings)
    return Harvest(
        findings=[each for each in findings if words.passes(each.title)],
        problems=[Phrase.of("page.blank_items", count=blank)] if blank else [],
    )


def _words(node: LexborNode) -> str:
    """A node's text, without the badges and counts that come and go."""
    markup = node.html or ""
    for badge in node.css(_BADGES):
        if badge.mem_id != node.mem_id and len(badge.text(strip=True)) <= len("new post"):
            markup = markup.replace(badge.html or "", "")
    return _COMMENT_COUNT.sub("", one_line(from_html(markup)))


def _finding(item: LexborNode, base: str) -> Finding | None:
    """A board's row as a finding. Its title is its longest link, which leaves out its number, date and view count."""
    link = max(item.css("a"), key=lambda each: len(_words(each)), default=None)
    title = (_words(link) if link else "") or _words(item)
    outer = item
    while link is None and outer.parent:
        outer = outer.parent
        link = outer if outer.tag == "a" else None
    if not title:
        return None
    target = _SESSION.sub("", (link.attributes.get("href") or "").strip()) if link else ""
    url = "" if target in ("#", "#none") else absolute_link(base, target)
    # A board that opens its notices by script has their ids there.
    script = "" if url or not link else target + (link.attributes.get("onclick") or "")
    return Finding(title=shorten(title, TITLE_LENGTH), url=url, guid=script if re.search(r"[1-9]", script) else "")
