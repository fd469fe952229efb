"""Checks the settings' `[templates]` table. Only the briefing's and Today's keys last from release to release."""

from collections.abc import Mapping
from datetime import UTC
from functools import cache
from typing import Any

from jinja2 import TemplateSyntaxError

from dawnpost.core.errors import BadInput, Phrase
from dawnpost.core.tables import nearest
from dawnpost.core.time import system_clock
from dawnpost.templates.texts import Texts, all_templates, flatten

_WHERE = "[templates]"
_REFUSED_IF_UNKNOWN = ("briefing.", "today.", "time.")
"""No release drops a key of the first two, so an unknown one is a slip. Date formats cannot be overridden."""


def read(table: Mapping[str, Any]) -> dict[str, str]:
    """The overrides by key. One whose key may have gone with an upgrade is let through, for `warning` to name."""
    overrides = flatten(table)
    for key, source in overrides.items():
        if key not in _keys() and (key.startswith(_REFUSED_IF_UNKNOWN) or "." not in key):
            raise BadInput("settings.unknown_key", name=key, where=_WHERE, nearest=_nearest(key))
        if not isinstance(source, str):
            raise BadInput("settings.bad_value", name=key, where=_WHERE, detail="Expected `str`")
        if key in _keys():
            _require_valid(key, source)
    return overrides


def warning(overrides: Mapping[str, str]) -> Phrase | None:
    """Names the overrides that have no effect, because there is no such key."""
    names = [key for key in overrides if key not in _keys()]
    return Phrase.of("settings.unused_templates", names=names, nearest=_nearest(names[0])) if names else None


def _require_valid(key: str, source: str) -> None:
    try:
        Texts("en", UTC, system_clock).environment.from_string(source)
    except TemplateSyntaxError as error:
        raise BadInput("settings.bad_value", name=key, where=_WHERE, detail=error.message) from None


@cache
def _keys() -> frozenset[str]:
    return frozenset(key for key in all_templates("en") if not key.startswith("time."))


@cache
def _nearest(key: str) -> str:
    return nearest(key, sorted(_keys()))
