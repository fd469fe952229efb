"""Turns the settings file into `Settings`, checking each table against the record or the plugin that reads it."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar
from zoneinfo import ZoneInfo

from msgspec.structs import astuple, replace

from dawnpost import settings_file
from dawnpost.core.errors import BadInput
from dawnpost.core.secrets import Secret
from dawnpost.core.settings import Check, Entry, Job, Language, Settings, Source, Tables
from dawnpost.core.settings.entries import check_templates, require_distinct
from dawnpost.core.tables import Options, read_table
from dawnpost.core.zones import read_zone
from dawnpost.plugins.kinds import Kinds, read_entry
from dawnpost.templates import overrides, texts
from dawnpost.wiring import plugins_in

EntryT = TypeVar("EntryT", bound=Entry)


class _Top(Tables):
    timezone: str | None = None
    language: str = "en"
    data_dir: Path | None = None
    plugin_dir: Path | None = None
    sources: Any = []
    jobs: Any = []
    checks: Any = []
    templates: dict[str, Any] = {}


def load(path: Path, environ: Mapping[str, str] | None = None) -> Settings:
    base, variables = path.parent, settings_file.read_environment(path, os.environ if environ is None else environ)
    top = read_table(_expand(settings_file.read_toml(path), variables), _Top, where=path.name, base=base)
    plugin_dir = top.plugin_dir or base / "plugins.d"
    plugins = plugins_in(plugin_dir)
    settings = Settings(
        **{name: getattr(top, name) for name in Tables.__struct_fields__},
        path=path,
        zone=_zone(top.timezone),
        language=_language(top.language),
        data_dir=top.data_dir or base / "data",
        plugin_dir=plugin_dir,
        sources=_entries(top.sources, Source, "sources", plugins.sources, base),
        jobs=_entries(top.jobs, Job, "jobs", plugins.jobs, base),
        checks=_entries(top.checks, Check, "checks", plugins.checks, base),
        templates=overrides.read(top.templates),
        discord_token=settings_file.read_token(variables.get("DISCORD_TOKEN", "")),
        model_key=Secret(variables.get("ANTHROPIC_API_KEY", "").strip()) or None,
        github_token=Secret(variables.get("GITHUB_TOKEN", "").strip()) or None,
        environ=environ,
        secrets=(),
    )
    check_templates(settings.ticket_templates, settings.checks)
    return replace(settings, secrets=tuple(_secrets_in(settings)))


def language_of(path: Path) -> Language:
    """The language that a settings file names, found without loading it, to word the error when it does not load."""
    try:
        return "ko" if re.search(r"(?m)^\s*language\s*=\s*[\"']ko", settings_file.read_text(path)) else "en"
    except BadInput:
        return "en"


def _zone(name: str | None) -> ZoneInfo:
    if not (name := name or settings_file.local_zone()):
        raise BadInput("settings.no_zone")
    return read_zone(name)


def _language(name: str) -> Language:
    code = re.split("[-_]", name.strip().lower())[0]
    if code not in texts.LANGUAGES:
        raise BadInput("settings.bad_language", name=name)
    return "ko" if code == "ko" else "en"


def _expand(value: Any, variables: Mapping[str, str]) -> Any:
    def look_up(match: re.Match[str]) -> str:
        if match[1] not in variables:
            raise BadInput("settings.unset_variable", name=match[1])
        return variables[match[1]]

    if isinstance(value, dict):
        return {key: _expand(each, variables) for key, each in value.items()}
    if isinstance(value, list):
        return [_expand(each, variables) for each in value]
    return re.sub(r"\$\{(\w+)\}", look_up, value) if isinstance(value, str) else value


def _entries(tables: object, record: type[EntryT], family: str, kinds: Kinds[Any], base: Path) -> tuple[EntryT, ...]:
    if not (isinstance(tables, list) and all(isinstance(table, dict) for table in tables)):
        raise BadInput("settings.not_a_list", name=family)
    entries = tuple(
        read_entry(table, record, kinds, where=f"[[{family}]] {table.get('name', f'#{number}')}", base=base)
        for number, table in enumerate(tables, 1)
    )
    require_distinct([entry.name for entry in entries], family)
    return entries


def _secrets_in(value: object) -> Iterator[Secret]:
    if isinstance(value, Secret):
        yield value
    elif isinstance(value, Options | tuple | list | dict):
        parts = astuple(value) if isinstance(value, Options) else value.values() if isinstance(value, dict) else value
        for part in parts:
            yield from _secrets_in(part)
