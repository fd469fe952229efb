"""Keeps posted messages true to a state that changes in many places, by drawing them again and comparing."""

from collections.abc import Awaitable, Callable
from datetime import datetime
from functools import partial

from dawnpost.core.documents import Document
from dawnpost.desk import background
from dawnpost.desk.desk import Desk
from dawnpost.state import live_messages
from dawnpost.state.live_messages import Live

Draw = Callable[[Desk, Live], Awaitable[Document | None]]
"""Gives what a message should show now, or None to leave it as it is."""


async def keep_drawn(desk: Desk, prefix: str, since: datetime, draw: Draw) -> None:
    """For a chore: redraws the messages made since then whose topic starts so. It writes only what differs."""
    for message in await live_messages.listed(desk.db.read, prefix, since):
        await background.attempt(desk, f"the redrawing of message {message.id}", partial(_redraw, desk, message, draw))


async def _redraw(desk: Desk, message: Live, draw: Draw) -> None:
    if message.is_blanked or (document := await draw(desk, message)) in (None, message.document):
        return
    async with desk.db.transaction() as sql:
        if document and await live_messages.get(sql, message.id) == message:  # Else words of it may be forgotten.
            await live_messages.redraw_one(sql, message.id, document)
