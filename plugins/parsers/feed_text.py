"""The words of a feed's entry: plain text and links, a digest that ignores counters, and matching of chosen words."""

import html
import re
import unicodedata
from collections.abc import Sequence
from hashlib import sha256
from html.entities import html5
from urllib.parse import urljoin

from dawnpost.core.markup import one_line

TITLE_LENGTH = 500

_WEB_LINK = re.compile(r"https?://[^/\s]", re.IGNORECASE)
_REFERENCE = re.compile(r"&(#\d{1,8}|#[xX][0-9a-fA-F]{1,8}|\w{1,64});")
_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)|<(script|style)\b[^<>]*+>.*?(?:</\1\s*>|\Z)", re.DOTALL | re.IGNORECASE)
_TAG = re.compile(r"""</?(?:\w+:)?([a-zA-Z][\w-]*+)(?:[\s/](?:"[^"<]*+"|'[^'<]*+'|[^<>])*+)?>""")
_INLINE = "a|abbr|b|big|cite|code|del|em|font|i|ins|kbd|mark|q|s|small|span|strike|strong|sub|sup|tt|u"
_IS_INLINE = re.compile(_INLINE, re.IGNORECASE)
_SURELY_HTML = re.compile(rf"</(?:{_INLINE}|p)>|<br ?/>|<img\s[^<>]*src=", re.IGNORECASE)

_NUMBER = r"\d[\d,.]{0,15}+[km]?"
_COUNTED = r"(?:point|comment|(?:up)?vote|like|view|star|share|reaction|download|answer|post|participant)s?"
_COUNTED += "|repl(?:y|ies)|score"
_COUNTER = re.compile(
    rf"""\b(?:{_COUNTED})\s?[:(]\s?{_NUMBER}\)?
       | \b(?:{_NUMBER}|no|one)\s?(?:{_COUNTED})\b(?!\s?:\s?\d)
       | \b(?:{_NUMBER}|an?)\s(?:second|minute|hour|day|week|month|year)s?\sago\b
       | (?:댓글|조회|추천|좋아요|공감)\s?수?\s?[:(]?\s?{_NUMBER}[개회건)]?
       | {_NUMBER}\s?(?:개의\s?댓글|(?:초|분|시간|일)\s?전)""",
    re.VERBOSE,
)
# Letters of the scripts that put spaces between words. Korean joins its particles on, as in "AI가".
_SPACED_LETTER = "[a-z\u00df-\u024f\u0370-\u052f]"


def tidy(text: str) -> str:
    return " ".join(one_line(text).split())


def absolute_link(base: str, link: str) -> str:
    """The link as a web address, or nothing."""
    link = tidy(re.sub(r"\s*\n\s*", "", link.strip()[:4000])).replace(" ", "%20")
    if link and not _WEB_LINK.match(link):
        try:
            link = urljoin(base or ("https:" if link.startswith("//") else ""), link)
        except ValueError:
            return ""
    return link if _WEB_LINK.match(link) else ""


def unescape(text: str) -> str:
    """Replaces whole HTML references only: `html.unescape` would also turn the `&copy=1` of a link into `©=1`."""
    return _REFERENCE.sub(_character, text)


def _character(reference: re.Match[str]) -> str:
    return html.unescape(reference[0]) if reference[1][0] == "#" else html5.get(reference[1] + ";", reference[0])


def from_html(markup: str) -> str:
    bare = _TAG.sub(lambda tag: "" if _IS_INLINE.fullmatch(tag[1]) else " ", _HIDDEN.sub("", markup))
    return html.unescape(re.sub(r"&#\d{9,};?", "", bare))


def from_maybe_html(text: str) -> str:
    """Plain text from what may be HTML.

    RSS does not say whether a title is HTML. `<b>Sale</b>` is; `Vec<T>` and `the <b> tag` are not.
    """
    return from_html(text) if _SURELY_HTML.search(text) else unescape(text)


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def digest(text: str) -> str:
    """A hash that is the same for texts that differ only in spacing, punctuation, case, counters and ages."""
    words = re.sub(r"[\W_]+", "", _COUNTER.sub("", _folded(text)))
    return sha256(words.encode()).hexdigest()[:12]


class WordFilter:
    """Passes text that has one of `include`, if there are any, and none of `exclude`."""

    def __init__(self, include: Sequence[str], exclude: Sequence[str]) -> None:
        self._include = [_pattern(word) for word in include]
        self._exclude = [_pattern(word) for word in exclude]

    def passes(self, text: str) -> bool:
        if not (self._include or self._exclude):
            return True
        text = _folded(text)
        wanted = not self._include or any(word.search(text) for word in self._include)
        return wanted and not any(word.search(text) for word in self._exclude)


def _pattern(word: str) -> re.Pattern[str]:
    word = _folded(word)
    before = after = ""
    if re.match(_SPACED_LETTER, word):
        before = f"(?<!{_SPACED_LETTER})"
    elif word[0].isdigit():
        before = r"(?<!\d)"
    elif re.fullmatch("[가-힣]", word):  # One syllable is part of too many other words.
        before = "(?<![가-힣])"
    if re.match(_SPACED_LETTER, word[-1]):
        plural = "(?:e?s)?" if word.endswith(("s", "x", "ch", "sh")) else "s?" if len(word) > 1 else ""
        after = rf"{plural}(?!{_SPACED_LETTER}|\+\+|#)"
    elif word[-1].isdigit():
        after = r"(?!\d)"
    return re.compile(before + re.escape(word).replace(r"\ ", "[ -]?") + after)
