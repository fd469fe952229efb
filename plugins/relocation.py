"""Points what the settings say about a checkout at a run's copy of it."""

# ruff: noqa: PTH113 (unlike `Path`, `os.path` takes a word that is too long to be a file's name)

import os
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise, starmap
from pathlib import Path

from msgspec.structs import asdict, replace

from dawnpost.core.checks import fill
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

    def text(self, text: str, *, shell_in: Path | None = None) -> str:
        """The text with the copy in place of the checkout's full path.

        A shell's line may also name the checkout relative to `shell_in`, as `cd blog` does.
        """
        if not self.repository:
            return text
        roots = {os.path.normpath(self.repository), os.path.realpath(self.repository)}
        if self.repository.is_relative_to(home := Path.home()):
            roots |= {f"{each}/{self.repository.relative_to(home)}" for each in ("~", "$HOME")}
        copy = str(self.copy)
        names = [re.escape(copy), *(rf"(?<![\w.-]){re.escape(root)}(?![\w-]|\.\w)" for root in roots)]
        if shell_in and self._moved(shell_in) is None:
            relative = os.path.relpath(self.repository, shell_in)
            if not os.path.lexists(self.copy / relative):  # Then it may mean the repository's own folder of that name.
                name = rf"(?:\./)?{re.escape(relative)}"
                names += [rf"(?<![\w./-]){name}(?=/)", rf"(?:(?<=\bcd )|(?<= -C )){name}(?![\w.-])"]

        def put(match: re.Match[str]) -> str:
            is_bare = not any(text.count(quote, 0, match.start()) % 2 for quote in "'\"")
            return shlex.quote(copy) if shell_in and is_bare else copy

        return re.sub("|".join(names), put, text)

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
                return self.text(text)
            if os.path.isfile(path) and not (moved and (os.path.lexists(moved) or not (is_program or keep_untracked))):
                return str(path)
            is_path = from_outside or is_program or os.path.isfile(path)
            return str(moved) if moved and is_path else self.text(text)

        def argument(before: str, text: str) -> str:
            is_line = re.fullmatch("-[a-z]*c", before) and " " in text and not os.path.isfile(written_in / text)
            return self.text(text, shell_in=written_in) if is_line else word(text, False)

        return (word(command[0], True), *starmap(argument, pairwise(command)))

    def _place(self, path: Path, folder: Path, values: Mapping[str, str]) -> Path:
        """Where a check's path leads: into the copy if it is in the checkout, or names nothing beside the settings."""
        if moved := self._moved(path) or self._moved(Path(fill(str(path), values))):
            return moved
        parts = path.relative_to(folder).parts if path.is_relative_to(folder) else ()
        if parts and not os.path.lexists(folder / fill(parts[0], values).lstrip("/").partition("/")[0]):
            return self.copy.joinpath(*parts)
        return path

    def options(self, options: OptionsT, folder: Path, values: Mapping[str, str]) -> OptionsT:
        """A local check's options for the copy. A command runs there unless its `cwd` is apart from the checkout."""
        paths = {name: value for name, value in asdict(options).items() if isinstance(value, Path)}
        changes: dict[str, object] = {name: self._place(path, folder, values) for name, path in paths.items()}
        if isinstance(options, CommandOptions):
            written_in = options.cwd or folder
            cwd = self._place(written_in, folder, {})
            is_above = self.repository and self.repository.resolve().is_relative_to(cwd.resolve())
            if is_above or not (options.cwd or (cwd != folder and cwd.is_dir())):
                cwd = self.copy
            env = {name: self.text(value) for name, value in options.env.items()}
            changes |= {"cwd": cwd, "command": self.command(options.command, written_in), "env": env}
        return replace(options, **changes)
