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

    def buttons(self, t: Texts, fetched: int, action: str, *args: str | int) -> list[Button]:
        if self.number == 0 and fetched <= self.size:
            return []
        return [
            Button(t.plain("common.previous"), action, (*args, max(self.number - 1, 0)), disabled=self.number == 0),
            Button(t.plain("common.next"), action, (*args, self.number + 1), disabled=fetched <= self.size),
        ]
