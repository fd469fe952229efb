"""Reading a text file however it was saved, with a limit on its size."""

import unicodedata
from pathlib import Path

from dawnpost.core.errors import Refused
from dawnpost.core.text import decode_text

SIZE_LIMIT = 2 << 20


def read_text(path: Path, shown_as: str) -> str:
    """With `\\n` for every line ending. Errors call the file `shown_as`."""
    try:
        if not path.is_file():  # A pipe or a device would never end.
            raise Refused("tools.no_file", path=shown_as)
        with path.open("rb") as file:
            data = file.read(SIZE_LIMIT + 1)
    except OSError:
        raise Refused("tools.unreadable", path=shown_as) from None
    if len(data) > SIZE_LIMIT:
        raise Refused("tools.too_big", path=shown_as, megabytes=SIZE_LIMIT >> 20)
    text = decode_text(data).rstrip("\0\x1a")
    if "\0" in text:
        raise Refused("tools.not_text", path=shown_as)
    return unicodedata.normalize("NFC", text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n"))
