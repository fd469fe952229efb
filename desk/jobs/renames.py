"""Keeps what is stored about a job or a source when only its name changes in the settings."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import msgspec
from msgspec.structs import asdict, fields, replace

from dawnpost.core import renames as rules
from dawnpost.core.people import DESK
from dawnpost.core.renames import Known
from dawnpost.core.secrets import Secret
from dawnpost.core.settings import Job, Settings, Source
from dawnpost.core.settings.entries import AddedSource, Entry
from dawnpost.desk.desk import Desk
from dawnpost.desk.sources import sources
from dawnpost.desk.sources.candidates import Origins
from dawnpost.state import renames, runs, snapshots
from dawnpost.state.renames import Family
from dawnpost.state.sql import Sql

_FORMAT_8_KEYS = ("name", "kind", "options", "priority", "timeout_seconds", "stale_after_hours", "private_to", "owner")
_FORMAT_8_OPTIONS = {
    "caldav": "url username password calendars",
    "calendar": "path url",
    "canvas": "url token",
    "feed": "path url include exclude",
    "github": "search releases reviews issues ci limit token api_url",
    "json": "path url command cwd env",
    "logs": "path include exclude",
    "moodle": "url token",
    "page": "path url include exclude selector",
}
"""What a snapshot's fingerprint was made from in database format 8, which has no other record of the settings."""


@dataclass
class _Followed:
    settings: Settings | None = None
    known: list[dict[str, Known]] | None = None


async def follow(desk: Desk, *, renamed: bool = True) -> None:
    """Bring the stored names into line with the settings. It writes only when they differ.

    With `renamed=False` no name has changed, so an entry that now equals a removed one is not taken for it.
    """
    settings, last = desk.settings, desk.kept(_Followed)
    if last.settings is settings and last.known == [await renames.known(desk.db.read, f) for f in renames.FAMILIES]:
        return
    entries: dict[Family, Sequence[Entry]] = {
        "sources": [each for each in settings.sources if not isinstance(each, AddedSource)],
        "jobs": settings.jobs,
    }
    origins, result = desk.kept(Origins), []
    for family in renames.FAMILIES:
        digests = {each.name: _digest(each, origins) for each in entries[family]}
        known = await renames.known(desk.db.read, family)
        if any(name not in known or known[name].digest != digest for name, digest in digests.items()):
            async with desk.db.transaction() as sql:
                known = await _record(settings, sql, family, digests, renamed)
        if family == "sources":
            origins.clear()
            origins.update({name: each.origin for name, each in known.items()})
        result.append(known)
    last.settings, last.known = settings, result


async def current_name(desk: Desk, old: str, family: Family = "jobs") -> str:
    """The name of the entry that an old button or a stored job calls `old`."""
    known = await renames.known(desk.db.read, family)
    return old if old in known else next((name for name, each in known.items() if old in each.former), old)


async def _record(
    settings: Settings, sql: Sql, family: Family, digests: Mapping[str, str], renamed: bool
) -> dict[str, Known]:
    known = await renames.known(sql, family)
    moves = rules.renamed(known, digests) if renamed else {}
    unknown = await renames.unknown(sql, family)
    new = [name for name in digests if name not in (*known, *unknown, *moves.values())]
    for old in (name for name in unknown if name not in digests):
        recognise = _job_that_was if family == "jobs" else _source_that_was
        if new and (name := await recognise(settings, sql, old, new)):
            known[old], moves[old] = Known("", old), name
            new.remove(name)
    await renames.move(sql, family, moves)
    if family == "sources":
        await _renew_fingerprints(settings, sql, moves)
    known = rules.updated(known, digests, moves)
    await renames.save(sql, family, known)
    return known


async def _renew_fingerprints(settings: Settings, sql: Sql, moves: Mapping[str, str]) -> None:
    """A fingerprint covers the name, and a new name does not make it another calendar."""
    by_name, zone = {each.name: each for each in settings.sources}, settings.zone.key
    stored = await snapshots.of(sql, moves.values())
    for old, new in moves.items():
        if new in stored and stored[new].fingerprint in _fingerprints(replace(by_name[new], name=old), zone):
            await renames.set_fingerprint(sql, new, sources.fingerprint(by_name[new], zone))


async def _source_that_was(settings: Settings, sql: Sql, old: str, new: list[str]) -> str | None:
    mark, zone = (await snapshots.of(sql, [old]))[old].fingerprint, settings.zone.key
    candidates = (each for each in settings.sources if each.name in new)
    return next((each.name for each in candidates if mark in _fingerprints(replace(each, name=old), zone)), None)


def _fingerprints(source: Source, zone: str) -> list[str]:
    """The source's fingerprint, and those that it may have had in format 8, where coursework got no default owner."""
    table = {key: getattr(source, key) for key in _FORMAT_8_KEYS}
    if keys := _FORMAT_8_OPTIONS.get(source.kind):
        table["options"] = {key: getattr(source.options, key) for key in keys.split()}
    unset: list[dict[str, None]] = [{}, {"private_to": None}, {"owner": None}, {"private_to": None, "owner": None}]
    return [sources.fingerprint(source, zone), *(_hash((table | each, zone)) for each in unset)]


async def _job_that_was(settings: Settings, sql: Sql, old: str, new: list[str]) -> str | None:
    """Recognise a job of format 8 by all that is left of it: its schedule and, for a reminder, its words."""
    if "#" in old or old == "dreaming":
        return None
    schedule = (await runs.job_states(sql))[old].schedule
    for job in (each for each in settings.jobs if each.name in new and _runs_on(settings, each, schedule)):
        history = await runs.history(sql, job.user or settings.discord.sole_user or DESK, old, 20)
        said = next((run.text for run in history if run.text), "")
        if not said or (job.options.text.strip() in said if job.kind == "reminder" else "🔔" not in said):
            return job.name
    return None


def _runs_on(settings: Settings, job: Job, schedule: str) -> bool:
    if " " in schedule:
        return schedule.rpartition(" ")[0] == job.cron
    return job.only_slot(settings.zone) == datetime.fromisoformat(schedule)


def _digest(entry: Entry, origins: Origins) -> str:
    """Hashes only what the entry sets, so that a key which a later version adds does not change it."""
    table, options = _set_in(entry), _set_in(entry.options) if entry.options else {}
    if entry.kind == "digest" and "sources" in options:
        options["sources"] = [origins.of(name) for name in options["sources"]]
    return _hash([{key: table[key] for key in table if key not in ("name", "enabled", "options")}, options])


def _set_in(table: msgspec.Struct) -> dict[str, Any]:
    defaults = {field.name: field.default for field in fields(table)}
    return {key: value for key, value in asdict(table).items() if value != defaults[key]}


def _hash(value: object) -> str:
    def spell(value: object) -> str:
        return value.reveal() if isinstance(value, Secret) else str(value)

    return hashlib.sha256(msgspec.json.encode(value, enc_hook=spell)).hexdigest()
