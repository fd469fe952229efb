"""Lays out what the bot sends unasked, so that it reads in a push notification.

A notification shows a message's `content`, which a Components V2 message cannot have. So a short document is a plain
message, and any other is sent as one line and then edited into its V2 form. The notification keeps the line.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

import discord
from discord import ui
from markupsafe import Markup

from dawnpost.bot import layout, markdown
from dawnpost.core import markup
from dawnpost.core.documents import Button, Document

LINE_LENGTH = 200
SHORT_LENGTH, SHORT_ROWS = 700, 3

_GAP = " · "
_LEAST_ROOM = 10


@dataclass(frozen=True)
class Post:
    """One message as it is sent."""

    content: str
    mentions: discord.AllowedMentions
    buttons: tuple[ui.Button[layout.View], ...] = ()
    rich: layout.View | None = None
    """What it is then edited into."""
    silent: bool = False


def posts(document: Document) -> list[Post]:
    """The document's messages. Only the first notifies anyone."""
    first, *rest = layout.views(document)
    mentions = layout.mentions(document)
    if not rest and _is_simple(document):
        # A notification shows the mark of a heading as it is typed.
        text = re.sub(r"\A### (.*)", r"**\1**", text_of(first)) if document.title else text_of(first)
        if markdown.length(text) <= SHORT_LENGTH:
            buttons = tuple(each for each in first.walk_children() if isinstance(each, ui.Button))
            return [Post(text, mentions, buttons)]
    words = line(document)
    called = [each for each in _called(document) if each not in words]
    return [
        Post(" ".join([*called, words]), mentions, rich=first),
        *(
            Post(f"({number}/{len(rest) + 1}) {words}", discord.AllowedMentions.none(), rich=view, silent=True)
            for number, view in enumerate(rest, 2)
        ),
    ]


def text_of(view: layout.View) -> str:
    return "\n".join(each.content for each in view.walk_children() if isinstance(each, ui.TextDisplay))


def _is_simple(document: Document) -> bool:
    """Whether it is a few rows of text and at most one line of buttons. A notification would show a timestamp raw."""
    rows = [row for section in document.sections for row in section.rows]
    lines = [row.controls for row in rows if row.controls]
    controls = [control for each in lines for control in each]
    return (
        not (document.line or document.files or any(section.title and section.rows for section in document.sections))
        and 0 < sum(bool(row.text) for row in rows) <= SHORT_ROWS
        and not any("<time " in text for text in _texts(document))
        and len(lines) <= 1
        and len(controls) <= layout.BUTTONS_IN_A_LINE
        and all(isinstance(control, Button) for control in controls)
    )


def line(document: Document) -> str:
    """The document in one line of Markdown that has no formatting but its mentions."""
    written, room = "", LINE_LENGTH
    for text in _leading_texts(document):
        spans = [span for span in markup.spans(text) if span.tag != "lead"]
        if not any(span.text.strip() for span in spans):
            continue
        written += _GAP if written else ""
        for mention, run in groupby(spans, lambda span: span.tag in markdown.MENTIONS):
            if mention:
                piece = " ".join(map(markdown.of_span, run))
                written, room = written + piece, room - len(piece)
            else:  # Escaped as a whole, since two harmless spans can join into a mark.
                piece = re.sub(r"\s+", " ", "".join(map(_words, run)))
                written, room = written + markdown.escape(markup.shorten(piece, room)), room - len(piece)
            if room < _LEAST_ROOM:
                return written.strip() + ("" if written.endswith("…") else " …")
    return written.strip() or "…"


def _words(span: markup.Span) -> str:
    """A time names its zone, which need not be the reader's."""
    return f"{span.text} {span.url.split()[-1]}" if span.tag == "time" else span.text


def _leading_texts(document: Document) -> Iterator[Markup]:
    """The document's own line. Else its title and how each section begins, or for want of those its small print."""
    if document.line:
        yield document.line
        return
    texts = [document.title]
    for section in document.sections:
        rows = [row.text for row in section.rows if row.text and not row.quiet]
        texts += [section.title, rows[0]] if section.title and rows else rows
    if not any(texts):
        texts = [row.text for section in document.sections for row in section.rows]
    yield from sorted(filter(None, texts), key=lambda text: text.startswith("<pre"))  # A chart says little in a line.
    yield from (Markup.escape(file.name) for file in document.files)


def _called(document: Document) -> list[str]:
    """The mentions of those of its `pings` whom the document mentions."""
    whole = "".join(_texts(document))
    users = [f"<@{each}>" for each in document.pings if markup.user(each) in whole]
    return users + [f"<@&{each}>" for each in document.pings if markup.role(each) in whole]


def _texts(document: Document) -> Iterator[Markup]:
    rows = [row for section in document.sections for row in section.rows]
    return filter(None, [document.title, *(text for row in rows for text in (row.text, row.note))])
