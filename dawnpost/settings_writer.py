"""Changes the settings file and its `.env`: validated first, replaced whole, and with the earlier version kept."""

import errno
import os
import re
import stat
from codecs import BOM_UTF8
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from functools import reduce
from hashlib import sha256
from pathlib import Path

from dawnpost import settings as loader
from dawnpost import settings_file
from dawnpost.core.errors import BadInput, Refused
from dawnpost.core.settings import Settings
from dawnpost.core.settings.edits import OWN_VARIABLE, Edit, Table, applied, entries_in, name_of, variables_in
from dawnpost.desk.desk import Written
from dawnpost.state.disk import explained, replacing

FOLDER = "settings-versions"
VERSIONS_KEPT = 100

_OWN_VARIABLE = re.compile(rf"(?m)^({OWN_VARIABLE})=.*\n?")
_READ_ONLY = (errno.EROFS, errno.EACCES, errno.EPERM, errno.EBUSY)
"""A file that is mounted into a container by itself cannot be replaced, which reads as busy."""


class SettingsWriter:
    """The `SettingsFile` of a desk. Its methods block."""

    def __init__(self, settings: Settings) -> None:
        self._path, self._environ = settings.path, settings.environ
        self._env = settings.path.with_name(".env")
        self._versions = settings.data_dir / FOLDER

    def tables(self, version: str = "") -> Table:
        if version and not (self._versions / version).is_file():
            raise Refused("configure.version_gone")
        return settings_file.read_toml(self._versions / version if version else self._path)

    def variables(self) -> dict[str, str]:
        return settings_file.read_environment(self._path, os.environ if self._environ is None else self._environ)

    def check(self, edits: Sequence[Edit], secrets: Mapping[str, str]) -> Settings:
        return self._validated(reduce(applied, edits, self.tables()), secrets)

    def write(self, edits: Sequence[Edit], secrets: Mapping[str, str], now: datetime, version: str = "") -> Written:
        from dawnpost.core.settings import toml_text  # noqa: PLC0415 (a parser)

        old = settings_file.read_bytes(self._path)
        text = settings_file.as_toml_text(old)
        wanted = reduce(applied, edits, settings_file.parse_toml(text, self._path))
        earlier = settings_file.as_toml_text(settings_file.read_bytes(self._versions / version)) if version else ""
        try:
            text = toml_text.edited(text, edits, earlier)
            tables = settings_file.parse_toml(text, self._path)
        except (ValueError, BadInput):
            raise Refused("configure.odd_layout") from None
        if _contents(tables) != _contents(wanted):
            raise Refused("configure.odd_layout")
        return self._commit(old, _in_style_of(old, text), self._validated(tables, secrets), secrets, now)

    def put_back(self, version: str, digest: str, now: datetime) -> Written | None:
        old = settings_file.read_bytes(self._path)
        if sha256(old).hexdigest() != digest:
            return None
        settings = self._validated(self.tables(version), {})
        return self._commit(old, (self._versions / version).read_bytes(), settings, {}, now)

    def _validated(self, tables: Table, secrets: Mapping[str, str]) -> Settings:
        return loader.from_tables(self._path, tables, self.variables() | dict(secrets), self._environ)

    def _commit(self, old: bytes, new: bytes, settings: Settings, secrets: Mapping[str, str], now: datetime) -> Written:
        if len(new) > settings_file.SIZE_LIMIT:
            raise Refused("configure.too_large")
        version = f"{now.astimezone(settings.zone):%Y-%m-%d-%H%M%S}-{sha256(old).hexdigest()[:8]}.toml"
        with explained(self._path):
            try:
                _require_writable(self._path)
                self._keep(version, old)
                if secrets:
                    self._add_secrets(secrets)
                _replace(self._path, old, new)
            except OSError as error:
                if error.errno in _READ_ONLY:
                    raise Refused("configure.read_only") from None
                raise
        return Written(settings, version, sha256(new).hexdigest())

    def _keep(self, version: str, old: bytes) -> None:
        with explained(self._versions):
            self._versions.mkdir(mode=0o700, exist_ok=True)
            _replace(self._versions / version, None, old)
            by_age = sorted(self._versions.glob("*.toml"), key=lambda each: each.stat().st_mtime_ns)
            for aged in by_age[:-VERSIONS_KEPT]:
                aged.unlink()

    def _add_secrets(self, secrets: Mapping[str, str]) -> None:
        """Adds lines to `.env`, and drops those that were added earlier and that no kept version uses."""
        old = None
        if self._env.exists():
            _require_writable(self._env)
            old = settings_file.read_bytes(self._env)
        used = {name for each in self._versions.glob("*.toml") for name in variables_in(settings_file.read_text(each))}
        text = _OWN_VARIABLE.sub(lambda line: line[0] * (line[1] in used), settings_file.as_text(old or b""))
        text += "\n" if text and not text.endswith("\n") else ""
        for name, value in secrets.items():
            quoted = re.sub(r"['\\]", r"\\\g<0>", value)
            text += f"{name}='{quoted}'\n"
        if len(new := _in_style_of(old or b"", text)) > settings_file.SIZE_LIMIT:
            raise Refused("configure.too_large")
        _replace(self._env, old, new)


def _contents(tables: Table) -> Table:
    """What the tables hold, whatever the order of their entries: one that comes back takes its old place."""
    return {
        key: sorted(entries_in(tables, key), key=name_of) or value
        for key, value in tables.items()
        if value not in ([], {})
    }


def _in_style_of(old: bytes, text: str) -> bytes:
    """Encodes a text as UTF-8, with the line ends and the byte order mark of the file that it replaces."""
    ending = "\r\n" if b"\r\n" in old.replace(b"\0", b"") else "\n"
    return BOM_UTF8 * old.startswith(BOM_UTF8) + text.replace("\n", ending).encode()


def _require_writable(path: Path) -> None:
    """Replacing a file asks only for the folder's permission, and its own must count too, also for root."""
    if not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
        raise PermissionError(errno.EACCES, path)


def _replace(path: Path, old: bytes | None, new: bytes) -> None:
    """Replaces what a path leads to, keeping its mode and owner, unless it no longer holds `old`."""
    target = path.resolve()
    with replacing(target) as draft:
        with draft.open("wb") as file:
            file.write(new)
            file.flush()
            os.fsync(file.fileno())
        if old is not None:
            status = target.stat()
            with suppress(PermissionError, AttributeError):  # Only root may give a file away; Windows has no owners.
                os.chown(draft, status.st_uid, status.st_gid)
            draft.chmod(stat.S_IMODE(status.st_mode))
            if target.read_bytes() != old:
                raise Refused("configure.changed_meanwhile")
