"""A loopback HTTP server that answers as a test scripts it, and records what it was asked."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from aiohttp import web

from dawnpost.plugins.protocols import SourceRequest


@dataclass
class Answer:
    """`body` is bytes, text or a JSON value. With `etag`, a request that names it gets 304."""

    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    etag: str = ""
    drip: bool = False
    """Send a byte now and then, for ever."""
    cut: bool = False
    """Drop the connection halfway through the body."""
    after: Callable[[], Awaitable] | None = None
    """Awaited before it answers."""


@dataclass
class Visit:
    method: str
    path: str
    query: dict
    headers: object
    body: bytes


def redirect(url, status=302):
    return Answer(status=status, headers={"Location": url})


class Site:
    """`async with Site() as site: url = site.serve("/feed", Answer("…"), Answer(status=503))`"""

    def __init__(self):
        self.visits = []
        self._scripts = {}

    async def __aenter__(self):
        self._runner = web.ServerRunner(web.Server(self._handle, handler_cancellation=True, access_log=None))
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.port = self._runner.addresses[0][1]
        self.url = f"http://127.0.0.1:{self.port}"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    def serve(self, path, *answers):
        """Give the answers in turn, and the last from then on. Each may be a function of the `Visit`. Gives the URL."""
        self._scripts[path] = list(answers)
        return self.url + path

    async def _handle(self, request):
        visit = Visit(request.method, request.path, dict(request.query), request.headers, await request.read())
        self.visits.append(visit)
        script = self._scripts.get(request.path, [Answer(status=404)])
        answer = script.pop(0) if len(script) > 1 else script[0]
        if callable(answer):
            answer = answer(visit)
        if answer.after:
            await answer.after()
        headers = answer.headers | ({"ETag": answer.etag} if answer.etag else {})
        if answer.etag and request.headers.get("If-None-Match") == answer.etag:
            return web.Response(status=304, headers=headers)
        body = answer.body
        if not isinstance(body, bytes):
            body = (body if isinstance(body, str) else json.dumps(body)).encode()
        if not (answer.drip or answer.cut):
            return web.Response(body=body, status=answer.status, headers=headers)
        response = web.StreamResponse(status=answer.status, headers=headers)
        await response.prepare(request)
        with suppress(ConnectionError):
            await response.write(body[: len(body) // 2])
            while answer.drip:
                await response.write(b" ")
                await asyncio.sleep(0.02)
            request.transport.close()
        return response


def source_request(client, last=None, *, conditional=True):
    """A request as the desk makes it, on a `Web`, after the harvest `last`."""
    now = datetime(2026, 3, 9, 7, 30, tzinfo=UTC)
    return SourceRequest(
        now=now,
        zone=ZoneInfo("UTC"),
        first_day=now.date(),
        last_day=now.date() + timedelta(days=7),
        memo=json.loads(json.dumps(last.memo)) if last else {},
        conditional=conditional and last is not None,
        web=client,
    )
