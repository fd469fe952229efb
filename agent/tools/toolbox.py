"""The tools of one turn: which are offered, how the model is told of them, and running one."""

import logging
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import msgspec
from msgspec.structs import replace

from dawnpost.agent.context import wording
from dawnpost.agent.context.part import admit
from dawnpost.agent.tools import files, mcp, pages, state
from dawnpost.agent.tools.call import Call, DeskTool
from dawnpost.core.assistant.evidence import EvidenceItem
from dawnpost.core.errors import Phrase, Problem
from dawnpost.core.secrets import redact
from dawnpost.desk.integrations import plugins
from dawnpost.plugins.tools.protocol import Tool, ToolResult, read_arguments


def _watched(tool: Tool[Any, Any]) -> DeskTool:
    async def run(arguments: Any, call: Call) -> ToolResult:
        async with plugins.watched(call.desk, tool.name, call.viewer):
            return await tool.run(arguments, call)

    # The prefix keeps it from taking a built-in tool's name.
    return replace(tool, name="plugin_" + re.sub(r"[^A-Za-z0-9]", "_", tool.name), run=run)


def plugin_tools(call: Call) -> list[DeskTool]:
    """The tools that plugins add. They are for reading: one that says it writes is not offered."""
    return [_watched(tool) for tool in call.desk.plugins.third_party.of(Tool).values() if not tool.writes]


log = logging.getLogger(__name__)


_TOOLS: tuple[Callable[[Call], list[DeskTool]], ...] = (
    files.tools,
    mcp.tools,
    pages.tools,
    plugin_tools,
    state.recall_tools,
    files.skill_tools,
    state.tools,
)


@dataclass(frozen=True)
class Output:
    text: str
    """For the model."""
    items: tuple[EvidenceItem, ...] = ()
    failed: bool = False
    cut: bool = False


class Toolbox:
    def __init__(self, call: Call, also: Iterable[DeskTool] = ()) -> None:
        """Collect the tools for this turn. `also` are the specialists, which have toolboxes of their own."""
        self.call = call
        may_write = call.pack.route.side_effect_permission != "none"
        found = [*(tool for tools in _TOOLS for tool in tools(call)), *also]
        self.offered = {tool.name: tool for tool in found if may_write or not tool.writes}

    def definitions(self) -> list[dict[str, Any]]:
        """The tools' definitions, as the Messages API takes them."""
        return [
            {"name": name, "description": self._worded(tool.description), "input_schema": _schema(tool.arguments)}
            for name, tool in self.offered.items()
        ]

    async def run(self, name: str, arguments: object) -> Output:
        """Run a tool and add its items to `call.evidence`. A tool's failure is reported to the model, never raised."""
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
            if choices == [{"type": "integer"}, {"type": "string"}]:  # An id or a name. JSON would round a long id.
                choices = choices[1:]
            node |= choices[0] if len(choices) == 1 else {"anyOf": choices}
        if "properties" in node:
            node["properties"] = {name: plain(each) for name, each in node["properties"].items()}
            node.pop("description", None)
        if isinstance(node.get("items"), dict):
            node["items"] = plain(node["items"])
        noise = ("title", "additionalProperties", *(key for key in ("default", "required") if not node.get(key)))
        return {key: value for key, value in node.items() if key not in noise}

    return plain(root)
