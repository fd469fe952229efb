"""Reading and writing the files that a command is given."""

from collections.abc import Callable
from pathlib import Path

import click

from dawnpost.core.documents import File
from dawnpost.core.errors import BadInput, Refused
from dawnpost.state.disk import replacing

FORCE = click.option("--force", is_flag=True, help="Overwrite FILE, whatever it holds.")
TO_READ = click.Path(path_type=Path, allow_dash=True, readable=False)
"""`read_file` words what is wrong with it, in the desk's language."""


def read_file(path: Path, limit: int) -> File:
    """At most one byte past `limit`, by which the caller knows that it is too large. `-` is standard input."""
    try:
        with click.open_file(path, "rb") as file:
            return File("<stdin>" if path == Path("-") else path.name, file.read(limit + 1))
    except OSError as error:
        raise BadInput("cli.unreadable", path=str(path), reason=error.strerror) from None


def write_file(path: Path, content: bytes, *, force: bool, replaces: Callable[[Path], bool] | None = None) -> None:
    """Whole or not at all, and for this user's eyes alone.

    A file that holds something else is overwritten only with `force`, or if `replaces` knows it for an earlier output.
    """
    try:
        if path.exists() and not path.is_file():  # A pipe or a device.
            path.write_bytes(content)
            return
        in_the_way = path.exists() and read_file(path, len(content)).content not in (b"", content)
        if in_the_way and not (force or (replaces and replaces(path))):
            raise Refused("transfer.in_the_way", path=str(path))
        with replacing(path.resolve()) as draft:
            draft.write_bytes(content)
    except OSError as error:
        raise Refused("cli.unwritable", path=str(path), reason=error.strerror) from None
