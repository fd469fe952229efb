"""The assistant's words in messages that have not reached Discord, which are known by the buttons of their turn."""

from collections.abc import Callable, Iterable

from markupsafe import escape
from msgspec.structs import replace

from dawnpost.core import markup
from dawnpost.core.documents import Document, Row
from dawnpost.core.people import DESK
from dawnpost.state import outbox, traces
from dawnpost.state.sql import Sql

_OF_A_TURN = ("ask.why", "ask.confirm", "ask.cancel", "ask.undo")
"""The actions whose first argument is a trace."""


async def is_overtaken(sql: Sql, document: Document) -> bool:
    """Whether the turn that it comes from has been erased since it ended. Ask in the transaction that would keep it."""
    named = _traces_of(_rows(document))
    return bool(named) and len(await traces.users(sql, named)) < len(named)


async def rewrite(sql: Sql, audience: int, change: Callable[[str], str]) -> None:
    """What the assistant said to that user, or to anyone for the desk. Call it before their traces are erased."""
    for message in await outbox.unsent(sql):
        document = message.document
        if audience in (DESK, message.audience, *await traces.users(sql, _traces_of(_rows(document)))):
            # A briefing has the button beside its one such line. An answer has it on a line of its own.
            whole = bool(_traces_of(row for row in _rows(document) if not row.text))
            sections = [
                replace(each, rows=[_changed(row, change) if whole or _traces_of([row]) else row for row in each.rows])
                for each in document.sections
            ]
            if sections != document.sections:
                await outbox.rewrite(sql, message, replace(document, sections=sections))


async def withdraw(sql: Sql, user: int) -> None:
    """The answers to that user, wherever they were to appear."""
    for message in await outbox.unsent(sql):
        asked_in = _traces_of(row for row in _rows(message.document) if not row.text)
        if user in await traces.users(sql, asked_in):
            await outbox.finish(sql, message, "expired")


def _rows(document: Document) -> list[Row]:
    return [row for section in document.sections for row in section.rows]


def _traces_of(rows: Iterable[Row]) -> set[int]:
    return {int(each.args[0]) for row in rows for each in row.controls if each.action in _OF_A_TURN}


def _changed(row: Row, change: Callable[[str], str]) -> Row:
    """A row that changes loses its formatting, which may stand in the middle of the words."""
    text = markup.plain(row.text) if row.text else ""
    return row if (changed := change(text)) == text else replace(row, text=escape(changed))
