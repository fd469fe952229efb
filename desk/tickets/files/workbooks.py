"""Excel workbooks (.xlsx), read and written as rows of text."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence

from python_calamine import CalamineError, CalamineWorkbook
from xlsxwriter import Workbook

from dawnpost.core.errors import BadInput, Refused

UNPACKED_LIMIT = 100 << 20
CELLS_LIMIT = 2_000_000
TEXT_LIMIT = 32_767
"""Excel's, for one cell."""

_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Za-z]{1,7})(\d{1,10})["'][^<>]*(?<!/)>""")


def read(data: bytes) -> Iterator[tuple[str, list[list[str]]]]:
    """Each sheet that holds anything, by its name, from its first row on."""
    try:
        _require_small(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for name in book.sheet_names:
            if rows := book.get_sheet_by_name(name).to_python(skip_empty_area=False):
                yield name, [[_text(cell) for cell in row] for row in rows]
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError):
        raise BadInput("transfer.workbook") from None


def _require_small(data: bytes) -> None:
    """Refuse a workbook that is too large to read.

    A sheet is read as a full grid, so one stray cell far from the rest could take all the memory.
    """
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise BadInput("transfer.workbook")
        if sum(each.file_size for each in archive.infolist()) > UNPACKED_LIMIT:
            raise BadInput("transfer.big_workbook")
        for name in archive.namelist():
            width = height = 0
            for cell in _FILLED_CELL.finditer(archive.read(name)):
                column = sum((letter & 31) * 26**place for place, letter in enumerate(reversed(cell[1])))
                width, height = max(width, column), max(height, int(cell[2]))
                if width * height > CELLS_LIMIT:
                    raise BadInput("transfer.big_workbook")


def _text(cell: object) -> str:
    """A cell's value as text. A number of more than 15 digits was rounded, and must not pass for an id."""
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell).strip()


def write(rows: Iterable[Sequence[str]]) -> bytes:
    """Write the rows as an Excel workbook. Every cell is text, so none is run as a formula or turned into a number."""
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        sheet, as_text = book.add_worksheet(), book.add_format({"num_format": "@"})
        sheet.freeze_panes(1, 0)
        for number, row in enumerate(rows):
            for place, cell in enumerate(row):
                if len(cell) >= TEXT_LIMIT:
                    raise Refused("transfer.long_cell", row=number + 1, limit=TEXT_LIMIT)
                # XlsxWriter takes a text between <r> and </r> for its own markup.
                sheet.write_string(number, place, f"{cell} " if cell.endswith("</r>") else cell, as_text)
    return file.getvalue()
