"""Faults of the REST API, scripted by route and count."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta


@dataclass
class Fault:
    route: str
    kind: str
    stored: bool = False
    status: int = 0
    body: dict | None = None
    times: int | None = 1
    after: int = 0
    when: Callable | None = None
    hits: int = 0
    released: asyncio.Event = field(default_factory=asyncio.Event)

    def release(self):
        self.released.set()


@dataclass
class RateLimit:
    channel: int | None
    until: datetime
    hits: int = 0

    def covers(self, request):
        """An interaction's routes are outside the global limit."""
        if self.channel is None:
            return not any(name.endswith("_token") for name in request.params)
        return request.route == "send" and request.id("channel") == self.channel


class Faults:
    def __init__(self, routes, clock):
        self._routes = routes
        self._clock = clock
        self._scripted = []
        self._limits = []

    def rate_limit(self, seconds, channel=None):
        """Answers 429 with the time that is left, to messages for that channel or else to every call."""
        self._limits.append(RateLimit(channel, self._clock() + timedelta(seconds=seconds)))
        return self._limits[-1]

    def status(self, route, status, *, code=0, retry_after=0.01, is_global=False, **script):
        body = {"message": "A scripted fault", "code": code}
        if status == 429:
            body |= {"retry_after": retry_after, "global": is_global}
        return self._add(Fault(route, "status", status=status, body=body, **script))

    def drop(self, route, **script):
        return self._add(Fault(route, "drop", **script))

    def store_then_drop(self, route, **script):
        return self.drop(route, stored=True, **script)

    def hang(self, route, **script):
        return self._add(Fault(route, "hang", **script))

    def lift_limits(self):
        self._limits.clear()

    def clear(self):
        for fault in self._scripted:
            fault.release()
        self._scripted.clear()
        self.lift_limits()

    def take(self, request):
        """The first scripted fault that is due for this request, if any."""
        for limit in self._limits:
            if (left := (limit.until - self._clock()).total_seconds()) > 0 and limit.covers(request):
                limit.hits += 1
                body = {"message": "You are being rate limited.", "retry_after": left, "global": not limit.channel}
                return Fault(request.route, "status", status=429, body=body)
        for fault in self._scripted:
            if fault.route != request.route or fault.hits == fault.times or (fault.when and not fault.when(request)):
                continue
            if fault.after:
                fault.after -= 1
                continue
            fault.hits += 1
            return fault
        return None

    def _add(self, fault):
        assert fault.route in self._routes, f"no route {fault.route!r} among {sorted(self._routes)}"
        self._scripted.append(fault)
        return fault
