"""An entry of `[[sources]]`."""

from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from dawnpost.core.people import DESK
from dawnpost.core.settings.entries import Entry, Id

_COURSEWORK = ("canvas", "moodle")


def shown_name(name: str) -> str:
    """A source's name as people see it. One whose namesake is hidden from its user is stored as `name|2`."""
    return name.partition("|")[0]


class Source(Entry, kw_only=True):
    priority: Annotated[int, Meta(ge=-1000, le=1000)] = 0
    timeout_seconds: Annotated[float, Meta(gt=0, le=300)] = 25
    stale_after_hours: Annotated[float, Meta(gt=0, le=24 * 366)] = 24
    private_to: Id | None = None
    owner: Id | None = None
    """Whose coursework it is; or whose calendar, when others see it too."""

    @property
    def audience(self) -> int:
        return self.private_to or DESK

    @property
    def label(self) -> str:
        return shown_name(self.name)

    def kept_private(self, first_owner: int | None) -> "Source":
        """Coursework is private to its owner, unless it says that it is shared."""
        if self.private_to or self.kind not in _COURSEWORK:
            return self
        owner = self.owner or first_owner
        return replace(self, owner=owner, private_to=None if self.options.shared else owner)


class AddedSource(Source, kw_only=True):
    """One that a user added, not the host in the settings file. It may only reach the public internet."""

    added_by: Id
