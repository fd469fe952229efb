"""What the commands share: the common options, opening the desk, printing, and exit statuses."""

import asyncio
import functools
import logging
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import click
from msgspec import Struct

from dawnpost import settings as settings_loader
from dawnpost import settings_file
from dawnpost.core import codec
from dawnpost.core.documents import Document, File
from dawnpost.core.errors import BadInput, Problem, Refused
from dawnpost.core.settings import Settings
from dawnpost.core.time import Clock, system_clock, usable
from dawnpost.desk import people
from dawnpost.logs import logs_held, start_logging
from dawnpost.state import people as people_rows
from dawnpost.state.disk import replacing
from dawnpost.templates.texts import Texts
from dawnpost.wiring import open_desk

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")
as_option = click.option(
    "--as",
    "user",
    type=click.IntRange(1),
    metavar="USER_ID",
    help="Act as this user, not as an owner.",
    callback=lambda context, _, user: user or context.find_root().params["user"],
)
"""It may also stand before the command."""


class Output(Struct, frozen=True):
    """A command's result. `data` is printed with `--json`, and otherwise what `document` makes."""

    data: object
    document: Callable[[], Document]
    status: int = 0


def settings_path() -> Path:
    return settings_file.locate(click.get_current_context().find_root().params["config"])


def load_settings(log_level: int = logging.ERROR) -> Settings:
    with logs_held():
        settings = settings_loader.load(settings_path())
        start_logging(settings.secrets, log_level)
    return settings


@contextmanager
def worded_errors(*, as_json: bool = False) -> Iterator[None]:
    """Print a problem on standard error and exit: 2 for a wrong call or wrong settings, else 1."""
    try:
        try:
            yield
        except ExceptionGroup as group:  # From tasks that ran side by side, such as the reads of sources.
            raise next((each for each in group.exceptions if isinstance(each, Problem)), group) from None
    except Problem as problem:
        texts = Texts(settings_loader.language_of(settings_path()), UTC, system_clock)
        raise SystemExit(report(texts, problem, as_json)) from None


def report(texts: Texts, problem: Problem, as_json: bool) -> int:
    """Print a problem and return the exit status for it."""
    message = texts.plain_phrase(problem.phrase)
    click.echo(message, err=True)
    if as_json:
        click.echo(codec.encode({"error": message}))
    return 2 if isinstance(problem, BadInput) else 1


def _clock(at: str | None, zone: ZoneInfo) -> Clock:
    if at is None:
        return system_clock
    try:
        moment = usable(datetime.fromisoformat(at.strip()))
    except ValueError:
        raise BadInput("cli.bad_time", text=at) from None
    fixed = moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC)
    return lambda: fixed


def on_desk(action: Callable[..., Awaitable[Output]]) -> Callable[..., None]:
    """Makes `async def action(desk, actor, **parameters) -> Output` the body of a click command."""

    async def run(as_json: bool, at: str | None, user: int | None, parameters: dict[str, Any]) -> int:
        settings = load_settings()
        async with open_desk(settings, _clock(at, settings.zone)) as desk:
            try:
                actor = await people.admit_by_id(desk, user) if user else people.operator(desk)
                output = await action(desk, actor, **parameters)
            except Problem as problem:
                return report(desk.texts, problem, as_json)
            if as_json:
                click.echo(codec.encode_in_zone(output.data, desk.zone))
            elif text := output.document().as_text(await people_rows.names(desk.db.read)):
                click.echo(text)
            return output.status

    @json_option
    @click.option("--at", metavar="TIME", help="Run as of this moment (ISO 8601).")
    @as_option
    @functools.wraps(action)
    def command(as_json: bool, at: str | None, user: int | None, **parameters: Any) -> None:
        with worded_errors(as_json=as_json):
            raise SystemExit(asyncio.run(run(as_json, at, user, parameters)))

    return command


class _Number(click.ParamType[int]):
    """An id, also as it is shown: `#14`."""

    name = "id"

    def convert(self, value: object, param: click.Parameter | None, ctx: click.Context | None) -> int:
        text = str(value).strip().removeprefix("#")
        if not text.isdecimal() or len(text) > 19:
            self.fail(f"{value!r} is not a number such as 14.", param, ctx)
        return int(text)


NUMBER = _Number()


# Reading and writing the files that a command is given.


FORCE = click.option("--force", is_flag=True, help="Overwrite FILE, whatever it holds.")
TO_READ = click.Path(path_type=Path, allow_dash=True, readable=False)
"""`read_file` words what is wrong with it, in the desk's language."""


def read_file(path: Path, limit: int) -> File:
    """Read a file, or standard input for `-`.

    It stops one byte past `limit`, so the caller can tell that it is too large.
    """
    try:
        with click.open_file(path, "rb") as file:
            return File("<stdin>" if path == Path("-") else path.name, file.read(limit + 1))
    except OSError as error:
        raise BadInput("cli.unreadable", path=str(path), reason=error.strerror) from None


def write_file(path: Path, content: bytes, *, force: bool, replaces: Callable[[Path], bool] | None = None) -> None:
    """Write a file atomically, readable by this user alone.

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
