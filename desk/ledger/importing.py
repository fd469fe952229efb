"""Adds the tickets of a CSV or JSON file: all of them, or none."""

import asyncio
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from dawnpost.core import tickets as rules
from dawnpost.core.errors import BadInput, Problem
from dawnpost.core.files import sheet_dates, ticket_file
from dawnpost.core.files.sheet_dates import Order
from dawnpost.core.files.sheets import folded
from dawnpost.core.files.ticket_file import TicketRow
from dawnpost.core.people import DESK, Actor
from dawnpost.core.tickets import Priority, Status, Ticket, TicketEvent
from dawnpost.desk import people
from dawnpost.desk.desk import Desk
from dawnpost.desk.ledger.drafts import Draft, understand
from dawnpost.state import people as people_rows
from dawnpost.state import ticket_search, tickets
from dawnpost.state.sql import Sql

T = TypeVar("T")

WRITINGS_LIMIT = 500

_DATES = ("due", "opened_at", "closed_at")
_STATUSES: dict[Status, str] = {
    "open": "open, to do, new, backlog, not started, 열림, 할 일, 대기",
    "in_progress": "in progress, doing, started, 진행, 진행 중",
    "blocked": "blocked, on hold, 막힘, 보류",
    "done": "done, closed, complete, completed, resolved, 완료",
    "cancelled": "cancelled, canceled, 취소, 취소됨",
}
_PRIORITIES: dict[Priority, str] = {
    "normal": "normal, medium, 보통",
    "low": "low, lowest, 낮음",
    "high": "high, 높음",
    "urgent": "urgent, highest, critical, 긴급",
}
_FLAGS = {False: "no, false, n, f, 0, 아니오, 아니요", True: "yes, true, y, t, 1, 예, 네"}
"""Each value with the words for it. An empty cell means the first."""


class Imported(Struct, frozen=True):
    tickets: list[Ticket]
    skipped: int
    """Rows with the title and the opening time of a ticket that is here already."""
    ignored_columns: list[str]


@dataclass(frozen=True)
class _Reading:
    desk: Desk
    actor: Actor
    order: Order | None
    names: Mapping[int, str]


async def import_tickets(desk: Desk, actor: Actor, data: bytes, order: Order | None = None) -> Imported:
    """For owners, since a file can say that a ticket with checks is done. Such a ticket arrives as unverified."""
    people.require_owner(actor)
    file = await asyncio.to_thread(ticket_file.read, data)
    order = order or sheet_dates.order_shown(row.text(name) for row in file.rows for name in _DATES)
    reading = _Reading(desk, actor, order, await people_rows.names(desk.db.read))
    read: list[tuple[Ticket, list[TicketEvent]]] = []
    for row in file.rows:
        with _naming(row):
            ticket = await _ticket(reading, row)
            read.append((ticket, _events(reading, row, ticket)))
        await asyncio.sleep(0)
    links = _links(file.rows, [ticket for ticket, _ in read])
    async with desk.db.transaction() as sql:
        here = {_identity(each): each for each in await tickets.in_view(sql, actor.id, "all")}
        known = [
            here.get(_identity(ticket)) if row.text("opened_at") else None
            for row, (ticket, _) in zip(file.rows, read, strict=True)
        ]
        stored = [old or await _add(desk, sql, *new) for old, new in zip(known, read, strict=True)]
        for place, blockers in links.items():
            if not known[place]:
                waits_for = (
                    stored[each] for each in blockers if stored[each].audience in (DESK, stored[place].audience)
                )
                stored[place] = replace(stored[place], blocked_by=tuple(each.id for each in waits_for if each.active))
                await tickets.save(sql, stored[place], desk.common.zone)
    added = [ticket for ticket, old in zip(stored, known, strict=True) if not old]
    return Imported(added, len(stored) - len(added), file.ignored)


def _identity(ticket: Ticket) -> tuple[str, datetime]:
    return ticket.title, ticket.opened_at.replace(microsecond=0)


async def _add(desk: Desk, sql: Sql, ticket: Ticket, events: list[TicketEvent]) -> Ticket:
    ticket = await tickets.add(sql, ticket, desk.common.zone)
    for event in events:
        await tickets.record(sql, ticket.id, event)
    await ticket_search.index(sql, ticket)
    return ticket


@contextmanager
def _naming(row: TicketRow) -> Iterator[None]:
    try:
        yield
    except Problem as problem:
        raise BadInput("transfer.bad_row", row=row.number, title=row.text("title")[:40], why=problem.phrase) from None


async def _ticket(reading: _Reading, row: TicketRow) -> Ticket:
    desk, actor, now = reading.desk, reading.actor, reading.desk.now()
    title = rules.clean_line(row.text("title"), "title", required=True)
    status = _choice(row, "status", _STATUSES)
    active = status in rules.ACTIVE
    dates = {name: sheet_dates.read(row.text(name), desk.zone, reading.order) for name in _DATES if row.text(name)}
    moments = {name: when.start(desk.zone) for name, when in dates.items()}
    assignee = _user(reading, row, "assignee")
    if assignee and active:
        await people.admit_by_id(desk, assignee)
    private = _choice(row, "private", _FLAGS)
    if private and assignee not in (None, actor.id):
        raise BadInput("tickets.private_assignee")
    ticket = Ticket(
        id=0,
        title=title,
        status=status,
        due=dates.get("due"),
        assignee=assignee,
        ticked=rules.clean_list(row.items("ticked"), "criteria"),
        blocked_reason=rules.clean_text(row.text("blocked_reason"), "reason") if status == "blocked" else "",
        report=rules.clean_text(row.text("report"), "report"),
        opened_by=_user(reading, row, "opened_by") or actor.id,
        opened_at=moments.get("opened_at", now),
        updated_at=now,
        closed_at=None if active else moments.get("closed_at", now),
        audience=actor.id if private else DESK,
    )
    draft = Draft(
        details=row.text("details"),
        priority=_choice(row, "priority", _PRIORITIES),
        labels=re.split("[;\n]", row.text("labels")),
        criteria=row.items("criteria"),
        no_touch=row.items("no_touch"),
        checks=row.items("checks"),
        commit=row.text("commit"),
        skill=row.text("skill"),
        surface=row.text("surface"),
    )
    ticket = await understand(desk, draft, ticket)
    if status == "done" and (_choice(row, "unverified", _FLAGS) or ticket.checks):
        reason = rules.clean_text(row.text("override_reason"), "reason") or desk.texts.plain("transfer.no_proof")
        ticket = replace(ticket, unverified=True, override_reason=reason)
    return ticket


def _events(reading: _Reading, row: TicketRow, ticket: Ticket) -> list[TicketEvent]:
    now, actor = reading.desk.now(), reading.actor.id
    if len(row.items("notes")) + len(row.items("decisions")) > WRITINGS_LIMIT:
        raise BadInput("tickets.too_many", field="note", limit=WRITINGS_LIMIT)
    written = [
        TicketEvent(now, actor, kind, {"text": rules.clean_text(text, kind)})
        for kind, column in (("decision", "decisions"), ("note", "notes"))
        for text in row.items(column)
    ]
    return [TicketEvent(now, actor, "import", rules.checks_detail(ticket)), *written]


def _choice(row: TicketRow, name: str, words: Mapping[T, str]) -> T:
    typed = row.text(name)
    for value, names in words.items():
        if not typed or folded(typed) in map(folded, names.split(",")):
            return value
    known = ", ".join(names.partition(",")[0] for names in words.values())
    raise BadInput("transfer.bad_choice", name=name, value=typed[:40], known=known)


def _user(reading: _Reading, row: TicketRow, name: str) -> int | None:
    if not (typed := row.text(name)):
        return None
    if (match := re.fullmatch(r"(?i)(?:user:|<@!?|['@])?(\d{1,19})(?:>|\.0+)?", typed)) and int(match[1]) < 2**63:
        return int(match[1]) or None
    named = [user for user, known in reading.names.items() if known.casefold() == typed.removeprefix("@").casefold()]
    if len(named) != 1:
        raise BadInput("transfer.bad_user", name=name, value=typed[:40])
    return named[0]


def _key(typed: str) -> str:
    """A spreadsheet may write 7 as 7.0 or 007."""
    return re.sub(r"\.0+$", "", typed.strip().lstrip("#'0"))


def _links(rows: list[TicketRow], read: list[Ticket]) -> dict[int, list[int]]:
    """By place in the file, since `blocked_by` names the file's own ids, and the tickets get new ones."""
    places: dict[str, list[int]] = {}
    for place, row in enumerate(rows):
        places.setdefault(_key(row.text("id")), []).append(place)
    links: dict[int, list[int]] = {}
    for place, row in enumerate(rows):
        with _naming(row):
            typed = map(_key, re.split(r"[\s,;]+", row.text("blocked_by")))
            for key in rules.at_most(typed, "blocked_by", rules.BLOCKERS_LIMIT) if read[place].active else ():
                if len(places.get(key, ())) != 1:
                    raise BadInput("transfer.bad_blocker", value=key[:40])
                [blocker] = places[key]
                if read[blocker].audience not in (DESK, read[place].audience):
                    raise BadInput("ledger.private_blocker", blocker=key)
                if rules.leads_to(links, blocker, place):
                    raise BadInput("ledger.cycle", id=_key(row.text("id")), blocker=key)
                links.setdefault(place, []).append(blocker)
    return links
