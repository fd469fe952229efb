"""The tool loop of one turn: the model speaks and calls tools until it has answered, or a cap stops it."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

import msgspec

from dawnpost.agent.apis.exchange import Result, ToolCall
from dawnpost.agent.model import Dialogue
from dawnpost.agent.tools.toolbox import Toolbox
from dawnpost.core.assistant import tags
from dawnpost.core.assistant.traces import ToolUse
from dawnpost.core.errors import Refused

_MOST_CALLS = 20
"""In one round."""


@dataclass
class Progress:
    """What a turn has produced so far. It changes in place while the turn runs."""

    earlier: str = ""
    """What the model said in the rounds that are over."""
    coming: str = ""
    """This round's text, as it came."""
    tool: str = ""
    """The one that is running."""
    tools: list[ToolUse] = field(default_factory=list)
    rounds: int = 0

    @property
    def text(self) -> str:
        """The reply so far, fit to show."""
        return self.earlier + tags.without(self.coming)


@dataclass
class Rounds:
    box: Toolbox
    progress: Progress
    on_round: Callable[[Progress], Awaitable[None]] | None
    _seen: set[bytes] = field(default_factory=set)

    async def run(self, talk: Dialogue, most: int) -> None:
        """Run the model and its tool calls until it answers.

        Raises `Refused` when the answer is missing or incomplete; `progress` holds what there is of it.
        """
        progress, token_cap = self.progress, self.box.call.desk.settings.model.max_turn_tokens
        shared = self.box.call.shared
        shared.talks.append(talk)
        while True:
            response = await talk.respond(self._hear, self._restart)
            progress.rounds += 1
            if not (calls := response.calls):
                break
            if progress.rounds >= most:
                raise Refused("model.too_many_rounds", limit=most)
            if shared.tokens >= token_cap:
                raise Refused("model.too_many_tokens", limit=token_cap)
            self._refuse_a_loop(calls)
            talk.give(response, [await self._use(call) for call in calls])
            if self.on_round:
                await self.on_round(progress)
            progress.earlier, progress.coming = progress.text.rstrip() + "\n\n", ""
        if response.stop_reason in ("max_tokens", "model_context_window_exceeded"):
            raise Refused("model.too_long")

    def _refuse_a_loop(self, calls: list[ToolCall]) -> None:
        for call in calls:
            key = msgspec.json.encode((call.name, call.arguments), order="sorted")
            if key in self._seen or len(calls) > _MOST_CALLS:
                raise Refused("model.repeated", tool=call.name[:64])
            self._seen.add(key)

    async def _use(self, call: ToolCall) -> Result:
        self.progress.tool = call.name if call.name in self.box.offered else ""
        output = await self.box.run(call.name, call.arguments)
        error = output.text if output.failed else ""
        use = ToolUse(name=call.name, arguments=call.arguments, items=output.items, error=error, cut=output.cut)
        self.progress.tools.append(use)
        self.progress.tool = ""
        return Result(call, output.text, output.failed)

    def _hear(self, piece: str) -> None:
        self.progress.coming += piece

    def _restart(self) -> None:
        self.progress.coming = ""
