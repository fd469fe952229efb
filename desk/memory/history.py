"""Imports conversations from elsewhere. They can be searched, but are never compacted or learned from."""

from collections.abc import AsyncIterator, Sequence

from dawnpost.core.assistant.sessions import SessionEvent
from dawnpost.core.assistant.transcripts import PastMessage
from dawnpost.core.credentials import MASK
from dawnpost.core.people import Actor
from dawnpost.desk.conversations import sessions
from dawnpost.desk.desk import Desk
from dawnpost.desk.memory.retrieval import index_events
from dawnpost.state import sessions as session_rows

IMPORTED = "import:"
"""The start of such a session's place."""
_AT_ONCE = 500
_ASSISTANTS = ("assistant", "bot", "system")


async def import_messages(
    desk: Desk, actor: Actor, messages: Sequence[PastMessage]
) -> AsyncIterator[tuple[int, int, int]]:
    """Import messages, yielding how many of each batch were read, added and masked.

    A second import adds only what is missing.
    """
    ids: dict[str, int] = {}
    for start in range(0, len(messages), _AT_ONCE):
        batch = messages[start : start + _AT_ONCE]
        async with desk.db.transaction() as sql:
            for name in dict.fromkeys(each.session for each in batch if each.session not in ids):
                ids[name] = (await session_rows.current_or_new(sql, IMPORTED + name, actor.id, actor.id, desk.now())).id
            added = await sessions.store(desk, sql, [_event(actor, ids[each.session], each) for each in batch])
        await index_events(desk)
        typed = {(ids[each.session], each.id): each.text for each in batch}
        masked = sum(each.text.count(MASK) > typed[each.session, each.external_id or ""].count(MASK) for each in added)
        yield len(batch), len(added), masked


def _event(actor: Actor, session: int, message: PastMessage) -> SessionEvent:
    author = message.author.lower()
    return SessionEvent(
        session=session,
        name="" if author in ("user", *_ASSISTANTS) else message.author,
        role="assistant" if author in _ASSISTANTS else "user",
        at=message.at,
        text=message.text,
        outside=True,
        external_id=message.id,
        audience=actor.id,
    )
