"""Records to and from JSON, for the database and for child processes."""

from datetime import datetime, tzinfo
from typing import Any, TypeVar

import msgspec
from markupsafe import Markup

from dawnpost.core.time import When

T = TypeVar("T")


def _flatten(value: object) -> object:
    if isinstance(value, When):
        return value.iso()
    if isinstance(value, Markup):
        return str(value)
    raise TypeError(f"{type(value).__name__} cannot be stored")


def _restore(kind: type, value: Any) -> object:
    if kind is When:
        return When.from_iso(value)
    if kind is Markup:
        return Markup(value)
    raise TypeError(f"{kind.__name__} cannot be restored")


def encode(value: object) -> bytes:
    return msgspec.json.encode(value, enc_hook=_flatten)


def encode_in_zone(value: object, zone: tzinfo) -> bytes:
    """Encodes JSON for other programs: every time is in whole seconds, with the offset of `zone`."""

    def localise(part: object) -> object:
        if isinstance(part, msgspec.Struct):
            part = msgspec.structs.asdict(part)
        if isinstance(part, dict):
            return {key: localise(each) for key, each in part.items()}
        if isinstance(part, list | tuple):
            return [localise(each) for each in part]
        if isinstance(part, datetime):
            part = When(part)
        return part.iso(zone) if isinstance(part, When) else part

    return encode(localise(value))


def decode(data: bytes, kind: type[T]) -> T:
    return msgspec.json.decode(data, type=kind, dec_hook=_restore)


def convert(value: object, kind: type[T]) -> T:
    """Build a record from plain values, such as a database row."""
    return msgspec.convert(value, kind, strict=False, dec_hook=_restore)
