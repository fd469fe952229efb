"""Points what the settings say about a checkout at a run's copy of it."""

# ruff: noqa: PTH113 (unlike `Path`, `os.path` takes a word that is too long to be a file's name)

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import asdict, replace

from dawnpost.plugins.checks.command import CommandOptions
from dawnpost.plugins.protocols import OptionsT


@dataclass(frozen=True)
class Relocation:
    repository: Path | None
    """The user's checkout; None for a scratch folder."""
    copy: Path

    def _moved(self, path: Path) -> Path | None:
        """The path's place in the copy, if it is in the checkout."""
        if self.repository:
            for spell in (os.path.normpath, os.path.realpath):
                if (each := Path(spell(path))).is_relative_to(root := spell(self.repository)):
                    return self.copy / each.relative_to(root)
        return None

    def _text(self, text: str) -> str:
        """The text with the copy in place of the checkout's full path, as in a shell's line."""
        if not self.repository:
            return text
        roots = "|".join(re.escape(spell(self.repository)) for spell in (os.path.normpath, os.path.realpath))
        return re.sub(rf"{re.escape(str(self.copy))}|(?<![\w.-])(?:{roots})(?![\w.-])", lambda _: str(self.copy), text)

    def command(self, command: Sequence[str], written_in: Path, *, keep_untracked: bool = False) -> tuple[str, ...]:
        """A command of the settings, whose paths are relative to `written_in`, for running somewhere else.

        A path in the checkout leads to the copy, but for a program that only the checkout has, as in `.venv`.
        With `keep_untracked`, that holds for any file.
        """
        from_outside = self._moved(written_in) is None  # From inside, every word would pass for a path.

        def word(text: str, is_program: bool) -> str:
            if not text or (is_program and "/" not in text):
                return text
            path = written_in / text
            moved = self._moved(path)
            if Path(text).is_absolute() and not (is_program or keep_untracked):
                return self._text(text)
            if os.path.isfile(path) and not (moved and (os.path.lexists(moved) or not (is_program or keep_untracked))):
                return str(path)
            is_path = from_outside or is_program or os.path.isfile(path)
            return str(moved) if moved and is_path else self._text(text)

        return tuple(word(text, place == 0) for place, text in enumerate(command))

    def options(self, options: OptionsT, folder: Path) -> OptionsT:
        """A local check's options for the copy. A command with no `cwd` of its own runs there."""
        paths = {name: self._moved(value) for name, value in asdict(options).items() if isinstance(value, Path)}
        changes: dict[str, object] = {name: path for name, path in paths.items() if path}
        if isinstance(options, CommandOptions):
            written_in = options.cwd or folder
            cwd = self._moved(written_in) or options.cwd or self.copy
            cwd = cwd if options.cwd or cwd.is_dir() else self.copy
            env = {name: self._text(value) for name, value in options.env.items()}
            changes |= {"cwd": cwd, "command": self.command(options.command, written_in), "env": env}
        return replace(options, **changes)
