"""A loopback server that speaks the Messages API as a test scripts it, and records what it was sent.

    from tests.standins.model import KEY, Calls, Says, model  # noqa: F401 (`model` is the fixture)

    desk = await make_desk(model.table(), environ=KEY)         # or start_bot; table("max_rounds = 2") adds keys
    model.script(Calls("ticket_open", title="Renew"), "Done.")  # one step a request; then "OK." from there on
    model.requests[0].prompt, .system, .tools, .results, .body, .size, .headers

A step is text, a dict (sent as JSON text), `Says`, `Calls`, `Fails`, or a function from the request to one of them.
It serves on a thread of its own, so the `cli` fixture and real processes can reach it too. A request that the real
API would refuse for its shape gets a 400, and fails the test. It has not been compared with the live API.
"""

import asyncio
import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

KEY = {"ANTHROPIC_API_KEY": "stand-in-model-key"}
ERRORS = {400: "invalid_request_error", 401: "authentication_error", 429: "rate_limit_error", 529: "overloaded_error"}


@dataclass
class Says:
    text: str = ""
    calls: list = field(default_factory=list)
    """Pairs of a tool's name and its input."""
    stop: str | None = None
    then: str = ""
    """After the content: `cut` ends the stream, `drop` the connection, `error` sends one, `hang` awaits `release()`."""
    thinking: bool = False
    tokens: tuple = (1000, 100)
    cached: int = 0
    counts: bool = True
    """A plain server may leave `usage` out."""
    streams: bool = True


def Calls(tool, /, **arguments):
    return Says(calls=[(tool, arguments)])


@dataclass
class Fails:
    status: int
    message: str = "scripted"


def _texts(content):
    if isinstance(content, str):
        return [content]
    return [text for block in content for text in _texts(block.get("text") or block.get("content") or [])]


@dataclass
class Request:
    body: dict
    headers: dict
    size: int

    @property
    def system(self):
        return "\n".join(_texts(self.body.get("system", [])))

    @property
    def prompt(self):
        """Every text in it but the tools' descriptions."""
        return "\n".join([self.system, *_texts(self.body["messages"])])

    @property
    def tools(self):
        return [tool["name"] for tool in self.body.get("tools", [])]

    @property
    def results(self):
        """The texts of the tool results in its last message."""
        return ["\n".join(_texts([block])) for block in _blocks(self.body["messages"][-1], "tool_result")]


def _blocks(message, kind):
    return [] if isinstance(message["content"], str) else [b for b in message["content"] if b["type"] == kind]


def _problems(body):
    messages, asked = body["messages"], set()
    if not messages or messages[0]["role"] != "user" or messages[-1]["role"] != "user":
        yield "the first and the last message must be the user's"
    if "temperature" in body or body.get("tool_choice", {}).get("type") in ("any", "tool"):
        yield "temperature and a forced tool are not supported"
    if "effort" in body.get("output_config", {}) and body["model"].startswith(("claude-haiku-4", "claude-sonnet-4-5")):
        yield "this model does not support the effort parameter"
    for message in messages:
        content = message["content"]
        texts = [content] if isinstance(content, str) else [block["text"] for block in _blocks(message, "text")]
        if not content or not all(text.strip() for text in texts):
            yield "empty content"
        if asked != {block["tool_use_id"] for block in _blocks(message, "tool_result")}:
            yield "each tool_use needs its tool_result in the next message"
        asked = {block["id"] for block in _blocks(message, "tool_use")}


def _events(step, number, name):
    usage = {"input_tokens": step.tokens[0], "output_tokens": 1, "cache_read_input_tokens": step.cached}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": name, "content": []}
    message["stop_reason"] = None
    yield {"type": "message_start", "message": message | ({"usage": usage} if step.counts else {})}
    blocks = []
    if step.thinking:
        deltas = [{"type": "thinking_delta", "thinking": "Hm."}, {"type": "signature_delta", "signature": "signed"}]
        blocks.append(({"type": "thinking", "thinking": "", "signature": ""}, deltas))
    if step.text:
        pieces = (step.text[at : at + 40] for at in range(0, len(step.text), 40))
        blocks.append(({"type": "text", "text": ""}, [{"type": "text_delta", "text": piece} for piece in pieces]))
    for index, (tool, arguments) in enumerate(step.calls):
        start = {"type": "tool_use", "id": f"toolu_{number}_{index}", "name": tool, "input": {}}
        blocks.append((start, [{"type": "input_json_delta", "partial_json": json.dumps(arguments)}]))
    for index, (start, deltas) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        yield {"type": "content_block_stop", "index": index}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_POST(self):
        standin = self.server.standin
        data = self.rfile.read(int(self.headers["Content-Length"]))
        request = Request(json.loads(data), {name.lower(): value for name, value in self.headers.items()}, len(data))
        step = standin.next_step(request)
        self.close_connection = True
        with suppress(ConnectionError):
            if isinstance(step, Fails):
                self._fail(step)
            else:
                self._stream(step, request) if step.streams else self._whole(step)

    def _whole(self, step):
        content = [{"type": "text", "text": step.text}]
        content += [{"type": "tool_use", "id": tool, "name": tool, "input": given} for tool, given in step.calls]
        message = {"content": content, "stop_reason": "tool_use" if step.calls else "end_turn"}
        usage = {"usage": {"input_tokens": step.tokens[0], "output_tokens": step.tokens[1]}} if step.counts else {}
        data = json.dumps(message | usage).encode()
        self._head(200, "application/json", {"Content-Length": len(data)})
        self.wfile.write(data)

    def _fail(self, step):
        error = {"type": ERRORS.get(step.status, "api_error"), "message": step.message}
        data = json.dumps({"type": "error", "error": error}).encode()
        self._head(step.status, "application/json", {"Content-Length": len(data), "retry-after-ms": 1})
        self.wfile.write(data)

    def _stream(self, step, request):
        standin = self.server.standin
        self._head(200, "text/event-stream", {"Transfer-Encoding": "chunked"})
        for event in _events(step, len(standin.requests), request.body["model"]):
            self._send(event)
        if step.then == "drop":
            return
        if step.then == "hang":
            standin.released.wait()
        if step.then == "error":
            self._send({"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}})
        elif step.then != "cut":
            delta = {"stop_reason": step.stop or ("tool_use" if step.calls else "end_turn"), "stop_sequence": None}
            usage = {"usage": {"output_tokens": step.tokens[1]}} if step.counts else {}
            self._send({"type": "message_delta", "delta": delta} | usage)
            self._send({"type": "message_stop"})
        self.wfile.write(b"0\r\n\r\n")

    def _head(self, status, kind, headers):
        self.send_response(status)
        for name, value in {"Content-Type": kind, "Connection": "close", **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()

    def _send(self, event):
        data = f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode()
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))


class ModelStandIn:
    handler = Handler
    problems = staticmethod(_problems)

    def __init__(self):
        self.requests = []
        self.invalid = []
        self.otherwise = "OK."
        self.released = threading.Event()
        self._steps = []

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), self.handler)
        self._server.standin = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, kind, error, traceback):
        self.release()
        self._server.shutdown()
        self._server.server_close()
        assert error or not self.invalid, f"the API would have refused: {self.invalid}"

    def table(self, keys=""):
        return f'[model]\nbase_url = "{self.url}"\n{keys}\n'

    def script(self, *steps):
        """The SDK tries a 429 or a 5xx three times; set `otherwise` for a failure that lasts."""
        self._steps.extend(steps)

    def release(self):
        self.released.set()

    async def asked(self, times=1):
        """Waits until that many requests have come."""
        async with asyncio.timeout(20):
            while len(self.requests) < times:
                await asyncio.sleep(0.005)

    def next_step(self, request):
        self.requests.append(request)
        if problems := list(self.problems(request.body)):
            self.invalid.extend(problems)
            return Fails(400, problems[0])
        step = self._steps.pop(0) if self._steps else self.otherwise
        step = step(request) if callable(step) else step
        step = json.dumps(step) if isinstance(step, dict) else step
        return Says(step) if isinstance(step, str) else step


@pytest.fixture
def model():
    with ModelStandIn() as standin:
        yield standin
