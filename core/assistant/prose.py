"""Reads a model's Markdown into our own markup, so that nothing but these forms can reach a reader.

A link stays a link only when its address is one that the model was given. Any other address is shown as code,
which cannot be clicked, because the model could have put what it read into it.
"""

import re
from collections.abc import Collection, Iterator
from itertools import groupby

from markupsafe import Markup

from dawnpost.core import markup
from dawnpost.core.markup import Span

_FENCE = re.compile(r" *(`{3,}+|~{3,}+) *+([^`\s]*+)[^`]*")
_LEAD = re.compile(r" {0,8}(?:#{1,6}|[-*+>]|\d{1,3}\.) (?=.*\S)")
_INLINE = re.compile(
    r"""\\(?P<escaped>[!-/:-@\[-`{-~]) | `(?P<code>[^`]{1,500})`
    | !?\[(?P<label>[^\[\]]{1,300})\]\(<?(?P<target>(?:[^\s()<>]|\([^\s()]{0,100}\)){1,2000})>?\)
    | <?(?P<url>https?://[^\s<>`*]*[^\s<>`*.,;:!?'"])>?
    | \*\*\*?(?P<b>[^\s*](?:.{0,500}?[^\s*])??)\*\*\*? | ~~(?P<s>\S(?:.{0,500}?\S)??)~~
    | (?<![\w*])(?P<mark>[*_])(?P<i>[^\s*_](?:.{0,500}?\S)??)(?P=mark)(?![\w*])""",
    re.VERBOSE,
)
_ADDRESS = re.compile(
    r"""([a-zA-Z]{1,20}://(?:[^\s<>`"'()\[\]]|\([^\s<>`()]{0,100}\))*(?<![.,;:!?*])|discord\.gg/\w+)"""
)


def addresses(text: str) -> set[str]:
    return set(_ADDRESS.findall(text))


def paragraphs(text: str, known: Collection[str] = ()) -> list[Markup]:
    """Turns a model's Markdown into paragraphs of markup.

    A block of code is one paragraph, and is closed even if the text ends inside it.
    """
    return [*_blocks(iter(markup.printable("\n".join(text.splitlines())).split("\n")), known)]


def unlinked(text: Markup) -> Markup:
    """Makes the bare addresses in a text unclickable, for our own sentences that quote a model."""
    parts: list[Span] = []
    for span in markup.spans(text):
        parts += _with_addresses(span.text, span.tag, ()) if span.tag in ("", "b", "i", "s") else [span]
    return Markup().join(map(_written, parts))


def _blocks(lines: Iterator[str], known: Collection[str]) -> Iterator[Markup]:
    run: list[str] = []
    for line in lines:
        fence = _FENCE.fullmatch(line)
        if line.strip() and not fence:
            run.append(line)
            continue
        yield from _paragraph(run, known)
        run = []
        if fence and (code := "\n".join(_until(fence[1], lines))).strip():
            yield _code(code, fence[2])
    yield from _paragraph(run, known)


def _until(fence: str, lines: Iterator[str]) -> Iterator[str]:
    for line in lines:
        if line.strip().startswith(fence) and not line.strip(f"{fence[0]} \t"):
            return
        yield line


def _code(code: str, language: str = "") -> Markup:
    return Markup('<pre lang="{}">{}</pre>').format(language if re.fullmatch(r"[\w+-]{1,20}", language) else "", code)


def _paragraph(lines: list[str], known: Collection[str]) -> Iterator[Markup]:
    """Renders one paragraph. Discord draws no tables, so one is kept in line as code."""
    if len(lines) > 1 and all(line.lstrip().startswith("|") for line in lines):
        yield _code("\n".join(lines))
    elif lines:
        yield Markup("\n").join(_line(line, known) for line in lines)


def _line(line: str, known: Collection[str]) -> Markup:
    lead = _LEAD.match(line)
    parts = [Span(re.sub("#+", "###", re.sub("[*+]", "-", lead[0])), "lead")] if lead else []
    # Neighbours are joined before addresses are looked for, so that none can be put together from pieces.
    for (tag, url), run in groupby(_inline(line[lead.end() if lead else 0 :], "", known), lambda span: span[1:]):
        text = "".join(span.text for span in run)
        parts += [Span(text, tag, url)] if tag in ("code", "a") else _with_addresses(text, tag, known)
    return Markup().join(map(_written, parts))


def _inline(text: str, tag: str, known: Collection[str]) -> Iterator[Span]:
    position = 0
    for match in _INLINE.finditer(text):
        if match.start() > position:
            yield Span(text[position : match.start()], tag)
        position = match.end()
        if match["code"]:
            yield Span(match["code"], "code")
        elif match["label"]:
            safe = match["target"] in known and markup.is_link(match["target"]) and not addresses(match["label"])
            yield Span(match["label"], "a", match["target"]) if safe else Span(match["label"], tag)
        elif literal := match["escaped"] or match["url"]:
            yield Span(literal, tag)
        else:
            inner = next(name for name in "bsi" if match[name])
            yield from _inline(match[inner], tag or inner, known)
    if position < len(text):
        yield Span(text[position:], tag)


def _with_addresses(text: str, tag: str, known: Collection[str]) -> list[Span]:
    """Splits text into spans, linking only the known addresses.

    A known address is set off from what follows it, which would otherwise become part of the link.
    """
    spans = []
    for number, part in enumerate(_ADDRESS.split(text)):
        if number % 2 and part in known and markup.is_link(part):
            spans.append(Span(markup.shorten(part.partition("://")[2], 60), "a", part))
        elif part:
            spans.append(Span(part, "code" if number % 2 else tag))
    return spans


def _written(span: Span) -> Markup:
    if span.tag == "a":
        return markup.link(span.text, span.url)
    return Markup("<{0}>{1}</{0}>").format(span.tag, span.text) if span.tag else Markup.escape(span.text)
