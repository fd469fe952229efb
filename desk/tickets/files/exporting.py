"""The tickets that a user can see, as a CSV, Excel or JSON file that `importing` reads back."""

import codecs
import hashlib
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, tzinfo

import msgspec

from dawnpost.core import codec, markup, sheets
from dawnpost.core.documents import File
from dawnpost.core.errors import BadInput
from dawnpost.core.people import Actor
from dawnpost.core.tickets import Ticket, shape
from dawnpost.core.time import When
from dawnpost.desk.desk import Desk
from dawnpost.desk.tickets.drafts import FIELDS
from dawnpost.desk.tickets.files import workbooks
from dawnpost.desk.tickets.files.ticket_formats import EXPORTED, Format
from dawnpost.state import imports, ledger, tickets

_ORDER = (
    *("title", "status", "priority", "due", "assignee", "labels", "details", "criteria", "ticked", "no_touch"),
    *("checks", "commit", "skill", "surface", "blocked_reason", "blocked_by", "report", "private"),
)
"""Files that were exported rely on it, so any other field comes after these."""
TRACKED = tuple(dict.fromkeys([*_ORDER, *FIELDS]))
"""The fields whose digests are in a `ref`."""
_DIGEST = 4
_ALWAYS_EXPORTED = (
    *("id", "title", "status", "priority", "due", "assignee", "labels", "details", "criteria", "ticked", "no_touch"),
    *("checks", "commit", "skill", "surface", "blocked_reason", "blocked_by", "decisions", "notes", "report"),
    *("unverified", "override_reason", "private", "opened_by", "opened_at", "closed_at"),
)
"""The columns that every version has exported. A new field is not added here."""


def digest(*parts: object, length: int = 16) -> str:
    """A short hash of the parts, which is the same however a file spaced or composed the text."""
    text = "\0".join(" ".join(unicodedata.normalize("NFC", str(part)).split()) for part in parts)
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:length]


def identity(desk_id: str, ticket: Ticket) -> str:
    """A ticket's unique id in exports.

    No other desk's ticket has it, nor one that got the same number after a backup was restored.
    """
    return "t" + digest(desk_id, ticket.id, ticket.opened_at.timestamp(), length=12)


def digests(ticket: Ticket) -> dict[str, str]:
    fields = shape(ticket)
    return {name: digest(cell(UTC, name, fields[name]), length=_DIGEST) for name in TRACKED}


def read_ref(ref: str) -> tuple[str, dict[str, str]]:
    """A ticket's identity, and the digests of its fields as they were exported, which show what was edited since."""
    name, _, joined = ref.lower().partition("-")
    return name, {field: joined[place * _DIGEST :][:_DIGEST] for place, field in enumerate(TRACKED)}


async def records(desk: Desk, actor: Actor, *, whole: bool = False) -> list[dict[str, object]]:
    """The actor's tickets as records to export.

    `whole` adds what only JSON can hold: who wrote each note and when, and the artifacts.
    """
    sql = desk.db.read
    written, desk_id = await tickets.writings(sql, actor.id), await imports.desk_id(sql)
    listed = []
    for ticket in await tickets.in_view(sql, actor.id, "all"):
        fields = shape(ticket) | {
            "notes": written.get((ticket.id, "note"), []),
            "decisions": written.get((ticket.id, "decision"), []),
            "ref": f"{identity(desk_id, ticket)}-{''.join(digests(ticket).values())}",
        }
        listed.append({name: fields[name] for name in EXPORTED} | (await _extras(desk, ticket) if whole else {}))
    return listed


async def _extras(desk: Desk, ticket: Ticket) -> dict[str, object]:
    stored = await ledger.of(desk.db.read, ticket)
    return {
        "updated_at": ticket.updated_at,
        "writings": [
            {
                "kind": each.kind,
                "text": each.detail["text"],
                "author": str(each.actor),
                "at": each.at,
                "agent": each.agent,
            }
            for each in stored.events("note", "decision")
        ],
        "artifacts": [
            {name: getattr(each, name) for name in ("kind", "name", "location", "final", "sha256", "added_at", "agent")}
            | {"added_by": str(each.added_by), "content": await ledger.copy_of(desk.db.read, each)}
            for each in stored.artifacts
        ],
    }


def as_file(desk: Desk, listed: list[dict[str, object]], form: Format) -> File:
    name = f"tickets-{desk.today()}.{form}"
    if form == "json":
        return File(name, msgspec.json.format(codec.encode_in_zone(listed, desk.zone)) + b"\n")
    rows = ([cell(desk.zone, column, record[column]) for column in EXPORTED] for record in listed)
    return File(name, (workbooks.write if form == "xlsx" else sheets.write)([list(EXPORTED), *rows]))


def is_export(data: bytes) -> bool:
    """Whether a desk of any version wrote this file, with or without tickets in it."""
    head = data[:4096].removeprefix(codecs.BOM_UTF8)
    with suppress(BadInput):
        if data.startswith(b"PK"):
            sheet = [rows for _, rows in workbooks.read(data)]
            return len(sheet) == 1 and bool(sheet[0]) and _are_exported(sheet[0][0])
        if re.match(rb'\[\s*\{\s*"id":', head):
            return all(f'"{name}":'.encode() in data for name in _ALWAYS_EXPORTED)
    return head.strip() == b"[]" or _are_exported(head.decode(errors="replace").partition("\n")[0].strip().split(","))


def _are_exported(headings: Sequence[str]) -> bool:
    """Whether these are an export's headings. A column that the user added makes the file their own."""
    return tuple(name for name in headings if name in _ALWAYS_EXPORTED) == _ALWAYS_EXPORTED and all(
        name in EXPORTED for name in headings
    )


def cell(zone: tzinfo, column: str, value: object) -> str:
    if isinstance(value, list | tuple):
        return (", " if column == "labels" else "\n").join(markup.one_line(str(each)) for each in value)
    if isinstance(value, datetime | When):
        return (value if isinstance(value, When) else When(value)).iso(zone)
    if not value:
        return ""
    if column in ("assignee", "opened_by"):
        return f"user:{value}"  # A spreadsheet would round a bare id to 15 digits.
    return "yes" if value is True else str(value)
