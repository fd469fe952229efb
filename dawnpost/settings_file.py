"""Finds and reads the settings file and the `.env` beside it."""

import os
import re
import sys
import time
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from io import StringIO
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from dotenv.parser import parse_stream
from tzlocal import get_localzone_name

from dawnpost.core.errors import BadInput
from dawnpost.core.secrets import Secret
from dawnpost.core.text import decode_text, without_fence
from dawnpost.core.time import system_clock
from dawnpost.core.zones import zones_named

FILE_NAME = "dawnpost.toml"
SIZE_LIMIT = 1 << 20
DEPTH_LIMIT = 20


def user_folder(environ: Mapping[str, str]) -> Path:
    if sys.platform == "win32":
        return Path(environ.get("APPDATA") or Path.home()) / "dawnpost"
    return Path(environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "dawnpost"


def locate(given: Path | None, environ: Mapping[str, str] = os.environ) -> Path:
    """Where the settings are, or would be."""
    if named := given or environ.get("DAWNPOST_CONFIG"):
        return Path(named).expanduser().absolute()
    here = Path(FILE_NAME).absolute()
    return here if here.exists() else user_folder(environ) / FILE_NAME


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(SIZE_LIMIT + 1)
    except FileNotFoundError:
        raise BadInput("settings.not_found", path=str(path)) from None
    except OSError as error:
        raise BadInput("settings.unreadable", path=str(path), reason=error.strerror) from None
    if len(data) > SIZE_LIMIT:
        raise BadInput("settings.too_large", path=str(path))
    return data


def read_text(path: Path) -> str:
    return as_text(read_bytes(path))


def as_text(data: bytes) -> str:
    text = without_fence(re.sub(r"\r\n?", "\n", decode_text(data)).rstrip("\x1a"))
    # Text copied from a page or a chat has no-break spaces for spaces.
    return re.sub("[\xa0\u202f]", " ", text)


def as_toml_text(data: bytes) -> str:
    # Inside a value these may be meant, but not in the indentation or around the equals sign.
    return re.sub(r"(?m)^[^\"'\n]*", lambda lead: re.sub("[\u3000\u200b]", " ", lead[0]), as_text(data))


def read_toml(path: Path) -> dict[str, Any]:
    return parse_toml(as_toml_text(read_bytes(path)), path)


def parse_toml(text: str, path: Path) -> dict[str, Any]:
    try:
        table = tomllib.loads(text)
    except RecursionError:
        raise BadInput("settings.too_deep", path=str(path)) from None
    except ValueError as error:
        # The line itself is not quoted, since it may hold a token.
        number = re.search(r"line (\d+)", str(error))
        line = text.split("\n")[int(number[1]) - 1] if number else ""
        hint = "quotes" if re.search("[“”‘’]", line) else "backslash" if "\\" in line else "syntax"
        raise BadInput(f"settings.bad_toml.{hint}", path=str(path), detail=str(error)) from None
    level: list[Any] = [table]
    for _ in range(DEPTH_LIMIT):
        groups = (each.values() if isinstance(each, dict) else each for each in level)
        level = [inner for group in groups for inner in group if isinstance(inner, dict | list)]
    if level:
        raise BadInput("settings.too_deep", path=str(path))
    return table


def read_environment(path: Path, environ: Mapping[str, str]) -> dict[str, str]:
    """The process's variables together with those of the `.env` beside the settings at `path`.

    The process's own win.
    """
    file = path.with_name(".env")
    if not file.is_file():
        return dict(environ)
    return {name: value for name, value in (*_read_variables(file), *environ.items()) if value}


def _read_variables(file: Path) -> Iterator[tuple[str, str]]:
    """Parse a `.env` file.

    python-dotenv alone would skip a line that it cannot read, and take curly quotes for part of a value.
    """
    text = re.sub("[\u200b\ufeff]", "", read_text(file))
    text = re.sub(r"(?m)^([^=\n]+=[^\S\n]*)[“‘]([^'\n]*)[”’]", r"\1'\2'", text)
    for line in parse_stream(StringIO(text)):
        if line.error or not re.fullmatch(r"[\w.-]+" if line.value is not None else r"\w*", line.key or ""):
            written = line.original.string
            number = line.original.line + written[: len(written) - len(written.lstrip())].count("\n")
            raise BadInput("settings.bad_env_line", path=str(file), line=number)
        if line.key and line.value:
            yield line.key, line.value


def read_token(text: str) -> Secret | None:
    """A bot's token, also as it is pasted: with spaces or quotes around it, or after `Bot `."""
    return Secret(text.strip().strip("\"'").removeprefix("Bot ").strip()) or None


def local_zone() -> str:
    """This machine's zone, or "" when no known name agrees with its clock. `TZ=KST-9` is known by its abbreviation."""
    names, now = [time.tzname[0]], system_clock()
    with suppress(LookupError, ValueError, OSError):
        names.insert(0, get_localzone_name() or "")
    zones = (ZoneInfo(key) for name in names for key in zones_named(name))
    return next((zone.key for zone in zones if now.astimezone(zone).utcoffset() == now.astimezone().utcoffset()), "")
