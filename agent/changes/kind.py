"""What a kind of change is: something that the model may ask for, and that code describes, checks and carries out."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic

from markupsafe import Markup

from dawnpost.core.errors import Phrase
from dawnpost.core.people import Actor
from dawnpost.desk.desk import Desk
from dawnpost.plugins.tools.protocol import ArgumentsT


@dataclass(frozen=True)
class Asker:
    desk: Desk
    actor: Actor
    viewer: int
    """The description and the receipt are shown to this audience, so look rows up as it, not as the actor."""
    channel: int | None
    """Where it was asked, if that was in the open."""
    in_private: bool = False
    """It was asked in a DM, in a restricted channel or for the asker's eyes alone, and not at the desk."""

    @property
    def reader(self) -> Actor:
        """An actor with the viewer's access, for a call that only looks something up."""
        return Actor(self.viewer)


@dataclass(frozen=True)
class Plan(Generic[ArgumentsT]):
    arguments: ArgumentsT
    """With whatever could drift before the click pinned down, such as "tomorrow"."""
    description: Markup
    """Exactly what will happen, with nothing cut."""
    basis: str = ""
    """The state that the description rests on. If the plan made again at the click has another, nothing happens."""
    reversible: bool = False
    """Whether `undo` would leave no mark. Only then may it happen without a click."""


@dataclass(frozen=True)
class Done:
    receipt: Markup
    undo: dict[str, Any] | None = None
    """Plain values for the kind's `undo`. Without them there is no Undo button."""
    own_words: bool = False
    """The receipt holds no text but the arguments', so the model may read it and still act at once."""


@dataclass(frozen=True)
class ChangeKind(Generic[ArgumentsT]):
    """A kind of change that the model may ask for.

    `plan`, `apply` and `undo` raise a `Problem` to refuse. `plan` changes nothing.
    """

    name: str
    description: Phrase
    """For the model, with every request: one short sentence."""
    arguments: type[ArgumentsT]
    plan: Callable[[Asker, ArgumentsT], Awaitable[Plan[ArgumentsT]]]
    apply: Callable[[Asker, ArgumentsT], Awaitable[Done]]
    """Calls the desk's use case, which checks the actor's permission."""
    undo: Callable[[Asker, Mapping[str, Any]], Awaitable[Markup]] | None = None
    is_tool: bool = True
    """Whether it is offered by its own name, whatever the question's words."""
    any_link: bool = False
    """Its arguments may hold a link of the model's making: it never writes them where a later turn would read them."""
