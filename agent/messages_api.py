"""One streamed request through Anthropic's SDK, with each way that it can fail as a plain sentence.

Only `agent.model` imports this, and only when a model is first needed.
"""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping
from dataclasses import dataclass
from typing import Any

import anthropic
import httpx2
import msgspec
from anthropic.lib.streaming import AsyncMessageStream
from anthropic.types import Message

from dawnpost.core import markup
from dawnpost.core.assistant.traces import token_count
from dawnpost.core.credentials import redact_secrets
from dawnpost.core.errors import Refused
from dawnpost.core.secrets import redact
from dawnpost.core.settings import Model
from dawnpost.desk.desk import Desk

ANTHROPIC = "https://api.anthropic.com"
_CONNECT_SECONDS = 10
_LONGEST_TEXT = 400_000
"""A server that ignores `max_tokens` is cut off here."""
_DEEPEST = 50
"""Levels of nesting in a tool call."""
_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")


@dataclass(frozen=True)
class ToolCall:
    id: str | None
    name: str
    arguments: object


class _Tls:
    """The shared TLS context.

    Reading the trusted certificates is most of a connection's cost, so a desk does it once.
    """

    def __init__(self) -> None:
        self.context = httpx2.create_ssl_context()


class Connection:
    def __init__(self, desk: Desk) -> None:
        """Create the SDK's client.

        The address and the key are always given, so that the SDK looks for neither in the environment.
        """
        self.settings = settings = desk.settings
        secret = settings.model.key_to_send(settings.model_key)
        key = secret.reveal() if secret else "none"
        if not (key.isascii() and key.isprintable()):
            raise _bad_key(settings.model)
        self._client = anthropic.AsyncAnthropic(
            api_key=key,
            base_url=(settings.model.base_url or ANTHROPIC).rstrip("/").removesuffix("/v1"),
            timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
            open_telemetry=False,
            # The key would follow a redirect too.
            http_client=anthropic.DefaultAsyncHttpxClient(follow_redirects=False, verify=desk.kept(_Tls).context),
        )
        if not settings.model.is_anthropic:  # The SDK has no switch for ANTHROPIC_CUSTOM_HEADERS, which may hold a key.
            self._client._custom_headers = {}
        self.messages = self._client.messages

    def request(self, body: Mapping[str, Any]) -> "Response":
        return Response(self, body)

    async def close(self) -> None:
        await self._client.close()


class Response:
    """The model's reply to one request. It holds what has arrived so far, also after `read` has failed."""

    def __init__(self, connection: Connection, body: Mapping[str, Any]) -> None:
        self._connection = connection
        self._body = body
        self._message: Message | None = None
        self._calls: list[ToolCall] = []
        self.text = ""

    async def read(self, on_text: Callable[[str], None], seconds: float) -> None:
        try:
            async with asyncio.timeout(seconds), self._connection.messages.stream(**self._body) as stream:
                whole = stream.response.headers.get("content-type", "").startswith("application/json")
                async for piece in self._at_once(stream) if whole else self._streamed(stream):
                    self.text += piece
                    on_text(piece)
                    if len(self.text) > _LONGEST_TEXT:
                        break
        except TimeoutError:
            raise Refused("model.timed_out", seconds=round(seconds)) from None
        except anthropic.APIStatusError as error:
            raise self._refusal(error) from None
        except (anthropic.APIError, httpx2.HTTPError, httpx2.InvalidURL):
            raise Refused("model.cut" if self.started else "model.unreachable") from None
        except (msgspec.DecodeError, ValueError, LookupError, RuntimeError, TypeError, AttributeError):
            # The SDK checks nothing of what it is sent, and trips over events that are out of shape or order.
            # Once it has the reason for stopping, all that can be missing is the count of tokens.
            if self.stop_reason is None:
                raise Refused("model.malformed") from None
        if self.stop_reason is None:
            raise Refused("model.cut" if self.started else "model.malformed")
        self._calls = self._checked_calls()

    async def _streamed(self, stream: AsyncMessageStream[None]) -> AsyncIterator[str]:
        async for event in stream:
            self._message = stream.current_message_snapshot
            if event.type == "text":
                yield event.text

    async def _at_once(self, stream: AsyncMessageStream[None]) -> AsyncIterator[str]:
        """Read the whole reply from a server that does not stream."""
        data = bytearray()
        async for chunk in stream.response.aiter_bytes():
            data += chunk
            if len(data) > 10 * _LONGEST_TEXT:
                raise Refused("model.malformed")
        message = Message.construct(**msgspec.json.decode(data))
        text = "".join(block.text for block in message.content if block.type == "text")
        message.stop_reason = message.stop_reason or "end_turn"
        self._message = message
        yield text

    @property
    def started(self) -> bool:
        return self._message is not None

    @property
    def stop_reason(self) -> str | None:
        return self._message.stop_reason if self._message else None

    def tokens(self) -> tuple[int, int, int, int]:
        """Token counts: fresh input, input written to the cache, input read from it, and output."""
        usage = getattr(self._message, "usage", None)
        fresh, written, read, output = (token_count(getattr(usage, name, 0)) for name in _COUNTS)
        return fresh, written, read, output

    def calls(self) -> list[ToolCall]:
        """The reply's tool calls.

        Empty unless the model stopped for them, since a call that was cut short looks like any other.
        """
        return self._calls

    def content(self) -> list[object]:
        """The reply's blocks, to send back with the tools' results.

        Thinking goes back as it came; blank text would be refused.
        """
        blocks = self._message.content if self._message else []
        return [block for block in blocks if block.type != "text" or str(block.text or "").strip()]

    def _checked_calls(self) -> list[ToolCall]:
        """Read the tool calls through JSON, so that none is run or stored unless it can be read back."""
        blocks = self._message.content if self._message and self.stop_reason == "tool_use" else []
        try:
            sent = [
                {"id": each.id, "name": each.name, "arguments": each.input}
                for each in blocks
                if each.type == "tool_use"
            ]
            if _is_deeper(sent, _DEEPEST):
                raise Refused("model.malformed")
            return msgspec.json.decode(msgspec.json.encode(sent), type=list[ToolCall])
        except (msgspec.DecodeError, ValueError, TypeError, AttributeError):
            raise Refused("model.malformed") from None

    def _refusal(self, error: anthropic.APIStatusError) -> Refused:
        status = error.status_code
        if status in (401, 403):
            return _bad_key(self._connection.settings.model)
        if status == 404:
            return Refused("model.not_found", name=self._body["model"])
        if status in (200, 408, 429) or status >= 500:  # An error in mid-stream comes with 200.
            return Refused("model.overloaded")
        inner = error.body.get("error") if isinstance(error.body, dict) else None
        detail = markup.one_line(str(inner.get("message", ""))[:2000]) if isinstance(inner, dict) else ""
        detail = redact_secrets(redact(detail, self._connection.settings.secrets))
        return Refused("model.rejected", status=status, detail=markup.shorten(detail, 200))


def _is_deeper(value: object, levels: int) -> bool:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return levels < 0 or any(_is_deeper(each, levels - 1) for each in inner)


def _bad_key(model: Model) -> Refused:
    return Refused("model.bad_key" if model.is_anthropic and not model.key else "model.bad_server_key")


def schema_of(kind: type) -> dict[str, Any]:
    """A record's schema, in the subset of JSON Schema that structured output takes: a type at every node."""
    schema = msgspec.json.schema(kind)
    root = schema["$defs"].pop(schema.pop("$ref").rpartition("/")[2])

    def typed(node: Any) -> Any:
        if isinstance(node, list):
            return [typed(each) for each in node]
        if not isinstance(node, dict):
            return node
        node = {key: typed(value) for key, value in node.items()}
        if isinstance(node.get("enum"), list):
            node.setdefault("type", "string" if isinstance(node["enum"][0], str) else "integer")
        return node

    return anthropic.transform_schema(typed(root | (schema if schema["$defs"] else {})))
