"""Reads the feeds of an OPML file. It runs in a parser child."""

import re

from selectolax.lexbor import LexborHTMLParser

from dawnpost.core.errors import BadInput
from dawnpost.core.markup import one_line
from dawnpost.core.text import decode_text


def parse(data: bytes) -> list[tuple[str, str]]:
    """Each feed's title and address, from all folders.

    It is read as HTML is, since readers leave `&` bare and misspell attributes, which no XML parser accepts.
    """
    text = decode_text(data, among=None)
    if not re.search(r"(?i)<opml\b", text) or not re.search(r"(?i)</opml\s*>", text):
        raise BadInput("configure.not_opml")
    # Left as they are, `<title/>` would swallow the rest of the file, and each outline would lie inside the last.
    text = re.sub(r"(?i)<(/?)title\b", r"<\1span", re.sub(r"(?i)<outline\b", "<input", text))
    outlines = (each.attributes for each in LexborHTMLParser(text).css("input[xmlurl]"))
    return [
        (one_line(each.get("text") or each.get("title") or ""), (each["xmlurl"] or "").strip()) for each in outlines
    ]
