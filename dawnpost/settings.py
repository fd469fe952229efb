"""Turns the settings file into `Settings`, checking each table against the record or the plugin that reads it."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from dawnpost import settings_file
from dawnpost.core.errors import BadInput
from dawnpost.core.secrets import Secret
from dawnpost.core.settings import Check, Entry, Job, Language, Settings, Source, Tables
from dawnpost.core.settings.agents import runner_named
from dawnpost.core.settings.edits import OWN_VARIABLE, Table, expand
from dawnpost.core.settings.entries import check_templates, require_distinct
from dawnpost.core.tables import nearest, read_table, secrets_of
from dawnpost.core.zones import read_zone
from dawnpost.desk.desk import Plugins
from dawnpost.desk.integrations import plugins as third_parties
from dawnpost.plugins.kinds import Kinds, read_entry
from dawnpost.plugins.third_party.catalog import ThirdParty
from dawnpost.templates import overrides, texts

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


def plugins_in(folder: Path) -> Plugins:
    """The built-in kinds, and those of installed plugins and of the files in `folder`."""
    third_party = ThirdParty(folder)

    def kinds(family: str, package: str) -> Kinds[Any]:
        def others() -> Mapping[str, Any]:
            return third_parties.kinds(third_party, family)

        def stand_in(name: str) -> Any:
            return third_parties.unavailable(family, name) if third_party.failures else None

        return Kinds(package, others, stand_in)

    return Plugins(
        sources=kinds("sources", "dawnpost.plugins.sources"),
        jobs=kinds("jobs", "dawnpost.cron.jobs"),
        checks=kinds("checks", "dawnpost.plugins.checks"),
        third_party=third_party,
    )


def load(path: Path, environ: Mapping[str, str] | None = None) -> Settings:
    variables = settings_file.read_environment(path, os.environ if environ is None else environ)
    return from_tables(path, settings_file.read_toml(path), variables, environ)


def from_tables(path: Path, tables: Table, variables: Mapping[str, str], environ: Mapping[str, str] | None) -> Settings:
    """The settings that the file at `path` would give if it held these tables."""
    base = path.parent
    top = read_table(expand(tables, variables), _Top, where=path.name, base=base)
    plugin_dir = top.plugin_dir or base / "plugins.d"
    plugins = plugins_in(plugin_dir)
    sources = _entries(top.sources, Source, "sources", plugins.sources, base)
    if sum(bool(each.github) for each in top.people) > 1:
        sources = tuple(map(_for_the_team, sources))
    settings = Settings(
        **{name: getattr(top, name) for name in Tables.__struct_fields__},
        path=path,
        zone=_zone(top.timezone),
        language=_language(top.language),
        data_dir=top.data_dir or base / "data",
        plugin_dir=plugin_dir,
        sources=sources,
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
    _check_issue_templates(settings)
    for job in settings.jobs:
        if job.kind == "ticket" and job.options.runner:
            _require_runner(settings, job)
    typed = (Secret(value) for name, value in variables.items() if re.fullmatch(OWN_VARIABLE, name))
    given = (secret for runner in settings.runners for secret in runner.secrets(variables.values()))
    return replace(settings, secrets=tuple(dict.fromkeys((*secrets_of(replace(settings, runners=())), *typed, *given))))


def _for_the_team(source: Source) -> Source:
    """Has a `github` source that asks for reviews, and names no `repositories`, read them from those of its `ci`."""
    if source.kind != "github" or source.options.repositories or not source.options.reviews:
        return source
    return replace(source, options=replace(source.options, repositories=source.options.ci))


def _require_runner(settings: Settings, job: Job) -> None:
    try:
        runner_named(settings.runners, job.options.runner)
    except BadInput as problem:
        raise BadInput("settings.in_table", where=f"[[jobs]] {job.name}", problem=problem.phrase) from None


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


def _entries(tables: object, record: type[EntryT], family: str, kinds: Kinds[Any], base: Path) -> tuple[EntryT, ...]:
    if not (isinstance(tables, list) and all(isinstance(table, dict) for table in tables)):
        raise BadInput("settings.not_a_list", name=family)
    entries = tuple(
        read_entry(table, record, kinds, where=f"[[{family}]] {table.get('name', f'#{number}')}", base=base)
        for number, table in enumerate(tables, 1)
    )
    require_distinct([entry.name for entry in entries], family)
    return entries


def _check_issue_templates(settings: Settings) -> None:
    known = [each.name for each in settings.ticket_templates]
    for source in settings.sources:
        if source.kind == "github" and (name := source.options.template) and name not in known:
            problem = BadInput("tickets.no_template", name=name, nearest=nearest(name, known)).phrase
            raise BadInput("settings.in_table", where=f"[[sources]] {source.name}", problem=problem)
