"""Files that come with a question: images go to the model as they are, and text, a PDF's too, goes into the pack."""

from base64 import b64encode
from collections.abc import Iterable, Sequence

from dawnpost.agent.context.question import Attachment
from dawnpost.core import markup
from dawnpost.core.assistant.sessions import Image
from dawnpost.core.documents import File
from dawnpost.core.errors import BadInput, SourceError
from dawnpost.core.text import decode_text
from dawnpost.plugins.processes.child import Children
from dawnpost.templates.texts import Texts

MOST_FILES = 5
IMAGE_BYTES = 3_750_000
"""The API takes 5 MB once it is in base64."""
TEXT_BYTES = 200_000
FILE_BYTES = 10_000_000
"""Of any file, which only a PDF may reach."""
PDF_PAGES = 100
_PDF_SECONDS = 20


def check_sizes(files: Sequence[tuple[str, int]]) -> None:
    """Refuse too many or too large attachments, before any is read."""
    if len(files) > MOST_FILES:
        raise BadInput("assistant.file.too_many", limit=MOST_FILES)
    for name, size in files:
        if size > FILE_BYTES:
            raise _too_big(name)


async def read(t: Texts, files: Iterable[File]) -> tuple[tuple[Attachment, ...], list[Image]]:
    """Read attached files as text and images.

    An image also has a line in the pack, so that it can be cited and shows in "Why?".
    """
    attachments, images = [], []
    for file in files:
        name, data = file.name, file.content
        if media_type := _image_type(data):
            if len(data) > IMAGE_BYTES:
                raise _too_big(name)
            images.append(Image(media_type, b64encode(data).decode()))
            text = t.plain("assistant.file.image", number=len(images))
        elif data[:1024].lstrip().startswith(b"%PDF-"):
            text = await _pdf_text(t, file)
        else:
            text = decode_text(data[:TEXT_BYTES]).rstrip("\0\x1a")
            if "\0" in text:
                raise BadInput("assistant.file.unreadable", name=name)
            if len(data) > TEXT_BYTES:
                raise _too_big(name)
        attachments.append(Attachment(markup.one_line(name), "\n".join(text.splitlines())))
    return tuple(attachments), images


async def _pdf_text(t: Texts, file: File) -> str:
    """A PDF's text by page. It opens by saying which pages are missing, since its end may not fit the pack."""
    try:
        async with Children() as children:
            call = "dawnpost.plugins.parsers.pdf:read", file.content, PDF_PAGES, TEXT_BYTES
            texts, count = await children.call(*call, returns=tuple[list[str], int], timeout=_PDF_SECONDS)
    except SourceError:
        raise BadInput("assistant.file.bad_pdf", name=file.name) from None
    if not any(texts):
        raise BadInput("assistant.file.scanned", name=file.name)
    numbered = list(enumerate(texts, 1))
    blank = [number for number, text in numbered if not text]
    head = t.plain("assistant.file.pdf", count=count, read=len(numbered), blank=blank)
    return "\n".join([head, *(f"[p. {number}] {text}" for number, text in numbered if text)])


def _too_big(name: str) -> BadInput:
    limits = {"image": IMAGE_BYTES / 1e6, "pdf": FILE_BYTES // 1_000_000, "text": TEXT_BYTES // 1000}
    return BadInput("assistant.file.too_big", name=name, **limits)


def _image_type(data: bytes) -> str:
    """An image's media type, or "" for other data.

    It goes by content, since the API refuses a wrong type and phones misname files.
    """
    starts = {b"\x89PNG\r\n": "png", b"\xff\xd8\xff": "jpeg", b"GIF87a": "gif", b"GIF89a": "gif"}
    kind = next((kind for start, kind in starts.items() if data.startswith(start)), "")
    if data[:4] + data[8:12] == b"RIFFWEBP":
        kind = "webp"
    return kind and f"image/{kind}"
