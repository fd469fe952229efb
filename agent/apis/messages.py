"""The Messages API, through Anthropic's SDK."""

import ssl
from collections.abc import AsyncGenerator
from typing import Any

import anthropic
import httpx2
from anthropic.types import Message

from dawnpost.agent.apis import exchange
from dawnpost.agent.apis.exchange import Request
from dawnpost.core.assistant.traces import token_count
from dawnpost.core.settings.models import ANTHROPIC

_CACHED = {"cache_control": {"type": "ephemeral"}}
_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")


class Connection(exchange.Connection):
    def _open(self, key: str, tls: ssl.SSLContext) -> None:
        self.client = anthropic.AsyncAnthropic(
            api_key=key,
            base_url=(self.server.base_url or ANTHROPIC).rstrip("/").removesuffix("/v1"),
            timeout=httpx2.Timeout(None, connect=exchange.CONNECT_SECONDS),
            open_telemetry=False,
            http_client=anthropic.DefaultAsyncHttpxClient(follow_redirects=False, verify=tls),
        )
        if not self.server.is_anthropic:  # The SDK has no switch for ANTHROPIC_CUSTOM_HEADERS, which may hold a key.
            self.client._custom_headers = {}
        self.messages = self.client.messages

    def request(self, request: Request) -> "Response":
        prompt = request.prompt
        body: dict[str, Any] = {
            "model": request.model,
            "max_tokens": request.max_tokens,
            "system": [{"type": "text", "text": prompt.system, **_CACHED}],
            "messages": self._messages(prompt),
        }
        output: dict[str, Any] = {"effort": request.effort} if request.effort else {}
        if prompt.answer_as:
            schema = anthropic.transform_schema(exchange.schema_of(prompt.answer_as))
            output["format"] = {"type": "json_schema", "schema": schema}
        optional = {"tools": prompt.tools, "output_config": output}
        return Response(self, body | {key: value for key, value in optional.items() if value})

    async def close(self) -> None:
        await self.client.close()

    def _messages(self, prompt: exchange.Prompt) -> list[dict[str, Any]]:
        shown = [
            {"type": "image", "source": {"type": "base64", "media_type": image.media_type, "data": image.data}}
            for image in prompt.images
        ]
        messages: list[dict[str, Any]] = [{"role": role, "content": text} for role, text in prompt.history]
        messages.append({"role": "user", "content": [*shown, {"type": "text", "text": prompt.text}]})
        for response, results in self.rounds_of(prompt):
            if isinstance(response, Response) and response.connection is self:
                said = response.blocks()
            else:
                said = [{"type": "text", "text": response.text}] if response.text.strip() else []
                for id, each in results:
                    arguments = each.call.arguments if isinstance(each.call.arguments, dict) else {}
                    said.append({"type": "tool_use", "id": id, "name": each.call.name, "input": arguments})
            given = [
                {"type": "tool_result", "tool_use_id": id, "content": each.text, "is_error": each.failed}
                for id, each in results
            ]
            messages += [{"role": "assistant", "content": said}, {"role": "user", "content": given}]
        if prompt.rounds:  # A request may hold only a few cache markers.
            messages[-1]["content"][-1] |= _CACHED
        return messages


class Response(exchange.Response):
    def __init__(self, connection: Connection, body: dict[str, Any]) -> None:
        super().__init__(connection)
        self._messages, self._body = connection.messages, body
        self._message: Message | None = None

    async def _pieces(self) -> AsyncGenerator[str, None]:
        try:
            async with self._messages.stream(**self._body) as stream:
                if stream.response.headers.get("content-type", "").startswith("application/json"):
                    message = Message.construct(**await exchange.whole_body(stream.response.aiter_bytes()))
                    text = "".join(block.text for block in message.content if block.type == "text")
                    message.stop_reason = message.stop_reason or "end_turn"
                    self._keep(message)
                    yield text
                    return
                async for event in stream:
                    self._keep(stream.current_message_snapshot)
                    if event.type == "text":
                        yield event.text
        except anthropic.APIStatusError as error:
            inner = error.body.get("error") if isinstance(error.body, dict) else None
            raise self.connection.refusal(error.status_code, inner, self._body["model"]) from None
        except (anthropic.APIError, httpx2.HTTPError, httpx2.InvalidURL):
            raise self._broken() from None
        except exchange.OUT_OF_SHAPE:
            if self._message:  # The event that the SDK tripped over may have held the reason for stopping.
                self._keep(self._message)
            raise

    def _keep(self, message: Message) -> None:
        self._message, self.started, self.stop_reason = message, True, message.stop_reason

    def tokens(self) -> tuple[int, int, int, int]:
        usage = getattr(self._message, "usage", None)
        fresh, written, read, output = (token_count(getattr(usage, name, 0)) for name in _COUNTS)
        return fresh, written, read, output

    def blocks(self) -> list[Any]:
        """The reply's blocks, to send back. Thinking goes back as it came; blank text would be refused."""
        blocks = self._message.content if self._message else []
        return [block for block in blocks if block.type != "text" or str(block.text or "").strip()]

    def _sent_calls(self) -> list[dict[str, object]]:
        calls = (each for each in self.blocks() if each.type == "tool_use")
        return [{"id": each.id, "name": each.name, "arguments": each.input} for each in calls]
