"""A request and a reply in no API's format, and what the APIs share: limits, and each failure as a plain sentence."""

import asyncio
import ssl
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field
from typing import Any

import msgspec

from dawnpost.core import markup
from dawnpost.core.assistant.pack import tokens_in
from dawnpost.core.assistant.sessions import Image
from dawnpost.core.credentials import redact_secrets
from dawnpost.core.errors import Refused
from dawnpost.core.secrets import redact
from dawnpost.core.settings import Settings
from dawnpost.core.settings.models import Server

CONNECT_SECONDS = 10
LONGEST_TEXT = 400_000
"""A server that ignores `max_tokens` is cut off here."""
OUT_OF_SHAPE = (msgspec.DecodeError, ValueError, LookupError, RuntimeError, TypeError, AttributeError)
"""The SDKs check nothing of what they are sent, and trip over events that are out of shape or order."""
_DEEPEST = 50
"""Levels of nesting in a tool call."""
_IMAGE_TOKENS = 5000


@dataclass(frozen=True)
class ToolCall:
    id: str | None
    name: str
    arguments: object


@dataclass(frozen=True)
class Result:
    """The result of one tool call, for the model."""

    call: ToolCall
    text: str
    failed: bool = False


@dataclass(frozen=True)
class Prompt:
    """All that the model is told. Earlier turns are plain text, so no half of a tool exchange can ever be replayed."""

    system: str
    history: Sequence[tuple[str, str]]
    """Each message's role and text."""
    text: str
    images: Sequence[Image]
    tools: Sequence[Mapping[str, Any]]
    answer_as: type | None
    rounds: "list[tuple[Response, Sequence[Result]]]" = field(default_factory=list)

    def tokens(self) -> int:
        """An estimate, on the high side."""
        texts = [self.system, self.text, str(self.tools), *(text for _, text in self.history)]
        texts += [each.text for _, results in self.rounds for each in results]
        written = sum(response.written_tokens() for response, _ in self.rounds)
        return sum(map(tokens_in, texts)) + written + _IMAGE_TOKENS * len(self.images)


@dataclass(frozen=True)
class Request:
    prompt: Prompt
    model: str
    max_tokens: int
    effort: str | None


class Connection(ABC):
    """One server's client. Its address and key are always given, so that no SDK looks for them in the environment."""

    cache_share = 0.1
    """What input from the cache costs, as a share of the price."""

    def __init__(self, settings: Settings, server: Server, tls: ssl.SSLContext) -> None:
        self._secrets, self.server = settings.secrets, server
        secret = server.key_to_send(settings.model_key)
        key = secret.reveal() if secret else "none"
        if not (key.isascii() and key.isprintable()):
            raise self._bad_key()
        self._open(key, tls)

    @abstractmethod
    def _open(self, key: str, tls: ssl.SSLContext) -> None:
        """Create the SDK's client. It follows no redirect, which the key would follow too."""

    @abstractmethod
    def request(self, request: Request) -> "Response": ...

    @abstractmethod
    async def close(self) -> None: ...

    def rounds_of(self, prompt: Prompt) -> "Iterator[tuple[Response, Sequence[tuple[str, Result]]]]":
        """The rounds so far, with an id for each result. Another server's ids may not suit this one."""
        for number, (response, results) in enumerate(prompt.rounds):
            own = response.connection is self
            ids = [(own and each.call.id) or f"call{number:02}{at:03}" for at, each in enumerate(results)]
            yield response, list(zip(ids, results, strict=True))

    def refusal(self, status: int, error: object, model: str) -> Refused:
        """Word an HTTP error. `error` is what its body has under that name."""
        said = error.get("message", "") if isinstance(error, dict) else error if isinstance(error, str) else ""
        detail = redact_secrets(redact(markup.one_line(str(said)[:2000]), self._secrets))
        if status in (401, 403):
            return self._bad_key()
        if status == 404:
            return Refused("model.not_found", name=model)
        if status == 402 or (isinstance(error, dict) and error.get("code") == "insufficient_quota"):
            return Refused("model.no_credit")
        if status in (200, 408, 429) or status >= 500:  # An error in mid-stream comes with 200.
            return Refused("model.overloaded")
        return Refused("model.rejected", status=status, detail=markup.shorten(detail, 200))

    def _bad_key(self) -> Refused:
        return Refused("model.bad_key" if self.server.is_anthropic and not self.server.key else "model.bad_server_key")


class Response(ABC):
    """The model's reply to one request. It holds what has arrived so far, also after `read` has failed."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.text = ""
        self.started = False
        self.stop_reason: str | None = None
        """In the Messages API's words."""
        self.calls: list[ToolCall] = []
        """Empty unless the model stopped for them, since a call that was cut short looks like any other."""

    async def read(self, on_text: Callable[[str], None], seconds: float) -> None:
        try:
            async with asyncio.timeout(seconds), aclosing(self._pieces()) as pieces:
                async for piece in pieces:
                    self.text += piece
                    on_text(piece)
                    if len(self.text) > LONGEST_TEXT:
                        break
        except TimeoutError:
            raise Refused("model.timed_out", seconds=round(seconds)) from None
        except OUT_OF_SHAPE:
            # Once there is a reason for stopping, all that can be missing is the count of tokens.
            if self.stop_reason is None:
                raise Refused("model.malformed") from None
        if self.stop_reason is None:
            raise Refused("model.cut" if self.started else "model.malformed")
        if self.stop_reason == "tool_use":
            self.calls = self._checked_calls()

    @abstractmethod
    def _pieces(self) -> AsyncGenerator[str, None]:
        """Send the request and yield the reply's text as it comes. Raises `Refused` for the SDK's errors."""

    @abstractmethod
    def _sent_calls(self) -> list[dict[str, object]]:
        """The tool calls as they came, each with the fields of a `ToolCall`."""

    @abstractmethod
    def tokens(self) -> tuple[int, int, int, int]:
        """The server's counts: fresh input, input written to the cache, input read from it, and output."""

    def written_tokens(self) -> int:
        """An estimate of the output, for a server that does not count it."""
        return tokens_in(self.text) + sum(tokens_in(str(call.arguments)) for call in self.calls)

    def _broken(self) -> Refused:
        return Refused("model.cut" if self.started else "model.unreachable")

    def _checked_calls(self) -> list[ToolCall]:
        """Read the tool calls through JSON, so that none is run or stored unless it can be read back."""
        try:
            sent = self._sent_calls()
            if _is_deeper(sent, _DEEPEST):
                raise Refused("model.malformed")
            return msgspec.json.decode(msgspec.json.encode(sent), type=list[ToolCall])
        except OUT_OF_SHAPE:
            raise Refused("model.malformed") from None


def _is_deeper(value: object, levels: int) -> bool:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return levels < 0 or any(_is_deeper(each, levels - 1) for each in inner)


async def whole_body(chunks: AsyncIterator[bytes]) -> Any:
    """The JSON reply of a server that does not stream."""
    data = bytearray()
    async for chunk in chunks:
        data += chunk
        if len(data) > 10 * LONGEST_TEXT:
            raise Refused("model.malformed")
    return msgspec.json.decode(data)


def schema_of(kind: type, adapt: Callable[[dict[str, Any]], dict[str, Any]] = dict) -> dict[str, Any]:
    """A record's schema as structured output takes it: an object at the root, and a type at every node."""
    schema = msgspec.json.schema(kind)
    root = schema["$defs"].pop(schema.pop("$ref").rpartition("/")[2])

    def typed(node: dict[str, Any]) -> dict[str, Any]:
        node = dict(node)
        for key in {"properties", "$defs"} & node.keys():
            node[key] = {name: typed(each) for name, each in node[key].items()}
        if "anyOf" in node:
            node["anyOf"] = [typed(each) for each in node["anyOf"]]
        if isinstance(node.get("items"), dict):
            node["items"] = typed(node["items"])
        if "enum" in node:
            node.setdefault("type", "string" if isinstance(node["enum"][0], str) else "integer")
        return adapt(node)

    return typed(root | (schema if schema["$defs"] else {}))
