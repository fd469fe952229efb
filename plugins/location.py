"""Sources that are one document, in a file or at a URL: it is loaded here, and parsed in a child if it changed."""

import asyncio
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from typing import BinaryIO

from msgspec.structs import replace

from dawnpost.core.errors import BadInput, SourceError
from dawnpost.core.facts import Harvest
from dawnpost.core.secrets import Secret
from dawnpost.core.tables import Options
from dawnpost.plugins.redaction import public_base, public_page, without_keys
from dawnpost.plugins.source_kind import SourceRequest
from dawnpost.plugins.web import SIZE_LIMIT, Reply, check_size, is_web_address

_VALIDATORS = (("etag", "if-none-match"), ("last-modified", "if-modified-since"))


class Located(Options, kw_only=True):
    """Exactly one of `path` and `url`. A subclass with its own `__post_init__` calls this one."""

    path: Path | None = None
    url: Secret | None = None

    def __post_init__(self) -> None:
        if (self.path is None) == (self.url is None):
            raise BadInput("web.path_or_url")
        if self.url is not None and not is_web_address(_address(self.url)):
            raise BadInput("web.url_setting", name="url")


@dataclass(frozen=True)
class Payload:
    """A document as a parser gets it."""

    data: bytes = field(repr=False)
    charset: str = ""
    """What the server declared, which may be wrong."""
    url: str = ""
    """For resolving relative links: where the document is, less whatever may be secret. Empty for a file."""
    modified: datetime | None = None
    page: str = ""
    """The same with the document's own name, which a link such as `?id=3` needs."""
    has_more: bool = False
    """The server named a next page."""


async def read_located(
    options: Located, request: SourceRequest, parser: str, *args: object, dated: bool = False
) -> Harvest | None:
    """`parser` is "module:function", called as `function(payload, *args) -> Harvest` in a child process.

    With `dated`, the payload has the document's time, and a new time alone is a change.
    """
    known = request.memo if request.conditional else {}
    validators: dict[str, str] = {}
    addresses: list[str] = []
    if options.url is None:
        assert options.path
        data, written = await asyncio.to_thread(_read_file, options.path)
        payload = Payload(data, modified=written if dated else None)
    else:
        conditions = {header: known[name] for name, header in _VALIDATORS if name in known}
        reply = await request.web.request("GET", _address(options.url), headers=conditions)
        if reply.status == 304 and conditions:
            return None
        modified = _time_of(reply) if dated else None
        payload = Payload(
            reply.check().data,
            reply.charset,
            public_base(reply.url),
            modified,
            public_page(reply.url),
            bool(reply.next_url),
        )
        validators = {name: value for name, _ in _VALIDATORS if (value := reply.headers.get(name)) and value.isascii()}
        addresses = [_address(options.url), reply.url]
    harvest = await read_payload(payload, request, parser, *args)
    return harvest and replace(without_keys(harvest, addresses), memo=harvest.memo | validators)


async def read_payload(payload: Payload, request: SourceRequest, parser: str, *args: object) -> Harvest | None:
    """Parses it, unless it is what was parsed last time."""
    digest = (await asyncio.to_thread(sha256, payload.data)).hexdigest() + str(payload.modified or "")
    if request.conditional and digest == request.memo.get("digest"):
        return None
    harvest = await request.web.children.call(parser, payload, *args, returns=Harvest)
    return replace(harvest, memo=harvest.memo | {"digest": digest})


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    """Failing to open or read it is a `SourceError`."""
    try:
        if not stat.S_ISREG(path.stat().st_mode):  # Reading a pipe would never end.
            raise SourceError("web.not_a_file", name=path.name)
        with path.open("rb") as file:
            yield file
    except FileNotFoundError:
        raise SourceError("web.no_file", name=path.name) from None
    except (OSError, ValueError):
        raise SourceError("web.unreadable_file", name=path.name) from None


def _address(url: Secret) -> str:
    return re.sub("(?i)^webcals?://", "https://", url.reveal())


def _read_file(path: Path) -> tuple[bytes, datetime]:
    with opened(path) as file:
        modified = datetime.fromtimestamp(path.stat().st_mtime, UTC)
        data = file.read(SIZE_LIMIT + 1)
    check_size(len(data))
    return data, modified


def _time_of(reply: Reply) -> datetime | None:
    from email.utils import parsedate_to_datetime

    try:
        moment = parsedate_to_datetime(reply.headers.get("last-modified", ""))
    except ValueError:
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC)
