"""Takes a memory or a user out of one database: the desk's own, or later a backup, by the record of the first time.

A backup may be of an older format, so what is written here names its columns.
"""

import re
import secrets
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime

from markupsafe import escape
from msgspec.structs import replace

from dawnpost.core import markup
from dawnpost.core.assistant.sessions import NOBODY, SessionEvent
from dawnpost.core.documents import Document, Row
from dawnpost.core.memory import compaction
from dawnpost.core.memory.erasures import Cut, Erasure, checksum, pseudonym
from dawnpost.core.memory.records import Memory, Provenance
from dawnpost.core.memory.statements import request_in, sentences
from dawnpost.core.people import DESK
from dawnpost.core.search.words import overlap
from dawnpost.state import added_jobs, compactions, erasure, forgotten, outbox, restricting, runs, traces
from dawnpost.state import memories as memory_rows
from dawnpost.state.added_jobs import AddedJob
from dawnpost.state.search import items
from dawnpost.state.sql import Sql

GAP = "[forgotten]"
_SHORTEST = 8
"""A shorter text would be found by chance in other messages."""


async def erase_memory(sql: Sql, versions: list[Memory], echoes: list[int], searched: int, now: datetime) -> None:
    """Erase a memory's versions, and their words from conversations.

    `echoes` are the similar events that a search found, up to the event `searched`.
    """
    memory, eraser, name = versions[0], _Eraser(versions), secrets.token_hex(8)
    await memory_rows.delete(sql, [each.id for each in versions])
    cuts: list[Cut] = []
    if memory.form != "summary":
        cuts = await _scrub(sql, memory.audience, memory.author, eraser, echoes, searched)
    await memory_rows.delete_summary(sql, memory.audience)
    await items.purge(sql)
    record = Erasure(
        id=name,
        at=now,
        audience=pseudonym(name, memory.audience),
        author=pseudonym(name, memory.author),
        memories=tuple(each.id for each in versions),
        said_at=tuple(dict.fromkeys(source.at for source in eraser.sources)),
        checksums=tuple(sorted(set(map(checksum, eraser.wordings)))),
        cuts=tuple(cuts),
    )
    await forgotten.note(sql, [record])


async def erase_user(sql: Sql, user: int, now: datetime, restricted: Sequence[AddedJob] = ()) -> None:
    """Erase a user's data and record the erasure.

    `restricted` are jobs that are theirs although they are stored as shared.
    """
    name, at = secrets.token_hex(8), max(now, await erasure.last_stored(sql, user) or now)
    tickets = await erasure.private_tickets(sql, user)
    jobs = tuple((each.id, each.drafted_at) for each in restricted)
    await _erase_user(sql, user, jobs)
    await items.purge(sql)
    await forgotten.note(sql, [Erasure(id=name, at=at, audience=pseudonym(name, user), tickets=tickets, jobs=jobs)])


async def repeat(sql: Sql, erasures: Sequence[Erasure]) -> None:
    """Apply the erasures that this database has missed.

    One that it has had is skipped, since any match was stored afterwards.
    """
    if not (missed := forgotten.without(erasures, await forgotten.applied(sql))):
        return
    people = await erasure.everyone(sql)
    for each in missed:
        named = {pseudonym(each.id, user): user for user in people}
        if (audience := named.get(each.audience)) is None:
            continue
        if each.memories:
            await _erase_memory_again(sql, each, audience, named.get(each.author, NOBODY))
        elif (await erasure.last_stored(sql, audience) or each.at) <= each.at:
            # With anything newer, the database went on without the list, and the user came back to it.
            await erasure.make_private(sql, audience, each.tickets)
            await _erase_user(sql, audience, each.jobs)
    await items.purge(sql)
    await forgotten.note(sql, missed)


async def _erase_user(sql: Sql, user: int, jobs: Sequence[tuple[int, datetime]]) -> None:
    before = await added_jobs.saved(sql, user)
    for job in before:
        if (job.id, job.drafted_at) in jobs:
            await added_jobs.make_private(sql, job, user)
            await restricting.give_job(sql, job.name, job.entry.get("prompt"), user)
    for job in await added_jobs.saved(sql, None):
        if job.entry.get("author") == user and job.entry.get("user") not in (None, user):  # Set for someone else.
            await added_jobs.delete(sql, job)
            await runs.forget_job(sql, job.name)
            await erasure.erase_job(sql, job.name)
    await withdraw_unsent(sql, user)
    await erasure.erase_user(sql, user)
    for name in {job.name for job in before} - {job.name for job in await added_jobs.saved(sql, user)}:
        await erasure.erase_job(sql, name)


async def _erase_memory_again(sql: Sql, record: Erasure, audience: int, author: int) -> None:
    """Repeat a memory's erasure in a database that missed it.

    The words come from this database itself: from the memory or, if it is older than that, from the messages.
    """
    own = [each for each in await memory_rows.visible(sql, audience) if each.audience == audience]
    versions = [each for each in own if each.form != "summary" and record.covers(each)]
    await memory_rows.delete(sql, [each.id for each in versions])
    cuts, echoed = {cut.event: cut for cut in record.cuts}, []
    for event in await erasure.events_by_id(sql, list(cuts)):
        if event.at != cuts[event.id].at:
            continue
        text = event.text
        for phrase in cuts[event.id].phrases_in(event.text):
            text = text.replace(phrase, GAP)
            if event.role == "user":
                said = (Provenance("said", event.at, event.id, phrase),)
                versions.append(
                    Memory(text=phrase, author=author, provenance=said, confirmed_at=event.at, audience=audience)
                )
            elif len(phrase.encode()) >= _SHORTEST:
                echoed.append(phrase)
        await erasure.rewrite_event(sql, event.id, text)
    if versions or echoed:
        await _scrub(sql, audience, author, _Eraser(versions, echoed), [], await erasure.last_event(sql))
    await memory_rows.delete_summary(sql, audience)


def wordings(memory: Memory) -> list[str]:
    """Every wording of a memory: as it is, as it was before each edit, and as it was asked for."""
    quotes = [(source.way, source.quote) for source in memory.provenance if source.quote]
    asked = [request.text for way, quote in quotes if way == "said" and (request := request_in(quote))]
    return [memory.text, *(quote for way, quote in quotes if way == "edited"), *asked]


class _Eraser:
    """Takes a memory's versions out of texts, and notes each wording that it took."""

    def __init__(self, versions: list[Memory], taken: Sequence[str] = ()) -> None:
        self.sources = [source for each in versions for source in each.provenance]
        self.texts = list(dict.fromkeys(text.rstrip(".") for each in versions for text in wordings(each)))
        self.wordings = [*self.texts, *(source.quote for source in self.sources if source.quote)]
        long_enough = {each for each in self.wordings if len(each.encode()) >= _SHORTEST}
        self.phrases = sorted(long_enough, key=len, reverse=True)
        self.taken = [*self.wordings, *taken]
        self._lines: list[str] = []

    def cut_from(self, event: SessionEvent) -> Cut:
        """Record where the erased words stood in the message that was just cleaned."""
        pieces = [piece for line in self._lines for piece in line.split(GAP) if piece.strip(" .")]
        self._lines = []
        return Cut.of(event.id, event.at, event.text, {*self.taken, *pieces})

    def repeats_it(self, line: str) -> bool:
        if any(overlap(each, line) > 0.5 for each in self.wordings) or any(
            overlap(line, each) == 1 for each in self.texts
        ):
            self.taken += [line] if len(line.encode()) >= _SHORTEST else []
            return True
        return False

    def from_a_persons(self, text: str, event: int | None = None) -> str:
        """Remove the memory from a person's text, only where the words are the same."""
        quotes = [source.quote for source in self.sources if event and source.event == event and source.quote]
        for phrase in [*quotes, *self.phrases]:
            pattern = re.compile(re.escape(phrase), re.IGNORECASE)
            self.taken += pattern.findall(text)
            text = pattern.sub(GAP, text)
        return text

    def from_the_assistants(self, text: str, *, in_answer: bool = False) -> str:
        """Remove the memory from the assistant's text, along with sentences that say it in other words."""
        text = self.from_a_persons(text)
        for line in sentences(text):
            if self.repeats_it(line) or (in_answer and any(overlap(each, line) for each in self.texts)):
                self._lines.append(line)
                text = text.replace(line, GAP)
        return text


async def _scrub(sql: Sql, audience: int, author: int, eraser: _Eraser, echoes: list[int], searched: int) -> list[Cut]:
    cuts = []
    said_in = [source.event for source in eraser.sources if source.event]
    answers = await erasure.answers_to(sql, said_in)
    sessions = await erasure.sessions_in_reach(sql, audience, said_in)
    for event in await erasure.events_to_check(sql, sessions, eraser.phrases, [*said_in, *answers, *echoes], searched):
        if event.author not in (NOBODY, author):
            continue
        if event.role == "user" or event.external_id:
            text = eraser.from_a_persons(event.text, event.id)
        else:
            text = eraser.from_the_assistants(event.text, in_answer=event.id in answers)
        if text != event.text:
            cuts.append(eraser.cut_from(event))
            await erasure.rewrite_event(sql, event.id, text)
    for done in await erasure.compactions_to_check(sql, sessions):
        if done.state and (state := compaction.without(done.state, eraser.repeats_it)) != done.state:
            await compactions.save(sql, done.session, state=state)
    since = min((source.at for source in eraser.sources), default=None)
    for run, said in await erasure.run_texts(sql, audience, since) if since else []:
        if any(overlap(each, said) > 0.5 for each in eraser.texts):
            await erasure.rewrite_run(sql, run, eraser.from_the_assistants(said))
    for other in await memory_rows.visible(sql, audience):
        if other.audience == audience and other.form == "summary":
            eraser.repeats_it(other.text)
        elif other.audience == audience:  # One message may have given several memories, and each quotes it.
            sources = tuple(replace(each, quote=eraser.from_a_persons(each.quote)) for each in other.provenance)
            if sources != other.provenance:
                await erasure.rewrite_sources(sql, other.id, sources)
    await rewrite_unsent(sql, audience, eraser.from_the_assistants)
    await erasure.overtake_turns(sql, audience, sessions)
    await erasure.delete_copies_of(sql, audience, list(set(eraser.taken)))
    await erasure.blank_settled_messages(sql)
    return cuts


# The assistant's words in messages that have not reached Discord, which are known by the buttons of their turn.


_OF_A_TURN = ("ask.why", "ask.confirm", "ask.cancel", "ask.undo")
"""The actions whose first argument is a trace."""


async def is_overtaken(sql: Sql, document: Document) -> bool:
    """Whether the turn that the document comes from has been erased since it ended.

    Call it in the transaction that would store the document.
    """
    named = _traces_of(_rows(document))
    return bool(named) and len(await traces.users(sql, named)) < len(named)


async def rewrite_unsent(sql: Sql, audience: int, change: Callable[[str], str]) -> None:
    """Apply `change` to the assistant's unsent messages to that user, or to anyone for the desk.

    Call it before their traces are erased.
    """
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


async def withdraw_unsent(sql: Sql, user: int) -> None:
    """Cancel the unsent answers to that user, wherever they were to appear."""
    for message in await outbox.unsent(sql):
        asked_in = _traces_of(row for row in _rows(message.document) if not row.text)
        if user in await traces.users(sql, asked_in):
            await outbox.finish(sql, message, "expired")


def _rows(document: Document) -> list[Row]:
    return [row for section in document.sections for row in section.rows]


def _traces_of(rows: Iterable[Row]) -> set[int]:
    return {int(each.args[0]) for row in rows for each in row.controls if each.action in _OF_A_TURN}


def _changed(row: Row, change: Callable[[str], str]) -> Row:
    """Apply `change` to a row's text.

    A row that changes loses its formatting, which may stand in the middle of the words.
    """
    text = markup.plain(row.text) if row.text else ""
    return row if (changed := change(text)) == text else replace(row, text=escape(changed))
