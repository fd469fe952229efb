"""How every call to Discord's REST API is made: within a time limit, and never inside a wait that Discord has set.

discord.py stops all calls while it sleeps out a global rate limit, and for good if that sleep is cancelled. So a call
runs in a task of its own, which outlives a caller who gives up, and a long wait is kept here instead of slept.
"""

import asyncio
import ssl
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from datetime import datetime, timedelta
from types import SimpleNamespace
from typing import Any

import aiohttp
import certifi
import discord
from discord.http import Route

from dawnpost.core.time import system_clock

CALL_SECONDS = 60
"""The longest wait for one answer from Discord."""
LONGEST_SLEEP, LONGEST_BACKGROUND_SLEEP = 30, 1
"""A rate limit of more seconds than this raises `discord.RateLimited`."""

_EVERY_ROUTE = ""
_in_background = ContextVar("in_background", default=False)


@contextmanager
def in_background() -> Iterator[None]:
    """Makes a server error or a rate limit raise at once, for work that has its own way to try again."""
    token = _in_background.set(True)
    try:
        yield
    finally:
        _in_background.reset(token)


def _longest_sleep() -> int:
    return LONGEST_BACKGROUND_SLEEP if _in_background.get() else LONGEST_SLEEP


class Client(discord.Client):
    def __init__(self, clock: Callable[[], datetime] = system_clock, **options: Any) -> None:
        discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False
        trace = aiohttp.TraceConfig()
        trace.on_request_end.append(self._on_answer)
        super().__init__(http_trace=trace, max_ratelimit_timeout=LONGEST_SLEEP, **options)
        self._clock = clock
        self._waits: dict[str, tuple[datetime, datetime]] = {}
        """From when until when each route is not to be called."""
        self._calls: set[asyncio.Task[Any]] = set()
        self._request = self.http.request
        self.http.request = self._call  # type: ignore[method-assign]

    async def login(self, token: str) -> None:
        """Trusts certifi's authorities beside the system's, of which Python on a new Mac has none."""
        context = ssl.create_default_context()
        context.load_verify_locations(certifi.where())
        self.http.connector = aiohttp.TCPConnector(limit=0, ssl=context)
        await super().login(token)

    async def close(self) -> None:
        for call in self._calls:
            call.cancel()
        await super().close()

    async def _call(self, route: Route, **options: Any) -> Any:
        now, key = self._clock(), f"{route.key}:{route.major_parameters}"
        self._waits = {each: (start, end) for each, (start, end) in self._waits.items() if start <= now < end}
        if ends := [end for each, (_, end) in self._waits.items() if each in (key, _EVERY_ROUTE)]:
            if (seconds := (max(ends) - now).total_seconds()) > _longest_sleep():
                raise discord.RateLimited(seconds)
            await asyncio.sleep(seconds)
        if self.is_closed():  # aiohttp would raise a RuntimeError, which counts as the message's own fault.
            raise aiohttp.ClientConnectionError("the client was closed")
        timeout = aiohttp.ClientTimeout(total=CALL_SECONDS)
        call = asyncio.create_task(self._request(route, timeout=timeout, trace_request_ctx=key, **options))
        self._calls.add(call)
        call.add_done_callback(self._forget)
        await asyncio.wait([call])
        if call.cancelled():
            raise aiohttp.ClientConnectionError("the client was closed")
        return call.result()

    def _forget(self, call: asyncio.Task[Any]) -> None:
        self._calls.remove(call)
        if not call.cancelled():
            call.exception()  # Else asyncio logs the error of a call whose caller has left.

    async def _on_answer(self, _: object, context: SimpleNamespace, answer: aiohttp.TraceRequestEndParams) -> None:
        """Sees an answer before discord.py does, and raises where that would sleep too long."""
        response, key = answer.response, context.trace_request_ctx
        if key and response.status >= 500 and _in_background.get():
            raise discord.DiscordServerError(response, await response.text(errors="replace"))
        if key and response.status == 429:
            seconds, is_global = await _rate_limit(response)
            if seconds > _longest_sleep():
                now = self._clock()
                self._waits[_EVERY_ROUTE if is_global else key] = (now, now + timedelta(seconds=seconds))
                raise discord.RateLimited(seconds)


async def _rate_limit(response: aiohttp.ClientResponse) -> tuple[float, bool]:
    """How many seconds to wait, and whether with every call. A ban by Cloudflare says so in a header alone."""
    with suppress(ValueError, LookupError, TypeError):
        body = await response.json(content_type=None)
        return float(body["retry_after"]), bool(body.get("global"))
    header = response.headers.get("Retry-After", "")
    return int(header) if header.isdecimal() else 0, True
