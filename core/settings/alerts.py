"""The `[alerts]` table. A watch or a webhook may say otherwise of whom its own alerts reach."""

from typing import Annotated

from msgspec import Meta

from dawnpost.core.settings.entries import Id
from dawnpost.core.tables import Options

Minutes = Annotated[int, Meta(ge=0, le=7 * 24 * 60)]


class Alerts(Options):
    notify: tuple[Id, ...] = ()
    """Users and roles, in the order of the line."""
    on_call: bool = False
    """Whoever is on call comes before them."""
    escalate_minutes: Minutes = 15
    """0 is never."""
    calendar: str = ""
    """The source that says who is on call. Any shared calendar unless given."""
