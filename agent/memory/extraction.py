"""Finds lasting facts in a user's own words and images. The assistant's words are never read."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from dawnpost.agent import model
from dawnpost.agent.memory import packs
from dawnpost.core import markup
from dawnpost.core.assistant.sessions import Image, Session, SessionEvent
from dawnpost.core.errors import Problem
from dawnpost.core.memory import statements
from dawnpost.core.memory.compaction import own_words
from dawnpost.core.memory.records import Memory, Provenance, supersedes
from dawnpost.core.people import Actor
from dawnpost.core.search.words import overlap
from dawnpost.desk.desk import Desk
from dawnpost.desk.memory import memories, retrieval
from dawnpost.state import compactions
from dawnpost.state import memories as memory_rows
from dawnpost.state.sql import Sql

_EVENTS_AT_ONCE = 24
_KNOWN_SHOWN = 20


class Fact(Struct):
    message: str
    quote: str
    text: str
    replaces: tuple[str, ...]
    subject: str
    relation: str
    object: str


class Facts(Struct):
    facts: tuple[Fact, ...]


async def extract(desk: Desk, session: Session) -> bool:
    """Extract memories from a session's next unread events; False when there are none.

    The cursor is stored with what was found, so each event is read once.
    """
    sql = desk.db.read
    last_read = (await compactions.get(sql, session.id)).extracted
    events = await compactions.events(sql, session.id, last_read, _EVENTS_AT_ONCE)
    if not events:
        return False
    found: list[Memory] = []
    said = own_words(events) if desk.settings.memory.implicit != "off" else []
    for author in dict.fromkeys(event.author for event in said):
        plain = []
        for event in (each for each in said if each.author == author):
            if images := await compactions.images(sql, event):
                found += await _ask(desk, [event], images)
            elif _may_tell(event.text):
                plain.append(event)
        found += await _ask(desk, plain, []) if plain else []
    async with desk.db.transaction() as writing:
        # If some of these words were forgotten meanwhile, what is left of them is read anew.
        unchanged = await compactions.events(writing, session.id, last_read, len(events)) == events
        if unchanged and (await compactions.get(writing, session.id)).extracted == last_read:
            for memory in sorted(found, key=lambda each: each.provenance[0].event or 0):
                await _store(desk, writing, memory)
            await compactions.save(writing, session.id, extracted=events[-1].id)
            await compactions.delete_images(writing, session.id, events[-1].id)
    return True


def _may_tell(text: str) -> bool:
    """Whether a message may hold a fact. A bare question does not, and "remember that…" has been dealt with."""
    return not statements.request_in(text) and any(
        len(each.split()) > 1 and (not each.endswith("?") or re.search(",|는데|인데", each))
        for each in statements.sentences(text)
    )


async def _ask(desk: Desk, events: Sequence[SessionEvent], images: Sequence[Image]) -> list[Memory]:
    """Ask the model for the facts in these events, which must all be by one author."""
    user = events[0].author
    related = [each for event in events for each in await retrieval.search_memories(desk, user, event.text, 3)]
    recent = await memory_rows.with_status(desk.db.read, [user], "active", _KNOWN_SHOWN)
    own = {each.id: each for each in (*related, *recent) if each.scope == "user" and each.form != "summary"}
    known = list(own.values())[:_KNOWN_SHOWN]
    pack = packs.pack_for(
        desk, "extract", [*map(packs.of_event, events), *(packs.of_memory(desk, each) for each in known)]
    )
    ids = [item.id for item in pack.evidence_items]
    answer = await model.structured(desk, pack, Facts, user=user, images=images)
    if len(await memory_rows.by_ids(desk.db.read, user, [each.id for each in known])) < len(known):
        return await _ask(desk, events, images)  # The answer may repeat a memory that has been forgotten since.
    said_in, old = dict(zip(ids, events, strict=False)), dict(zip(ids[len(events) :], known, strict=True))
    found = []
    for fact in answer.facts:
        if fact.message in said_in and (source := _grounds(fact, said_in[fact.message], has_images=bool(images))):
            with suppress(Problem):  # A secret, or the like, was never asked to be kept.
                found.append(_linked(_drafted(desk, user, fact.text, source), fact, old))
    return found


def _drafted(desk: Desk, user: int, text: str, source: Provenance) -> Memory:
    """Draft an extracted memory.

    Where the policy may be wrong, the user decides, in the queue. A secret or a ticket's state never gets there.
    """
    try:
        return memories.draft(desk, Actor(user), text, source)
    except memories.NotAMemory as refused:
        why = refused.refusal
        names_work = why.ticket or (why.reason == "pull_request" and re.search(r"\d", text))
        if why.reason == "secret" or names_work:
            raise
        return replace(memories.draft(desk, Actor(user), text, source, anyway=True), status="proposed")


def _grounds(fact: Fact, event: SessionEvent, *, has_images: bool) -> Provenance | None:
    """A fact's provenance: a quote that the user really wrote and whose words make up the fact, or an image.

    Else None.
    """
    quote = fact.quote.strip()
    if quote and quote in event.text and overlap(fact.text, quote) >= 0.5:
        return Provenance("extracted", event.at, event.id, quote)
    return Provenance("image", event.at, event.id) if has_images and not quote else None


def _linked(memory: Memory, fact: Fact, old: Mapping[str, Memory]) -> Memory:
    ends = [markup.one_line(each) for each in (fact.subject, fact.object)]
    if (
        not memory.link
        and fact.relation
        and ends[1]
        and all(each.casefold() in memory.text.casefold() for each in ends)
    ):
        memory = replace(
            memory, link=statements.Link(ends[0], markup.shorten(markup.one_line(fact.relation), 40), ends[1])
        )
    return replace(memory, rivals=tuple(old[key].id for key in fact.replaces[:2] if key in old))


async def _store(desk: Desk, sql: Sql, memory: Memory) -> None:
    [source] = memory.provenance
    related = await memory_rows.related(sql, memory)
    if any(each.confirmed_at > memory.confirmed_at and supersedes(each, memory) for each in related):
        return  # The user has said otherwise since.
    # An image may show anyone's words, so what comes from one is always asked about.
    at_once = desk.settings.memory.implicit == "accept" and source.way == "extracted"
    await memories.consolidate(sql, memory if at_once else replace(memory, status="proposed"))
