"""The text of a document: escaped text with a few tags, which only templates and code can write.

Every value put into a template is escaped, so outside text can never become a tag. The tags are `<b>`, `<i>`,
`<s>`, `<code>`, `<pre>` or `<pre lang="…">`, `<a href="…">`, `<user>ID</user>`, `<role>ID</role>`,
`<channel>ID</channel>`, `<time at="…">`, which Discord shows by each reader's clock, and `<lead>`, which holds the
Markdown that starts a heading, a list item or a quotation.
They do not nest, but a time breaks out of a style or of `<code>`.
"""

import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Literal, NamedTuple

from markupsafe import Markup, escape

_TAG = re.compile(
    r'<(b|i|s|code|pre|a|user|role|channel|lead|time)(?: (?:href|lang|at)="([^"]*)")?>(.*?)</\1>', re.DOTALL
)
_STYLING = re.compile(r'</?(?:b|i|s|code|pre|a|lead|time)(?: (?:href|lang|at)="[^"]*")?>')
_MENTION = re.compile(r"<(user|role|channel)>(\d+)</\1>")
_ENTITIES = (("&lt;", "<"), ("&gt;", ">"), ("&#34;", '"'), ("&#39;", "'"), ("&amp;", "&"))
COLOUR_CODE = r"\x1b\[[0-9;?]*[A-Za-z]"  # Whole: dropping the escape character alone would leave `[32m` behind.
_CONTROL = re.compile(COLOUR_CODE + "|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class Span(NamedTuple):
    text: str
    tag: str = ""
    url: str = ""
    """Of a link; of a block of code, its language; of a time, `SECONDS:STYLE ZONE`."""


def printable(text: str) -> str:
    """The text without the characters that steer a terminal, reverse the text around them or cannot be encoded."""
    return str(text) if text.isprintable() else _CONTROL.sub("", text)


def without_colours(text: str) -> str:
    return re.sub(COLOUR_CODE, "", text)


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def is_link(url: str) -> bool:
    return bool(re.match(r"https?://[^\s<>]+\Z", url, re.IGNORECASE))


def link(text: str, url: str) -> Markup:
    """The text as a link, or alone when the address is not a web address."""
    return Markup(f'<a href="{escape(url)}">{escape(text)}</a>') if url and is_link(url) else escape(text)


def user(number: int) -> Markup:
    return Markup(f"<user>{number:d}</user>")


def role(number: int) -> Markup:
    return Markup(f"<role>{number:d}</role>")


def time(words: str, moment: datetime, style: Literal["t", "f"]) -> Markup:
    """A moment, with the words that stand for it outside Discord. Style `t` is the time alone, and `f` has the date."""
    name = moment.tzname() or ""
    zone = name if name.isalpha() else f"UTC{name}"
    return Markup('<time at="{}:{} {}">{}</time>').format(int(moment.timestamp()), style, zone, words)


def _literal(text: str) -> str:
    if "&" in text:
        for entity, character in _ENTITIES:
            text = text.replace(entity, character)
    return printable(text)


def spans(markup: Markup) -> Iterator[Span]:
    text, position = str(markup), 0
    for match in _TAG.finditer(text):
        if match.start() > position:
            yield Span(_literal(text[position : match.start()]))
        tag, url, inner = match.groups()
        if "<time " in inner and tag in ("b", "i", "s", "code"):
            yield from (each if each.tag == "time" else Span(each.text, tag) for each in spans(Markup(inner)))
        else:
            yield Span(_literal(_TAG.sub(r"\3", inner) if "<" in inner else inner), tag, _literal(url) if url else "")
        position = match.end()
    if position < len(text):
        yield Span(_literal(text[position:]))


def plain(markup: Markup, names: Mapping[int, str] | None = None) -> str:
    """The text without its tags. `names` gives user ids their names."""
    text = _STYLING.sub("", str(markup)) if "<" in markup else str(markup)
    if "<" in text:
        text = _MENTION.sub(lambda match: _mention(match[1], match[2], names or {}), text)
    return _literal(text)


def _mention(tag: str, number: str, names: Mapping[int, str]) -> str:
    return f"@{escape(names.get(int(number), number))}" if tag != "channel" else f"#{number}"
