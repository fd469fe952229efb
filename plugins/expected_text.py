"""Whether a page or a file holds a text, as a person who reads it would say."""

import re
import unicodedata
from html import unescape

_STRAIGHT = str.maketrans("‘’“”", "''\"\"")
_COMMENT = re.compile(r"(<script\b.*?(?:</script|\Z))|<!--.*?(?:-->|\Z)", re.DOTALL | re.IGNORECASE)
"""Inside a script, `<!--` begins nothing."""


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).translate(_STRAIGHT).split())


def holds(content: str, text: str) -> bool:
    """Whether the content holds the text.

    Line breaks, entities, tags and curly quotes do not hide it, and `Day 3` is not found in `Day 30`. An HTML comment
    counts only for a text that opens one itself.
    """
    wanted = _plain(text)
    if "<!--" in content and "<!--" not in wanted:
        content = _COMMENT.sub(r"\1", content)
    pattern = re.escape(wanted) + (r"(?!\d)" if wanted[-1:].isdigit() else "")
    if wanted[:1].isdigit():
        pattern = r"(?<!\d)" + pattern
    return bool(
        re.search(pattern, _plain(content)) or re.search(pattern, _plain(unescape(re.sub("<[^<>]*>", "", content))))
    )
