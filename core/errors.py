"""Errors that a person can act on. They carry a template key, so each interface can word them in any language."""

from typing import Any

from msgspec import Struct


class Phrase(Struct, frozen=True):
    """A sentence not yet worded: a template key and its values. It can be stored."""

    key: str
    values: dict[str, Any] = {}

    @classmethod
    def of(cls, key: str, /, **values: object) -> "Phrase":
        return cls(key, values)

    @classmethod
    def verbatim(cls, text: str) -> "Phrase":
        """Text with no template, such as a plugin's own message."""
        return cls("common.verbatim", {"text": text})


class Problem(Exception):
    """An error that a person can act on. The sentence behind `phrase` names the cause and the remedy."""

    def __init__(self, key: str | Phrase, /, **values: object) -> None:
        self.phrase = key if isinstance(key, Phrase) else Phrase(key, values)
        super().__init__(self.phrase.key, self.phrase.values)


class Refused(Problem):
    """The request was understood, and was not or could not be carried out. Exit status 1."""


class BadInput(Problem):
    """A wrong call or wrong settings. Exit status 2."""


class SourceError(Problem):
    """The source could not be read. Its phrase is shown to users, so it holds no URL or token."""
