"""The listener's addresses, and what each asks of a request: a token or a signature, a size and a rate."""

import asyncio
import hmac
from collections.abc import Mapping
from importlib import import_module

from aiohttp import web
from aiohttp.typedefs import Handler

from dawnpost.core import codec
from dawnpost.core.errors import BadInput, Phrase, Problem
from dawnpost.core.limits import Rate
from dawnpost.core.people import Actor
from dawnpost.core.secrets import redact
from dawnpost.core.settings.listener import Listener, Webhook
from dawnpost.desk.alerts import heartbeats
from dawnpost.desk.desk import Desk
from dawnpost.desk.integrations import agents, webhooks
from dawnpost.plugins import extras
from dawnpost.servers import deliveries, monitors
from dawnpost.servers.progress import Progress

BODY_LIMIT = 1 << 20
TRUSTED_BODY_LIMIT = 8 << 20
"""For a sender whose token is checked before its body is read. A storm may come in one body."""
ALERTS_PER_MINUTE = 6000
BODY_SECONDS = 10
BODIES_AT_ONCE = 32
TURNS_AT_ONCE = 4


class _HttpError(Problem):
    """A request that is turned away with this status."""

    def __init__(self, status: int, phrase: Phrase, headers: dict[str, str] | None = None) -> None:
        super().__init__(phrase)
        self.status = status
        self.headers = headers


def _json(value: object, status: int = 200, headers: dict[str, str] | None = None) -> web.Response:
    return web.Response(
        body=codec.encode(value) + b"\n", status=status, headers=headers, content_type="application/json"
    )


def _same(given: str, wanted: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), wanted.encode())


def _bearer(request: web.Request) -> str:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


class Routes:
    def __init__(self, desk: Desk, progress: Progress) -> None:
        self._desk = desk
        self._progress = progress
        self._rate = Rate()
        self._reading = asyncio.Semaphore(BODIES_AT_ONCE)
        self._answering = asyncio.Semaphore(TURNS_AT_ONCE)
        self._closing = asyncio.Event()

    def app(self) -> web.Application:
        @web.middleware
        async def word_problems(request: web.Request, handler: Handler) -> web.StreamResponse:
            try:
                return await handler(request)
            except Problem as problem:
                return self._refusal(problem)

        app = web.Application(middlewares=[word_problems])
        app.router.add_get("/healthz", self._healthz)
        app.router.add_post("/webhooks/{name}", self._webhook)
        app.router.add_get("/webhooks/{name}", self._webhook)
        app.router.add_get("/.well-known/agent-card.json", self._card)
        app.router.add_post("/a2a", self._message)
        app.on_shutdown.append(self._stop_turns)
        return app

    async def _stop_turns(self, app: web.Application) -> None:
        """Stop the answers under way at shutdown. Each is stored as stopped, and its caller is told so."""
        self._closing.set()

    def _refusal(self, problem: Problem) -> web.Response:
        """The HTTP response for a problem.

        A fault of the database may pass, and its sentence names a path, so the sender is only told to try again.
        """
        if problem.phrase.key.startswith("state."):
            problem = _HttpError(503, Phrase("listener.busy"))
        text = redact(self._desk.texts.plain_phrase(problem.phrase), self._desk.settings.secrets)
        if isinstance(problem, _HttpError):
            return _json({"error": text}, problem.status, problem.headers)
        return _json({"error": text}, 400 if isinstance(problem, BadInput) else 403)

    @property
    def _settings(self) -> Listener:
        if self._desk.settings.listener is None:
            raise web.HTTPNotFound
        return self._desk.settings.listener

    def _count(self, key: str) -> None:
        """Count a request against the rate limit.

        Each sender has its own allowance, and all strangers share one, so they cannot use up anyone's.
        """
        limit = self._settings.requests_per_minute
        if seconds := self._rate.wait(key, self._desk.now(), limit):
            raise _HttpError(
                429, Phrase.of("agents.too_often", limit=limit, seconds=seconds), {"Retry-After": str(seconds)}
            )

    async def _body(self, request: web.Request, limit: int = BODY_LIMIT) -> bytes:
        too_large = _HttpError(413, Phrase.of("listener.too_large", megabytes=limit >> 20))
        if (request.content_length or 0) > limit:
            raise too_large
        if self._reading.locked():
            raise _HttpError(503, Phrase("listener.busy"))
        try:
            async with self._reading, asyncio.timeout(BODY_SECONDS):
                return await request.clone(client_max_size=limit).read()
        except web.HTTPRequestEntityTooLarge:
            raise too_large from None
        except (TimeoutError, ConnectionError, web.RequestPayloadError):
            raise _HttpError(408, Phrase.of("listener.incomplete", seconds=BODY_SECONDS)) from None

    async def _healthz(self, request: web.Request) -> web.Response:
        report = await self._progress.report()
        return _json(report, 200 if report["ok"] else 503, {"Cache-Control": "no-store"})

    async def _sender(self, request: web.Request) -> tuple[Webhook, bytes]:
        """The webhook whose token or signature a request has, and its body. An unknown name is a wrong signature."""
        webhook = next((each for each in self._settings.webhooks if each.name == request.match_info["name"]), None)
        if webhook and webhook.token:
            in_address = request.query.get("token", "") if webhook.kind == "heartbeat" else ""
            if _same(_bearer(request) or in_address, webhook.token.reveal()):
                return webhook, await self._body(request, TRUSTED_BODY_LIMIT)
        body = await self._body(request)
        if webhook and webhook.secret:
            header = "X-Hub-Signature-256" if webhook.kind == "github" else "X-Dawnpost-Signature"
            wanted = "sha256=" + hmac.digest(webhook.secret.reveal().encode(), body, "sha256").hex()
            if _same(request.headers.get(header, "").strip().lower(), wanted):
                return webhook, body
        self._count("strangers")
        raise _HttpError(401, Phrase("listener.bad_signature"))

    async def _webhook(self, request: web.Request) -> web.Response:
        """Verify and record a webhook request."""
        webhook, body = await self._sender(request)
        if request.method != "POST" and webhook.kind != "heartbeat":
            raise web.HTTPMethodNotAllowed(request.method, ["POST"])
        # Monitors take a 429 as final, and a 503 as a reason to try again.
        if self._rate.wait(f"alerts {webhook.name}", self._desk.now(), ALERTS_PER_MINUTE):
            raise _HttpError(503, Phrase("listener.busy"))
        if webhook.kind == "heartbeat":
            await heartbeats.beat(self._desk, webhook)
            return _json(webhooks.Receipt("recorded"))
        delivery = None
        try:
            delivery = self._parse(webhook, body, request.headers)
        finally:
            if not (delivery and delivery.signals):
                self._count(f"webhook {webhook.name}")
        return _json(await webhooks.receive(self._desk, webhook, delivery))

    def _parse(self, webhook: Webhook, body: bytes, headers: Mapping[str, str]) -> webhooks.Delivery:
        if webhook.kind == "github":
            event, delivery_id = headers.get("X-GitHub-Event", ""), headers.get("X-GitHub-Delivery", "")
            return deliveries.parse_github(body, event, delivery_id, webhook.issue_label, self._desk.zone)
        if webhook.kind == "alertmanager":
            return monitors.parse_alertmanager(body, self._desk.texts)
        if webhook.kind == "uptime_kuma":
            return monitors.parse_uptime_kuma(body, self._desk.texts)
        return deliveries.parse_own(body, self._desk.zone)

    async def _caller(self, request: web.Request) -> Actor:
        if not self._settings.a2a:
            raise web.HTTPNotFound
        caller = next((each for each in self._settings.a2a if _same(_bearer(request), each.token.reveal())), None)
        if caller is None:
            self._count("strangers")
            raise _HttpError(401, Phrase("listener.bad_token"), {"WWW-Authenticate": "Bearer"})
        self._count(f"a2a {caller.name}")
        try:
            extras.require("a2a")
        except Problem as problem:
            raise _HttpError(501, problem.phrase) from None
        # The import is slow enough to make a click wait.
        await asyncio.to_thread(import_module, "dawnpost.servers.a2a_server")
        return await agents.admit(self._desk, caller.user, caller.name)

    async def _card(self, request: web.Request) -> web.Response:
        await self._caller(request)
        from dawnpost.servers import a2a_server

        base = self._settings.public_url.rstrip("/") or f"http://{request.host}"
        return _json(a2a_server.card(self._desk.texts, f"{base}/a2a"))

    async def _message(self, request: web.Request) -> web.Response:
        actor = await self._caller(request)
        from dawnpost.servers import a2a_server

        body = await self._body(request)
        if self._answering.locked():
            raise _HttpError(503, Phrase("listener.busy"))
        protocol = request.headers.get("A2A-Version", "")
        async with self._answering:
            return _json(await a2a_server.answer(self._desk, actor, body, protocol, self._closing))
