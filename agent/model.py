"""The way to the model. It starts from a ContextPack and from nothing else, and every call is within the budget."""

import asyncio
import re
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import datetime, timedelta
from importlib import import_module
from typing import Any, TypeVar

import msgspec

from dawnpost.agent.apis.exchange import Connection, Prompt, Request, Response, Result
from dawnpost.agent.context import wording
from dawnpost.core import codec
from dawnpost.core.assistant import tags
from dawnpost.core.assistant.pack import ContextPack
from dawnpost.core.assistant.sessions import NOBODY, Image
from dawnpost.core.assistant.traces import Usage
from dawnpost.core.errors import Phrase, Refused
from dawnpost.core.settings.models import Server
from dawnpost.desk.conversations import spending
from dawnpost.desk.desk import Desk
from dawnpost.plugins import extras
from dawnpost.state import forgotten

T = TypeVar("T")

_CACHE_WRITE = 1.25
"""As a share of the price of input."""
_DOWN = {
    f"model.{why}" for why in ("unreachable", "overloaded", "timed_out", "cut", "malformed", "no_credit", "over_budget")
}
"""The failures that the fallback is tried for. A wrong key or name is the operator's to mend, so it is told."""
_SLOW_TO_FAIL = {"model.unreachable", "model.overloaded", "model.timed_out"}
_REST = timedelta(minutes=5)
"""After one of those, questions go straight to the fallback for so long."""
_NO_ROOM = re.compile(r"max_tokens|max_completion_tokens|maximum context length")
_SMALL_CAP = 4096
"""For a server that refuses `max_tokens` as more than its model has room for, as vLLM does."""


class _Tls:
    """The shared TLS context. Reading the trusted certificates is most of a connection's cost, so it is done once."""

    def __init__(self) -> None:
        import httpx2

        self.context = httpx2.create_ssl_context()


class _Outages:
    """The models that were lately found down, by address and name: when, and how."""

    def __init__(self) -> None:
        self.found: dict[tuple[str | None, str], tuple[datetime, Phrase]] = {}


class Dialogue:
    """The requests of one turn. The system prompt, the tools and the pack stay as they are throughout."""

    def __init__(self, desk: Desk, prompt: Prompt, model: str, user: int, closing: AsyncExitStack) -> None:
        self._desk, self._prompt, self._user, self._closing = desk, prompt, user, closing
        self._server, *self._spare = spending.servers(desk)
        self._connection: Connection | None = None
        self._max_tokens = desk.settings.model.max_tokens
        self.model = model if self._server is desk.settings.model else self._server.name
        """The one that was asked last."""
        self.fell_back: Phrase | None = None
        """Why that is the fallback."""
        self.usage = Usage()
        self._first, self._outages = (self._server, self.model), desk.kept(_Outages).found
        self._key = self._server.base_url, self.model
        self._skipped_first = False
        self._fallback_failed: tuple[str, Phrase] | None = None
        if self._spare and (outage := self._outages.get(self._key)):
            at, why = outage
            if timedelta(0) <= desk.now() - at < _REST:
                self._fall_back(Phrase.of("why.resting", name=self.model, at=at.isoformat(), why=why))
                self._skipped_first = True

    async def respond(
        self, on_text: Callable[[str], None] = lambda piece: None, on_restart: Callable[[], None] = lambda: None
    ) -> Response:
        """Send the request and read the model's reply. `on_restart` says to drop the text heard so far.

        Raises `Refused` for whatever went wrong. What a failed or cancelled request used is still counted.
        """
        while True:
            try:
                return await self._ask(on_text)
            except Refused as refusal:
                self._try_another_way(refusal)
                on_restart()

    def give(self, response: Response, results: Sequence[Result]) -> None:
        """Add a reply and its tool results to the request."""
        self._prompt.rounds.append((response, results))

    def _try_another_way(self, refusal: Refused) -> None:
        """Lower the cap or turn to the fallback, for the rest of the turn. Raises when neither can help."""
        why = refusal.phrase
        if why.key == "model.rejected" and self._max_tokens > _SMALL_CAP and _NO_ROOM.search(str(why.values)):
            self._max_tokens = _SMALL_CAP
        elif self._spare and why.key in _DOWN:
            if why.key in _SLOW_TO_FAIL:
                self._outages[self._key] = self._desk.now(), why
            self._fall_back(Phrase.of("model.passed_over", name=self.model, why=why))
        elif self._skipped_first and why.key != "model.refused":  # The first may be back by now.
            self._outages.pop(self._key, None)
            self._skipped_first, self.fell_back, self._fallback_failed = False, None, (self.model, why)
            self._turn_to(*self._first)
        elif self._fallback_failed and why.key in _DOWN:
            (name, its_why), first = self._fallback_failed, Phrase.of("model.passed_over", name=self.model, why=why)
            raise Refused("model.fallback_failed", first=first, name=name, why=its_why)
        elif self.fell_back and why.key not in ("model.refused", "model.over_budget"):
            raise Refused("model.fallback_failed", first=self.fell_back, name=self.model, why=why)
        else:
            raise refusal

    def _fall_back(self, why: Phrase) -> None:
        self.fell_back, fallback = why, self._spare.pop()
        self._turn_to(fallback, fallback.name)

    def _turn_to(self, server: Server, model: str) -> None:
        self._server, self._connection = server, None
        self.model, self._max_tokens = model, self._desk.settings.model.max_tokens

    async def _ask(self, on_text: Callable[[str], None]) -> Response:
        desk, name, settings = self._desk, self.model, self._desk.settings.model
        await spending.require_budget(desk, name)
        connection = self._connection = self._connection or await self._connect(self._server)
        effort = self._server.effort_for(name, small=self._prompt.answer_as is not None)
        response = connection.request(Request(self._prompt, name, self._max_tokens, effort))
        price_in, price_out = settings.price_of(name)
        most = (price_in * _CACHE_WRITE * self._prompt.tokens() + price_out * self._max_tokens) / 1e6
        erasures = await forgotten.applied(desk.db.read)
        async with spending.allowance(desk, name, most):
            try:
                await response.read(on_text, settings.timeout_seconds)
            finally:
                if response.started:
                    usage = self._priced(response)
                    self.usage += usage
                    await asyncio.shield(spending.record(desk, name, self._user, usage, erasures))
        if response.stop_reason == "refusal":
            raise Refused("model.refused")
        if response.stop_reason == "max_tokens" and not tags.without(response.text).strip():
            raise Refused("model.only_thought", limit=self._max_tokens)
        return response

    async def _connect(self, server: Server) -> Connection:
        # An SDK takes over a second to import and doubles the process, so it waits for its first use, off the loop.
        desk, module = self._desk, f"dawnpost.agent.apis.{server.api}"
        if server.api == "chat":
            await extras.load(module, "openai")
        connection: Connection = await asyncio.to_thread(
            lambda: import_module(module).Connection(desk.settings, server, desk.kept(_Tls).context)
        )
        self._closing.push_async_callback(connection.close)
        return connection

    def _priced(self, response: Response) -> Usage:
        """A reply's tokens and cost. What the server did not count is estimated, so that the budget still holds."""
        fresh, written, read, output = response.tokens()
        fresh = fresh if fresh or written or read else self._prompt.tokens()
        if response.stop_reason is None or not output:  # The count of the output comes last.
            output = max(output, response.written_tokens())
        price_in, price_out = self._desk.settings.model.price_of(self.model)
        charged = fresh + written * _CACHE_WRITE + read * response.connection.cache_share
        usd = (price_in * charged + price_out * output) / 1e6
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
    if not spending.has_model(desk):
        raise Refused("model.no_key")
    await spending.require_any_budget(desk, model)
    history = [
        (role, wording.inert(text).strip() or "…")
        for each in pack.history
        for role, text in (("user", each.question), ("assistant", each.answer))
    ]
    text = wording.turn_text(desk, pack) if answer_as else wording.request_text(desk, pack)
    prompt = Prompt(wording.system_prefix(desk, pack), history, text, images, tools, answer_as)
    async with AsyncExitStack() as closing:
        yield Dialogue(desk, prompt, model, user, closing)


async def structured(
    desk: Desk, pack: ContextPack, kind: type[T], *, user: int = NOBODY, images: Sequence[Image] = ()
) -> T:
    """The small model's answer to the pack's intent, as the record `kind`. Raises `Refused` when there is none."""
    small = desk.settings.model.small_name
    async with dialogue(desk, pack, model=small, user=user, images=images, answer_as=kind) as talk:
        text = (await talk.respond()).text.rpartition("</think>")[2]
    try:
        # A server that ignores the format tends to put the JSON in a block of code.
        data = msgspec.json.decode(text[text.find("{") : text.rfind("}") + 1].encode(errors="replace"))
        return codec.convert(_untagged(data), kind)
    except (msgspec.DecodeError, RecursionError):
        raise Refused("model.malformed") from None


def _untagged(node: Any) -> Any:
    if isinstance(node, dict):
        return {key: _untagged(value) for key, value in node.items()}
    if isinstance(node, list):
        return [_untagged(each) for each in node]
    return tags.without(node, cite=False) if isinstance(node, str) else node
