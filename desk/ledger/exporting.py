"""The tickets that a user can see, as a JSON or CSV file that `importing` reads back."""

from datetime import datetime
from typing import Literal

import msgspec

from dawnpost.core import codec, markup
from dawnpost.core.documents import File
from dawnpost.core.files import sheets
from dawnpost.core.files.ticket_file import COLUMNS
from dawnpost.core.people import Actor
from dawnpost.core.tickets import Ticket, shape
from dawnpost.core.time import When
from dawnpost.desk.desk import Desk
from dawnpost.state import tickets

Format = Literal["csv", "json"]
FORMATS: tuple[Format, ...] = ("csv", "json")


async def records(desk: Desk, actor: Actor) -> list[dict[str, object]]:
    written = await tickets.writings(desk.db.read, actor.id)

    def record(ticket: Ticket) -> dict[str, object]:
        fields = shape(ticket) | {
            "notes": written.get((ticket.id, "note"), []),
            "decisions": written.get((ticket.id, "decision"), []),
        }
        return {name: fields[name] for name in COLUMNS}

    return list(map(record, await tickets.in_view(desk.db.read, actor.id, "all")))


def as_file(desk: Desk, listed: list[dict[str, object]], form: Format) -> File:
    name = f"tickets-{desk.today()}.{form}"
    if form == "json":
        return File(name, msgspec.json.format(codec.encode_in_zone(listed, desk.zone)) + b"\n")
    rows = ([_cell(desk, column, value) for column, value in record.items()] for record in listed)
    return File(name, sheets.write([list(COLUMNS), *rows]))


def _cell(desk: Desk, column: str, value: object) -> str:
    if isinstance(value, list | tuple):
        return (", " if column == "labels" else "\n").join(markup.one_line(str(each)) for each in value)
    if isinstance(value, datetime | When):
        return (value if isinstance(value, When) else When(value)).iso(desk.zone)
    if not value:
        return ""
    if column in ("assignee", "opened_by"):
        return f"user:{value}"  # A spreadsheet would round a bare id to 15 digits.
    return "yes" if value is True else str(value)
