"""The readable text of a web page. It runs in a child process."""

import re
from html.parser import HTMLParser

from dawnpost.core.errors import Refused
from dawnpost.core.text import decode_text

_UNREAD = ("script", "style", "template", "noscript", "svg", "nav")
_BREAK = re.compile(r"p|div|br|li|tr|h\d|pre|title|section|article|blockquote|d[td]|header|footer|table")


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._unread = ""
        self._verbatim = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._unread = self._unread or (tag if tag in _UNREAD else "")
        self._mark(tag, opens=True)

    def handle_endtag(self, tag: str) -> None:
        self._unread = "" if tag == self._unread else self._unread
        self._mark(tag, opens=False)

    def handle_data(self, data: str) -> None:
        if not self._unread:
            self.pieces.append(data if self._verbatim else re.sub(r"\s+", " ", data))

    def _mark(self, tag: str, *, opens: bool) -> None:
        self._verbatim = opens if tag == "pre" else self._verbatim
        self.pieces.append("\n" if _BREAK.fullmatch(tag) else " " if tag in ("td", "th") else "")


def text_of(data: bytes, content_type: str, most: int) -> str:
    """A fetched page as text, of at most `most` characters."""
    text = decode_text(data, among=None)
    if "\0" in text or not re.match(r"text/|$|.*(?:json|xml|yaml|toml)", content_type, re.IGNORECASE):
        raise Refused("tools.not_a_page")
    if "html" in content_type.lower() or re.match(r"\s*<(?:!doctype )?html", text, re.IGNORECASE):
        reader = _Reader()
        reader.feed(text)
        reader.close()
        text = "\n".join(line.rstrip() for line in "".join(reader.pieces).splitlines() if line.strip())
    return text[:most]
