"""Brings in the tickets of a file, each once. A preview is the import, rolled back."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import time

from msgspec import Struct
from msgspec.structs import replace

from dawnpost.core import markup
from dawnpost.core import tickets as rules
from dawnpost.core.errors import BadInput, Phrase, Problem
from dawnpost.core.imports import Order, Remark, TicketFile, TicketRow, Writing
from dawnpost.core.people import DESK, Actor
from dawnpost.core.sheets import folded
from dawnpost.core.tickets import Ticket, TicketEvent
from dawnpost.desk import people
from dawnpost.desk.desk import Desk
from dawnpost.desk.tickets import changes
from dawnpost.desk.tickets.files import exporting, import_edits, sheet_dates, ticket_file
from dawnpost.desk.tickets.files.exporting import digest
from dawnpost.desk.tickets.files.import_rows import DATES, Reading, RowReader, number_key
from dawnpost.desk.tickets.files.ticket_formats import DAWNPOST
from dawnpost.state import imports, ledger, tickets
from dawnpost.state import people as people_rows
from dawnpost.state.sql import Sql

Read = tuple[RowReader, Ticket]


class Updated(Struct, frozen=True):
    ticket: Ticket
    fields: list[str]


class Imported(Struct):
    tool: str
    ignored_columns: list[str]
    """The headings of columns that hold something, and that a ticket has no place for."""
    ignored_sheets: list[str]
    skipped: list[Remark]
    tickets: list[Ticket] = []
    updated: list[Updated] = []
    remarks: list[Remark] = []
    """Values that were kept as text, and edits that were left out."""
    undo: int = 0


async def import_tickets(
    desk: Desk, actor: Actor, data: bytes, order: Order | None = None, *, for_real: bool = True
) -> Imported:
    return await bring(desk, actor, await read(actor, data, order), for_real=for_real)


async def read(actor: Actor, data: bytes, order: Order | None) -> TicketFile:
    people.require_owner(actor)
    file = await asyncio.to_thread(ticket_file.read, data)
    dates = (row.text(name) for row in file.rows for name in DATES if name in row.cells)
    return replace(file, order=order or await asyncio.to_thread(sheet_dates.order_shown, dates))


async def bring(desk: Desk, actor: Actor, file: TicketFile, *, for_real: bool) -> Imported:
    """Import a file of tickets, or preview the import.

    For owners, since a file can say that a new ticket with checks is done. Such a ticket arrives as unverified.
    """
    people.require_owner(actor)
    reading = Reading(desk, actor, file.tool, file.order, await people_rows.names(desk.db.read))
    rows = await _read_rows(reading, file.rows)
    unread = dict.fromkeys(heading for row in file.rows for heading in row.unread)
    done = Imported(file.tool.name, list(unread), file.unread_sheets, list(file.skipped))
    async with imports.attempt(desk.db, for_real=for_real) as sql:
        here = {each.id: each for each in await tickets.in_view(sql, actor.id, "all")}
        last_event = await imports.last_event(sql)
        found = await _find(sql, actor, rows, here)
        links = _links(rows, found)
        stored = [found.get(place) or await _add(sql, *each) for place, each in enumerate(rows)]
        for place, blockers in links.items():
            waits_for = tuple(stored[each].id for each in blockers if stored[each].active)
            stored[place] = replace(stored[place], blocked_by=waits_for)
            await tickets.save(sql, stored[place], desk.common.zone)
        for place, (reader, filed) in enumerate(rows):
            if place in found:
                await _revisit(sql, reader, filed, found[place].id, done)
            else:
                done.tickets.append(stored[place])
                done.remarks += _kept_remarks(reader)
        done.skipped.sort(key=lambda each: each.row)
        if done.tickets or done.updated:
            touched = await imports.touched_since(sql, actor.id, last_event)
            steps = [imports.TicketStep(number, last, here.get(number)) for number, last in touched.items()]
            done.undo = await imports.keep_undo(sql, actor.id, desk.now(), imports.Undo(last_event, steps))
    return done


async def _read_rows(reading: Reading, rows: list[TicketRow]) -> list[Read]:
    """Read each row as a ticket.

    Of two rows with one `ref`, as when a row was copied to start another, the one with its title is the ticket.
    """
    sql = reading.desk.db.read
    desk_id = await imports.desk_id(sql)
    own = {exporting.identity(desk_id, each): each for each in await tickets.in_view(sql, reading.actor.id, "all")}
    claims: dict[int, TicketRow] = {}
    for row in rows:
        ticket = own.get(exporting.read_ref(row.text("ref"))[0])
        if ticket and (ticket.id not in claims or row.text("title") == ticket.title != claims[ticket.id].text("title")):
            claims[ticket.id] = row
    known = {claims[each.id].number: each for each in own.values() if each.id in claims}
    read = []
    for row in rows:
        reader = RowReader(reading, row, known.get(row.number))
        with _naming(row):
            read.append((reader, await reader.ticket()))
        await asyncio.sleep(0)
    return read


@contextmanager
def _naming(row: TicketRow) -> Iterator[None]:
    try:
        yield
    except Problem as problem:
        raise BadInput("transfer.bad_row", row=row.number, title=row.text("title")[:40], why=problem.phrase) from None


def _origins(reader: RowReader, ticket: Ticket) -> list[str]:
    """The keys that identify a row in a later import, surest first, and empty where it lacks one.

    A number alone is not enough.
    """
    row, tool = reader.row, reader.reading.tool
    number, opened = number_key(row.text("id")), ticket.opened_at.timestamp() if "opened_at" in row.cells else ""
    if any(each.field == "opened_at" for each in reader.kept):
        opened = row.text("opened_at")
    timed = isinstance(opened, float) and ticket.opened_at.astimezone(reader.reading.desk.zone).time() != time()
    keyed = tool.name and tool is not DAWNPOST and number
    unread = sorted((folded(name), text) for name, text in row.unread.items()) if not tool.name else []
    content = (
        *(
            number,
            ticket.title,
            ticket.details,
            ticket.due or row.text("due"),
            opened,
            ticket.priority,
            ticket.audience,
        ),
        *(row.text(name) for name in ("assignee", "labels", "criteria", "url", "notes")),
        *(part for cell in unread for part in cell),
    )
    ref = exporting.read_ref(row.text("ref"))[0]
    return [
        digest(*content, ticket.status, row.text("stage"), ref),
        ref and digest(ref),
        digest(tool.name, number, row.text("url") or opened or ticket.title) if keyed else "",
        "" if ref else digest(*content),
        digest(number, ticket.title, opened) if timed and not (ref or keyed) else "",
    ]


async def _find(sql: Sql, actor: Actor, rows: list[Read], here: dict[int, Ticket]) -> dict[int, Ticket]:
    """The tickets that are here already, by the place of their row. No ticket stands for two rows."""
    found = {place: here[reader.known.id] for place, (reader, _) in enumerate(rows) if reader.known}
    taken = {each.id for each in found.values()}
    marked = await imports.origins(sql, actor.id)
    # A ticket that was opened here, or imported before origins were kept, is known by its title and opening time.
    with_origin = {number for numbers in marked.values() for number in numbers}
    for each in here.values():
        if each.id not in with_origin:
            for key in (_likeness(each), _likeness(each, each.id)):
                marked.setdefault(key, []).append(each.id)
    # If its sheet gave no such time, the rest of what it says must do.
    for number in sorted(await imports.without_origin(sql) & here.keys()):
        marked.setdefault(_wording(here[number]), []).append(number)
    keys = [
        [
            *_origins(reader, filed),
            _likeness(filed) if "opened_at" in reader.row.cells else _wording(filed),
            _likeness(filed, number_key(reader.row.text("id"))) if _is_old_export(reader) else "",
        ]
        for reader, filed in rows
    ]
    for level in zip(*keys, strict=True):
        for place, key in enumerate(level):
            numbers = marked.get(key, [])
            while numbers and place not in found:
                if (number := numbers.pop(0)) not in taken:
                    taken.add(number)
                    found[place] = here[number]
    return found


def _is_old_export(reader: RowReader) -> bool:
    return reader.reading.tool is DAWNPOST and "ref" not in reader.row.headings


def _likeness(ticket: Ticket, number: int | str | None = None) -> str:
    rest = (ticket.details, ticket.due) if number is None else (number,)
    return digest(ticket.title, int(ticket.opened_at.timestamp()), *rest)


def _wording(ticket: Ticket) -> str:
    return digest(ticket.title, ticket.details, ticket.due)


def _links(rows: list[Read], found: dict[int, Ticket]) -> dict[int, list[int]]:
    """The blockers of the new rows, by place, since a file names them by its own ids or titles."""
    places: dict[str, list[int]] = {}
    for place, (reader, ticket) in enumerate(rows):
        for key in {number_key(reader.row.text("id")), number_key(ticket.title)} - {""}:
            places.setdefault(key, []).append(place)
    links: dict[int, list[int]] = {}
    for place, (reader, ticket) in enumerate(rows):
        if place in found or not ticket.active:
            continue
        blockers, left = list[int](), []
        for name in _blockers(reader.row, places):
            [blocker] = named if len(named := places.get(number_key(name), [])) == 1 else [place]
            visible = found.get(blocker, rows[blocker][1]).audience in (DESK, ticket.audience)
            if len(blockers) == rules.BLOCKERS_LIMIT or not visible or rules.leads_to(links, blocker, place):
                left.append(name)
            elif blocker not in blockers:
                blockers.append(blocker)
                links[place] = blockers
        if left:
            reader.keep("blocked_by", ", ".join(left))
    return links


def _blockers(row: TicketRow, places: dict[str, list[int]]) -> Iterator[str]:
    """The ids or titles of a row's blockers. Notion gives each by its title, with a link after it."""
    for line in row.items("blocked_by"):
        line = re.sub(r" \(https://[^\s()]+\)", "", line)
        for part in [line] if number_key(line) in places else re.split("[,;]", line):
            yield from part.split() if re.fullmatch(r"[\s#\d]*", part) else [part.strip()]


async def _add(sql: Sql, reader: RowReader, ticket: Ticket) -> Ticket:
    """Store a row as a new ticket.

    Values that fit no field end its details; any overflow, and its origin, become notes.
    """
    desk, row, tool = reader.reading.desk, reader.row, reader.reading.tool
    origins = list(filter(None, _origins(reader, ticket)))
    kept = "\n".join(dict.fromkeys(markup.printable(f"{each.heading}: {each.text}") for each in reader.kept))
    details = "\n\n".join(filter(None, ("\n".join(ticket.details.splitlines()), kept)))
    source = ("id", "url", "attachments") if tool.name and tool is not DAWNPOST else ("url",)
    notes = [
        details[rules.TEXT_LIMIT :],
        "\n".join(f"{row.headings[n]}: {row.text(n)}" for n in source if n in row.cells),
    ]
    with _naming(row):
        events = [*(event for text in notes for event in reader.written(Writing("note", text))), *reader.events()]
        artifacts = reader.artifacts()
    ticket = await tickets.add(sql, replace(ticket, details=details[: rules.TEXT_LIMIT]), desk.common.zone)
    arrival = TicketEvent(
        desk.now(), reader.reading.actor.id, "import", rules.checks_detail(ticket) | {"origins": origins}
    )
    for event in (arrival, *sorted(events, key=lambda each: each.at)):
        await tickets.record(sql, ticket.id, event)
    for artifact, copy in artifacts:
        await ledger.add_artifact(sql, replace(artifact, ticket=ticket.id), copy)
    return ticket


async def _revisit(sql: Sql, reader: RowReader, filed: Ticket, number: int, done: Imported) -> None:
    """Updates the ticket if the row is this desk's export of it, and otherwise skips the row."""
    desk, actor, row = reader.reading.desk, reader.reading.actor, reader.row
    fields: Sequence[str] = ()
    if reader.known:
        with _naming(row):
            fields, left_out = await import_edits.apply(sql, reader, await changes.get(desk, actor, number, sql), filed)
        done.remarks += [*_kept_remarks(reader), *(Remark(row.number, filed.title, why) for why in left_out)]
    if fields:
        done.updated.append(Updated(await changes.get(desk, actor, number, sql), list(fields)))
    else:
        key = "transfer.old_export" if _is_old_export(reader) else "transfer.here_already"
        done.skipped.append(Remark(row.number, filed.title, Phrase.of(key, id=number)))


def _kept_remarks(reader: RowReader) -> list[Remark]:
    kept = [f"{each.heading}: {markup.shorten(markup.one_line(each.text), 60)}" for each in dict.fromkeys(reader.kept)]
    title = markup.shorten(reader.row.text("title"), rules.LINE_LIMIT)
    return [Remark(reader.row.number, title, Phrase.of("transfer.kept", values=kept))] if kept else []
