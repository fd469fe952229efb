"""The `[alerts]` table, and the two keys by which a watch or a webhook says whom its alerts reach."""

from typing import Annotated

from msgspec import Meta

from dawnpost.core.errors import BadInput
from dawnpost.core.settings.entries import Id
from dawnpost.core.tables import Options

ON_CALL = "on-call"

Notify = tuple[Id | str, ...]
"""User ids, role ids and `ON_CALL`, in the order of the line."""
Minutes = Annotated[int, Meta(ge=0, le=7 * 24 * 60)]


def read_notify(notify: Notify) -> Notify:
    """The entries in their one spelling. An id may be written as a string."""

    def read(entry: int | str) -> int | str:
        text = str(entry).strip().lower()
        if text.isascii() and text.isdecimal() and len(text) < 20 and 0 < int(text) < 2**63:
            return int(text)
        if text in (ON_CALL, "oncall", "on_call", "on call"):
            return ON_CALL
        raise BadInput("alerts.bad_notify", entry=text[:50])

    return tuple(dict.fromkeys(map(read, notify)))


class Alerts(Options):
    notify: Notify = ()
    """The owners unless given."""
    escalate_minutes: Minutes = 15
    """0 is never."""
    calendar: str = ""
    """The source that says who is on call. Any shared calendar unless given."""

    def __post_init__(self) -> None:
        self.notify = read_notify(self.notify)
