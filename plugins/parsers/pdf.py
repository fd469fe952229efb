"""Reads the text of a PDF. It runs in a child process, which bounds its time and memory."""

from io import BytesIO

from pypdf import PdfReader


def read(data: bytes, most_pages: int, most_characters: int) -> tuple[list[str], int]:
    """The text of each of the first pages, and the number of all."""
    pages, texts = PdfReader(BytesIO(data)).pages, []
    for page in pages[:most_pages]:
        text = page.extract_text()[:most_characters].encode(errors="replace").decode()
        texts.append(text.replace("\0", "").strip())
        if (most_characters := most_characters - len(text)) <= 0:
            break
    return texts, len(pages)
