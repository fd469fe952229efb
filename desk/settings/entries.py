"""Finds the entries that a user may change, in the settings file and in the database, and writes the stored ones."""

import asyncio

from msgspec import Struct
from msgspec.structs import replace

from dawnpost.core.errors import Refused
from dawnpost.core.people import DESK, Actor
from dawnpost.core.settings.edits import (
    GENERAL,
    WEBHOOKS,
    Edit,
    Table,
    entries_in,
    entry_in,
    expand,
    name_of,
    without_unset,
)
from dawnpost.core.settings.entries import AddedSource, shown_name
from dawnpost.desk import people
from dawnpost.desk.desk import Desk
from dawnpost.desk.jobs import jobs, schedules
from dawnpost.desk.settings import forms
from dawnpost.desk.sources import added_sources, source_edits, sources
from dawnpost.state import added_jobs, runs
from dawnpost.state import added_sources as source_rows
from dawnpost.state.added_jobs import AddedJob
from dawnpost.state.added_sources import Added
from dawnpost.state.sql import Sql


class Found(Struct, frozen=True):
    name: str
    """As the desk knows it, with any variable put in."""
    table: Table
    """As it is written."""
    stored: bool = False
    unwritten: bool = False
    """A default job, which the file does not hold yet."""


async def hidden_from(desk: Desk, viewer: int, family: str) -> list[str]:
    """The names of the entries that are someone else's alone, also where they are turned off."""
    settings, audiences = desk.settings, dict[str, int]()
    if family == "jobs":
        audiences = {each.name: await jobs.audience_of(desk, each) for each in settings.jobs}
    elif family == "sources":
        audiences = {each.name: each.audience for each in settings.sources}
    elif family == WEBHOOKS and settings.listener:
        audiences = {each.name: people.audience_of(desk, each) for each in settings.listener.webhooks}
    return [name for name, audience in audiences.items() if audience not in (DESK, viewer)]


async def listed(desk: Desk, actor: Actor, family: str) -> list[Found]:
    """The entries of one family that the user may change. Nobody is shown another's private one."""
    found: list[Found] = []
    if actor.is_owner:
        tables, variables = await asyncio.to_thread(lambda: (desk.file.tables(), desk.file.variables()))
        if family == GENERAL:
            return [Found("", entry_in(tables, GENERAL, "") or {})]
        hidden = await hidden_from(desk, actor.id, family)
        for table in entries_in(tables, family):
            name, whose = expand([name_of(table), table.get(forms.AUDIENCE.get(family, ""))], variables)
            if name not in hidden and str(whose or actor.id) == str(actor.id):
                found.append(Found(name, table))
    elif family not in ("jobs", "sources"):
        raise Refused("people.owners_only")
    if family == "jobs":
        tables = {each.name: each.entry for each in await added_jobs.saved(desk.db.read, actor.id)}
        written = {each.name for each in desk.settings.jobs} | {each.name for each in found}
        for job in (each.job for each in await jobs.standings(desk, actor.id) if each.job.name not in written):
            if job.name in tables and jobs.may_manage(actor, job):
                found.append(Found(job.name, without_unset(tables[job.name]), stored=True))
            elif actor.is_owner:
                found.append(Found(job.name, {"name": job.name, "kind": job.kind, "cron": job.cron}, unwritten=True))
    if family == "sources":
        own = {each.name for each in sources.visible(desk, actor.id) if source_edits.may_remove(actor, each)}
        found += [Found(row.name, row.keys, True) for row in await source_rows.every(desk.db.read) if row.name in own]
    return found


async def find(desk: Desk, actor: Actor, family: str, name: str) -> Found:
    for found in await listed(desk, actor, family):
        if name == found.name or family == GENERAL:
            return found
    if family == "jobs":  # It may have been renamed, or be a reminder that has run.
        job = await jobs.find_own(desk, actor, name)
        if added := await schedules.added_as(desk, actor, job.name):
            return Found(job.name, without_unset(added.entry), stored=True)
        if actor.is_owner and job.name != name:
            return await find(desk, actor, family, job.name)
    people.require_owner(actor)
    raise Refused("configure.gone")


async def check_stored(desk: Desk, actor: Actor, edit: Edit) -> None:
    """Validates an entry of the database, with the limits that hold for what members add."""
    if edit.after is None:
        return
    if edit.family == "jobs":
        await schedules.checked(desk, actor, edit.after, edit.name or None)
        return
    source = read_source(desk, edit)
    if edit.before is None:
        source_edits.check_room(desk, source, await source_rows.every(desk.db.read))


def read_source(desk: Desk, edit: Edit) -> AddedSource:
    return added_sources.read(desk, shown_name(edit.name), edit.after or {})


async def write_stored(desk: Desk, sql: Sql, actor: Actor, edit: Edit) -> Edit:
    """Makes an edit in the database, and returns it with the name that its entry has there."""
    return await (_write_job if edit.family == "jobs" else _write_source)(desk, sql, actor, edit)


async def _write_job(desk: Desk, sql: Sql, actor: Actor, edit: Edit) -> Edit:
    present = next((each for each in await added_jobs.saved(sql, actor.id) if each.name == edit.name), None)
    table = edit.onto(without_unset(present.entry) if present else None)
    if table is None:
        assert present
        await added_jobs.delete(sql, present)
        await runs.drop_queued(sql, present.name)
        return edit
    number = int(edit.name.rpartition("#")[2] or 0)
    added = await added_jobs.put(sql, AddedJob(number, table, desk.now(), saved=True))
    return replace(edit, name=added.name)


async def _write_source(desk: Desk, sql: Sql, actor: Actor, edit: Edit) -> Edit:
    rows = await source_rows.every(sql)
    if edit.before is None:
        source_edits.check_room(desk, read_source(desk, edit), rows)
        edit = replace(edit, name=added_sources.unused_name(desk, shown_name(edit.name), rows))
    present = next((row for row in rows if row.name == edit.name and row.audience in (DESK, actor.id)), None)
    table = edit.onto(present.keys if present else None)
    await source_rows.remove(sql, edit.name)
    if table is None or present is None:
        await sources.forget(sql, edit.name)
    if table is not None:
        audience = read_source(desk, replace(edit, after=table)).audience
        await source_rows.add(sql, Added(edit.name, table, table["added_by"], audience))
    return edit
