"""A check as a ticket carries it, the typed values that it may be given, and its result."""

import re
from collections.abc import Collection, Iterable, Mapping
from datetime import datetime
from typing import Literal

from msgspec import Struct

from dawnpost.core import markup
from dawnpost.core.errors import BadInput, Phrase

Outcome = Literal["passed", "pending", "failed"]
Scope = Literal["local", "external"]

CHECKS_LIMIT = 8
VALUE_LIMIT = 200

_PATH_PART = r"(?!\.+(?:/|\Z))[\w.~+,() -]+"
_BRANCH_PART = r"\w(?:[\w+-]|\.(?=\w))*"
PARAMETERS = {
    "path": rf"{_PATH_PART}(?:/{_PATH_PART})*/?",
    "branch": rf"{_BRANCH_PART}(?:/{_BRANCH_PART})*",
    "text": r".+",
}
"""A parameter is named for its type. No path climbs or names a host, and no branch reads as an option or a refspec."""

_ASSIGNMENT = re.compile(rf"\s+({'|'.join(PARAMETERS)})=")
_PLACEHOLDER = re.compile(rf"\{{({'|'.join(PARAMETERS)})\}}")


class Attached(Struct, frozen=True):
    """A check of the settings, by name, with one ticket's values."""

    name: str
    values: dict[str, str] = {}

    @classmethod
    def parse(cls, typed: str) -> "Attached":
        """Reads text such as `site path=posts/day-3 text=Day 3`. A value runs to the next parameter, without quotes."""
        name, *pairs = _ASSIGNMENT.split(markup.one_line(typed))
        return cls(name, {key: _unquoted(value) for key, value in zip(pairs[::2], pairs[1::2], strict=True)})

    @property
    def typed(self) -> str:
        """The check as text that `parse` reads back."""
        values = {key: value if _unquoted(value) == value else f'"{value}"' for key, value in self.values.items()}
        return " ".join([self.name, *(f"{key}={value}" for key, value in values.items())])


class CheckResult(Struct, frozen=True, kw_only=True):
    check: Attached
    scope: Scope
    outcome: Outcome
    why: Phrase
    output: str = ""
    """The end of what a command printed, without secrets."""
    commit: str = ""
    at: datetime

    @property
    def passed(self) -> bool:
        return self.outcome == "passed"


def _unquoted(value: str) -> str:
    value = value.strip()
    return value[1:-1] if len(value) > 1 and value[0] + value[-1] in ('""', "''", "“”") else value


def placeholders(*patterns: str) -> list[str]:
    """The parameters that settings such as `https://example.org/{path}` leave to each ticket."""
    return list(dict.fromkeys(name for pattern in patterns for name in _PLACEHOLDER.findall(pattern)))


def fill(pattern: str, values: Mapping[str, str]) -> str:
    return _PLACEHOLDER.sub(lambda match: values.get(match[1], match[0]), pattern)


def checked_values(check: Attached, wanted: Collection[str], *, complete: bool) -> dict[str, str]:
    """Validates a ticket's values for a check.

    Unless `complete`, a value may be missing or empty: it is often not known yet when a ticket is opened.
    """
    values = {
        name: text.removeprefix("/") if name == "path" else text for name, text in check.values.items() if text.strip()
    }
    for name, value in values.items():
        if name not in wanted:
            raise BadInput("checks.unwanted_value", check=check.name, name=name, wanted=", ".join(wanted))
        if len(value) > VALUE_LIMIT or not re.fullmatch(PARAMETERS[name], value):
            raise BadInput(f"checks.bad_{name}", value=markup.shorten(value, 60), limit=VALUE_LIMIT)
    if complete and any(name not in values for name in wanted):
        # The whole line, since attaching a check again replaces the values that it had.
        whole = Attached(check.name, {name: values.get(name, "…") for name in wanted})
        raise BadInput("checks.missing_value", check=whole.typed)
    return values


def clean_commit(typed: str) -> str:
    """Reads a commit hash, also from a link. A name such as `HEAD` is refused, since what it points to can change."""
    text = typed.strip().lower()
    match = re.fullmatch(r"(?:https?://\S+/commits?/)?([0-9a-f]{7,64})", text)
    if text and not match:
        raise BadInput("checks.bad_commit", value=markup.shorten(markup.one_line(typed), 60))
    return match[1] if match else ""


def all_passed(results: Iterable[CheckResult]) -> bool:
    return all(result.passed for result in results)
