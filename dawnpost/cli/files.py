"""Reading and writing the files that a command is given."""

from pathlib import Path

import click

from dawnpost.core.documents import File
from dawnpost.core.errors import BadInput, Refused

TO_READ = click.Path(path_type=Path, allow_dash=True, readable=False)
"""`read_file` words what is wrong with it, in the desk's language."""


def read_file(path: Path, limit: int) -> File:
    """At most one byte past `limit`, by which the caller knows that it is too large. `-` is standard input."""
    try:
        with click.open_file(path, "rb") as file:
            return File("<stdin>" if path == Path("-") else path.name, file.read(limit + 1))
    except OSError as error:
        raise BadInput("cli.unreadable", path=str(path), reason=error.strerror) from None


def write_file(path: Path, content: bytes) -> None:
    try:
        path.write_bytes(content)
    except OSError as error:
        raise Refused("cli.unwritable", path=str(path), reason=error.strerror) from None
