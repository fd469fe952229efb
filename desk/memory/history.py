"""Imports conversations from elsewhere. They can be searched, but are never compacted or learned from."""

from collections.abc import AsyncIterator, Iterator, Sequence

from dawnpost.core.assistant.sessions import SessionEvent
from dawnpost.core.assistant.transcripts import PastMessage
from dawnpost.core.credentials import MASK
from dawnpost.core.people import Actor
from dawnpost.desk.conversations import sessions
from dawnpost.desk.desk import Desk
from dawnpost.desk.memory.retrieval import index_events
from dawnpost.state import sessions as session_rows
from dawnpost.state.search import items

IMPORTED = "import:"
"""The start of such a session's place."""
_AT_ONCE = 250
_CHARACTERS_AT_ONCE = 100_000
"""Nothing else can write while a batch is stored."""
_ASSISTANTS = ("assistant", "bot", "system")


async def import_messages(
    desk: Desk, actor: Actor, messages: Sequence[PastMessage]
) -> AsyncIterator[tuple[int, int, int]]:
    """Import messages, yielding how many of each batch were read, added and masked.

    A second import adds only what is missing.
    """
    await index_events(desk)
    ids: dict[str, int] = {}
    for batch in _batches(messages):
        async with desk.db.transaction() as sql:
            for name in dict.fromkeys(each.session for each in batch if each.session not in ids):
                ids[name] = (await session_rows.current_or_new(sql, IMPORTED + name, actor.id, actor.id, desk.now())).id
            added = await sessions.store(desk, sql, [_event(actor, ids[each.session], each) for each in batch])
            while await items.events_wait(sql):
                await items.add_waiting_events(sql)
        await desk.db.give_way()
        typed = {(ids[each.session], each.id): each.text for each in batch}
        masked = sum(each.text.count(MASK) > typed[each.session, each.external_id or ""].count(MASK) for each in added)
        yield len(batch), len(added), masked


def _batches(messages: Sequence[PastMessage]) -> Iterator[list[PastMessage]]:
    batch: list[PastMessage] = []
    characters = 0
    for message in messages:
        batch.append(message)
        characters += len(message.text)
        if len(batch) == _AT_ONCE or characters >= _CHARACTERS_AT_ONCE:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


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
