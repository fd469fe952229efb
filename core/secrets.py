"""A setting that must never be shown: a token, or a source's URL."""

from collections.abc import Iterable

CREDENTIAL_NAME = "(?i)token|key|secret|auth|pass|url|dsn"
"""Found in the name of a variable whose value is to be masked."""

SHORTEST = 8
"""A shorter value would be found by chance in ordinary text."""


class Secret:
    """A secret value. It prints as stars; only `reveal` gives the value."""

    __slots__ = ("_value",)

    def __init__(self, value: str) -> None:
        self._value = value

    def reveal(self) -> str:
        return self._value

    def __bool__(self) -> bool:
        return bool(self._value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Secret) and self._value == other._value

    def __hash__(self) -> int:
        return hash(self._value)

    def __repr__(self) -> str:
        return "***"


def redact(text: str, secrets: Iterable[Secret], mask: str = "***") -> str:
    for value in sorted((secret.reveal() for secret in secrets), key=len, reverse=True):
        if len(value) >= SHORTEST:
            text = text.replace(value, mask)
    return text
