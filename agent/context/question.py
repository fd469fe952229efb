"""A question as it arrives: the words, who said them and where, and what came with them."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from dawnpost.core.assistant.pack import Exchange
from dawnpost.core.people import Actor

Place = Literal["channel", "thread", "dm", "command_line", "background"]
"""In the background nobody is there to be asked, so nothing may be changed."""


class Said(Struct, frozen=True, kw_only=True):
    """A message other than the question."""

    text: str
    author: int | None = None
    """None for the bot's own."""
    name: str = ""
    at: datetime | None = None


class Attachment(Struct, frozen=True):
    name: str
    text: str


class Question(Struct, frozen=True, kw_only=True):
    actor: Actor
    viewer: int
    """Whose rows the reply may show: the actor's id, or DESK when a team reads it in a shared channel."""
    text: str
    typed: str = ""
    """The words before a secret in them was masked. They are never stored, and never sent to a model."""
    place: Place = "command_line"
    ticket: int | None = None
    """The ticket whose button or thread it came from."""
    replied_to: Said | None = None
    about: Said | None = None
    """The briefing whose "Ask about this" it came from."""
    talk: tuple[Said, ...] = ()
    """Recent messages of the channel, oldest first."""
    attachments: tuple[Attachment, ...] = ()
    history: tuple[Exchange, ...] = ()
    """The session's recent turns, oldest first. The pack keeps the last ones that fit."""
    session: int | None = None
    """The stored conversation that it continues."""
    skills: tuple[str, ...] | None = None
    """A specialist's, which are loaded in place of those that the words point to."""
