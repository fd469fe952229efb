"""What the entries of `[[sources]]`, `[[jobs]]` and `[[checks]]` have in common."""

import re
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from msgspec import Meta

from dawnpost.core.errors import BadInput
from dawnpost.core.people import Actor
from dawnpost.core.tables import Options

Id = Annotated[int, Meta(ge=1, le=2**63 - 1)]
Language = Literal["en", "ko"]
UsedBy = Literal["owners", "members"]
NAME_LIMIT = 40


class Entry(Options):
    name: str
    kind: str
    options: Any = None
    """The kind's own record, made from the entry's other keys."""

    def __post_init__(self) -> None:
        # A name travels in a button's custom_id, which holds 100 characters.
        if not re.fullmatch(rf"[^\s:%|][^\n:%|]{{0,{NAME_LIMIT - 1}}}", self.name):
            raise BadInput("settings.bad_name", limit=NAME_LIMIT)


def may_use(actor: Actor, viewer: int, used_by: UsedBy, private_to: int | None) -> bool:
    """Whether a workspace, server or specialist is offered. One that is not every member's serves no shared answer."""
    if private_to:
        return actor.id == viewer == private_to
    return used_by == "members" or (actor.is_owner and viewer == actor.id)


def require_distinct(names: Sequence[str], family: str) -> None:
    if repeated := [name for name in names if names.count(name) > 1]:
        raise BadInput("settings.repeated_name", name=repeated[0], family=family)
