"""Turns the bytes of a file or an answer into text."""

import re
from collections.abc import Sequence

import chardet

USUAL_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp949", "cp1252")
"""What English and Korean systems save. Given every choice, chardet takes some short Korean files for Chinese."""


def decode_text(data: bytes, among: Sequence[str] | None = USUAL_ENCODINGS) -> str:
    """Decodes bytes, with U+FFFD for invalid ones. With `among=None` they may be in any encoding of the web."""
    found = chardet.detect(
        data,
        prefer_superset=True,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(data) + 1,  # All of it: a file may be ASCII for its first 200 KB.
        include_encodings=among,
        no_match_encoding="utf-8",
    )
    return data.decode(found["encoding"] or "utf-8", "replace")


def without_fence(text: str) -> str:
    """Removes the code fence around a text that was copied from a page or a chat. Its lines keep their numbers."""
    fenced = re.fullmatch(r"(?s)(\s*)```\w*(\r?\n.*)```\s*", text)
    return fenced[1] + fenced[2] if fenced else text
