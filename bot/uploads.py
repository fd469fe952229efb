"""Downloads a file that was given to a slash command."""

import asyncio
import unicodedata
from collections.abc import Callable, Mapping
from typing import Any

from dawnpost.bot import calls, failures
from dawnpost.bot.routes import Call
from dawnpost.core import markup
from dawnpost.core.documents import File
from dawnpost.core.errors import Refused


def real_name(filename: str, title: str | None) -> str:
    """The name that the file was sent with. Discord strips `filename` to ASCII, and keeps the stem in `title`."""
    if not title:
        return filename
    extension = filename[filename.rfind(".") :] if "." in filename else ""
    name = markup.one_line(unicodedata.normalize("NFC", title))
    return name if name.lower().endswith(extension.lower()) else name + extension


async def download(call: Call, option: str, require_size: Callable[[int], None]) -> File:
    """`require_size` can refuse it before any of it is fetched."""
    data: Mapping[str, Any] = call.interaction.data or {}
    attachment = data["resolved"]["attachments"][call.values[option]]
    require_size(attachment["size"])
    name = real_name(attachment["filename"], attachment.get("title"))
    try:
        async with asyncio.timeout(calls.CALL_SECONDS):
            return File(name, await call.interaction.client.http.get_from_cdn(attachment["url"]))
    except failures.CALL_ERRORS:
        raise Refused("ledger.no_download") from None
