"""Reads a CSV, Excel or JSON file of tickets into rows of text, by our names for the columns."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from dawnpost.core import markup, sheets
from dawnpost.core.errors import BadInput, Phrase
from dawnpost.core.imports import FiledArtifact, Remark, TicketFile, TicketRow, Tool, Writing
from dawnpost.core.markup import without_colours
from dawnpost.core.text import decode_text, without_fence
from dawnpost.desk.tickets.files import ticket_formats as formats
from dawnpost.desk.tickets.files import trello, workbooks

SIZE_LIMIT = 10 << 20
EXPORT_LIMIT = 100 << 20
"""For a desk's own JSON, which holds the attachments."""
ROW_LIMIT = 5000

_NOTHING = ("null", "n/a", "#n/a", "na", "nan", "none", "-", "—", "\\n", "없음", "unassigned", "unresolved")
_NEVER = "0001-01-01t00:00:00z"
"""How programs in Go, such as `gh`, write a time that is not set."""
_FREE_TEXT = ("title", "details", "report", "notes", "decisions", "criteria", "ticked", "no_touch", "blocked_reason")
_WRAPPERS = ("tickets", "issues", "tasks", "items", "data")
_REF = re.compile("(?i)t[0-9a-f]{12}-[0-9a-f]+")
"""Tells a desk's from a sheet's own column of references."""
_JSON_ONLY = ("writings", "artifacts")

Records = list[tuple[int, sheets.Record]]


class _Extras(Struct):
    """What only a desk's JSON export has."""

    writings: list[Writing] = []
    artifacts: list[FiledArtifact] = []


def require_size(size: int, limit: int = SIZE_LIMIT) -> None:
    if size > limit:
        raise BadInput("transfer.too_big", megabytes=limit >> 20)


def read(data: bytes) -> TicketFile:
    is_export = re.match(rb'\s*\[\s*\{\s*"id":', data) and b'"writings":' in data
    require_size(len(data), EXPORT_LIMIT if is_export else SIZE_LIMIT)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise BadInput("transfer.workbook")
    records, unread_sheets = _of_workbook(data) if data.startswith(b"PK\x03\x04") else (_of_text(data), [])
    headings = dict.fromkeys(heading for _, record in records for heading in record)
    tool = formats.tool_of(headings)
    fields = formats.fields_of(tool, headings)
    if records and "title" not in fields:
        raise BadInput("transfer.no_header")
    rows, skipped = _tasks(_row(tool, fields, number, record) for number, record in records)
    return TicketFile(tool, rows, skipped, unread_sheets)


def _limited(records: Iterable[tuple[int, sheets.Record]]) -> Records:
    if len(listed := list(islice(records, ROW_LIMIT + 1))) > ROW_LIMIT:
        raise BadInput("transfer.too_many_rows", limit=ROW_LIMIT)
    return listed


def _of_text(data: bytes) -> Records:
    text = without_fence(unicodedata.normalize("NFC", decode_text(data)))
    uncommented = re.sub(r"(?m)^[ \t]*(?://|#).*", "", text)
    is_json = re.match(r'\s*(?:\{|\[\s*[\[{\]"\d])', uncommented)
    return _limited(_json(uncommented) if is_json else sheets.read(text, formats.HEADINGS, "title", repeats=True))


def _of_workbook(data: bytes) -> tuple[Records, list[str]]:
    """The records of the first sheet that names the most known columns, and the names of the other sheets."""
    names: list[str] = []
    best: tuple[int, int, str, list[list[str]]] | None = None
    for name, rows in workbooks.read(data):
        names.append(name)
        known, number = sheets.find_header(enumerate(rows, 1), formats.HEADINGS, "title")
        if known > (best[0] if best else 0):
            best = (known, number, name, rows)
    if best is None:
        raise BadInput("transfer.no_header")
    _, first, name, rows = best
    cells = ([unicodedata.normalize("NFC", cell) for cell in row] for row in rows[first - 1 :])
    return _limited(sheets.records(enumerate(cells, first))), [each for each in names if each != name]


def _json(text: str) -> Iterator[tuple[int, sheets.Record]]:
    """Read rows from JSON: a list of tickets, an object that holds one, a Trello board, one ticket, or a ticket on each
    line.
    """
    values: list[object] = []
    for value in sheets.json_values(text):
        if isinstance(value, dict) and "cards" in value:
            value = list(trello.rows(value))
        elif isinstance(value, dict) and ("tickets" in value or "title" not in value):
            value = next((value[name] for name in _WRAPPERS if isinstance(value.get(name), list)), value)
        values += value if isinstance(value, list) else [value]
    for number, value in enumerate(values, 1):
        if not isinstance(value, dict):
            raise BadInput("transfer.not_a_ticket", row=number)
        yield number, value


def _text(value: object) -> str | None:
    """A JSON value as cell text. An object, such as a label or a person, gives its name, or None if it has none."""
    if isinstance(value, dict):
        names = [value[key] for key in ("name", "title", "login", "username") if isinstance(value.get(key), str)]
        return " ".join(f"({name})" if place else name for place, name in enumerate(filter(None, names))) or None
    return None if isinstance(value, list) else "" if value is None else without_colours(str(value)).strip()


def _writing(tool: Tool, comment: object) -> Writing:
    if isinstance(comment, dict):
        text, author, at = (_text(comment.get(key)) or "" for key in ("body", "author", "createdAt"))
        return Writing("note", text or _text(comment.get("text")) or str(comment), author, at)
    text = _text(comment) or ""
    parts = re.fullmatch(tool.comment, text) if tool.comment else None
    return Writing("note", **parts.groupdict()) if parts else Writing("note", text)


def _row(tool: Tool, fields: Mapping[str, list[str]], number: int, record: sheets.Record) -> TicketRow:
    row, left = TicketRow(number, {}, {}), dict(record)
    for field, headings in fields.items():
        for heading in filter(record.__contains__, headings):
            value = record[heading]
            parts = [each for each in (value if isinstance(value, list) else [value]) if each not in (None, "")]
            texts = [_text(part) for part in parts]
            if field == "comments":
                row.writings.extend(_writing(tool, part) for part in parts if not isinstance(part, int))
            elif None in texts or (field == "ref" and parts and not _REF.fullmatch(str(value).strip())):
                continue
            else:
                _fill(row, field, heading, [text for text in texts if text], is_list=isinstance(value, list))
            del left[heading]
    extras = _Extras()
    if tool is formats.DAWNPOST:
        try:
            extras = msgspec.convert({name: left.pop(name) for name in _JSON_ONLY if name in left}, _Extras)
        except msgspec.ValidationError as error:
            raise BadInput("transfer.bad_shape", why=f"{number}: {error}") from None
    # The lists of notes and decisions say what there is; `writings` only adds who wrote each, and when.
    signed: dict[tuple[str, str], list[Writing]] = {}
    for each in extras.writings:
        signed.setdefault((each.kind, each.text), []).append(each)
    written = [
        (signed.get((kind, text)) or [Writing(kind, text)]).pop(0)
        for kind in ("decision", "note")
        for text in row.items(f"{kind}s")
    ]
    unread = {name: str(value) for name, value in left.items() if value not in ("", None, [], {})}
    return replace(row, unread=unread, writings=[*written, *row.writings], artifacts=extras.artifacts)


def _fill(row: TicketRow, field: str, heading: str, texts: list[str], *, is_list: bool) -> None:
    if field not in _FREE_TEXT:
        texts = [text for text in texts if text.lower() not in (*_NOTHING, _NEVER)]
    if not is_list:
        texts = [line for text in texts for line in text.splitlines()]
    if field not in row.cells:
        row.headings[field] = heading
    if field in formats.LISTS and texts:
        row.cells.setdefault(field, []).extend(texts)
    elif texts and row.cells.setdefault(field, texts) != texts:
        row.spare.append((heading, "\n".join(texts)))


def _tasks(rows: Iterable[TicketRow]) -> tuple[list[TicketRow], list[Remark]]:
    """Separate the task rows from those to skip.

    Where rows have kinds, a section heads the tasks below it, and a note belongs to the task above it.
    """
    tasks: list[TicketRow] = []
    skipped, section = [], ""
    for row in rows:
        kind, title = row.text("row_kind").lower() or "task", row.text("title")
        if kind == "section":
            section = title
        if kind == "note" and tasks:
            tasks[-1].writings.append(Writing("note", title, row.text("opened_by"), row.text("due")))
        elif kind in ("section", "meta", "note"):
            skipped.append(Remark(row.number, title, Phrase.of("transfer.not_a_task", kind=kind)))
        elif not markup.one_line(title):
            shown = " · ".join([*map(row.text, row.cells), *row.unread.values()])
            skipped.append(Remark(row.number, markup.shorten(shown, 80), Phrase("transfer.no_title")))
        else:
            if kind != "task":
                row.spare.append((row.headings["row_kind"], row.text("row_kind")))
            if section and "stage" not in row.cells:
                row.cells["stage"], row.headings["stage"] = [section], "section"
            tasks.append(row)
    if tasks[1:] and sheets.folded(tasks[-1].text("title")) in formats.TOTALS and "status" not in tasks[-1].cells:
        total = tasks.pop()
        skipped.append(
            Remark(total.number, total.text("title"), Phrase.of("transfer.not_a_task", kind=total.text("title")))
        )
    return tasks, skipped
