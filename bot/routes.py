"""How a module of `bot.commands` declares its slash commands and its controls' actions, and what a handler is given."""

import os
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

import discord
from msgspec.structs import replace

from dawnpost.bot import layout
from dawnpost.bot.reply import Reply
from dawnpost.core.documents import Document, Form
from dawnpost.core.errors import Refused
from dawnpost.core.people import Actor
from dawnpost.desk.desk import Desk
from dawnpost.templates.texts import Texts

# Forms kept in memory for a while, so that a refused one can be opened again with what was typed.


KEPT = 100


class Drafts:
    def __init__(self) -> None:
        self._forms: dict[tuple[int, str], Form] = {}

    def keep(self, user: int, form: Form, key: str = "") -> str:
        """Keeps a filled-in form, and returns the key for a button with the action `draft`.

        One that is kept under an interaction's id is offered with that interaction's refusal.
        """
        key = key or os.urandom(6).hex()
        self._put(user, key, form)
        return key

    def get(self, user: int, key: str) -> Form | None:
        return self._forms.get((user, key))

    def note_shown(self, user: int, form: Form) -> None:
        self._put(user, layout.pack_custom_id(form.action, form.args), form)

    def keep_as_typed(self, user: int, custom_id: str, typed: Mapping[str, str]) -> str | None:
        """Keeps a form with what was typed into it, and returns its key.

        None when the form was shown before a restart.
        """
        if (form := self.get(user, custom_id)) is None:
            return None
        fields = tuple(replace(each, value=typed.get(each.name, "")) for each in form.fields)
        return self.keep(user, replace(form, fields=fields))

    def _put(self, user: int, key: str, form: Form) -> None:
        self._forms[user, key] = form
        if len(self._forms) > KEPT:
            del self._forms[next(iter(self._forms))]


Word = TypeVar("Word", bound=str)


@dataclass(frozen=True)
class Call:
    """One interaction of an admitted user."""

    desk: Desk
    actor: Actor
    interaction: discord.Interaction
    reply: Reply
    drafts: Drafts
    args: tuple[str, ...]
    """A control's arguments, then what was picked in a menu."""
    values: dict[str, Any]
    """A command's options or a form's fields, by name."""

    @property
    def t(self) -> Texts:
        return self.desk.texts

    def text(self, index: int, default: str | None = None) -> str:
        if index < len(self.args):
            return self.args[index]
        if default is None:
            raise Refused("discord.unknown_control")
        return default

    def number(self, index: int, default: int | None = None) -> int:
        text = self.text(index, None if default is None else str(default))
        if not (text.isascii() and text.isdigit()):
            raise Refused("discord.unknown_control")
        return int(text)

    def word(self, index: int, among: Sequence[Word], default: Word | None = None) -> Word:
        text = self.text(index, default)
        for word in among:
            if word == text:
                return word
        raise Refused("discord.unknown_control")


Handler = Callable[[Call], Awaitable[Document | Form | None]]
"""Gives None when it has answered through `call.reply` itself."""
Suggest = Callable[[Call, str], Awaitable[list[tuple[str, str | int]]]]
"""From what has been typed so far to labels and values."""


@dataclass(frozen=True)
class Option:
    """An option of a command.

    Described by the template `TOPIC.option.NAME`, and each choice by `TOPIC.choice.CHOICE`.
    """

    name: str
    kind: Literal["text", "integer", "boolean", "user", "mentionable", "channel", "attachment"] = "text"
    required: bool = False
    choices: Sequence[str] = ()
    suggest: Suggest | None = None
    prose: bool = False
    """It is tedious to type again, so a refusal gives it back, with the command's other options."""


SERVER_ONLY = ("settings", "source", "candidates", "import", "alerts", "usage")
"""The commands that run the desk. The others are personal, and also work in a DM with the bot."""


@dataclass(frozen=True)
class Command:
    """A command and its handler. Described by the template `TOPIC.command.PATH`, with underscores for spaces."""

    topic: str
    path: str
    options: tuple[Option, ...]
    handler: Handler
    on_message: bool = False
    """In a message's context menu. Its template is then its name."""

    @property
    def root(self) -> str:
        return self.path.partition(" ")[0]

    @property
    def key(self) -> str:
        return f"{self.topic}.command.{self.path.replace(' ', '_')}"

    @property
    def in_dms(self) -> bool:
        return self.root not in SERVER_ONLY


@dataclass
class Routes:
    """The commands and actions of one module. `topic` is the template file that describes the commands."""

    topic: str
    personal: bool = True
    """Its handlers get the desk in their user's own zone and language. False where others may read the answers."""
    commands: list[Command] = field(default_factory=list)
    actions: dict[str, Handler] = field(default_factory=dict)

    def command(self, path: str, *options: Option, on_message: bool = False) -> Callable[[Handler], Handler]:
        def register(handler: Handler) -> Handler:
            self.commands.append(Command(self.topic, path, options, handler, on_message))
            return handler

        return register

    def action(self, name: str) -> Callable[[Handler], Handler]:
        def register(handler: Handler) -> Handler:
            self.actions[name] = handler
            return handler

        return register
