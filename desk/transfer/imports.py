"""Bringing over the candidates that another bot has shown, and a file of memories. A preview is the import, undone."""

import asyncio
import re
import unicodedata
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from dawnpost.core import candidates as rules
from dawnpost.core import markup
from dawnpost.core.candidates import Status
from dawnpost.core.credentials import MASK, redact_secrets
from dawnpost.core.documents import File
from dawnpost.core.errors import BadInput, Phrase, Problem, Refused
from dawnpost.core.facts import Finding
from dawnpost.core.imports import Seen, Skipped
from dawnpost.core.markup import without_colours
from dawnpost.core.memory.records import Memory, Provenance
from dawnpost.core.people import DESK, Actor
from dawnpost.core.secrets import redact
from dawnpost.core.text import decode_text
from dawnpost.desk import people
from dawnpost.desk.desk import Desk
from dawnpost.desk.memory import memories
from dawnpost.desk.sources import candidates
from dawnpost.desk.transfer import memory_file, seen
from dawnpost.state import candidates as candidate_rows
from dawnpost.state import imports
from dawnpost.state.imports import Accepted, CandidateStep, Undo
from dawnpost.state.sql import Sql

Kind = Literal["candidates", "memories"]

SIZE_LIMIT = 2 << 20
MOST_LINES = 100_000
MOST = {"candidates": 10_000, "memories": 1000}


class Taken(Struct, frozen=True, omit_defaults=True):
    text: str
    outcome: str
    """A candidate's status, or `created` or `merged` for a memory; `kept` when the desk's own status stands."""
    url: str = ""
    unread_status: str = ""


def require_size(size: int) -> None:
    if size > SIZE_LIMIT:
        raise BadInput("transfer.too_big", megabytes=SIZE_LIMIT >> 20)


def _text_of(data: bytes) -> str:
    require_size(len(data))
    text = unicodedata.normalize("NFC", decode_text(data)).rstrip("\0\x1a")
    if text.count("\0") > 1 or data.startswith((b"PK\x03\x04", b"%PDF-")):
        raise BadInput("imports.not_text")
    text = re.sub(r"[\0\ufeff]|\r(?=\r\n)", "", without_colours(text))
    if len(lines := text.splitlines()) > MOST_LINES:
        raise BadInput("imports.too_many", limit=MOST_LINES)
    return "\n".join(lines) + "\n"


async def read(desk: Desk, actor: Actor, kind: Kind, file: File) -> tuple[Accepted, list[Skipped]]:
    """Parse a file of memories or candidates into accepted and skipped entries.

    Memories are the actor's own. Candidates are the whole desk's, so they take an owner.
    """
    text = _text_of(file.content)
    if kind == "candidates":
        people.require_owner(actor)
        entries, skipped = await asyncio.to_thread(seen.read, text)
        _require_count(kind, len(entries), [each for each in skipped if not each.column])
        accepted = Accepted(candidates=entries)
    else:
        drafts, skipped = await asyncio.to_thread(_drafts, desk, actor, text, markup.shorten(file.name, 80))
        accepted = Accepted(memories=drafts)
    return accepted, [_masked(desk, each) for each in skipped]


async def bring(desk: Desk, actor: Actor, accepted: Accepted, *, for_real: bool) -> tuple[list[Taken], int]:
    """Import the entries, or preview that.

    Returns what became of each, and the id by which to undo it: 0 if nothing changed.
    """
    if accepted.candidates:
        people.require_owner(actor)
    async with imports.attempt(desk.db, for_real=for_real) as sql:
        taken, marked = await _mark(desk, sql, accepted.candidates) if accepted.candidates else ([], [])
        changes = [await memories.consolidate(sql, draft) for draft in accepted.memories]
        taken += [Taken(each.memory.text, each.outcome) for each in changes]
        undo = Undo(candidates=marked, memories=[each.memory.id for each in changes if each.outcome == "created"])
        undo_id = await imports.keep_undo(sql, actor.id, desk.now(), undo) if undo != Undo() else 0
    return taken, undo_id


def _masked(desk: Desk, skipped: Skipped) -> Skipped:
    text = markup.shorten(
        redact_secrets(markup.one_line(redact(skipped.text, desk.settings.secrets, MASK)[:2000])), 200
    )
    is_masked = text.count(MASK) > skipped.text.count(MASK)
    why = Phrase.of("privacy.masked_line", why=skipped.why) if is_masked else skipped.why
    return replace(skipped, text=text, why=why)


def _require_count(kind: Kind, count: int, skipped: list[Skipped]) -> None:
    if count + len(skipped) > MOST[kind]:
        raise BadInput("imports.too_many", limit=MOST[kind])
    if not (count or skipped):
        raise BadInput(f"imports.none.{kind}")


async def _mark(desk: Desk, sql: Sql, entries: list[Seen]) -> tuple[list[Taken], list[CandidateStep]]:
    """Add imported candidates and set their statuses. A status that was given on this desk stands."""
    before = await imports.candidate_states(sql)
    findings = rules.identify("", [_finding(desk, each) for each in entries])
    ids = await candidates.find_or_add(desk, sql, findings, "", 0, DESK)
    known = await candidate_rows.by_id(sql, DESK, ids)
    statuses: dict[int, Status] = {}
    taken = []
    for candidate_id, entry in zip(ids, entries, strict=True):
        own = known[candidate_id].status
        statuses[candidate_id] = entry.status if own == "candidate" else own
        outcome = entry.status if statuses[candidate_id] == entry.status else "kept"
        taken.append(Taken(entry.title, outcome, entry.url, unread_status=entry.unread_status))
    await candidate_rows.mark_imported(sql, statuses)
    steps = [CandidateStep(number, status, before.get(number)) for number, status in statuses.items()]
    return taken, [each for each in steps if each.before != (each.status, True)]


def _finding(desk: Desk, entry: Seen) -> Finding:
    said = desk.texts.plain("imports.file_said", word=entry.unread_status) if entry.unread_status else ""
    return Finding(title=entry.title, url=entry.url, summary=said)


def _drafts(desk: Desk, actor: Actor, text: str, name: str) -> tuple[list[Memory], list[Skipped]]:
    statements, skipped = memory_file.read(text)
    _require_count("memories", len(statements), skipped)
    drafts = []
    for statement in statements:
        try:
            drafts.append(memories.draft(desk, actor, statement, Provenance("imported", desk.now(), label=name)))
        except Problem as problem:
            skipped.append(Skipped(statement, problem.phrase))
    return drafts, skipped


async def keep(desk: Desk, actor: Actor, accepted: Accepted) -> int:
    """Store the entries between a preview and its confirmation. Returns the id for `take_back`."""
    async with desk.db.transaction() as sql:
        return await imports.keep(sql, actor.id, accepted)


async def take_back(desk: Desk, actor: Actor, import_id: int) -> Accepted:
    async with desk.db.transaction() as sql:
        if accepted := await imports.take(sql, actor.id, import_id):
            return accepted
    raise Refused("imports.gone")
