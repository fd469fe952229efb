"""Reads a CSV or JSON file of tickets into rows of text, by our names for the columns."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from itertools import islice

from msgspec import Struct

from dawnpost.core.encodings import decode_text, without_colours, without_fence
from dawnpost.core.errors import BadInput
from dawnpost.core.files import sheets

SIZE_LIMIT = 10 << 20
ROW_LIMIT = 5000

COLUMNS = {
    "id": "number, no, ticket id, 번호",
    "title": "summary, name, task, task name, subject, 제목, 할 일, 작업",
    "status": "state, 상태",
    "priority": "우선순위",
    "due": "due date, due on, due at, deadline, 기한, 마감, 마감일",
    "assignee": "assigned to, 담당자, 담당",
    "labels": "label, tags, 라벨, 태그",
    "details": "description, body, 내용, 설명",
    "criteria": "acceptance criteria, 완료 조건",
    "ticked": "",
    "no_touch": "do not touch, 건드리지 말 것",
    "checks": "check, 검증",
    "commit": "commit hash, 커밋",
    "skill": "스킬",
    "surface": "target surface",
    "blocked_reason": "막힌 이유",
    "blocked_by": "선행 티켓",
    "decisions": "결정 사항",
    "notes": "note, 메모, 비고",
    "report": "final report, 최종 보고",
    "unverified": "",
    "override_reason": "",
    "private": "비공개",
    "opened_by": "",
    "opened_at": "created, created at, 생성일",
    "closed_at": "closed, completed at, 완료일",
}
"""In the order of an export, with the other headings that each is known by."""

_FIELDS = {sheets.folded(each): name for name, others in COLUMNS.items() for each in (name, *others.split(",")) if each}
_NOTHING = ("null", "n/a", "#n/a", "na", "nan", "none", "-", "—", "\\n", "없음")
_FREE_TEXT = ("title", "details", "report", "notes", "decisions", "criteria", "ticked", "no_touch", "blocked_reason")


class TicketRow(Struct, frozen=True):
    number: int
    """As the file's owner would count: a spreadsheet's row, or a place in the JSON list."""
    cells: dict[str, list[str]]
    """A JSON list's items, or the lines of any other value. Empty cells are left out."""

    def text(self, name: str) -> str:
        return "\n".join(self.cells.get(name, ()))

    def items(self, name: str) -> list[str]:
        return [item for item in self.cells.get(name, ()) if item.strip()]


class TicketFile(Struct, frozen=True):
    rows: list[TicketRow]
    ignored: list[str]
    """The headings of columns that hold something, and that a ticket has no place for."""


def require_size(size: int) -> None:
    if size > SIZE_LIMIT:
        raise BadInput("transfer.too_big", megabytes=SIZE_LIMIT >> 20)


def read(data: bytes) -> TicketFile:
    require_size(len(data))
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise BadInput("transfer.workbook")
    text = without_fence(unicodedata.normalize("NFC", decode_text(data)))
    is_json = re.match(r'\s*(?:\{|\[\s*[\[{\]"\d])', text)
    records = list(islice(_json(text) if is_json else sheets.read(text, _FIELDS, "title"), ROW_LIMIT + 1))
    if len(records) > ROW_LIMIT:
        raise BadInput("transfer.too_many_rows", limit=ROW_LIMIT)
    filled = (name for _, record in records for name, value in record.items() if value not in ("", None, []))
    ignored = [name for name in dict.fromkeys(filled) if sheets.folded(name) not in _FIELDS]
    return TicketFile([_row(number, record) for number, record in records], ignored)


def _json(text: str) -> Iterator[tuple[int, sheets.Record]]:
    """A list of tickets, an object that holds one under `tickets`, one ticket, or a ticket on each line."""
    values: list[object] = []
    for value in sheets.json_values(text):
        value = value.get("tickets", value) if isinstance(value, dict) else value
        values += value if isinstance(value, list) else [value]
    for number, value in enumerate(values, 1):
        if not isinstance(value, dict):
            raise BadInput("transfer.not_a_ticket", row=number)
        yield number, value


def _row(number: int, record: Mapping[str, object]) -> TicketRow:
    cells: dict[str, list[str]] = {}
    for heading, value in record.items():
        if not (name := _FIELDS.get(sheets.folded(heading))):
            continue
        parts = value if isinstance(value, list) else [value]
        if any(isinstance(part, dict | list) for part in parts):
            raise BadInput("transfer.nested", row=number, name=heading)
        texts = [text for part in parts if part is not None and (text := without_colours(str(part)).strip())]
        if name not in _FREE_TEXT:
            texts = [text for text in texts if text.lower() not in _NOTHING]
        if not isinstance(value, list):
            texts = [line for text in texts for line in text.splitlines()]
        if texts and cells.setdefault(name, texts) != texts:
            raise BadInput("transfer.repeated_column", name=heading)
    return TicketRow(number, cells)
