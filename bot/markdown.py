"""Marked-up text as Discord's Markdown, in which all but our own tags shows as it was typed."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, tzinfo

from markupsafe import Markup

from dawnpost.core.markup import Span, spans

CHUNK = 1500
"""Escaping at most doubles a text, so a chunk of this many characters always fits one message."""
URL_LIMIT = 500
MENTIONS = {"user": "@", "role": "@&", "channel": "#"}

_SPECIAL = re.compile(
    r"(?P<url>https?://[^\s<>()\[\]`]*[^\s<>()\[\]`.,;:!?'\"*_~|\\])"
    r"|[\\*_~|`\[\]<]|:(?=[a-z_][\w+-]*:)|(?P<lead>^ *(?:\d+(?=\. )|(?=#+ |-#? |>)))",
    re.MULTILINE,
)
# Discord drops a masked link whose label has an emoji, an address or a mention, and shows escapes in one as they are.
_UNFIT_FOR_LABEL = re.compile(r"[\\*_~|`\[\]<@\n\u2600-\u27bf\U0001f000-\U0001faff]|://|:\w+:")
_OUR_MARKS = re.compile(
    r"\\(?P<escaped>[!-/:-@\[-`{-~])|\[(?P<label>[^\[\]]+)\]\(<[^<>]+>\)|^(?:###|-#) |\*\*|\u2060[\u200b\u200c]+$"
    r"|<t:(?P<seconds>\d{1,11}):[tf]>",
    re.MULTILINE,
)
_WRAPS = {"b": "**", "i": "*", "s": "~~"}


def length(text: str) -> int:
    """A text's length in UTF-16 units, the stricter of the ways to count."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le")) // 2


def clip(text: str, limit: int) -> str:
    """Shortens plain text, such as a label, to the limit. Not for Markdown."""
    if length(text) <= limit:
        return text
    return text.encode("utf-16-le")[: 2 * (limit - 1)].decode("utf-16-le", "ignore") + "…"


def escape(text: str) -> str:
    def neutral(match: re.Match[str]) -> str:
        if match["url"]:
            return f"<{match[0]}>"  # A backslash would become part of the address.
        return match[0] + "\\" if match["lead"] is not None else "\\" + match[0]

    return _SPECIAL.sub(neutral, text)


def as_read(text: str, zone: tzinfo = UTC) -> str:
    """One of our own messages without its Markdown, or the number that `posting` hides in it. Times are in `zone`."""

    def words(mark: re.Match[str]) -> str:
        if mark["seconds"]:
            return f"{datetime.fromtimestamp(int(mark['seconds']), zone):%Y-%m-%d %H:%M %Z}"
        return mark["escaped"] or mark["label"] or ""

    return _OUR_MARKS.sub(words, text)


def pieces(text: Markup) -> Iterator[str]:
    """Renders text as pieces of Markdown, each whole, so that a message may end after any of them."""
    for span in spans(text):
        if 0 < len(span.text) <= CHUNK:
            yield of_span(span)
            continue
        for number, chunk in enumerate(_chunks(span.text)):
            yield ("\n" if number and span.tag == "pre" else "") + of_span(span._replace(text=chunk))


def _chunks(text: str) -> Iterator[str]:
    while len(text) > CHUNK:
        cut = (text.rfind("\n", CHUNK // 2, CHUNK) + 1) or (text.rfind(" ", CHUNK // 2, CHUNK) + 1) or CHUNK
        yield text[:cut]
        text = text[cut:]
    if text:
        yield text


def of_span(span: Span) -> str:
    text, tag = span.text, span.tag
    if tag in MENTIONS:
        return f"<{MENTIONS[tag]}{text}>"
    if tag == "time":
        return f"<t:{span.url.split()[0]}>"
    if tag == "lead":
        return text
    if tag == "pre":
        return f"```{span.url}\n" + text.removesuffix("\n").replace("``", "`\u200b`\u200b") + "\n```"
    if tag == "code" and "`" not in text:
        return f"`{text}`"
    if tag == "a" and length(url := span.url.replace("(", "%28").replace(")", "%29")) <= URL_LIMIT:
        return f"{escape(text)} [»](<{url}>)" if _UNFIT_FOR_LABEL.search(text) else f"[{text}](<{url}>)"
    if tag in _WRAPS and (bare := text.strip()):
        before, _, after = text.partition(bare)
        return f"{before}{_WRAPS[tag]}{escape(bare)}{_WRAPS[tag]}{after}"
    return escape(text)
