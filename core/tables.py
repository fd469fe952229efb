"""Turns a table of the settings into a typed record, with errors that name the key and the remedy."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin

import msgspec
from msgspec.structs import astuple

from dawnpost.core.errors import BadInput, Problem
from dawnpost.core.secrets import Secret


class Options(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    """The base of every table. A `Path` is relative to the settings file; a `Secret` is never shown.

    Check what types cannot say in `__post_init__`, and raise `BadInput`.
    """


T = TypeVar("T", bound=Options)

_TOP_LEVEL = (
    "timezone",
    "language",
    "data_dir",
    "plugin_dir",
    "refresh_minutes",
    "keep_days",
    "backups_kept",
    "ping_url",
)


def nearest(word: str, choices: Iterable[str]) -> str:
    """The choice that a word is a slip or a part of; empty when none is near."""
    word, known = word.lower(), {choice.lower(): choice for choice in choices}
    partial = (each for each in known if word in re.split(r"[\W_]", each) or each in re.split(r"[\W_]", word))
    return next((known[each] for each in (*get_close_matches(word, known, n=1, cutoff=0.72), *partial)), "")


def _read_inner(value: object, kind: type[Options], key: str, where: str, base: Path) -> object:
    """A table or a list of tables inside another is read on its own, so that its errors name it."""
    wanted = next(each.__annotations__[key] for each in kind.__mro__ if key in getattr(each, "__annotations__", {}))
    inner = next(
        (each for each in (wanted, *get_args(wanted)) if isinstance(each, type) and issubclass(each, Options)), None
    )
    name = f"{where.split(']')[0].strip('[')}.{key}" if where.startswith("[") else key
    if inner is None:
        return value
    if get_origin(wanted) is not tuple:
        return read_table(value, inner, where=f"[{name}]", base=base)
    if not isinstance(value, list):
        raise BadInput("settings.not_a_list", name=name)
    return tuple(
        read_table(each, inner, where=f"[[{name}]] #{number}", base=base) for number, each in enumerate(value, 1)
    )


def read_table(table: object, kind: type[T], *, where: str, base: Path, siblings: Iterable[str] = ()) -> T:
    """Reads a table of the settings into a record.

    `where` names the table in errors; `siblings` are its other valid keys, which were read elsewhere.
    """
    if not isinstance(table, Mapping):
        raise BadInput("settings.not_a_table", where=where)
    for key in table:
        if key not in kind.__struct_fields__:
            if key in _TOP_LEVEL and where.startswith("["):
                raise BadInput("settings.misplaced_key", name=key, where=where)
            if (where == "[discord]" and "token" in key) or (where == "[model]" and key.endswith("key")):
                raise BadInput("settings.secret_in_file", name=key, where=where)
            known = [*kind.__struct_fields__, *siblings]
            listed = ", ".join(name for name in known if name != "options")
            raise BadInput("settings.unknown_key", name=key, where=where, nearest=nearest(key, known), known=listed)

    table = {key: _read_inner(value, kind, key, where, base) for key, value in table.items()}

    def restore(wanted: type, value: Any) -> object:
        if not isinstance(value, str):
            raise TypeError(f"Expected `str`, got `{type(value).__name__}`")
        if wanted is Secret:
            return Secret(value.strip())
        if "\0" in value or "${" in value:
            raise ValueError("Expected a path, with a variable only as ${NAME}")
        return base / os.path.expanduser(value.strip())  # noqa: PTH111 (it leaves an unknown ~user as it is)

    try:
        return msgspec.convert(table, kind, strict=False, dec_hook=restore)
    except Problem as problem:
        raise BadInput("settings.in_table", where=where, problem=problem.phrase) from None
    except msgspec.ValidationError as error:
        if missing := re.match(r"Object missing required field `(\w+)`", str(error)):
            raise BadInput("settings.missing_key", name=missing[1], where=where) from None
        detail, _, path = str(error).partition(" - at `$.")
        raise BadInput("settings.bad_value", name=path.rstrip("`"), where=where, detail=detail) from None


def secrets_of(value: object) -> Iterator[Secret]:
    """Every secret in a record, however deep."""
    if isinstance(value, Secret):
        yield value
    elif isinstance(value, Options | tuple | list | dict):
        parts = astuple(value) if isinstance(value, Options) else value.values() if isinstance(value, dict) else value
        for part in parts:
            yield from secrets_of(part)
