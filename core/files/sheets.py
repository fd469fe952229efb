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


def folded(name: str) -> str:
    """`Due date`, `due_date` and `DUE-DATE:` are one name."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def write(rows: Iterable[Sequence[str]]) -> bytes:
    """With the mark by which Excel knows UTF-8, and an apostrophe before whatever could be run as a formula."""
    text = io.StringIO()
    csv.writer(text).writerows([re.sub(_CELL_START + _FORMULA, r"\1'", cell) for cell in row] for row in rows)
    return text.getvalue().encode("utf-8-sig")


def _as_typed(cell: str) -> str:
    """Undoes `write`'s guard, and the `="007"` with which other programs keep text from becoming a number."""
    if match := re.fullmatch(r'="([^"]*)"', cell.strip()):
        return match[1]
    return re.sub(f"{_CELL_START}'{_FORMULA}", r"\1", cell).strip()


def _rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Numbered as a spreadsheet shows them."""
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


def _header(text: str, columns: Mapping[str, str], key: str) -> tuple[str, int, list[str]]:
    """The delimiter and the row that name the most known columns, `key` among them; titles may stand above it."""
    best: tuple[int, str, int, list[str]] | None = None
    for delimiter in _DELIMITERS:
        with suppress(BadInput):
            for number, row in islice(_rows(text, delimiter), HEADER_WITHIN):
                known = {columns.get(folded(cell)) for cell in row} - {None}
                if key in known and (best is None or len(known) > best[0]):
                    best = (len(known), delimiter, number, row)
    if best is None:
        raise BadInput("transfer.no_header")
    return best[1:]


def read(text: str, columns: Mapping[str, str], key: str) -> Iterator[tuple[int, Record]]:
    """Each row that holds anything, by its heading as it is written. `columns` maps folded headings to fields."""
    text = text.replace("\0", "").rstrip("\x1a")
    delimiter, first, header = _header(text, columns, key)
    names = [cell.strip() for cell in header]
    if repeated := next((name for name in names if folded(name) in columns and names.count(name) > 1), None):
        raise BadInput("transfer.repeated_column", name=repeated)
    for number, row in islice(_rows(text, delimiter), first, None):
        cells = list(map(_as_typed, row))
        if any(cells[len(names) :]):
            raise BadInput("transfer.too_many_cells", row=number, delimiter=delimiter)
        if any(cells) and cells[: len(names)] != names:
            yield (
                number,
                {name or f"#{place}": cell for place, (name, cell) in enumerate(zip(names, cells, strict=False), 1)},
            )


def json_values(text: str) -> Iterator[object]:
    """One value, or one on each line."""
    decoder, position = json.JSONDecoder(strict=False), 0
    while start := re.compile(r"[^\s\x1a\0]").search(text, position):
        try:
            value, position = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError) as error:
            raise BadInput("transfer.bad_json", line=getattr(error, "lineno", 1)) from None
        yield value
