"""A change that the model asked for, and how far it got."""

from datetime import datetime
from typing import Any, Literal

from markupsafe import Markup
from msgspec import Struct

Status = Literal["pending", "applying", "applied", "failed", "cancelled", "undoing", "undone"]


class Proposal(Struct, frozen=True, kw_only=True):
    id: int = 0
    trace: int
    user: int
    """The only one who may confirm, cancel or undo it."""
    kind: str
    arguments: dict[str, Any]
    description: Markup
    basis: str
    """The state that the description rests on. It must be the same at the click."""
    status: Status = "pending"
    expires_at: datetime
    receipt: Markup | None = None
    undo: dict[str, Any] | None = None
    own_words: bool = False
    """The receipt holds no text but the arguments'."""
    audience: int
