"""GitHub's REST API: signing in, conditional requests, and its ways of saying no."""

from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Any, TypeVar

from msgspec import Struct, ValidationError, convert, to_builtins

from dawnpost.core.errors import Phrase, SourceError
from dawnpost.core.secrets import Secret
from dawnpost.plugins.limits import Paused
from dawnpost.plugins.records import Records
from dawnpost.plugins.web import Params, Reply, Web, with_params

API_URL = "https://api.github.com"
DEADLINE = 15.0
PAGE_SIZE = 100
MOST_PAGES = 10

T = TypeVar("T")


class NotFound(SourceError):
    """GitHub's "not found", which it says both of what does not exist and of what the token may not see."""


class Page(Struct, frozen=True):
    """What was kept of one reply."""

    value: Any
    etag: str = ""
    following: str = ""
    """The path of the next page; empty on the last."""


class GitHub:
    """A client for one refresh. Give it the `pages` of an earlier one, and it asks only whether they changed."""

    def __init__(
        self,
        web: Web,
        token: Secret | None,
        api_url: str = API_URL,
        known: Mapping[str, Page] | None = None,
        *,
        timeout: float = DEADLINE,
    ) -> None:
        self.pages: dict[str, Page] = {}
        self._web = web
        self._token = token
        self._timeout = timeout
        self._root = api_url.rstrip("/")
        self._known = known or {}
        self._stopped: Phrase | None = None

    async def get(self, path: str, keep: Callable[[Any], Any], purpose: str = "", body: Any = dict[str, Any]) -> Page:
        """Fetches one page of the API.

        `keep` reduces the reply, of the type `body`, to the JSON that is worth storing; it may raise msgspec's
        `ValidationError`. `purpose` sets it apart from another reduction of the same path.
        """
        if self._stopped:  # GitHub may ban a client that goes on after a rate limit or a refused token.
            raise SourceError(self._stopped)
        headers = {"accept": "application/vnd.github+json", "x-github-api-version": "2022-11-28"}
        if self._token:
            headers["authorization"] = f"Bearer {self._token.reveal()}"
        known = self._known.get(purpose + path)
        if known and known.etag:
            headers["if-none-match"] = known.etag
        try:
            reply = await self._web.request("GET", self._root + path, headers=headers, timeout=self._timeout)
        except Paused as pause:
            raise Paused("github.rate_limit", **pause.phrase.values, signed_in=bool(self._token)) from None
        page = known if known and reply.status == 304 else self._page(reply, keep, body)
        self.pages[purpose + path] = page
        return page

    def remembered(self, path: str) -> Page | None:
        """The earlier client's page, which is kept without asking whether it changed."""
        if page := self._known.get(path):
            self.pages[path] = page
        return page

    async def search(self, what: str, query: Params, shape: type[T], limit: int) -> tuple[list[T], list[Phrase]]:
        """The first results, and what was wrong with them."""

        def keep(body: dict[str, Any]) -> dict[str, Any]:
            items = convert(body.get("items"), list[Any])
            good = to_builtins(Records().read(items, shape, lambda each: each))
            return {"items": good, "bad": len(items) - len(good), "incomplete": bool(body.get("incomplete_results"))}

        path = with_params(f"/search/{what}", {**query, "per_page": min(limit, PAGE_SIZE)})
        found: list[T] = []
        bad, incomplete = 0, False
        for _ in range(MOST_PAGES):
            page = await self.get(path, keep)
            found += [convert(item, shape) for item in page.value["items"]]
            bad, incomplete = bad + page.value["bad"], incomplete or page.value["incomplete"]
            if len(found) + bad >= limit or not (path := page.following):
                break
        problems = [Phrase.of("github.bad_records", count=bad)] if bad else []
        return found[:limit], problems + ([Phrase.of("github.incomplete")] if incomplete else [])

    def _page(self, reply: Reply, keep: Callable[[Any], Any], shape: Any) -> Page:
        if stop := self._reason_to_stop(reply):
            self._stopped = stop
            raise SourceError(stop)
        if reply.status == 404:
            raise NotFound("github.not_found")
        if reply.status == 422:
            raise SourceError("github.bad_query")
        body = reply.check().json()
        try:
            value = keep(convert(body, shape))
        except ValidationError:
            raise SourceError("github.unexpected") from None
        if reply.next_url and not reply.next_url.startswith(self._root + "/"):
            raise SourceError("web.moved_away")
        etag = reply.headers.get("etag", "")
        return Page(value, etag if etag.isascii() else "", reply.next_url.removeprefix(self._root))

    def _reason_to_stop(self, reply: Reply) -> Phrase | None:
        if reply.status == 401:
            return Phrase.of("github.bad_token")
        if reply.status not in (403, 429):
            return None
        spent = reply.headers.get("x-ratelimit-remaining") == "0"
        if not (spent or reply.status == 429 or "retry-after" in reply.headers or b"rate limit" in reply.data.lower()):
            return None
        reset = reply.headers.get("x-ratelimit-reset", "")
        known = spent and reset.isdecimal() and len(reset) <= 10
        until = datetime.fromtimestamp(int(reset), UTC).isoformat() if known else ""
        return Phrase.of("github.rate_limit", until=until, signed_in=bool(self._token))
