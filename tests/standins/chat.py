"""A loopback server that speaks chat completions, scripted as `tests.standins.model` is.

`dialect` picks whose habits it has, as their documents and trackers give them:

- `openai`: a call's arguments come in pieces, the counts in a last chunk with no choice. A reasoning model refuses
  `max_tokens`, another `reasoning_effort`, and a strict schema must require every property.
- `openrouter`: comments keep the line open, thinking comes as `reasoning_details`, the counts come with a choice, and
  an error in mid-stream is a chunk.
- `ollama`: calls come whole, all with index 0, and end by "stop". Thinking comes as `reasoning`.
- `vllm`: `max_tokens` must fit the model's context, and an error is not wrapped.
"""

import json
import re

import pytest

from tests.standins.model import Fails, Handler, ModelStandIn

CONTEXT = 8192


def _loose(node):
    """Whether strict mode would refuse a schema."""
    if isinstance(node, list):
        return any(map(_loose, node))
    if not isinstance(node, dict):
        return False
    if node.get("type") == "object" and (
        node.get("additionalProperties") is not False or set(node.get("required", ())) != set(node["properties"])
    ):
        return True
    return "default" in node or ("$ref" in node and len(node) > 1) or _loose(list(node.values()))


def _deltas(step, dialect):
    yield {"role": "assistant", "content": ""}
    if step.thinking and dialect == "openrouter":
        yield {"reasoning": "Hm.", "reasoning_details": [{"type": "reasoning.encrypted", "data": "sealed", "index": 0}]}
    elif step.thinking and dialect != "openai":
        yield {"reasoning": "Hm."}
    yield from ({"content": step.text[at : at + 7]} for at in range(0, len(step.text), 7))
    for index, (name, arguments) in enumerate(step.calls):
        text = arguments if isinstance(arguments, str) else json.dumps(arguments)
        call = {"index": index, "id": f"call_{index}", "type": "function"}
        if dialect == "ollama":
            yield {"tool_calls": [call | {"index": 0, "function": {"name": name, "arguments": text}}]}
            continue
        yield {"content": None, "tool_calls": [call | {"function": {"name": name, "arguments": ""}}]}
        for piece in (text[:3], text[3:]):
            yield {"tool_calls": [{"index": index, "function": {"arguments": piece}}]}


def _usage(step):
    given, written = step.tokens
    return {
        "prompt_tokens": given,
        "completion_tokens": written,
        "prompt_tokens_details": {"cached_tokens": step.cached},
    }


class _Handler(Handler):
    def do_POST(self):
        super().do_POST() if self.path == "/v1/chat/completions" else self._fail(Fails(404))

    def _whole(self, step):
        calls = [{"id": name, "function": {"name": name, "arguments": json.dumps(given)}} for name, given in step.calls]
        choice = {"message": {"content": step.text or None, "tool_calls": calls}, "finish_reason": "stop"}
        self._json(200, {"choices": [choice], "usage": _usage(step)})

    def _fail(self, step):
        error = {"message": step.message, "code": step.status}
        self._json(step.status, error if self.server.standin.dialect == "vllm" else {"error": error})

    def _json(self, status, body):
        data = json.dumps(body).encode()
        self._head(status, "application/json", {"Content-Length": len(data), "retry-after-ms": 1})
        self.wfile.write(data)

    def _stream(self, step, request):
        dialect = self.server.standin.dialect
        self._head(200, "text/event-stream", {"Transfer-Encoding": "chunked"})
        if dialect == "openrouter":
            self._line(": OPENROUTER PROCESSING")
        for delta in _deltas(step, dialect):
            self._chunk(delta)
        if step.then == "drop":
            return
        if step.then == "error":
            self._chunk({"content": ""}, "error", error={"code": "server_error", "message": "Provider disconnected"})
        elif step.then != "cut":
            self._chunk({}, step.stop or ("tool_calls" if step.calls and dialect != "ollama" else "stop"))
            if step.counts and request.body.get("stream_options", {}).get("include_usage"):
                self._chunk({"content": ""} if dialect == "openrouter" else None, usage=_usage(step))
            self._line("data: [DONE]")
        self.wfile.write(b"0\r\n\r\n")

    def _chunk(self, delta, finish=None, **more):
        choices = [] if delta is None else [{"index": 0, "delta": delta, "finish_reason": finish}]
        self._line("data: " + json.dumps({"id": "c", "object": "chat.completion.chunk", "choices": choices, **more}))

    def _line(self, text):
        data = f"{text}\n\n".encode()
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))


class ChatStandIn(ModelStandIn):
    handler = _Handler
    dialect = "openai"

    def table(self, keys="", *, name="local", under="model"):
        return f'[{under}]\napi = "chat"\nname = "{name}"\nbase_url = "{self.url}/v1"\n{keys}\n'

    def problems(self, body):
        reasons, asked = re.match(r"gpt-5|o\d", body["model"]), set()
        if self.dialect == "openai" and ("max_tokens" if reasons else "reasoning_effort") in body:
            yield "unsupported parameter"
        if self.dialect == "ollama" and "max_tokens" not in body:
            yield "the cap would be ignored"
        if _loose(body.get("response_format", {}).get("json_schema", {}).get("schema")):
            yield "invalid schema for response_format"
        for message in body["messages"]:
            if message["role"] == "tool":
                asked.remove(message["tool_call_id"])
            elif asked:
                yield "each tool call needs its result"
            for call in message.get("tool_calls", ()):
                asked.add(call["id"])
                if not isinstance(json.loads(call["function"]["arguments"]), dict):
                    yield "arguments must be an object"

    def next_step(self, request):
        if self.dialect == "vllm" and request.body["max_tokens"] > CONTEXT:
            return Fails(400, f"This model's maximum context length is {CONTEXT} tokens. However, you requested more.")
        return super().next_step(request)


@pytest.fixture
def chat():
    with ChatStandIn() as standin:
        yield standin
