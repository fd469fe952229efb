"""Hosts that limit how often they may be asked: what their answers demand, and leaving them alone for that long."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from hashlib import sha256
from urllib.parse import urlsplit
from weakref import WeakValueDictionary

import httpx
from msgspec import Struct

from dawnpost.core.errors import SourceError
from dawnpost.core.time import Clock

USUAL_PAUSE = 60.0
LONGEST_PAUSE = 24 * 3600.0
ATTEMPTS = 3
FEW_LEFT = 100
"""A host that says it will answer fewer requests than this counts as one that limits us."""

_NUMBER = re.compile(r"[0-9]{1,30}(?:\.[0-9]+)?")
_FIRST_TIMESTAMP = 1e9
"""Reddit's `X-RateLimit-Reset` is a number of seconds, and GitHub's a Unix time."""


class Pause(Struct, frozen=True):
    since: datetime
    until: datetime

    def left(self, now: datetime) -> float:
        """The seconds still to wait. A pause that was noted under a clock that ran ahead is void."""
        return max((self.until - now).total_seconds(), 0) if self.since <= now + timedelta(minutes=1) else 0


class Paused(SourceError):
    """The request was not sent, because its host asked to be left alone."""


def http_date(text: str) -> datetime | None:
    try:
        moment = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC)


def pause_asked(status: int, headers: Mapping[str, str], now: datetime) -> float | None:
    """How many seconds an answer asks us to stay away. 0 when it only tells of a tight limit, None when of no limit."""

    def number(name: str) -> float | None:
        return float(text) if _NUMBER.fullmatch(text := headers.get(name, "").strip()) else None

    def seconds_to(timestamp: float) -> float:
        clocks = http_date(headers.get("date", "")) or now, now  # The server's own first, as ours may differ.
        return next((seconds for clock in clocks if (seconds := timestamp - clock.timestamp()) > 0), 0)

    asked: list[float] = []
    remaining, reset = number("x-ratelimit-remaining"), number("x-ratelimit-reset")
    if status in (403, 429, 503):
        if (seconds := number("retry-after")) is not None:
            asked.append(seconds)
        elif moment := http_date(headers.get("retry-after", "")):
            asked.append(seconds_to(moment.timestamp()))
    if remaining == 0 and reset is not None:
        asked.append(reset if reset < _FIRST_TIMESTAMP else seconds_to(reset))
    if asked:
        return min(max(asked), LONGEST_PAUSE)
    if status == 429:
        return USUAL_PAUSE
    return 0 if remaining is not None and remaining < FEW_LEFT else None


def host_key(url: str, authorization: str) -> str:
    """What a limit applies to: a host, and the login used there. It is a digest, since it gets stored."""
    return sha256(f"{urlsplit(url).netloc.lower()} {authorization}".encode()).hexdigest()[:16]


@dataclass
class Hosts:
    """The last pause of each host that limits us."""

    now: Clock
    pauses: dict[str, Pause] = field(default_factory=dict)
    queues: WeakValueDictionary[tuple[int, str], asyncio.Lock] = field(default_factory=WeakValueDictionary)

    def queue(self, host: str) -> asyncio.Lock:
        """The lock at which requests wait for a host. A plugin's event loop needs one of its own."""
        return self.queues.setdefault((id(asyncio.get_running_loop()), host), asyncio.Lock())

    def left(self, host: str) -> float:
        return self.pauses[host].left(self.now()) if host in self.pauses else 0

    def note(self, host: str, pause: Pause) -> None:
        """Notes a pause, unless a longer one holds."""
        known, now = self.pauses.get(host), self.now()
        if not known or (pause.left(now), pause.since) > (known.left(now), known.since):
            self.pauses[host] = pause


@dataclass
class Gate:
    """Holds one read's requests to their hosts' limits, and records how they fared."""

    hosts: Hosts
    patience: float
    """How many seconds the read may still spend on waiting. A longer pause fails it at once."""
    host: str = ""
    """The last host that limits us, else the first that was asked."""
    asked: bool = False
    turned_away: bool = False

    async def send(self, host: str, send: Callable[[], Awaitable[httpx.Response]]) -> httpx.Response:
        """Sends a request, waiting out a short pause. Raises `Paused` during a long one."""
        self.host = host if host in self.hosts.pauses else self.host or host
        response = None
        if not self.hosts.left(host):
            response = await self._try(host, send)
        try:
            if response is None or self._worth_repeating(host, response):
                response = await self._queue(host, send, response)
        finally:
            self.turned_away |= response is None or self._refused(host, response)
        return response

    async def _try(self, host: str, send: Callable[[], Awaitable[httpx.Response]]) -> httpx.Response:
        self.asked = True
        response, now = await send(), self.hosts.now()
        if (seconds := pause_asked(response.status_code, response.headers, now)) is not None:
            self.host = host
            self.hosts.note(host, Pause(now, now + timedelta(seconds=seconds)))
        return response

    def _refused(self, host: str, response: httpx.Response) -> bool:
        return response.status_code == 429 or (response.status_code in (403, 503) and self.hosts.left(host) > 0)

    def _worth_repeating(self, host: str, response: httpx.Response) -> bool:
        return self._refused(host, response) and self.hosts.left(host) <= self.patience

    async def _queue(
        self, host: str, send: Callable[[], Awaitable[httpx.Response]], response: httpx.Response | None
    ) -> httpx.Response:
        """Waits behind the other requests for this host, and then for its pause. `response` is its refusal, if any."""
        if response is not None:
            await response.aclose()
        clock, queue = asyncio.get_running_loop().time, self.hosts.queue(host)
        deadline = clock() + self.patience
        try:
            if self.hosts.left(host) > self.patience:
                raise self._paused(host)
            try:
                async with asyncio.timeout_at(deadline):
                    await queue.acquire()
            except TimeoutError:
                raise self._paused(host) from None
            try:
                for attempt in range(1, ATTEMPTS + 1):
                    if clock() + self.hosts.left(host) > deadline:
                        break
                    await asyncio.sleep(self.hosts.left(host))
                    response = await self._try(host, send)
                    if attempt == ATTEMPTS or not self._worth_repeating(host, response):
                        return response
                    await response.aclose()
                raise self._paused(host)
            finally:
                queue.release()
        finally:
            self.patience = max(deadline - clock(), 0)

    def _paused(self, host: str) -> Paused:
        self.turned_away = True
        return Paused("web.paused", until=self.hosts.pauses[host].until.isoformat())
