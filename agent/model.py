"""The way to the model. It starts from a ContextPack and from nothing else, and every call is within the budget."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from dawnpost.agent.context import wording
from dawnpost.core import codec
from dawnpost.core.assistant.pack import ContextPack, tokens_in
from dawnpost.core.assistant.sessions import NOBODY, Image
from dawnpost.core.assistant.traces import Usage
from dawnpost.core.errors import Refused
from dawnpost.desk.conversations import spending
from dawnpost.desk.desk import Desk
from dawnpost.state import forgotten

if TYPE_CHECKING:
    from dawnpost.agent.messages_api import Connection, Response, ToolCall

T = TypeVar("T")

_CACHED = {"cache_control": {"type": "ephemeral"}}
_CACHE_WRITE, _CACHE_READ = 1.25, 0.1
"""As shares of the price of input."""
_IMAGE_TOKENS = 5000


@dataclass(frozen=True)
class Result:
    """The result of one tool call, for the model."""

    call: "ToolCall"
    text: str
    failed: bool = False


class Dialogue:
    """The requests of one turn. The system prompt, the tools and the pack stay as they are throughout."""

    def __init__(self, desk: Desk, connection: "Connection", request: dict[str, Any], user: int) -> None:
        self._desk = desk
        self._connection = connection
        self._request = request
        self._user = user
        self.usage = Usage()

    async def respond(self, on_text: Callable[[str], None] = lambda piece: None) -> "Response":
        """Send the request and read the model's reply.

        Raises `Refused` for whatever went wrong. What a failed or cancelled request used is still counted.
        """
        desk, name = self._desk, self._request["model"]
        price_in, price_out = desk.settings.model.price_of(name)
        most = (price_in * _CACHE_WRITE * self._input_estimate() + price_out * self._request["max_tokens"]) / 1e6
        response = self._connection.request(self._request)
        erasures = await forgotten.applied(desk.db.read)
        async with spending.allowance(desk, name, most):
            try:
                await response.read(on_text, desk.settings.model.timeout_seconds)
            finally:
                if response.started:
                    usage = self._priced(response)
                    self.usage += usage
                    await asyncio.shield(spending.record(desk, name, self._user, usage, erasures))
        if response.stop_reason == "refusal":
            raise Refused("model.refused")
        return response

    def give(self, response: "Response", results: Sequence[Result]) -> None:
        """Add a reply and its tool results to the request.

        The cache marker moves to the end, as a request may hold only a few.
        """
        messages = self._request["messages"]
        messages[-1]["content"][-1].pop("cache_control", None)
        blocks: list[dict[str, Any]] = [
            {"type": "tool_result", "tool_use_id": each.call.id, "content": each.text, "is_error": each.failed}
            for each in results
        ]
        blocks[-1] |= _CACHED
        messages += [{"role": "assistant", "content": response.content()}, {"role": "user", "content": blocks}]

    def _input_estimate(self) -> int:
        def tokens(node: object) -> int:
            if isinstance(node, dict):
                return _IMAGE_TOKENS if node.get("type") == "image" else tokens(list(node.values()))
            return sum(map(tokens, node)) if isinstance(node, list) else tokens_in(str(node))

        return tokens(self._request)

    def _priced(self, response: "Response") -> Usage:
        """A reply's tokens and cost. What the server did not count is estimated, so that the budget still holds."""
        fresh, written, read, output = response.tokens()
        fresh = fresh if fresh or written or read else self._input_estimate()
        if response.stop_reason is None or not output:  # The count of the output comes last.
            output = max(output, tokens_in(response.text))
        price_in, price_out = self._desk.settings.model.price_of(self._request["model"])
        usd = (price_in * (fresh + written * _CACHE_WRITE + read * _CACHE_READ) + price_out * output) / 1e6
        return Usage(calls=1, input_tokens=fresh + written + read, cached_tokens=read, output_tokens=output, usd=usd)


@asynccontextmanager
async def dialogue(
    desk: Desk,
    pack: ContextPack,
    *,
    model: str,
    user: int,
    tools: Sequence[Mapping[str, Any]] = (),
    images: Sequence[Image] = (),
    answer_as: type | None = None,
) -> AsyncIterator[Dialogue]:
    """Open a dialogue with the model about a pack. Its cost is charged to `user`."""
    settings = desk.settings
    if not spending.has_model(desk):
        raise Refused("model.no_key")
    await spending.require_budget(desk, model)
    # The SDK takes over a second to import and doubles the process, so it waits for its first use, off the loop.
    await asyncio.to_thread(import_module, "dawnpost.agent.messages_api")
    from dawnpost.agent import messages_api

    request: dict[str, Any] = {
        "model": model,
        "max_tokens": settings.model.max_tokens,
        "system": [{"type": "text", "text": wording.system_prefix(desk, pack), **_CACHED}],
        "messages": _messages(desk, pack, images),
    }
    if tools:
        request["tools"] = tools
    if answer_as:
        request["output_config"] = {"format": {"type": "json_schema", "schema": messages_api.schema_of(answer_as)}}
    connection = await asyncio.to_thread(messages_api.Connection, desk)
    try:
        yield Dialogue(desk, connection, request, user)
    finally:
        await connection.close()


async def structured(
    desk: Desk, pack: ContextPack, kind: type[T], *, user: int = NOBODY, images: Sequence[Image] = ()
) -> T:
    """The small model's answer to the pack's intent, as the record `kind`. Raises `Refused` when there is none."""
    small = desk.settings.model.small_name
    async with dialogue(desk, pack, model=small, user=user, images=images, answer_as=kind) as talk:
        text = (await talk.respond()).text
    try:
        # A server that ignores the format tends to put the JSON in a block of code.
        return codec.decode(text[text.find("{") : text.rfind("}") + 1].encode(errors="replace"), kind)
    except msgspec.DecodeError:
        raise Refused("model.malformed") from None


def _messages(desk: Desk, pack: ContextPack, images: Sequence[Image]) -> list[dict[str, Any]]:
    """The pack as API messages. Earlier turns are plain text, so no half of a tool exchange can ever be replayed."""
    messages: list[dict[str, Any]] = []
    for each in pack.history:
        for role, text in (("user", each.question), ("assistant", each.answer)):
            messages.append({"role": role, "content": wording.inert(text).strip() or "…"})
    shown = [
        {"type": "image", "source": {"type": "base64", "media_type": image.media_type, "data": image.data}}
        for image in images
    ]
    return [*messages, {"role": "user", "content": [*shown, {"type": "text", "text": wording.turn_text(desk, pack)}]}]
