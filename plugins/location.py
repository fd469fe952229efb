"""Sources that are one document, in a file or at a URL: it is loaded here, and parsed in a child if it changed."""

import asyncio
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from typing import BinaryIO

from msgspec.structs import replace

from dawnpost.core.errors import BadInput, Phrase, SourceError
from dawnpost.core.facts import Harvest
from dawnpost.core.secrets import Secret
from dawnpost.core.tables import Options
from dawnpost.plugins.limits import http_date
from dawnpost.plugins.payload import Payload
from dawnpost.plugins.protocols import SourceRequest
from dawnpost.plugins.redaction import public_base, public_page, without_keys
from dawnpost.plugins.web import SIZE_LIMIT, Reply, check_size, is_web_address, same_site, with_login

MOST_PAGES = 20

_VALIDATORS = (("etag", "if-none-match"), ("last-modified", "if-modified-since"))


class Located(Options, kw_only=True):
    """Options with exactly one of `path` and `url`. A subclass with its own `__post_init__` calls this one."""

    path: Path | None = None
    url: Secret | None = None

    def __post_init__(self) -> None:
        if (self.path is None) == (self.url is None):
            raise BadInput("web.path_or_url")
        if self.url is not None and not is_web_address(web_address(self.url)):
            raise BadInput("web.url_setting", name="url")


async def read_located(
    options: Located, request: SourceRequest, parser: str, *args: object, dated: bool = False, paged: bool = False
) -> Harvest | None:
    """Fetches and parses a source's file or URL.

    `parser` is "module:function", called as `function(payload, *args) -> Harvest` in a child process. With `dated`, the
    payload has the document's time, and a new time alone is a change. With `paged`, it has the next pages that the
    server names in its `Link` header.
    """
    if options.url is None:
        assert options.path
        data, written = await asyncio.to_thread(_read_file, options.path)
        return await read_payload(Payload(data, modified=written if dated else None), request, parser, *args)
    url = web_address(options.url)
    reply = await fetch(url, request)
    return await read_reply(url, reply, request, parser, *args, dated=dated, paged=paged) if reply else None


async def fetch(url: str, request: SourceRequest) -> Reply | None:
    """Fetches a document, or returns None if the server says that it is as it was last time."""
    known = request.memo if request.conditional else {}
    conditions = {header: known[name] for name, header in _VALIDATORS if name in known}
    reply = await request.web.request("GET", url, headers=conditions)
    return None if reply.status == 304 and conditions else reply.check()


async def read_reply(
    url: str, reply: Reply, request: SourceRequest, parser: str, *args: object, dated: bool = False, paged: bool = False
) -> Harvest | None:
    """Parses what `fetch` gave for `url`, as `read_located` does."""
    modified = http_date(reply.headers.get("last-modified", "")) if dated else None
    following, cut = await _next_pages(reply, request) if paged else ((), None)
    payload = Payload(reply.data, public_base(reply.url), modified, public_page(reply.url), following, cut)
    validators: dict[str, str] = {}
    if not (following or cut):  # An unchanged first page says nothing of the others.
        validators = {name: value for name, _ in _VALIDATORS if (value := reply.headers.get(name)) and value.isascii()}
    harvest = await read_payload(payload, request, parser, *args)
    return harvest and replace(without_keys(harvest, [url, reply.url]), memo=harvest.memo | validators)


async def read_payload(payload: Payload, request: SourceRequest, parser: str, *args: object) -> Harvest | None:
    """Parses a payload, or returns None if it is what was parsed last time."""
    data = b"\0".join(each.data for each in (payload, *payload.following))
    digest = (await asyncio.to_thread(sha256, data)).hexdigest() + str(payload.modified or "") + str(payload.cut or "")
    if request.conditional and digest == request.memo.get("digest"):
        return None
    harvest = await request.web.children.call(parser, payload, *args, returns=Harvest)
    return replace(harvest, memo=harvest.memo | {"digest": digest})


async def _next_pages(first: Reply, request: SourceRequest) -> tuple[tuple[Payload, ...], Phrase | None]:
    """The following pages, and why there are no more: as many as the same site gives within one answer's size."""
    pages: list[Payload] = []
    url, room, seen = first.next_url, SIZE_LIMIT - len(first.data), {first.url}
    try:
        while url:
            if not same_site(first.url, url):
                raise SourceError("web.moved_away")
            url = with_login(url, first.url)
            if url in seen:
                break
            if len(pages) + 1 >= MOST_PAGES:
                raise SourceError("web.too_many_pages", count=MOST_PAGES)
            seen.add(url)
            reply = (await request.web.request("GET", url, limit=room)).check()
            pages.append(Payload(reply.data))
            url, room = reply.next_url, room - len(reply.data)
    except SourceError as error:
        return tuple(pages), error.phrase
    return tuple(pages), None


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    """Opens a regular file. Failing to open or read it is a `SourceError`."""
    try:
        if not stat.S_ISREG(path.stat().st_mode):  # Reading a pipe would never end.
            raise SourceError("web.not_a_file", name=path.name)
        with path.open("rb") as file:
            yield file
    except FileNotFoundError:
        raise SourceError("web.no_file", name=path.name) from None
    except (OSError, ValueError):
        raise SourceError("web.unreadable_file", name=path.name) from None


def web_address(url: Secret) -> str:
    return re.sub("(?i)^webcals?://", "https://", url.reveal())


def _read_file(path: Path) -> tuple[bytes, datetime]:
    with opened(path) as file:
        modified = datetime.fromtimestamp(path.stat().st_mtime, UTC)
        data = file.read(SIZE_LIMIT + 1)
    check_size(len(data))
    return data, modified
