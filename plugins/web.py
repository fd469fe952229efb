"""HTTP for plugins: each request has a deadline and a size limit, and no error or log line holds its URL."""

import asyncio
import gzip
import io
import logging
import socket
import ssl
import zlib
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field
from functools import partial
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Any, Self
from urllib.parse import urlencode, urljoin, urlsplit

import httpx
import msgspec

from dawnpost.core.errors import SourceError
from dawnpost.core.text import decode_text
from dawnpost.plugins.addresses import public_addresses
from dawnpost.plugins.limits import Gate, host_key
from dawnpost.plugins.processes.child import Children

DEADLINE = 20.0
SIZE_LIMIT = 25 << 20
MOST_REDIRECTS = 10
USER_AGENT = "Mozilla/5.0 (compatible; dawnpost/0.1)"
BROWSER_AGENT = "Mozilla/5.0 (Linux) Chrome/139"
"""Outlook answers a published calendar with an error page unless a browser asks for it."""

Params = Mapping[str, str | int | list[str]]

_REDIRECTS = (301, 302, 303, 307, 308)
_HEADERS_FOR_ANYONE = ("accept", "accept-encoding", "user-agent", "if-none-match", "if-modified-since")


@dataclass(frozen=True)
class Reply:
    """A whole answer, after redirects. Header names are in lower case."""

    status: int
    headers: Mapping[str, str] = field(repr=False)
    data: bytes = field(repr=False)
    url: str = field(repr=False)
    next_url: str = field(repr=False)
    """The next page by the `Link` header; empty on the last."""

    def check(self) -> Self:
        """Raises unless the request succeeded."""
        if 200 <= self.status < 300:
            return self
        remedy = {401: "denied", 403: "denied", 404: "missing", 410: "missing", 429: "busy"}.get(self.status, "status")
        raise SourceError(f"web.{remedy}", status=self.status)

    def text(self) -> str:
        return decode_text(self.data)

    def json(self) -> Any:
        try:
            return msgspec.json.decode(self.text())
        except (msgspec.DecodeError, RecursionError):
            raise SourceError("web.not_json") from None


@dataclass
class _Connections:
    client: httpx.AsyncClient | None = None
    making: asyncio.Lock = field(default_factory=asyncio.Lock)


class Web:
    """What the sources of one refresh share: connections, and the `children` that parse what they fetch.

    With `public_only`, private, loopback and link-local addresses are refused, and no proxy is used.
    With `one_site`, a redirect to another site is refused.
    """

    def __init__(self, *, public_only: bool = False, one_site: bool = False) -> None:
        self.children = Children()
        self.public_only = public_only
        self._one_site = one_site
        self._connections = _Connections()
        self._user_agent = ""
        self._gate: Gate | None = None

    def for_source(self, user_agent: str, gate: Gate) -> "Web":
        """The same connections and children, with one source's agent, and held to its hosts' limits."""
        view = copy(self)
        view._user_agent, view._gate = user_agent, gate
        return view

    def twin(self) -> "Web":
        """A new `Web` with the same rules and no connections yet, for another event loop."""
        twin = Web(public_only=self.public_only, one_site=self._one_site)
        twin._user_agent, twin._gate = self._user_agent, self._gate
        return twin

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        try:
            await self.children.close()
        finally:
            if self._connections.client:
                await self._connections.client.aclose()

    async def request(
        self,
        method: str,
        url: str,
        *,
        headers: Mapping[str, str] | None = None,
        params: Params | None = None,
        body: bytes | None = None,
        timeout: float = DEADLINE,
        limit: int = SIZE_LIMIT,
    ) -> Reply:
        """Sends a request.

        Gives the reply whatever its status; call `check` on it. `params` are added to the URL's own query.
        """
        shared = self._connections
        async with shared.making:
            shared.client = shared.client or await asyncio.to_thread(_make_client, self.public_only)
        sent = {"accept": "*/*", "accept-encoding": "gzip"}
        sent |= {name.lower(): value for name, value in (headers or {}).items()}
        if self._user_agent:
            sent["user-agent"] = self._user_agent
        try:
            async with asyncio.timeout(timeout):
                return await self._follow(method.upper(), with_params(url, params or {}), sent, body, limit)
        except TimeoutError:
            raise SourceError("web.timeout", seconds=round(timeout)) from None
        except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError) as error:
            raise SourceError(_cause(error)) from None

    async def pages(
        self,
        url: str,
        *,
        headers: Mapping[str, str] | None = None,
        params: Params | None = None,
        most: int = 20,
        check: Callable[[Reply], Reply] = Reply.check,
    ) -> AsyncIterator[Reply]:
        """Each successful page by its `Link` header. Raises, after the pages before it, at one that cannot be read."""
        page = with_params(url, params or {})
        for _ in range(most):
            reply = check(await self.request("GET", page, headers=headers))
            yield reply
            if not (page := reply.next_url):
                return
            if not same_site(url, page):
                raise SourceError("web.moved_away")
        raise SourceError("web.too_many_pages", count=most)

    async def _follow(self, method: str, url: str, headers: dict[str, str], body: bytes | None, limit: int) -> Reply:
        # Cookies last for one fetch, so that one source's never go with another's request.
        policy = DefaultCookiePolicy(strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain)
        cookies = httpx.Cookies(CookieJar(policy))
        for _ in range(MOST_REDIRECTS + 1):
            if not is_web_address(url):
                raise SourceError("web.bad_url")
            if "/owa/calendar/" in urlsplit(url).path.lower():
                headers.setdefault("user-agent", BROWSER_AGENT)
            request = httpx.Request(method, url, headers={"user-agent": USER_AGENT} | headers, content=body)
            cookies.set_cookie_header(request)
            send, host = partial(self._send, request), host_key(url, headers.get("authorization", ""))
            response = await (self._gate.send(host, send) if self._gate else send())
            try:
                if response.status_code not in _REDIRECTS or "location" not in response.headers:
                    return await _read(response, url, limit)
            finally:
                await response.aclose()
            response.request = request
            cookies.extract_cookies(response)
            target = urljoin(url, response.headers["location"])
            if response.status_code == 303 or (method == "POST" and response.status_code < 303):
                method, body = "HEAD" if method == "HEAD" else "GET", None
            if not same_site(url, target):
                if body or self._one_site:  # A body may hold a token.
                    raise SourceError("web.moved_away")
                headers = {name: value for name, value in headers.items() if name in _HEADERS_FOR_ANYONE}
            url = target
        raise SourceError("web.redirect_loop")

    async def _send(self, request: httpx.Request) -> httpx.Response:
        client = self._connections.client
        assert client
        if self.public_only:
            host = request.url.raw_host.decode()
            # A copy, since cookies and a second attempt need the host's name.
            request = httpx.Request(request.method, request.url, headers=request.headers, content=request.content)
            request.extensions["sni_hostname"] = host
            *others, last = await public_addresses(host)
            for address in others:
                request.url = request.url.copy_with(host=address)
                with suppress(httpx.ConnectError):
                    return await client.send(request, stream=True)
            request.url = request.url.copy_with(host=last)
        return await client.send(request, stream=True)


def is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def with_params(url: str, params: Params) -> str:
    if not params:
        return url
    url = url.partition("#")[0]
    return url + ("&" if "?" in url else "?") + urlencode(params, doseq=True)


def with_login(url: str, login_from: str) -> str:
    """The address with the `user:password@` of another, when that is of the same site."""
    login, parts = urlsplit(login_from).netloc.rpartition("@")[0], urlsplit(url)
    if not (login and same_site(login_from, url)):
        return url
    return parts._replace(netloc=f"{login}@{parts.netloc.rpartition('@')[2]}").geturl()


def same_site(url: str, target: str) -> bool:
    """Whether credentials meant for `url` may go to `target`: the same origin, or its move from http to https."""
    if not (is_web_address(url) and is_web_address(target)):
        return False
    old, new = urlsplit(url), urlsplit(target)
    before, after = ((each.scheme, each.port or (443 if each.scheme == "https" else 80)) for each in (old, new))
    return old.hostname == new.hostname and (before == after or (before, after) == (("http", 80), ("https", 443)))


def _make_client(public_only: bool) -> httpx.AsyncClient:
    for library in ("httpx", "httpcore"):  # They log whole URLs and headers.
        logging.getLogger(library).setLevel(logging.WARNING)
    try:
        return httpx.AsyncClient(
            timeout=None,
            verify=httpx.create_ssl_context(),
            trust_env=not public_only,
            mounts={"all://localhost": None, "all://127.0.0.1": None},
            # Connections to checked addresses are pooled by address, and must not serve another host's name.
            limits=httpx.Limits(max_connections=100, max_keepalive_connections=0 if public_only else 20),
        )
    except (ImportError, ValueError, OSError, httpx.InvalidURL):
        raise SourceError("web.bad_environment") from None


async def _read(response: httpx.Response, url: str, limit: int) -> Reply:
    received = bytearray()
    async for chunk in response.aiter_raw():
        received += chunk
        check_size(len(received), limit)
    data = bytes(received)
    packing = response.headers.get("content-encoding", "").lower()
    if data.startswith(b"\x1f\x8b") or (data and packing == "deflate"):
        data = await asyncio.to_thread(_unpack, data, limit)
    following = response.links.get("next", {}).get("url")
    return Reply(
        status=response.status_code,
        headers=dict(response.headers),
        data=data,
        url=url,
        next_url=urljoin(url, following) if following else "",
    )


def check_size(size: int, limit: int = SIZE_LIMIT) -> None:
    if size > limit:
        raise SourceError("web.too_big", megabytes=f"{limit / 2**20:.3g}")


def _unpack(data: bytes, limit: int) -> bytes:
    """Decompresses a body within a limit. httpx would inflate each chunk whole, and a small one can hold gigabytes."""
    try:
        if data.startswith(b"\x1f\x8b"):
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limit + 1)
        else:
            window = zlib.MAX_WBITS if data[0] & 0x0F == zlib.DEFLATED else -zlib.MAX_WBITS
            data = zlib.decompressobj(window).decompress(data, limit + 1)
    except (OSError, EOFError, zlib.error):
        raise SourceError("web.broken") from None
    check_size(len(data), limit)
    return data


def _cause(error: BaseException) -> str:
    if isinstance(error, httpx.InvalidURL | httpx.LocalProtocolError | ValueError):
        return "web.bad_url"
    if not isinstance(error, httpx.ConnectError | httpx.ProxyError):
        return "web.broken"
    inner: BaseException | None = error
    while inner:
        if isinstance(inner, socket.gaierror):
            return "web.unknown_host"
        if isinstance(inner, ssl.SSLError):
            return "web.insecure"
        inner = inner.__cause__ or inner.__context__
    return "web.unreachable"
