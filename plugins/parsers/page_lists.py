"""Finds the lists of links on a page, each with a CSS selector that picks its rows. It runs in a parser child."""

import re
from collections import defaultdict
from statistics import median

from selectolax.lexbor import LexborHTMLParser, LexborNode

from dawnpost.core.markup import one_line, shorten
from dawnpost.core.text import decode_text
from dawnpost.plugins.parsers.boards import MOST_ITEMS
from dawnpost.plugins.payload import PageList

MOST_LISTS = 5
FEWEST_ROWS = 2
SELECTOR_LIMIT = 100

_MOST_LINKS = 5000
_LEVELS = 5
_AROUND_THE_CONTENT = ("nav", "header", "footer", "aside")
_STEADY_NAME = re.compile(r"(?!.*\d{3})[A-Za-z][A-Za-z0-9_-]{0,29}")
"""A class or an id that is no number of one post, and needs no escaping."""


def find(data: bytes) -> list[PageList]:
    """The likeliest first: many rows, with long and differing titles, outside the page's menus."""
    page = LexborHTMLParser(decode_text(data, among=None))
    siblings: dict[tuple[int, str], dict[int, LexborNode]] = defaultdict(dict)
    for link in page.css("a")[:_MOST_LINKS]:
        for node in _upwards(link)[:_LEVELS]:
            if node.parent and node.tag not in ("td", "th", "body", "html"):
                siblings[node.parent.mem_id, node.tag or ""][node.mem_id] = node
    groups = sorted((list(each.values()) for each in siblings.values()), key=len, reverse=True)
    scored: dict[tuple[str, ...], tuple[float, PageList]] = {}
    for rows in (each for each in groups[:50] if len(each) >= FEWEST_ROWS):
        selector = _selector(rows)
        picked = page.css(selector)
        if len(picked) > MOST_ITEMS or len(selector) > SELECTOR_LIMIT:
            continue
        if len(titles := list(filter(None, map(_title, picked)))) >= FEWEST_ROWS:
            in_menu = any(each.tag in _AROUND_THE_CONTENT for each in _upwards(rows[0])[1:])
            score = min(len(set(titles)), 15) * min(median(map(len, titles)), 50) ** 1.5 / (10 if in_menu else 1)
            scored.setdefault(tuple(titles), (score, PageList(selector, len(titles), shorten(titles[0], 100))))
    return [found for _, found in sorted(scored.values(), key=lambda each: -each[0])[:MOST_LISTS]]


def _upwards(node: LexborNode) -> list[LexborNode]:
    chain = [node]
    while len(chain) < 30 and (parent := chain[-1].parent) and parent.tag != "-document":
        chain.append(parent)
    return chain


def _title(row: LexborNode) -> str:
    return max((one_line(link.text(separator=" ")) for link in row.css("a")[:20]), key=len, default="")


def _classes(node: LexborNode) -> list[str]:
    return [each for each in (node.attributes.get("class") or "").split() if _STEADY_NAME.fullmatch(each)]


def _step(node: LexborNode, classes: list[str]) -> str:
    tag = node.tag if _STEADY_NAME.fullmatch(node.tag or "") else "*"
    return f"{tag}.{classes[0]}" if classes else str(tag)


def _selector(rows: list[LexborNode]) -> str:
    """The path to the rows from the nearest element above them that has a name."""
    steps = [_step(rows[0], [each for each in _classes(rows[0]) if all(each in _classes(row) for row in rows[:50])])]
    for node in _upwards(rows[0])[1:_LEVELS]:
        if _STEADY_NAME.fullmatch(name := node.attributes.get("id") or ""):
            return " > ".join([f"#{name}", *steps])
        steps.insert(0, _step(node, _classes(node)))
        if _classes(node) or node.tag in ("main", "body"):
            break
    return " > ".join(steps)
