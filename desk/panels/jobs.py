"""The Jobs panel, one job with its next runs and history, and one run's output."""

from datetime import datetime

from dawnpost.core.documents import Button, Choice, Control, Document, Menu, Row, Section, controls
from dawnpost.core.people import Actor
from dawnpost.core.settings import Job
from dawnpost.desk import people
from dawnpost.desk.desk import Desk
from dawnpost.desk.jobs import jobs, schedules
from dawnpost.desk.panels import navigation, reminders
from dawnpost.desk.panels.navigation import Page
from dawnpost.templates.texts import Texts

PAGE_SIZE = 4
HISTORY_SIZE = 8
NEXT_RUNS = 3


async def panel(desk: Desk, actor: Actor, page_number: int = 0) -> Document:
    t, page = (await people.desk_for(desk, actor.id)).texts, Page(page_number, PAGE_SIZE)
    own_first = sorted(await jobs.standings(desk, actor.id), key=lambda each: each.job.author != actor.id)
    fetched = own_first[page.offset :]
    if page.is_gone(len(fetched)):
        return await panel(desk, actor)

    def section(standing: jobs.Standing) -> Section:
        job, last = standing.job, standing.last_run
        own = _switches(t, job, standing.paused, page_number) if jobs.may_manage(actor, job) else []
        buttons = (*own, Button(t.plain("jobs.do.history"), "job", (job.name,)))
        notes = [t("reminders.sender", job=job) if job.sender else None, t("jobs.last", run=last) if last else None]
        note = t.series(filter(None, notes)) or None
        return Section(None, [Row(t("jobs.name", standing=standing), buttons, note=note)])

    others = await reminders.to_list(desk, t, actor)
    refresh = Button(t.plain("common.refresh"), "jobs", (page_number,))
    return Document(
        t("jobs.title"),
        [
            *([section(standing) for standing in fetched[:PAGE_SIZE]] or [Section(None, [Row(t("jobs.none"))])]),
            controls(
                [*page.buttons(t, len(fetched), "jobs"), refresh, *others], [navigation.settings(t), navigation.home(t)]
            ),
        ],
    )


def _switches(t: Texts, job: Job, paused: bool, page_number: int) -> list[Button]:
    """A job's buttons: run, pause or resume, and edit. An added job has remove too, and if it runs once, no more."""
    verbs = ["run", "resume" if paused else "pause"]
    if "#" in job.name:
        verbs = ["remove"] if job.at else [*verbs, "remove"]
    switches = [Button(t.plain(f"jobs.do.{verb}"), f"job.{verb}", (job.name, page_number)) for verb in verbs]
    return switches if job.sender else [*switches, navigation.edit(t, "jobs", job.name)]


def about(desk: Desk, t: Texts, job: Job, coming: list[datetime] | None = None) -> list[Section]:
    """Describe a job: what it is, where it posts and when it next runs. Also the preview of an unsaved one."""
    zone, channel = job.zone(desk.settings.zone).key, job.channel or desk.settings.discord.channel
    slots = jobs.next_runs(desk, job, NEXT_RUNS) if coming is None else coming
    upcoming = [Row(t("jobs.slot", at=at)) for at in slots]
    subject, sender = schedules.subject_of(job), t("reminders.sender", job=job) if job.sender else None
    rows = [Row(t("common.verbatim", text=subject), note=sender)] if subject else []
    return [
        Section(None, [*rows, Row(t("jobs.about", job=job, zone=zone, channel=channel), quiet=bool(rows))]),
        Section(t("jobs.next", once=job.at is not None), upcoming),
    ]


async def detail(desk: Desk, actor: Actor, name: str, page_number: int = 0) -> Document:
    t, page = (await people.desk_for(desk, actor.id)).texts, Page(page_number, HISTORY_SIZE)
    job = await jobs.find(desk, actor, name)
    fetched = await jobs.history(desk, actor, job, HISTORY_SIZE + 1, page.offset)
    if page.is_gone(len(fetched)):
        return await detail(desk, actor, name)
    listed, own = fetched[:HISTORY_SIZE], jobs.may_manage(actor, job)
    choices = tuple(Choice(t.plain("jobs.run", run=run), str(run.id)) for run in listed if run.text and own)
    buttons: list[Control] = [*page.buttons(t, len(fetched), "job", name)]
    buttons += [navigation.edit(t, "jobs", job.name)] if own and not job.sender else []
    if own and await schedules.added_as(desk, actor, name):
        buttons.append(Button(t.plain("jobs.do.remove"), "job.remove", (name,), "danger"))
    what, upcoming = about(desk, t, job, await jobs.coming(desk, job, NEXT_RUNS))
    if any(each.paused and each.job.name == job.name for each in await jobs.standings(desk, actor.id)):
        upcoming = Section(None, [Row(t("jobs.paused"))])
    return Document(
        t("jobs.heading", job=job),
        [
            what,
            upcoming,
            Section(t("jobs.history"), [Row(t("jobs.run", run=run)) for run in listed] or [Row(t("jobs.no_history"))]),
            controls(
                [Menu(t.plain("jobs.pick_run"), "job.output", (), choices)] if choices else [],
                [*buttons, navigation.to(t, "jobs")],
            ),
        ],
    )


async def output(desk: Desk, actor: Actor, run_id: int) -> Document:
    t, run = (await people.desk_for(desk, actor.id)).texts, await jobs.kept_run(desk, actor, run_id)
    rows = [Row(t("jobs.run", run=run), quiet=True), Row(t("jobs.output", text=run.text))]
    return Document(None, [Section(None, rows), controls([Button(t.plain("jobs.do.history"), "job", (run.job,))])])
