"""The `file` check: a file exists, is not empty, and holds the expected text."""

import asyncio
from pathlib import Path

from dawnpost.core.checks import fill, placeholders
from dawnpost.core.errors import Phrase
from dawnpost.core.tables import Options
from dawnpost.core.text import decode_text
from dawnpost.plugins.expected_text import holds
from dawnpost.plugins.protocols import CheckKind, CheckRequest, Verdict

SIZE_LIMIT = 25 << 20


class FileOptions(Options, kw_only=True):
    path: Path
    contains: str = ""


def _look(options: FileOptions, request: CheckRequest) -> Verdict:
    path, text = Path(fill(str(options.path), request.values)), fill(options.contains, request.values)

    def failed(why: str, **values: object) -> Verdict:
        return Verdict("failed", Phrase.of(f"checks.file.{why}", name=path.name, **values))

    try:
        if not _within_folder(options.path, path):
            return failed("outside")
        if not path.is_file():
            return failed("missing")
        if not (size := path.stat().st_size):
            return failed("empty")
        if text and size > SIZE_LIMIT:
            return failed("too_big", megabytes=SIZE_LIMIT >> 20)
        if text and not holds(decode_text(path.read_bytes()), text):
            return failed("lacks", text=text)
    except OSError as error:
        return failed("unreadable", reason=error.strerror)
    return Verdict("passed", Phrase.of("checks.file.found", name=path.name, text=text))


def _within_folder(pattern: Path, path: Path) -> bool:
    """Whether a ticket's part of the path stays under the operator's part, links followed, and names nothing hidden."""
    folder = next(each for each in (pattern, *pattern.parents) if not placeholders(str(each)))
    if folder == pattern:
        return True
    typed = set(path.parts[len(folder.parts) :]) - set(pattern.parts[len(folder.parts) :])
    return path.resolve().is_relative_to(folder.resolve()) and not any(part.startswith(".") for part in typed)


async def run(options: FileOptions, request: CheckRequest) -> Verdict:
    return await asyncio.to_thread(_look, options, request)


plugin = CheckKind(
    "file",
    FileOptions,
    run,
    "local",
    lambda options: placeholders(str(options.path), options.contains),
    target=lambda options: str(options.path),
)
