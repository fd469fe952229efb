"""What a tool is handed when the model calls it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

from dawnpost.agent.changes.kind import ChangeKind
from dawnpost.agent.context import words
from dawnpost.agent.context.question import Question
from dawnpost.core.assistant.evidence import EvidenceItem
from dawnpost.core.assistant.pack import ContextPack
from dawnpost.core.assistant.traces import Turn, Usage
from dawnpost.core.people import Actor
from dawnpost.core.settings.agents import Specialist
from dawnpost.desk.desk import Desk
from dawnpost.plugins.tools.protocol import Tool, ToolRequest, ToolResult
from dawnpost.templates.texts import Texts

if TYPE_CHECKING:
    from dawnpost.agent.model import Dialogue


class Writes(Protocol):
    """The changes that the model may ask for in this turn."""

    made: int

    def offered(self, call: "Call") -> "dict[str, DeskTool]": ...

    async def request(self, kind: ChangeKind[Any], arguments: Any, call: "Call") -> ToolResult: ...


@dataclass(frozen=True)
class Shared:
    """What the assistant and its specialists have in common in one turn: the limits, and what counts against them."""

    writes: Writes | None = None
    offer: "Callable[[DeskTool], bool]" = lambda tool: True
    talks: "list[Dialogue]" = field(default_factory=list)
    consulted: list[Turn] = field(default_factory=list)

    @property
    def usage(self) -> Usage:
        return sum((talk.usage for talk in self.talks), Usage())

    @property
    def tokens(self) -> int:
        return self.usage.input_tokens + self.usage.output_tokens


class Call(ToolRequest, frozen=True, kw_only=True):
    """What the tools of `agent/tools/` are handed. One lives for a whole turn."""

    texts: Texts
    desk: Desk
    question: Question
    pack: ContextPack
    evidence: list[EvidenceItem]
    """All that the model has been shown in this turn: the pack's items, then the tools'."""
    shared: Shared
    specialist: Specialist | None = None
    caller: "Call | None" = None
    """The assistant's own, when this is a specialist's."""

    @classmethod
    def of(cls, desk: Desk, question: Question, pack: ContextPack, shared: Shared | None = None) -> "Call":
        items, shared = list(pack.evidence_items), shared or Shared()
        return cls(
            now=desk.now(),
            zone=desk.zone,
            language=desk.texts.language,
            texts=desk.texts,
            desk=desk,
            question=question,
            pack=pack,
            evidence=items,
            shared=shared,
        )

    @property
    def actor(self) -> Actor:
        return self.question.actor

    @property
    def viewer(self) -> int:
        return self.question.viewer

    @property
    def foreign(self) -> bool:
        """Whether the model has by now read text from outside or from another user."""
        if self.caller and self.caller.foreign:
            return True
        return self.pack.foreign_to(self.actor.id) or any(item.foreign_to(self.actor.id) for item in self.evidence)

    @property
    def links(self) -> set[str]:
        """The links that the user or a source supplied. The model's own earlier answers and tasks supply none."""
        asked = (self.pack.intent, *(each.question for each in self.pack.history))
        own = self.caller.links if self.caller else {link for text in asked for link in words.links_in(text)}
        return own.union(*(item.links for item in self.evidence))


DeskTool = Tool[Any, Call]
