"""Applies what was edited in a desk's own export. What was changed on the desk in the meantime stays."""

import re
from datetime import UTC

from msgspec.structs import replace

from dawnpost.core import tickets as rules
from dawnpost.core.errors import Phrase
from dawnpost.core.imports import Writing
from dawnpost.core.tickets import Move, Ticket, TicketEvent
from dawnpost.desk.tickets import changes
from dawnpost.desk.tickets.drafts import FIELDS
from dawnpost.desk.tickets.files import exporting
from dawnpost.desk.tickets.files.import_rows import RowReader, number_key
from dawnpost.state import tickets
from dawnpost.state.sql import Sql

_PLAIN = [name for name, field in FIELDS.items() if not field.proof]
_GUARDED = (*(name for name, field in FIELDS.items() if field.proof), "private", "blocked_by")
"""They have rules of their own, so they are changed on the ticket."""
_MOVES: dict[rules.Status, Move] = {"in_progress": "start", "blocked": "block", "done": "close", "cancelled": "cancel"}


async def apply(sql: Sql, reader: RowReader, ticket: Ticket, filed: Ticket) -> tuple[list[str], list[Phrase]]:
    """Apply the edits in an exported row to its ticket.

    `filed` is the ticket as the row has it. Returns the fields that changed, and why any other edit was left out.
    """
    desk, actor = reader.reading.desk, reader.reading.actor
    history = await tickets.history(sql, ticket)
    keys = map(number_key, re.split(r"[\s,;]+", reader.row.text("blocked_by")))
    filed = replace(filed, blocked_by=tuple(int(key) for key in keys if re.fullmatch("[0-9]{1,18}", key)))
    if len(filed.details) > rules.TEXT_LIMIT:
        reader.keep("details")
    edited, left_out = _edited(reader, ticket, filed, history)
    closes = "status" in edited and filed.status == "done"
    if closes and (ticket.checks or filed.checks):
        left_out.append(Phrase.of("transfer.needs_proof", id=ticket.id))
        edited, closes = [name for name in edited if name not in ("status", "report")], False
    if filed.status != "blocked" or ("status" not in edited and ticket.status != "blocked"):
        edited = [name for name in edited if name != "blocked_reason"]
    guarded = [name for name in edited if name in _GUARDED or (name == "report" and not closes)]
    guarded += (
        ["assignee"] if "assignee" in edited and ticket.audience and filed.assignee not in (None, actor.id) else []
    )
    left_out += [Phrase.of("transfer.guarded", name=reader.row.headings[name], id=ticket.id) for name in guarded]
    edited = [name for name in edited if name not in guarded]

    if plain := {name: getattr(filed, name) for name in edited if name in _PLAIN}:
        ticked = tuple(each for each in ticket.ticked if each in plain.get("criteria", ticket.criteria))
        ticket = await changes.apply(desk, sql, actor, ticket, "edit", plain, plain | {"ticked": ticked})
    for criterion in ticket.criteria if "ticked" in edited else ():
        if (met := criterion in filed.ticked) != (criterion in ticket.ticked):
            ticked = tuple(each for each in ticket.criteria if (met if each == criterion else each in ticket.ticked))
            kind = "tick" if met else "untick"
            ticket = await changes.apply(desk, sql, actor, ticket, kind, {"text": criterion}, {"ticked": ticked})
    if "status" in edited or "blocked_reason" in edited:
        ticket = await _move(sql, reader, ticket, filed)
    if edited:
        now = exporting.digests(ticket)
        event = TicketEvent(desk.now(), actor.id, "import", {"set": {name: now[name] for name in edited}})
        await tickets.record(sql, ticket.id, event)
    for event in _new_writings(reader, history):
        ticket = await changes.apply(desk, sql, actor, ticket, event.kind, event.detail)
        edited.append(f"{event.kind}s")
    return list(dict.fromkeys(edited)), left_out


def _edited(
    reader: RowReader, ticket: Ticket, filed: Ticket, history: list[TicketEvent]
) -> tuple[list[str], list[Phrase]]:
    """The fields that were edited in the file alone. A value that an earlier import set can be edited again."""
    _, exported = exporting.read_ref(reader.row.text("ref"))
    here, there = exporting.digests(ticket), exporting.digests(filed)
    imported = {
        name: value for each in history if each.kind == "import" for name, value in each.detail.get("set", {}).items()
    }
    readable = reader.row.headings.keys() - {each.field for each in reader.kept}
    edited, clashes = [], []
    for name in filter(readable.__contains__, exporting.TRACKED):
        if there[name] in (here[name], exported[name]) and not (
            here[name] == exported[name] and _differs(name, ticket, filed)
        ):
            continue
        if name == "status" and name not in reader.row.cells:
            continue
        if here[name] in (exported[name], imported.get(name)):
            edited.append(name)
        else:
            clashes.append(Phrase.of("transfer.clash", name=reader.row.headings[name], id=ticket.id))
    return edited, clashes


def _differs(name: str, ticket: Ticket, filed: Ticket) -> bool:
    """Whether a field differs between the two tickets.

    It compares long digests, since two values can share a short one.
    """
    return len({exporting.digest(exporting.cell(UTC, name, rules.shape(each)[name])) for each in (ticket, filed)}) > 1


async def _move(sql: Sql, reader: RowReader, ticket: Ticket, filed: Ticket) -> Ticket:
    desk, actor = reader.reading.desk, reader.reading.actor
    if not ticket.active:
        ticket = await changes.move_within(desk, sql, actor, ticket, "reopen")
    if filed.status == "done":
        if filed.report not in ("", ticket.report):
            await tickets.record(sql, ticket.id, TicketEvent(desk.now(), actor.id, "report", {"text": filed.report}))
        ticket = replace(ticket, report=filed.report or ticket.report)
    if how := _MOVES.get(filed.status):
        text = ticket.report if how == "close" else filed.blocked_reason
        return await changes.move_within(desk, sql, actor, ticket, how, text)
    if ticket.status == "open":
        return ticket
    return await changes.apply(desk, sql, actor, ticket, "reopen", None, {"status": "open", "blocked_reason": ""})


def _new_writings(reader: RowReader, history: list[TicketEvent]) -> list[TicketEvent]:
    """The row's notes and decisions that the ticket lacks, and as notes the values that did not fit."""
    here = {(each.kind, exporting.digest(each.detail.get("text", ""))) for each in history}
    kept = [Writing("note", f"{each.heading}: {each.text}") for each in reader.kept]
    events = [*reader.events(), *(event for each in kept for event in reader.written(each))]
    return [each for each in events if (each.kind, exporting.digest(each.detail["text"])) not in here]
