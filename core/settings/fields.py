"""Derives the fields of a form from an options record, and decides which of them must stay in the settings file."""

import re
from functools import cache
from typing import Any, Literal

import msgspec
from msgspec import Meta, Struct, inspect

from dawnpost.core.secrets import Secret
from dawnpost.core.settings.entries import LARGEST_ID

FileOnly = Meta(extra={"file_only": True})
"""Marks an option that only the settings file may give: `Annotated[str, FileOnly]`."""

Input = Literal[
    "text", "lines", "number", "switch", "choice", "user", "users", "people", "channel", "channels", "when", "audience"
]
PICKED = ("user", "users", "people", "channel", "channels")

_OF_THE_HOST = re.compile(
    r"(?:^|_)(?:commands?|cmd|arg[sv]?|arguments|script|program|exec\w*|bin|binary|shell|run|hook|module|plugin|env|cwd"
    r"|dirs?|directory|folders?|root|glob|socket|device|proxy|sql|dsn|db|database)(?:_|$)"
    r"|(?:path|(?<!pro)file|filename|^code)s?$"
)
_ADDRESS = re.compile(r"(?:url|uri|address|endpoint|host|hostname|server|domain|site|webhook)s?$")
_SECRET = re.compile(r"(?:token|secret|password|passwd|apikey|(?:^|_)key)$")


class Spec(Struct, frozen=True):
    """One key of a table, as a form asks for it."""

    key: str
    input: Input | None
    """None for what stays in the file: a command, a path, or a value that no field can hold."""
    required: bool = False
    default: Any = None
    choices: tuple[Any, ...] = ()
    secret: bool = False
    address: bool = False
    title: str = ""
    description: str = ""


@cache
def specs_of(record: type[Struct]) -> tuple[Spec, ...]:
    info = inspect.type_info(record)
    assert isinstance(info, inspect.StructType)
    return tuple(map(_spec, info.fields))


def _spec(field: inspect.Field) -> Spec:
    key, kind, said = field.encode_name, field.type, dict[str, Any]()
    while True:
        if isinstance(kind, inspect.Metadata):
            said |= (kind.extra or {}) | (kind.extra_json_schema or {})
            kind = kind.type
        elif isinstance(kind, inspect.UnionType) and kind.includes_none and len(kind.types) == 2:
            kind = next(each for each in kind.types if not isinstance(each, inspect.NoneType))
        else:
            break
    asked = _input(key, kind)
    is_text = asked in ("text", "lines")
    if said.get("file_only") or (is_text and _OF_THE_HOST.search(key.lower())):
        asked = None
    return Spec(
        key,
        asked,
        field.required,
        _default(field),
        kind.values if isinstance(kind, inspect.LiteralType) else (),
        secret=getattr(kind, "cls", None) is Secret or (is_text and bool(_SECRET.search(key.lower()))),
        address=is_text and bool(_ADDRESS.search(key.lower())),
        title=said.get("title", ""),
        description=said.get("description", ""),
    )


def _default(field: inspect.Field) -> Any:
    if field.default_factory is not msgspec.NODEFAULT:
        return field.default_factory()
    return None if field.default is msgspec.NODEFAULT else field.default


def _input(key: str, kind: inspect.Type) -> Input | None:
    match kind:
        case inspect.BoolType():
            return "switch"
        case inspect.LiteralType():
            return "choice"
        case inspect.IntType() if kind.le == LARGEST_ID:
            return "channel" if key.endswith("channel") else "user"
        case inspect.IntType() | inspect.FloatType():
            return "number"
        case inspect.StrType() | inspect.DateType() | inspect.TimeType():
            return "text"
        case inspect.CustomType() if kind.cls is Secret:
            return "text"
        case inspect.CollectionType():
            each = _input(key.removesuffix("s"), kind.item_type)
            if each == "user":
                return "people" if key in ("members", "notify") else "users"
            return "channels" if each == "channel" else "lines" if each in ("text", "number", "choice") else None
    return None


def could_reach_the_host(text: str) -> bool:
    """Whether a text could be taken for a path, a program's option, a shell's line or a machine nearby."""
    if re.fullmatch(r"(?i)https?://[\w.:@~%/?=&+,#!*()\[\]-]+", text):
        return bool(re.search(r"\.\./|[()]|&\W", text))
    if re.match(r"(?i)localhost\b|\d+(?:\.\d+){3}\b|\[?[0-9a-f]*::", text):
        return True
    return bool(re.search(r"(?i)^[/~.-]|^[a-z]:|^file:|://|\.\.|[\\;|&$`<>\n]", text))
