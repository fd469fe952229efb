"""Chat completions, through OpenAI's SDK, as OpenAI, OpenRouter, Ollama and vLLM speak them."""

import re
import ssl
from collections.abc import AsyncGenerator
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import httpx2
import msgspec
import openai

from dawnpost.agent.apis import exchange
from dawnpost.agent.apis.exchange import Request
from dawnpost.core.assistant.traces import token_count
from dawnpost.core.errors import Refused

_STOPS = {"length": "max_tokens", "content_filter": "refusal"}
_OPENAI_HOST = re.compile(r".*\.(openai|azure)\.com")
_OPENAI_MODEL = re.compile(r"gpt-\d|o\d")


class Connection(exchange.Connection):
    cache_share = 0.5
    """The dearest of OpenAI's rates."""

    def _open(self, key: str, tls: ssl.SSLContext) -> None:
        address = (self.server.base_url or "").rstrip("/").removesuffix("/chat/completions")
        self._client = client = openai.AsyncOpenAI(
            api_key=key,
            base_url=address if urlsplit(address).path else f"{address}/v1",
            timeout=httpx2.Timeout(None, connect=exchange.CONNECT_SECONDS),
            http_client=openai.DefaultAsyncHttpxClient(follow_redirects=False, verify=tls),
        )
        # The SDK has no switch for these, which it reads from the environment and would send to any host.
        client.admin_api_key = client.organization = client.project = None
        client._custom_headers = {}
        self.completions = client.chat.completions

    def request(self, request: Request) -> "Response":
        prompt, host = request.prompt, self._client.base_url.host
        # OpenAI's reasoning models refuse the old name, and Ollama ignores the new one.
        is_openai = _OPENAI_HOST.fullmatch(host) or _OPENAI_MODEL.match(request.model)
        body: dict[str, Any] = {
            "model": request.model,
            "max_completion_tokens" if is_openai else "max_tokens": request.max_tokens,
            "messages": self._messages(prompt),
            "stream_options": {"include_usage": True},
        }
        if request.effort:
            body["reasoning_effort"] = request.effort
        if prompt.tools:
            functions = (
                {"name": each["name"], "description": each["description"], "parameters": each["input_schema"]}
                for each in prompt.tools
            )
            body["tools"] = [{"type": "function", "function": each} for each in functions]
        if prompt.answer_as:
            schema = {"name": "answer", "strict": True, "schema": exchange.schema_of(prompt.answer_as, _strict)}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        return Response(self, body)

    async def close(self) -> None:
        await self._client.close()

    def _messages(self, prompt: exchange.Prompt) -> list[dict[str, Any]]:
        shown = [
            {"type": "image_url", "image_url": {"url": f"data:{image.media_type};base64,{image.data}"}}
            for image in prompt.images
        ]
        messages: list[dict[str, Any]] = [
            {"role": "system", "content": prompt.system},
            *({"role": role, "content": text} for role, text in prompt.history),
            {"role": "user", "content": [*shown, {"type": "text", "text": prompt.text}] if shown else prompt.text},
        ]
        for response, results in self.rounds_of(prompt):
            calls = [{"id": id, "type": "function", "function": _function(each.call)} for id, each in results]
            said: dict[str, Any] = {"role": "assistant", "content": response.text, "tool_calls": calls}
            if isinstance(response, Response) and response.connection is self:
                said |= response.reasoning()
            messages += [said, *({"role": "tool", "tool_call_id": id, "content": each.text} for id, each in results)]
        return messages


def _function(call: exchange.ToolCall) -> dict[str, str]:
    """A call, to send back. Arguments that were no JSON object would be refused."""
    arguments = call.arguments if isinstance(call.arguments, dict) else {}
    return {"name": call.name, "arguments": msgspec.json.encode(arguments).decode()}


def _strict(node: dict[str, Any]) -> dict[str, Any]:
    """A schema's node as strict mode takes it: every property is required, and a reference stands alone."""
    if "$ref" in node:
        return {"$ref": node["$ref"]}
    node.pop("default", None)
    if "properties" in node:
        node |= {"required": list(node["properties"]), "additionalProperties": False}
    return node


@dataclass
class _Call:
    id: str | None
    name: str = ""
    arguments: str = ""


class Response(exchange.Response):
    def __init__(self, connection: Connection, body: dict[str, Any]) -> None:
        super().__init__(connection)
        self._completions, self._body = connection.completions, body
        self._usage: object = None
        self._calls: list[_Call] = []
        self._by_index: dict[object, _Call] = {}
        self._thoughts: dict[str, str] = {}
        self._details: list[object] = []
        self._unseen = 0
        """Characters of thinking and of tool calls."""
        self._declined = False

    async def _pieces(self) -> AsyncGenerator[str, None]:
        try:
            async with await self._completions.create(stream=True, **self._body) as stream:
                if stream.response.headers.get("content-type", "").startswith("application/json"):
                    yield self._take_whole(await exchange.whole_body(stream.response.aiter_bytes()))
                    return
                async for chunk in stream:
                    yield self._take(chunk.to_dict(warnings=False))
        except openai.APIStatusError as error:
            raise self.connection.refusal(error.status_code, error.body, self._body["model"]) from None
        except (openai.APIConnectionError, httpx2.HTTPError, httpx2.InvalidURL):
            raise self._broken() from None
        except openai.APIError as error:
            raise self._failure(error.body) from None

    def _failure(self, error: object) -> Refused:
        """An error that came with status 200. OpenRouter and vLLM give the real one as its code."""
        code = error.get("code") if isinstance(error, dict) else None
        return self.connection.refusal(code if isinstance(code, int) else 200, error, self._body["model"])

    def _take_whole(self, reply: dict[str, Any]) -> str:
        if reply.get("error"):
            raise self._failure(reply["error"])
        choice = reply["choices"][0]
        delta = {"delta": choice["message"], "finish_reason": choice.get("finish_reason") or "stop"}
        return self._take(reply | {"choices": [delta]})

    def _take(self, chunk: dict[str, Any]) -> str:
        """Note what a chunk holds, and return its text. The one with the counts may have no choice."""
        self.started = True
        self._usage = chunk.get("usage") or self._usage
        choice = (chunk.get("choices") or [{}])[0]
        delta = choice.get("delta") or {}
        for key in ("reasoning", "reasoning_content"):
            if thought := delta.get(key):
                self._thoughts[key] = self._thoughts.get(key, "") + thought
                self._unseen += len(thought)
        self._details += delta.get("reasoning_details") or ()
        self._declined |= bool(delta.get("refusal"))
        for part in delta.get("tool_calls") or ():
            self._take_call(part)
        if self._unseen + len(self._details) > exchange.LONGEST_TEXT:
            raise Refused("model.malformed")
        if (reason := choice.get("finish_reason")) == "error":
            raise self._failure(choice.get("error"))
        if reason and self.stop_reason is None:  # Some servers end a reply with calls by "stop".
            ordinary = "refusal" if self._declined else "tool_use" if self._calls else "end_turn"
            self.stop_reason = _STOPS.get(reason, ordinary)
        return "".join([delta.get("content") or ""])

    def _take_call(self, part: dict[str, Any]) -> None:
        """Add a part of a call. Ollama has given whole calls the same index, so a new id also starts a new one."""
        call, id, function = self._by_index.get(part.get("index")), part.get("id"), part.get("function") or {}
        if call is None or (function.get("name") and call.name and (id != call.id if id else call.arguments)):
            call = self._by_index[part.get("index")] = _Call(id)
            self._calls.append(call)
        arguments = function.get("arguments") or ""
        arguments = arguments if isinstance(arguments, str) else msgspec.json.encode(arguments).decode()
        call.name = call.name or function.get("name") or ""
        call.arguments += arguments
        self._unseen += len(arguments) + 1

    def _sent_calls(self) -> list[dict[str, object]]:
        return [{"id": each.id, "name": each.name, "arguments": _parsed(each.arguments)} for each in self._calls]

    def reasoning(self) -> dict[str, object]:
        """The reply's thinking under the names that it came by, since some models need it back to go on."""
        return {"reasoning_details": self._details} if self._details else dict(self._thoughts)

    def written_tokens(self) -> int:
        return max(super().written_tokens(), (len(self.text) + self._unseen) // 3)

    def tokens(self) -> tuple[int, int, int, int]:
        usage = self._usage if isinstance(self._usage, dict) else {}
        details, given = usage.get("prompt_tokens_details"), token_count(usage.get("prompt_tokens"))
        read = min(token_count(details.get("cached_tokens")), given) if isinstance(details, dict) else 0
        return given - read, 0, read, token_count(usage.get("completion_tokens"))


def _parsed(arguments: str) -> object:
    """A call's arguments. What is no JSON stays text, so that the tool refuses it and the model can try again."""
    try:
        return msgspec.json.decode(arguments.strip() or "{}")
    except msgspec.DecodeError:
        return arguments
