"""`/remind`, `/schedule` and `/preferences`, and the buttons on a reminder."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from dawnpost.bot.commands.jobs import receipt
from dawnpost.bot.routes import Call, Option, Routes
from dawnpost.core.dates.runs import Run
from dawnpost.core.documents import Button, Document, Row, Section, controls
from dawnpost.core.errors import BadInput, Problem
from dawnpost.core.settings import Job
from dawnpost.core.zones import suggest_zones
from dawnpost.desk import people, preferences
from dawnpost.desk.conversations import channels
from dawnpost.desk.jobs import jobs, reminders, schedules
from dawnpost.desk.jobs.schedules import Kind, Wish
from dawnpost.desk.panels import jobs as panels
from dawnpost.desk.panels import navigation
from dawnpost.desk.panels import reminders as reminder_panels
from dawnpost.templates.texts import LANGUAGES, Texts

routes = Routes("schedules")

_WHO = Option("who", "mentionable")
_WHERE = Option("where", choices=("dm", "here", "desk"))


@routes.command("remind", Option("what", required=True), Option("when", required=True), _WHO, _WHERE)
async def remind(call: Call) -> Document:
    what, when, who = call.values["what"], call.values["when"], int(call.values.get("who", call.actor.id))
    if who == call.actor.id:
        return await _preview(call, "reminder", when, what)
    data: Mapping[str, Any] = call.interaction.data or {}
    with _giving_back(what):
        if call.values.get("where", "dm") != "dm":
            raise BadInput("reminders.only_by_dm")
        is_role = str(who) in data.get("resolved", {}).get("roles", {})
        batch = await reminders.draft(call.desk, call.actor, what, when, who, is_role=is_role)
    return reminder_panels.preview(call.desk, batch)


@contextmanager
def _giving_back(text: str) -> Iterator[None]:
    """Adds the text to a refusal. Discord has emptied the command's fields, so that is the only copy of it."""
    try:
        yield
    except Problem as problem:
        if not text:
            raise
        raise type(problem)("repeats.kept", refusal=problem.phrase, text=text[: schedules.TEXT_LIMIT]) from None


@routes.command(
    "schedule add",
    Option("kind", required=True, choices=schedules.KINDS),
    Option("every", required=True),
    Option("text"),
    _WHERE,
    Option("only_changes", "boolean"),
)
async def add(call: Call) -> Document:
    kind = call.word(0, schedules.KINDS, call.values["kind"])
    return await _preview(call, kind, call.values["every"], call.values.get("text", ""))


async def _preview(call: Call, kind: Kind, when: str, text: str) -> Document:
    desk, t = call.desk, call.t
    in_dm = call.interaction.guild_id is None
    for_desk = kind in ("watch", "standup") or (kind == "ticket" and not in_dm)
    where = call.values.get("where", "desk" if for_desk else "dm")
    if where == "here" and in_dm:
        where = "dm"
    wish = Wish(
        kind=kind,
        when=when,
        text=text,
        shared=where != "dm",
        channel=call.interaction.channel_id if where == "here" else None,
        only_changes=bool(call.values.get("only_changes")),
    )
    with _giving_back(text):
        table = await schedules.understand(desk, call.actor, wish)
    job, draft = await schedules.checked(desk, call.actor, table), await schedules.draft(desk, call.actor, table)
    buttons = [
        Button(t.plain("schedules.do.save"), "schedule.save", (draft.id,), "good"),
        Button(t.plain("schedules.do.cancel"), "schedule.cancel"),
    ]
    sections = panels.about(desk, t, job)
    if wish.shared and await channels.owner_of(desk, job):
        sections.append(Section(None, [Row(t("discord.restricted_job"), quiet=True)]))
    return Document(t("schedules.preview", kind=kind), [*sections, controls(buttons)])


@routes.action("schedule.save")
async def save(call: Call) -> Document:
    t, job = call.t, await schedules.save(call.desk, call.actor, call.number(0))
    buttons = [
        Button(t.plain("common.undo"), "job.remove", (job.name,)),
        navigation.edit(t, "jobs", job.name),
        navigation.to(t, "jobs"),
    ]
    return Document(t("schedules.saved"), [*panels.about(call.desk, t, job), controls(buttons)], "good")


@routes.action("schedule.cancel")
async def cancel(call: Call) -> Document:
    return Document.saying(call.t("schedules.not_saved"))


@routes.command("schedule list")
async def show_list(call: Call) -> Document:
    return await panels.panel(call.desk, call.actor)


async def _suggest_job(call: Call, typed: str) -> list[tuple[str, str | int]]:
    t, written = call.t, {job.name for job in call.desk.settings.jobs} | jobs.DEFAULT_JOBS.keys()
    labels = [
        (t.plain("jobs.name", standing=each), each.job.name)
        for each in await jobs.standings(call.desk, call.actor.id)
        if each.job.name not in written and jobs.may_manage(call.actor, each.job)
    ]
    return [(label, name) for label, name in labels if typed.lower() in f"{label} {name}".lower()]


@routes.command("schedule remove", Option("job", required=True, suggest=_suggest_job))
@routes.action("job.remove")
async def delete(call: Call) -> Document:
    job = await schedules.delete(call.desk, call.actor, call.text(0, call.values.get("job")))
    return await receipt(call, "remove", job)


@routes.action("reminder.snooze")
async def snooze(call: Call) -> Document:
    job, again = await schedules.snooze(call.desk, call.actor, call.text(0), call.number(1))
    call.reply.take_over()
    return _promise(call, "schedules.snoozed", job, again)


def _texts(call: Call, job: Job) -> Texts:
    """For what takes a reminder's place, which in a channel others read too."""
    return call.desk.reading_as(call.desk.language, call.desk.zone, shared=not job.user).texts


def _promise(call: Call, key: str, job: Job, again: Run) -> Document:
    done = Button(call.t.plain("schedules.do.done"), "reminder.done", (job.name, again.id))
    return Document.saying(_texts(call, job)(key, text=job.options.text, at=again.slot), done)


@routes.action("reminder.done")
async def finish(call: Call) -> Document:
    job, promised = await schedules.finish(call.desk, call.actor, call.text(0), call.number(1, 0))
    call.reply.take_over()
    if promised:
        return _promise(call, "jobs.snoozed_elsewhere", job, promised)
    upcoming = next(iter(await jobs.coming(call.desk, job, 1)), None) if job.cron else None
    return Document.saying(_texts(call, job)("schedules.done", text=job.options.text, next=upcoming), tone="good")


async def _suggest_zone(call: Call, typed: str) -> list[tuple[str, str | int]]:
    return [(zone, zone) for zone in suggest_zones(typed)]


@routes.command(
    "preferences",
    Option("timezone", suggest=_suggest_zone),
    Option("language", choices=LANGUAGES),
    Option("quiet_hours"),
    Option("notices"),
    Option("event_notices"),
)
async def set_preferences(call: Call) -> Document:
    own = await preferences.change(call.desk, call.actor, preferences.Typed(**call.values))
    t = people.reader_desk(call.desk, own).texts
    rows = [Row(preferences.worded(call.desk, own)), Row(t("schedules.preferences_apply"), quiet=True)]
    return Document(t("schedules.preferences_title", changed=bool(call.values)), [Section(None, rows)])
