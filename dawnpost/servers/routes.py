"""The listener's addresses, and what each asks of a request: a token or a signature, a size and a rate."""

import asyncio
import hmac
from importlib import import_module

from aiohttp import web
from aiohttp.typedefs import Handler

from dawnpost.core import codec
from dawnpost.core.errors import BadInput, Phrase, Problem
from dawnpost.core.limits import Rate
from dawnpost.core.people import Actor
from dawnpost.core.secrets import redact
from dawnpost.core.settings.listener import Listener
from dawnpost.desk.desk import Desk
from dawnpost.desk.integrations import agents, webhooks
from dawnpost.plugins import extras
from dawnpost.servers import deliveries
from dawnpost.servers.progress import Progress

"""Six of the scheduler's wake-ups."""


BODY_LIMIT = 1 << 20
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

        app = web.Application(client_max_size=BODY_LIMIT, middlewares=[word_problems])
        app.router.add_get("/healthz", self._healthz)
        app.router.add_post("/webhooks/{name}", self._webhook)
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

    async def _body(self, request: web.Request) -> bytes:
        too_large = _HttpError(413, Phrase.of("listener.too_large", megabytes=BODY_LIMIT >> 20))
        if (request.content_length or 0) > BODY_LIMIT:
            raise too_large
        if self._reading.locked():
            raise _HttpError(503, Phrase("listener.busy"))
        try:
            async with self._reading, asyncio.timeout(BODY_SECONDS):
                return await request.read()
        except web.HTTPRequestEntityTooLarge:
            raise too_large from None
        except (TimeoutError, ConnectionError, web.RequestPayloadError):
            raise _HttpError(408, Phrase.of("listener.incomplete", seconds=BODY_SECONDS)) from None

    async def _healthz(self, request: web.Request) -> web.Response:
        report = await self._progress.report()
        return _json(report, 200 if report["ok"] else 503, {"Cache-Control": "no-store"})

    async def _webhook(self, request: web.Request) -> web.Response:
        """Verify and record a webhook request. An unknown name is answered like a wrong signature."""
        body, headers, zone = await self._body(request), request.headers, self._desk.zone
        webhook = next((each for each in self._settings.webhooks if each.name == request.match_info["name"]), None)
        of_github = webhook is not None and webhook.kind == "github"
        signature = headers.get("X-Hub-Signature-256" if of_github else "X-Dawnpost-Signature", "").strip().lower()
        if not (
            webhook
            and _same(signature, "sha256=" + hmac.digest(webhook.secret.reveal().encode(), body, "sha256").hex())
        ):
            self._count("strangers")
            raise _HttpError(401, Phrase("listener.bad_signature"))
        self._count(f"webhook {webhook.name}")
        if of_github:
            event, delivery_id = headers.get("X-GitHub-Event", ""), headers.get("X-GitHub-Delivery", "")
            delivery = deliveries.parse_github(body, event, delivery_id, webhook.issue_label, zone)
        else:
            delivery = deliveries.parse_own(body, zone)
        return _json(await webhooks.receive(self._desk, webhook, delivery))

    async def _caller(self, request: web.Request) -> Actor:
        if not self._settings.a2a:
            raise web.HTTPNotFound
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        caller = next((each for each in self._settings.a2a if _same(token.strip(), each.token.reveal())), None)
        if caller is None or scheme.lower() != "bearer":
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
