"""The tools of one turn: which are offered, how the model is told of them, and running one."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import msgspec

from dawnpost.agent.context import wording, words
from dawnpost.agent.context.assembler import admit
from dawnpost.agent.context.question import Question
from dawnpost.core.assistant.evidence import EvidenceItem
from dawnpost.core.assistant.pack import ContextPack
from dawnpost.core.assistant.traces import Turn
from dawnpost.core.assistant.usage import Usage
from dawnpost.core.errors import Phrase, Problem
from dawnpost.core.people import Actor
from dawnpost.core.secrets import redact
from dawnpost.core.settings.agents import Specialist
from dawnpost.desk.desk import Desk
from dawnpost.plugins.kinds import modules_of
from dawnpost.plugins.tools.protocol import Tool, ToolRequest, read_arguments
from dawnpost.templates.texts import Texts

if TYPE_CHECKING:
    from dawnpost.agent.model import Dialogue
    from dawnpost.agent.tools.write_tools import WriteTools

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Shared:
    """What the assistant and its specialists have in common in one turn: the limits, and what counts against them."""

    writes: "WriteTools | None" = None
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
        """Those that the user or a source supplied. The model's own earlier answers and tasks supply none."""
        asked = (self.pack.intent, *(each.question for each in self.pack.history))
        own = self.caller.links if self.caller else {link for text in asked for link in words.links_in(text)}
        return own.union(*(item.links for item in self.evidence))


DeskTool = Tool[Any, Call]


@dataclass(frozen=True)
class Output:
    text: str
    """For the model."""
    items: tuple[EvidenceItem, ...] = ()
    failed: bool = False
    cut: bool = False


class Toolbox:
    def __init__(self, call: Call) -> None:
        self.call = call
        may_write = call.pack.route.side_effect_permission != "none"
        found: Iterable[DeskTool] = (
            tool for module in modules_of("dawnpost.agent.tools").values() for tool in module.tools(call)
        )
        self.offered = {tool.name: tool for tool in found if may_write or not tool.writes}

    def definitions(self) -> list[dict[str, Any]]:
        """As the Messages API takes them."""
        return [
            {"name": name, "description": self._worded(tool.description), "input_schema": _schema(tool.arguments)}
            for name, tool in self.offered.items()
        ]

    async def run(self, name: str, arguments: object) -> Output:
        """Never raises for a tool: the model is told what went wrong. The items are added to `call.evidence`."""
        call = self.call
        if name not in self.offered:
            return self._failure(Phrase.of("tools.unknown", known=", ".join(self.offered)))
        tool = self.offered[name]
        try:
            result = await tool.run(read_arguments(arguments, tool.arguments), call)
        except Problem as problem:
            return self._failure(problem.phrase)
        except Exception as error:
            log.exception("tool %s raised", name)
            return self._failure(Phrase.of("tools.crashed", error=type(error).__name__))
        items = tuple(
            admit(call.desk, item, number) for number, item in enumerate(result.items, len(call.evidence) + 1)
        )
        call.evidence.extend(items)
        notes = [self._worded(phrase) for phrase in (result.note, result.cut) if phrase]
        text = "\n".join(filter(None, [wording.items_text(call.desk, items), *notes]))
        return Output(text or self._worded(Phrase("tools.nothing")), items, cut=result.cut is not None)

    def _failure(self, why: Phrase) -> Output:
        return Output(self._worded(why), failed=True)

    def _worded(self, phrase: Phrase) -> str:
        return wording.inert(redact(self.call.texts.plain_phrase(phrase), self.call.desk.settings.secrets))


def _schema(arguments: type) -> object:
    """JSON Schema without references, titles, nulls or empty defaults: smaller, and plainer for small models."""
    [root], definitions = msgspec.json.schema_components([arguments], ref_template="{name}")

    def plain(node: dict[str, Any]) -> dict[str, Any]:
        node = dict(definitions[node["$ref"]] if "$ref" in node else node)
        if "anyOf" in node:
            choices = [plain(each) for each in node.pop("anyOf") if each != {"type": "null"}]
            node |= choices[0] if len(choices) == 1 else {"anyOf": choices}
        if "properties" in node:
            node["properties"] = {name: plain(each) for name, each in node["properties"].items()}
            node.pop("description", None)
        if isinstance(node.get("items"), dict):
            node["items"] = plain(node["items"])
        noise = ("title", "additionalProperties", *(key for key in ("default", "required") if not node.get(key)))
        return {key: value for key, value in node.items() if key not in noise}

    return plain(root)
