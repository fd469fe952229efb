"""Offers each kind of change as a tool, under the rule that outside text cannot act."""

import re
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Any

from msgspec.structs import astuple

from dawnpost.agent.changes import proposals
from dawnpost.agent.changes.kind import ChangeKind
from dawnpost.agent.changes.proposals import all_kinds
from dawnpost.agent.tools.call import Call, DeskTool
from dawnpost.core import markup
from dawnpost.core.assistant.traces import Trace
from dawnpost.core.errors import Phrase, Refused
from dawnpost.plugins.tools.protocol import Tool, ToolResult

_UNATTENDED_LIFE = timedelta(days=1)
_LINK = re.compile(r"""(?i)(https?://[^\s<>"`]+?)([.,;:!?'*_|)\]]{0,3}|[)\]]?[가-힣]{1,3}\.?)(?![^\s<>"`])""")
"""With what a sentence may put after it."""


@dataclass
class WriteTools:
    trace: Trace
    attended: bool
    """Whether the asker is there to see what happens."""
    may_act: bool
    made: int = 0

    def offered(self, call: Call) -> dict[str, DeskTool]:
        if call.pack.route.side_effect_permission == "none" or not call.desk.settings.model.max_changes:
            return {}
        return {
            name: Tool(name, kind.description, kind.arguments, partial(self.request, kind), writes=True)
            for name, kind in all_kinds(call.desk).items()
            if kind.is_tool
        }

    async def request(self, kind: ChangeKind[Any], arguments: Any, call: Call) -> ToolResult:
        desk, settings = call.desk, call.desk.settings.model
        if self.made >= settings.max_changes:
            raise Refused("changes.too_many", limit=settings.max_changes)
        plan = await kind.plan(proposals.asker_of(desk, call.actor, self.trace), arguments)
        if not kind.any_link:
            _require_supplied(astuple(plan.arguments), call.links)
        life = timedelta(minutes=settings.proposal_minutes) if self.attended else _UNATTENDED_LIFE
        proposal = await proposals.make(desk, self.trace, kind, plan, life)
        self.made += 1
        asked_for = self.attended and self.may_act and call.pack.route.side_effect_permission == "reversible"
        if not (asked_for and plan.reversible and kind.undo and not call.foreign):
            return ToolResult(note=Phrase("changes.result.waiting"))
        [tried] = await proposals.confirm(desk, call.actor, self.trace, proposal.id)
        receipt = markup.plain(tried.receipt) if tried.own_words and tried.receipt else ""
        return ToolResult(note=Phrase.of(f"changes.result.{tried.status}", receipt=receipt))


def _require_supplied(values: tuple[object, ...], supplied: set[str]) -> None:
    """Refuse any link that neither the user nor a source supplied.

    Once it stood in a ticket or a job's prompt, a link of the model's making would count as the user's.
    """
    for value in values:
        text = "\n".join(map(str, value)) if isinstance(value, list) else str(value)
        for link, after in _LINK.findall(markup.printable(text)):
            if all(link + after[:end] not in supplied for end in range(len(after) + 1)):
                raise Refused("changes.link_not_supplied")
