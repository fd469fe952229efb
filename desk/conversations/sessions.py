"""Keeps conversations. Every event is stored through `store`, so that none holds a secret."""

from collections.abc import Iterable

from msgspec.structs import replace

from dawnpost.core import markup
from dawnpost.core.assistant.sessions import SessionEvent
from dawnpost.core.credentials import redact_secrets
from dawnpost.core.people import Actor
from dawnpost.desk.desk import Desk
from dawnpost.state import sessions
from dawnpost.state.sql import Sql


def clean(desk: Desk, text: str) -> str:
    return redact_secrets(markup.printable(text), desk.settings.secrets)


async def store(desk: Desk, sql: Sql, events: Iterable[SessionEvent]) -> list[SessionEvent]:
    """Gives those that were added, with their ids: an empty event, or an external id seen before, is left out."""
    added = []
    for event in events:
        text = clean(desk, event.text).strip()
        if text and (stored := await sessions.append(sql, replace(event, text=text))):
            added.append(stored)
    for session, at in {event.session: event.at for event in added}.items():
        await sessions.touch(sql, session, at)
    return added


async def start_afresh(desk: Desk, actor: Actor, place: str) -> None:
    async with desk.db.transaction() as sql:
        await sessions.end(sql, place, actor.id, desk.now())
