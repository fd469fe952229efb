"""Finds the feed that a web page names. It runs in a parser child."""

import re

from selectolax.lexbor import LexborHTMLParser

from dawnpost.core.text import decode_text
from dawnpost.plugins.parsers.feed_text import absolute_link

_TYPES = ("application/rss+xml", "application/atom+xml", "application/feed+json", "application/rdf+xml")
_COMMENTS = re.compile(r"(?i)\bcomments\b|댓글")


def named_feed(data: bytes, url: str, redirected: bool) -> str:
    """The address of the page's first feed, preferring one that is not of comments. Empty when it names none.

    A sign-in page that we were sent to names none: the site's general feed is not what was asked for.
    """
    page = LexborHTMLParser(decode_text(data, among=None))
    if redirected and page.css_first("input[type=password]"):
        return ""
    base = page.css_first("base[href]")
    url = (absolute_link(url, base.attributes["href"] or "") if base else "") or url
    feeds = []
    for link in page.css("link[rel][href]"):
        rel, kind, title, href = (link.attributes.get(name) or "" for name in ("rel", "type", "title", "href"))
        is_feed = "alternate" in rel.lower().split() and kind.partition(";")[0].strip().lower() in _TYPES
        if is_feed and (address := absolute_link(url, href)):
            feeds.append((bool(_COMMENTS.search(f"{title} {href}")), address))
    return min(feeds, key=lambda feed: feed[0])[1] if feeds else ""
