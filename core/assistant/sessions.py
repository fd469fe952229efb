"""A conversation and its events, in a format that belongs to no model's provider."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

Role = Literal["user", "assistant", "receipt"]
"""A receipt is written by code, and says what was really done."""

NOBODY = 0
"""The author of what no user of the desk wrote, and the user of a session that several share."""


class Session(Struct, frozen=True, kw_only=True):
    id: int
    place: str
    """Such as `channel:200`, `ticket:14` or `cli`."""
    user: int
    ticket: int | None = None
    started_at: datetime
    last_at: datetime
    ended_at: datetime | None = None
    audience: int


class SessionEvent(Struct, frozen=True, kw_only=True):
    id: int = 0
    session: int
    author: int = NOBODY
    name: str = ""
    """The speaker, where an id does not say it: in an imported conversation, or for a specialist."""
    role: Role
    at: datetime
    text: str
    outside: bool = False
    """It may carry outside text, or was written after reading some."""
    external_id: str | None = None
    audience: int


class Image(Struct, frozen=True):
    media_type: str
    data: str
    """In base64."""
