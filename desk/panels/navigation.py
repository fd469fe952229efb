"""The controls that lead to the panels, between the views of one, and through the pages of a list."""

from collections.abc import Iterable

from msgspec import Struct

from dawnpost.core.documents import Button, Choice, Menu
from dawnpost.templates.texts import Texts

PANELS = ("today", "tickets", "candidates", "jobs", "memory", "health")


def to(t: Texts, panel: str, *args: str) -> Button:
    return Button(t.plain(f"dashboard.to.{panel}"), panel, args)


def to_panels(t: Texts) -> list[Button]:
    return [to(t, panel) for panel in PANELS]


def home(t: Texts) -> Button:
    return to(t, "dashboard")


def settings(t: Texts) -> Button:
    return Button(t.plain("configure.button"), "settings")


def edit(t: Texts, family: str, name: str) -> Button:
    """Opens the form of an entry of the settings, or of a member's own."""
    return Button(t.plain("configure.do.edit"), "settings.edit", (family, name))


def views(t: Texts, topic: str, names: Iterable[str], shown: str, action: str, *args: str) -> Menu:
    """A menu that switches between views. Four buttons would not fit one line of a phone."""
    labels = {name: t.plain("tickets.show_view", view=t(f"{topic}.{name}")) for name in names}
    choices = tuple(Choice(label, name, name == shown) for name, label in labels.items())
    return Menu(labels[shown], action, args, choices)


class Page(Struct, frozen=True):
    """One page of a list, small enough for one message.

    Ask the store for `size + 1` items from `offset`: the extra one tells whether there is a next page.
    """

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
