"""Forgetting a memory, erasing a user, and letting old conversations expire."""

import re
from datetime import timedelta

from msgspec.structs import replace

from dawnpost.core.memory import compaction
from dawnpost.core.memory.records import Memory
from dawnpost.core.memory.statements import sentences
from dawnpost.core.people import Actor
from dawnpost.core.search.words import overlap
from dawnpost.core.sessions import NOBODY
from dawnpost.desk import added_sources
from dawnpost.desk.desk import Desk
from dawnpost.desk.memory import memories, retrieval, unsent
from dawnpost.state import added_jobs, compactions, erasure
from dawnpost.state import memories as memory_rows
from dawnpost.state.search import items
from dawnpost.state.sql import Sql

GAP = "[forgotten]"
_IMAGES_KEPT = timedelta(days=1)
_QUEUE_KEPT = timedelta(days=30)
_QUESTIONS_KEPT = timedelta(days=365)
_ECHOES = 100
_SHORTEST = 8
"""A shorter text would be found by chance in other messages."""


async def forget(desk: Desk, actor: Actor, memory_id: int) -> Memory:
    """With the versions that it replaced. Its words leave the messages too, so it is not learned from them again."""
    memory = await memories.get_own(desk, actor, memory_id)
    searched = await erasure.last_event(desk.db.read)
    await retrieval.index_events(desk)
    shelves = items.conversation_shelves(actor.id, actor.id)
    echoes = [hit.item for hit in await retrieval.find(desk, shelves, memory.text, _ECHOES, by_meaning=False)]
    async with desk.db.transaction() as sql:
        versions = await _versions(sql, await memories.get_own(desk, actor, memory_id, sql))
        await memory_rows.delete(sql, [each.id for each in versions])
        if memory.form != "summary":
            await _scrub(sql, memory.audience, versions, echoes, searched)
        await memory_rows.delete_summary(sql, memory.audience)
        await items.purge(sql)
    await erasure.empty_log(desk.db.read)
    return memory


async def _versions(sql: Sql, memory: Memory) -> list[Memory]:
    found, ahead = {memory.id: memory}, list(memory.replaces)
    while older := await memory_rows.by_ids(sql, memory.audience, ahead):
        older = [each for each in older if each.status == "superseded" and each.id not in found]
        found |= {each.id: each for each in older}
        ahead = [replaced for each in older for replaced in each.replaces]
    return list(found.values())


class _Eraser:
    """Takes a memory's versions out of texts, and notes each wording that it took."""

    def __init__(self, versions: list[Memory]) -> None:
        self.sources = [source for each in versions for source in each.provenance]
        self.texts = [each.text.rstrip(".") for each in versions]
        self._wordings = [*self.texts, *(source.quote for source in self.sources if source.quote)]
        long_enough = {each for each in self._wordings if len(each.encode()) >= _SHORTEST}
        self.phrases = sorted(long_enough, key=len, reverse=True)
        self.taken = list(self._wordings)

    def repeats_it(self, line: str) -> bool:
        if any(overlap(each, line) > 0.5 for each in self._wordings) or any(
            overlap(line, each) == 1 for each in self.texts
        ):
            self.taken += [line] if len(line.encode()) >= _SHORTEST else []
            return True
        return False

    def from_a_persons(self, text: str, event: int | None = None) -> str:
        """What people wrote is only cut where it is the same."""
        quotes = [source.quote for source in self.sources if event and source.event == event and source.quote]
        for phrase in [*quotes, *self.phrases]:
            pattern = re.compile(re.escape(phrase), re.IGNORECASE)
            self.taken += pattern.findall(text)
            text = pattern.sub(GAP, text)
        return text

    def from_the_assistants(self, text: str, *, in_answer: bool = False) -> str:
        """It says things back in words of its own."""
        text = self.from_a_persons(text)
        for line in sentences(text):
            if self.repeats_it(line) or (in_answer and any(overlap(each, line) for each in self.texts)):
                text = text.replace(line, GAP)
        return text


async def _scrub(sql: Sql, audience: int, versions: list[Memory], echoes: list[int], searched: int) -> None:
    """`echoes` are the events like it that a search found, up to the event `searched`."""
    eraser = _Eraser(versions)
    said_in = [source.event for source in eraser.sources if source.event]
    answers = await erasure.answers_to(sql, said_in)
    sessions = await erasure.sessions_in_reach(sql, audience, said_in)
    for event in await erasure.events_to_check(sql, sessions, eraser.phrases, [*said_in, *answers, *echoes], searched):
        if event.author not in (NOBODY, versions[0].author):
            continue
        if event.role == "user" or event.external_id:
            text = eraser.from_a_persons(event.text, event.id)
        else:
            text = eraser.from_the_assistants(event.text, in_answer=event.id in answers)
        if text != event.text:
            await erasure.rewrite_event(sql, event.id, text)
    for done in await erasure.compactions_to_check(sql, sessions):
        if done.state and (state := compaction.without(done.state, eraser.repeats_it)) != done.state:
            await compactions.save(sql, done.session, state=state)
    for run, said in await erasure.run_texts(sql, audience, min(source.at for source in eraser.sources)):
        if any(overlap(each, said) > 0.5 for each in eraser.texts):
            await erasure.rewrite_run(sql, run, eraser.from_the_assistants(said))
    for other in await memory_rows.visible(sql, audience):
        if other.audience == audience and other.form == "summary":
            eraser.repeats_it(other.text)
        elif other.audience == audience:  # One message may have given several memories, and each quotes it.
            sources = tuple(replace(each, quote=eraser.from_a_persons(each.quote)) for each in other.provenance)
            if sources != other.provenance:
                await memory_rows.save(sql, replace(other, provenance=sources))
    await unsent.rewrite(sql, audience, eraser.from_the_assistants)
    await erasure.overtake_turns(sql, audience, sessions)
    await erasure.delete_copies_of(sql, audience, list(set(eraser.taken)))
    await erasure.blank_settled_messages(sql)


async def forget_me(desk: Desk, actor: Actor) -> None:
    """All that is private to the user, and their turns in shared conversations. The desk's own rows stay."""
    async with desk.db.transaction() as sql:
        before = await added_jobs.saved(sql, actor.id)
        await unsent.withdraw(sql, actor.id)
        await erasure.erase_user(sql, actor.id)
        for name in {job.name for job in before} - {job.name for job in await added_jobs.saved(sql, actor.id)}:
            await erasure.erase_job(sql, name)
        await items.purge(sql)
    await added_sources.load(desk)  # Else the next briefing would read their sources, and store them again.
    await erasure.empty_log(desk.db.read)


async def expire(desk: Desk) -> None:
    """Writes nothing when nothing is old enough."""
    settings, now = desk.settings.memory, desk.now()
    ages: dict[erasure.Expiring, timedelta] = {
        "traces": timedelta(days=settings.trace_days),
        "dreams": timedelta(days=settings.trace_days),
        "images": _IMAGES_KEPT,
        "proposed": _QUEUE_KEPT,
        "questions": _QUESTIONS_KEPT,
    }
    for kind, age in ages.items():
        if await erasure.has_expired(desk.db.read, kind, now - age):
            async with desk.db.transaction() as sql:
                await erasure.expire(sql, kind, now - age)
    before, erased = now - timedelta(days=settings.session_days), False
    while old := await erasure.expired_sessions(desk.db.read, before):
        async with desk.db.transaction() as sql:
            await erasure.expire_sessions(sql, old, before)
        erased = True
    if erased:
        async with desk.db.transaction() as sql:
            await items.purge(sql)
