"""Adding, moving or deleting a reminder or a job, and changing the asker's preferences, when the model asks."""

from collections.abc import Mapping
from typing import Any

from markupsafe import Markup
from msgspec.structs import asdict, replace

from dawnpost.agent.changes.jobs import manageable
from dawnpost.agent.changes.kind import Asker, ChangeKind, Done, Plan
from dawnpost.core.errors import BadInput, Phrase, Refused
from dawnpost.core.settings import Job, Language
from dawnpost.desk import people, preferences, roster
from dawnpost.desk.desk import Desk
from dawnpost.desk.jobs import reminders, schedules
from dawnpost.desk.jobs.schedules import Kind, Table, Wish
from dawnpost.desk.panels import reminders as reminder_panels
from dawnpost.desk.panels.jobs import about
from dawnpost.desk.settings import changes, job_times, wording
from dawnpost.desk.sources import sources
from dawnpost.plugins.tools.protocol import Arguments


class Add(Arguments):
    kind: Kind
    when: str
    text: str = ""
    shared: bool = False
    only_changes: bool = False
    who: str = ""


class Edit(Arguments):
    name: str
    when: str


class Delete(Arguments):
    name: str


class Prefer(Arguments):
    timezone: str | None = None
    language: Language | None = None
    quiet_hours: str | None = None
    notices: str | None = None
    event_notices: str | None = None


async def _described(asker: Asker, key: str, job: Job) -> Markup:
    t = (await people.desk_for(asker.desk, asker.actor.id)).texts
    rows = [row.text for section in about(asker.desk, t, job) for row in section.rows if row.text]
    return Markup("\n").join([t(key, job=job), *rows])


async def _table(asker: Asker, add: Add) -> Table:
    if add.kind == "digest":  # Those who read the proposal must not learn of the asker's private sources.
        sources.chosen(asker.desk, asker.viewer, schedules.source_names(add.text))
    fields = {name: value for name, value in asdict(add).items() if name != "who"}
    wish = Wish(**fields, channel=asker.channel if add.shared else None)
    return await schedules.understand(asker.desk, asker.actor, wish)


def _pinned(desk: Desk, job: Job, table: Table) -> str:
    """Words for the job's time that name the zone and the days in full, and so mean the same at a later click."""
    repeat = job.repeat and replace(job.repeat, timezone=table.get("timezone") or "")
    return desk.texts.schedule(repeat) if repeat else str(table["at"])


async def _recipient(asker: Asker, add: Add) -> int | None:
    """The other member whom a reminder is for."""
    if not add.who.strip() or (user := (await roster.find(asker.desk, asker.actor, add.who)).id) == asker.actor.id:
        return None
    if add.kind != "reminder" or add.shared:
        raise BadInput("schedules.change.only_reminders")
    return user


def _described_batch(asker: Asker, key: str, batch: reminders.Batch) -> Markup:
    rows = [row for section in reminder_panels.about(asker.desk, batch) for row in section.rows]
    lines = (line for row in rows for line in (row.text, row.note) if line)
    return Markup("\n").join([asker.desk.texts(key, job=batch.copies[0]), *lines])


async def _plan_for_another(asker: Asker, add: Add, user: int) -> Plan[Add]:
    try:
        batch, [table] = await reminders.understand(asker.desk, asker.actor, add.text, add.when, user, is_role=False)
    except Refused:
        if asker.viewer == asker.actor.id:
            raise
        raise Refused("schedules.change.not_for_them") from None  # Whom a member has muted is not for others to read.
    pinned = replace(add, when=_pinned(asker.desk, batch.copies[0], table), who=str(user))
    return Plan(pinned, _described_batch(asker, "schedules.change.add", batch), batch.copies[0].timezone or "")


async def _plan_add(asker: Asker, add: Add) -> Plan[Add]:
    """Plan a new job. It always waits for a click, so that its next runs are seen first."""
    if user := await _recipient(asker, add):
        return await _plan_for_another(asker, add, user)
    table = await _table(asker, add)
    job = await schedules.checked(asker.desk, asker.actor, table)
    pinned = replace(add, when=_pinned(asker.desk, job, table))
    return Plan(pinned, await _described(asker, "schedules.change.add", job), job.timezone or "")


async def _add(asker: Asker, add: Add) -> Done:
    if user := await _recipient(asker, add):
        batch = await reminders.draft(asker.desk, asker.actor, add.text, add.when, user, is_role=False)
        batch = await reminders.send(asker.desk, asker.actor, batch.id)
        return Done(_described_batch(asker, "schedules.change.added", batch), {"batch": batch.id})
    draft = await schedules.draft(asker.desk, asker.actor, await _table(asker, add))
    job = await schedules.save(asker.desk, asker.actor, draft.id)
    return Done(await _described(asker, "schedules.change.added", job), {"name": job.name})


async def _plan_edit(asker: Asker, asked: Edit) -> Plan[Edit]:
    """Plan a job's new time. It always waits for a click, so that its next runs are seen first."""
    desk, before = asker.desk, await manageable(asker, asked.name)
    edit, job = await job_times.plan(desk, asker.actor, asked.name, words=asked.when)
    if not (edit.keys and edit.after):
        raise Refused("changes.job.same_time")
    t = (await job_times.reader_of(desk, asker.actor, edit.after)).texts
    when = wording.when(t, edit.after)
    was = t.schedule(before.repeat) if before.repeat else wording.when(t, edit.before or {})
    description = await _described(asker, "changes.job.move", job) + desk.texts("changes.job.was", when=was)
    return Plan(replace(asked, when=when) if job.at else asked, description, f"{was} {when}")


async def _edit(asker: Asker, asked: Edit) -> Done:
    change, job = await job_times.move(asker.desk, asker.actor, asked.name, words=asked.when)
    undo = {"change": change.id, "name": job.name} if change else None
    return Done(await _described(asker, "changes.job.moved", job), undo)


async def _undo_edit(asker: Asker, undo: Mapping[str, Any]) -> Markup:
    await changes.undo(asker.desk, asker.actor, undo["change"])
    return await _described(asker, "changes.job.moved", await manageable(asker, undo["name"]))


async def _plan_delete(asker: Asker, delete: Delete) -> Plan[Delete]:
    await manageable(asker, delete.name)
    job, _ = await schedules.deletable(asker.desk, asker.actor, delete.name)
    return Plan(delete, await _described(asker, "schedules.change.delete", job))


async def _delete(asker: Asker, delete: Delete) -> Done:
    job = await schedules.delete(asker.desk, asker.actor, delete.name)
    return Done(asker.desk.texts("schedules.change.deleted", job=job))


async def _undo_add(asker: Asker, undo: Mapping[str, Any]) -> Markup:
    if "batch" in undo:
        await reminders.withdraw(asker.desk, asker.actor, undo["batch"])
        return asker.desk.texts("schedules.change.withdrawn")
    return (await _delete(asker, Delete(name=undo["name"]))).receipt


async def _plan_prefer(asker: Asker, prefer: Prefer) -> Plan[Prefer]:
    named = [name for name, value in asdict(prefer).items() if value is not None]
    if not named:
        raise Refused("changes.ticket.no_fields")
    own = await preferences.understand(asker.desk, asker.actor, preferences.Typed(**asdict(prefer)))
    lines = preferences.worded(asker.desk, own, named)
    return Plan(prefer, asker.desk.texts("schedules.change.prefer", lines=lines))


async def _prefer(asker: Asker, prefer: Prefer) -> Done:
    own = await preferences.change(asker.desk, asker.actor, preferences.Typed(**asdict(prefer)))
    return Done(preferences.worded(asker.desk, own, [name for name, value in asdict(prefer).items() if value]))


def kinds(desk: Desk) -> list[ChangeKind[Any]]:
    return [
        ChangeKind("job_add", Phrase("schedules.tool.add"), Add, _plan_add, _add, _undo_add),
        ChangeKind("job_edit", Phrase("changes.tool.job_edit"), Edit, _plan_edit, _edit, _undo_edit),
        ChangeKind("job_delete", Phrase("schedules.tool.delete"), Delete, _plan_delete, _delete),
        ChangeKind("preferences_set", Phrase("schedules.tool.prefer"), Prefer, _plan_prefer, _prefer),
    ]
