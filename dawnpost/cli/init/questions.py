"""Gets one answer: from its flag, else from the person at the terminal, else from its default."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeVar

import click

from dawnpost.core import markup
from dawnpost.core.errors import BadInput, Phrase, Refused
from dawnpost.templates.texts import Texts

T = TypeVar("T")


@dataclass(frozen=True)
class Questions:
    texts: Texts
    asking: bool

    def say(self, key: str, /, **values: object) -> None:
        click.echo(self.texts.plain(key, **values))

    def tell(self, phrase: Phrase) -> None:
        self.say(phrase.key, **phrase.values)

    def text(
        self, key: str, given: str | None, read: Callable[[str], T], default: str = "", *, hidden: bool = False
    ) -> T:
        """Get one answer, from its flag or by asking.

        `read` raises `BadInput` for an answer that will not do. A person is asked again; a flag ends the command.
        """
        if given is not None or not self.asking:
            return read((default if given is None else given).strip())
        question = self.texts.plain(key)
        suffix = " " if question.endswith("?") else ": "
        while True:
            typed = click.prompt(question, default, hidden, prompt_suffix=suffix, show_default=bool(default))
            try:
                return read(typed.strip())
            except BadInput as problem:
                self.tell(problem.phrase)

    def consent(self, question: Phrase, refusal: Phrase) -> None:
        if not (self.asking and click.confirm(self.texts.plain_phrase(question))):
            raise Refused(refusal)

    def one_of(self, key: str, flag: str, given: str | None, choices: Mapping[int, str]) -> int:
        """Pick one of the choices, by its id or its name; at the terminal also by its number in the list."""
        if given is None and len(choices) == 1:
            return next(iter(choices))
        if given is None and self.asking:
            self.show(choices)
            return self.text(key, None, lambda typed: self.find(flag, typed, choices, numbered=True))
        return self.find(flag, given or "", choices)

    def show(self, choices: Mapping[int, str]) -> None:
        for number, name in enumerate(choices.values(), 1):
            click.echo(f"  {number}. {markup.one_line(name)}")

    def find(self, flag: str, typed: str, choices: Mapping[int, str], *, numbered: bool = False) -> int:
        wanted = typed.strip().lstrip("#@").casefold()
        places = {str(number): id for number, id in enumerate(choices, 1)} if numbered else {}
        if id := places.get(wanted) or {str(id): id for id in choices}.get(wanted):
            return id
        named = [id for id, name in choices.items() if name.lstrip("#@").casefold() == wanted]
        if len(named) == 1:
            return named[0]
        if numbered:
            raise BadInput("init.pick_number", count=len(choices))
        raise BadInput("init.pick_flag", flag=flag, choices=choices)
