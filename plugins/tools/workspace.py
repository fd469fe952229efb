"""Listing, searching and reading the files under one folder, without leaving it or showing a secret file."""

import os
import re
import time
import unicodedata
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import islice
from pathlib import Path

from msgspec import Struct

from dawnpost.core.credentials import redact_secrets
from dawnpost.core.errors import Refused
from dawnpost.core.markup import printable
from dawnpost.core.text import decode_text

SIZE_LIMIT = 2 << 20


def read_text(path: Path, shown_as: str) -> str:
    """Reads a text file however it was saved, with a limit on its size.

    With `\\n` for every line ending. Errors call the file `shown_as`.
    """
    try:
        if not path.is_file():  # A pipe or a device would never end.
            raise Refused("tools.no_file", path=shown_as)
        with path.open("rb") as file:
            data = file.read(SIZE_LIMIT + 1)
    except OSError:
        raise Refused("tools.unreadable", path=shown_as) from None
    if len(data) > SIZE_LIMIT:
        raise Refused("tools.too_big", path=shown_as, megabytes=SIZE_LIMIT >> 20)
    text = decode_text(data).rstrip("\0\x1a")
    if "\0" in text:
        raise Refused("tools.not_text", path=shown_as)
    return unicodedata.normalize("NFC", text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n"))


LONGEST_LINE = 2000

_SECRET_NAMES = re.compile(
    r"""(?xs) \.env(?:rc)?(?:[._~-].*)? | .*\.env(?:\..*)? | id_(?:rsa|dsa|ecdsa|ed25519).* | dawnpost\.(?:toml|db).*
    | .*\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|gpg|ovpn|tfvars|tfstate|secrets?|token)
      (?:\.(?:bak|backup|old|json)|~)?
    | (?:.*[._-])?(?:secrets?|credentials?|tokens?|passwords?|api[_-]?keys?)
      (?:(?:[._-].*)?\.(?:json|ya?ml|toml|ini|cfg|conf|txt|csv|xml|properties))?
    | service[_-]?account.*\.json | kubeconfig | wp-config\.php | _netrc"""
)
_SHOWN_DOTTED = (".github", ".gitlab-ci.yml", ".gitignore", ".editorconfig")
"""Other names that start with a dot are never shown: that is where programs keep their logins."""
_NOT_WALKED = ("node_modules", "__pycache__", "venv", "site-packages")
_PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,9}-----(?:\s|\\n)+[\w+/:-]{9}")


class Hit(Struct, frozen=True):
    path: str
    line: int
    text: str


class Search(Struct, frozen=True):
    hits: list[Hit]
    whole: bool
    """False when it stopped before the last file."""
    skipped: int
    """Files that are too large or cannot be read."""


class Folder(Struct, frozen=True):
    name: str
    root: Path
    """Resolved, like `barred`."""
    hide: tuple[str, ...] = ()
    barred: tuple[Path, ...] = ()

    def locate(self, relative: str) -> Path:
        """Resolves a path in the folder, refusing one that is not allowed.

        A link is judged both by its own name and by where it leads.
        """
        try:
            written = Path(os.path.normpath(self.root / relative))
            if not written.exists():  # macOS stores Korean names in pieces.
                written = self.root / unicodedata.normalize("NFD", str(written.relative_to(self.root)))
            if self._allows(written) and self._allows(real := written.resolve()):
                return real
        except (OSError, ValueError, RuntimeError):
            pass
        raise Refused("tools.barred", path=f"{self.name}/{relative}")

    def shown(self, path: Path) -> str:
        return printable(unicodedata.normalize("NFC", (self.name / path.relative_to(self.root)).as_posix()))

    def lines(self, path: Path) -> list[str]:
        text = read_text(path, self.shown(path))
        if _PRIVATE_KEY.search(text):
            raise Refused("tools.barred", path=self.shown(path))
        return text.removesuffix("\n").split("\n")

    def walk(self, start: Path, pattern: str = "") -> Iterator[Path]:
        """The files, a folder's own before those deeper down. Links to folders are not followed."""
        if start.is_file():
            yield start
        for here, folders, files in os.walk(start):
            folders[:] = sorted(name for name in folders if name not in _NOT_WALKED and self._allows(Path(here, name)))
            for path in (Path(here, name) for name in sorted(files)):
                wanted = not pattern or _matches(path.relative_to(self.root), pattern)
                if wanted and self._allows(path) and self._allows(Path(os.path.realpath(path))):
                    yield path

    def _allows(self, path: Path) -> bool:
        if not path.is_relative_to(self.root):
            return False
        # Compared in lower case, since many file systems ignore case.
        if any(Path(str(path).lower()).is_relative_to(str(each).lower()) for each in self.barred):
            return False
        relative = path.relative_to(self.root)
        names = [name.lower() for name in relative.parts]
        if any(_SECRET_NAMES.fullmatch(name) or (name[0] == "." and name not in _SHOWN_DOTTED) for name in names):
            return False
        return not any(_matches(each, pattern) for each in (relative, *relative.parents[:-1]) for pattern in self.hide)


def _matches(relative: Path, pattern: str) -> bool:
    whole, name, pattern = (
        unicodedata.normalize("NFC", each).lower() for each in (relative.as_posix(), relative.name, pattern)
    )
    pattern = pattern.removeprefix("./").strip("/")
    return fnmatchcase(name, pattern.removeprefix("**/")) or any(
        fnmatchcase(whole, each) for each in (pattern, pattern.replace("**/", ""))
    )


def _files(places: list[tuple[Folder, Path]], pattern: str) -> Iterator[tuple[Folder, Path]]:
    return ((folder, path) for folder, start in places for path in folder.walk(start, pattern))


def list_files(places: list[tuple[Folder, Path]], pattern: str, most: int) -> list[str]:
    """Lists the files that match. Runs in a child process, since a tree can be of any size."""
    return [folder.shown(path) for folder, path in islice(_files(places, pattern), most)]


def grep(places: list[tuple[Folder, Path]], pattern: str, files: str, most: int, seconds: float) -> Search:
    """Searches files for a pattern. Runs in a child process, which is ended if one line takes the pattern too long."""
    try:
        wanted = re.compile(pattern, re.IGNORECASE)
    except (re.error, OverflowError, RecursionError):
        wanted = re.compile(re.escape(pattern), re.IGNORECASE)
    hits: list[Hit] = []
    skipped, deadline = 0, time.monotonic() + seconds
    for folder, path in _files(places, files):
        if time.monotonic() > deadline:
            return Search(hits, False, skipped)
        try:
            lines = folder.lines(path)
        except Refused as refusal:
            skipped += refusal.phrase.key in ("tools.too_big", "tools.unreadable")
            continue
        for number, line in enumerate(lines, 1):
            # Matched again once masked, or a secret could be spelled out one guess at a time.
            if wanted.search(line) and (match := wanted.search(masked := redact_secrets(line))):
                if len(hits) == most:
                    return Search(hits, False, skipped)
                start = match.start() - 80 if match.start() > 200 else 0
                hits.append(Hit(folder.shown(path), number, masked[start : start + LONGEST_LINE]))
    return Search(hits, True, skipped)
