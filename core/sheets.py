"""The records of a file: CSV as spreadsheets really save it and can safely open it, or JSON."""

import csv
import io
import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice

from dawnpost.core.errors import BadInput

HEADER_WITHIN = 50
_DELIMITERS = ",;\t|"
# A spreadsheet that expects another delimiter starts a cell after a semicolon, a tab or a line break, quoted or not.
_CELL_START = r"(^|[;\t\n\r])"
_FORMULA = r"""(?=['" \u00a0\u3000]*[=+\-@＝＋－＠])"""

Record = dict[str, object]
Rows = Iterator[tuple[int, list[str]]]


def folded(name: str) -> str:
    """Normalizes a heading, so that `Due date`, `due_date` and `DUE-DATE:` are one name."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def write(rows: Iterable[Sequence[str]]) -> bytes:
    """Writes CSV, with the mark by which Excel knows UTF-8, and an apostrophe before anything that could
    run as a formula.
    """
    text = io.StringIO()
    csv.writer(text).writerows([re.sub(_CELL_START + _FORMULA, r"\1'", cell) for cell in row] for row in rows)
    return text.getvalue().encode("utf-8-sig")


def _as_typed(cell: str) -> str:
    """Undoes `write`'s guard, and the `="007"` with which other programs keep text from becoming a number."""
    if match := re.fullmatch(r'="([^"]*)"', cell.strip()):
        return match[1]
    return re.sub(f"{_CELL_START}'{_FORMULA}", r"\1", cell).strip()


def _rows(text: str, delimiter: str) -> Rows:
    """The rows of a CSV text, numbered as a spreadsheet shows them."""
    # A space after a closing quote is harmless, but a quote that never closes would swallow the rows below it.
    reader = csv.reader(io.StringIO(text + "\n\0", newline=""), delimiter=delimiter, skipinitialspace=True)
    number = 0
    try:
        for number, row in enumerate(reader, 1):
            if row == ["\0"]:
                return
            if row and row[-1].endswith("\0"):
                raise BadInput("transfer.open_quote", row=number)
            yield number, row
    except csv.Error:
        raise BadInput("transfer.open_quote", row=number + 1) from None


def find_header(rows: Rows, columns: Mapping[str, str], key: str) -> tuple[int, int]:
    """Finds the header, which may have titles above it.

    Returns how many known columns the best row names, `key` among them, and that row's number.
    """
    best = (0, 0)
    with suppress(BadInput):
        for number, row in islice(rows, HEADER_WITHIN):
            known = {columns.get(folded(cell)) for cell in row} - {None}
            if key in known and len(known) > best[0]:
                best = (len(known), number)
    return best


def read(text: str, columns: Mapping[str, str], key: str, *, repeats: bool = False) -> Iterator[tuple[int, Record]]:
    """The `records` of a CSV text. `columns` maps folded headings to fields, which only `repeats` lets come twice."""
    text = text.replace("\0", "").rstrip("\x1a")
    headers = {each: find_header(_rows(text, each), columns, key) for each in _DELIMITERS}
    delimiter = max(headers, key=lambda each: headers[each][0])
    known, first = headers[delimiter]
    if not known:
        raise BadInput("transfer.no_header")
    rows = ((number, list(map(_as_typed, row))) for number, row in islice(_rows(text, delimiter), first - 1, None))
    for number, record in records(rows, delimiter):
        for name, value in record.items():
            if isinstance(value, list) and not repeats and folded(name) in columns:
                raise BadInput("transfer.repeated_column", name=name)
        yield number, record


def records(rows: Rows, delimiter: str = "") -> Iterator[tuple[int, Record]]:
    """Each row that holds anything, by the headings of the first. A heading that is repeated gets a list."""
    _, names = next(rows)
    for number, cells in rows:
        if any(cells[len(names) :]):
            raise BadInput("transfer.too_many_cells", row=number, delimiter=delimiter)
        if any(cells) and cells[: len(names)] != names:
            under: dict[str, list[str]] = {}
            for place, (name, cell) in enumerate(zip(names, cells, strict=False), 1):
                under.setdefault(name or f"#{place}", []).append(cell)
            yield number, {name: list(filter(None, each)) if each[1:] else each[0] for name, each in under.items()}


def json_values(text: str) -> Iterator[object]:
    """Reads JSON: one value, or one on each line."""
    decoder, position = json.JSONDecoder(strict=False), 0
    while start := re.compile(r"[^\s\x1a\0]").search(text, position):
        try:
            value, position = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError) as error:
            raise BadInput("transfer.bad_json", line=getattr(error, "lineno", 1)) from None
        yield value
