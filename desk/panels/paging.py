"""Cuts a list into pages that fit one message."""

from msgspec import Struct

from dawnpost.core.documents import Button
from dawnpost.templates.texts import Texts


class Page(Struct, frozen=True):
    """Ask the store for `size + 1` items from `offset`: the extra one tells whether there is a next page."""

    number: int
    size: int

    @property
    def offset(self) -> int:
        return self.number * self.size

    def is_gone(self, fetched: int) -> bool:
        """Whether the list has shrunk to end before this page, which would then read as an empty list."""
        return self.number > 0 and fetched <= 0

    def buttons(self, t: Texts, fetched: int, action: str, *args: str | int) -> list[Button]:
        if self.number == 0 and fetched <= self.size:
            return []
        return [
            Button(t.plain("common.previous"), action, (*args, max(self.number - 1, 0)), disabled=self.number == 0),
            Button(t.plain("common.next"), action, (*args, self.number + 1), disabled=fetched <= self.size),
        ]
