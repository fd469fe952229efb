"""What the MCP and A2A clients share: HTTP that stays with the configured address, and failures as sentences."""

import asyncio
from collections.abc import AsyncIterator, Callable
from typing import NoReturn

import httpx2

from dawnpost.core.errors import Refused
from dawnpost.core.settings.agents import Peer
from dawnpost.plugins.web import same_site

SIZE_LIMIT = 5 << 20


class _Limited(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream, overflow: Callable[[], NoReturn]) -> None:
        self._stream = stream
        self._overflow = overflow

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._stream:
            if (size := size + len(chunk)) > SIZE_LIMIT:
                self._overflow()
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()


class Line:
    """One exchange with a peer. It keeps its own refusal, which the SDKs wrap or swallow."""

    def __init__(self, peer: Peer) -> None:
        self.peer = peer
        self.url = peer.url.reveal() if peer.url else ""
        self.refusal: Refused | None = None

    async def client(self) -> httpx2.AsyncClient:
        peer = self.peer
        headers = {"user-agent": "dawnpost", "accept-encoding": "identity"}
        headers |= {"authorization": f"Bearer {peer.token.reveal()}"} if peer.token else {}
        headers |= {name.lower(): value.reveal() for name, value in peer.headers.items()}
        return await asyncio.to_thread(  # It reads the system's certificates.
            lambda: httpx2.AsyncClient(
                headers=headers,
                timeout=None,
                mounts={"all://localhost": None, "all://127.0.0.1": None},
                event_hooks={"request": [self._before], "response": [self._after]},
            )
        )

    def stay(self, url: str) -> None:
        """Refuses a URL on another site.

        An agent's card names where messages go, and must not send the token elsewhere.
        """
        if not same_site(self.url, url):
            self._refuse("peers.elsewhere")

    def explain(self, error: BaseException) -> Refused:
        """Turns an error into a refusal, with none of its text, which may hold the address or the peer's words."""
        name = self.peer.name
        if self.refusal:
            return self.refusal
        if isinstance(error, Refused):
            return error
        if isinstance(error, BaseExceptionGroup):
            return self.explain(error.exceptions[0])
        if isinstance(error, TimeoutError):
            return Refused("peers.timeout", name=name, seconds=f"{self.peer.timeout_seconds:g}")
        if isinstance(error, httpx2.ConnectError | httpx2.ProxyError):
            return Refused("peers.unreachable", name=name)
        if error.__cause__:
            return self.explain(error.__cause__)
        return Refused("peers.broken", name=name, error=type(error).__name__)

    async def _before(self, request: httpx2.Request) -> None:
        self.stay(str(request.url))

    async def _after(self, response: httpx2.Response) -> None:
        if response.status_code in (401, 403):
            self._refuse("peers.denied", status=response.status_code)
        if isinstance(response.stream, httpx2.AsyncByteStream):
            response.stream = _Limited(response.stream, lambda: self._refuse("peers.too_big", limit=SIZE_LIMIT >> 20))

    def _refuse(self, key: str, **values: object) -> NoReturn:
        self.refusal = Refused(key, name=self.peer.name, **values)
        raise self.refusal
