"""The `http` check: the page answers, and holds the expected text."""

import asyncio
import re
from urllib.parse import quote, unquote, urlsplit

from dawnpost.core.checks import fill, placeholders
from dawnpost.core.errors import BadInput, Phrase
from dawnpost.core.tables import Options
from dawnpost.plugins.expected_text import holds
from dawnpost.plugins.protocols import CheckKind, CheckRequest, Verdict

SIZE_LIMIT = 5 << 20


class HttpOptions(Options, kw_only=True):
    url: str
    contains: str = ""

    def __post_init__(self) -> None:
        if not re.fullmatch(r"(?i)https?://[^\s/?#{}\\]+(?:[/?#].*)?", self.url):
            raise BadInput("checks.http.bad_url")


def _page_parts(url: str) -> list[str]:
    """A URL's path in parts, such that `/Post`, `/post/`, `/post.html` and `/post/index.html` are one page."""
    parts = (re.sub(r"\.(?:html?|php)$", "", part) for part in unquote(urlsplit(url).path).lower().split("/"))
    return [part for part in parts if part not in ("", "index")]


def _is_elsewhere(asked: str, answered: str) -> bool:
    """Whether a redirect led to a different page.

    Many sites send a missing page to the front page or a sign-in, and the front page may list the very title.
    """
    return not set(_page_parts(asked)[-1:]) <= set(_page_parts(answered))


async def run(options: HttpOptions, request: CheckRequest) -> Verdict:
    quoted = {name: quote(value, safe="" if name == "text" else "/") for name, value in request.values.items()}
    url = fill(options.url, quoted)
    reply = await request.web.request(
        "GET", url, headers={"cache-control": "no-cache"}, timeout=request.timeout, limit=SIZE_LIMIT
    )
    text = fill(options.contains, request.values)
    seen = {"path": request.values.get("path", ""), "status": reply.status, "text": text}
    if not 200 <= reply.status < 300:
        return Verdict("failed", Phrase.of("checks.http.status", **seen))
    if _is_elsewhere(url, reply.url):
        return Verdict("failed", Phrase.of("checks.http.elsewhere", **seen))
    if text and not await asyncio.to_thread(lambda: holds(reply.text(), text)):
        return Verdict("failed", Phrase.of("checks.http.lacks", **seen))
    return Verdict("passed", Phrase.of("checks.http.found", **seen))


def _public_part(options: HttpOptions) -> str:
    """The URL without the login and the query, which may hold a token."""
    return re.sub(r"(?<=://)[^/?#]*@|[?#].*", "", options.url)


plugin = CheckKind(
    "http",
    HttpOptions,
    run,
    "external",
    lambda options: placeholders(options.url, options.contains),
    target=_public_part,
)
