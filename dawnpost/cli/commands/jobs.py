"""`dawnpost jobs`."""

import click

from dawnpost.cli import shapes
from dawnpost.cli.running import Output, on_desk
from dawnpost.cli.ticket.runs import carry_on
from dawnpost.core import standups
from dawnpost.core.documents import Document, Row, Section
from dawnpost.core.errors import BadInput
from dawnpost.core.people import Actor, id_text
from dawnpost.cron import runner
from dawnpost.cron.jobs import ticket as ticket_job
from dawnpost.desk.desk import Desk
from dawnpost.desk.jobs import jobs, schedules
from dawnpost.desk.settings import job_times, wording
from dawnpost.desk.standups import team
from dawnpost.state import ticket_runs
from dawnpost.templates.texts import Texts


@click.group("jobs")
def command() -> None:
    """See, run, move and pause the scheduled jobs."""


def _shape(t: Texts, each: jobs.Standing) -> dict[str, object]:
    return {
        "name": each.job.name,
        "kind": each.job.kind,
        "cron": each.job.cron or None,
        "interval": each.job.interval or None,
        "starts": each.job.starts,
        "until": each.job.until,
        "schedule": each.job.repeat and t.schedule(each.job.repeat),
        "from": id_text(each.job.sender),
        "paused": each.paused,
        "next_run": each.next_run,
        "last_run": each.last_run and shapes.run(t, each.last_run),
    }


@command.command("list")
@on_desk
async def show_list(desk: Desk, actor: Actor) -> Output:
    """List the jobs, with their next and last runs."""
    t, standings = desk.texts, await jobs.standings(desk, actor.id)
    rows = [Row(t("jobs.line", standing=each, typed=True)) for each in standings]
    return Output([_shape(t, each) for each in standings], lambda: Document.listing(rows, t("jobs.none")))


@command.command()
@click.argument("name")
@click.option("--cron", metavar="EXPR", help='A crontab expression, such as "30 8 * * 1-5".')
@click.option("--every", metavar="WORDS", help='The time in words, such as "weekdays at 8:30".')
@on_desk
async def edit(desk: Desk, actor: Actor, name: str, cron: str | None, every: str | None) -> Output:
    """Give a job a new time. It keeps its history."""
    if bool(cron and cron.strip()) == bool(every and every.strip()):
        raise BadInput("configure.cron_or_every")
    change, job = await job_times.move(desk, actor, name, words=every or "", cron=cron or "")
    listed = (each for each in await jobs.standings(desk, actor.id) if each.job.name == job.name)
    t, standing = desk.texts, next(listed, jobs.Standing(job, False, None, None))
    rows = [
        Row(t("jobs.line", standing=standing, typed=True)),
        *(wording.difference(desk, change.edits[0]) if change else ()),
    ]
    return Output(_shape(t, standing), lambda: Document(None, [Section(None, rows)]))


@command.command("next")
@click.argument("name")
@click.option("--count", type=click.IntRange(1, 10_000), default=3, show_default=True)
@on_desk
async def show_next(desk: Desk, actor: Actor, name: str, count: int) -> Output:
    """Print when a job runs next."""
    job = await jobs.find(desk, actor, name)
    is_standup = job.kind == standups.KIND
    upcoming = await (team.next_times(desk, job, actor.id, count) if is_standup else jobs.coming(desk, job, count))
    return Output(
        upcoming, lambda: Document(None, [Section(None, [Row(desk.texts("jobs.slot", at=at)) for at in upcoming])])
    )


@command.command()
@click.argument("name")
@on_desk
async def run(desk: Desk, actor: Actor, name: str) -> Output:
    """Run a job now. Its message waits in the outbox for the bot. With no bot, it also sees a runner's run through."""
    under_way = {each.id for each in await ticket_runs.unfinished(desk.db.read)}
    done = await runner.run_now(desk, actor, name)
    shown, status = Document.saying(desk.texts("jobs.result", run=done)), int(done.status == "failed")
    for handed in await ticket_runs.unfinished(desk.db.read):
        if handed.id not in under_way and handed.ticket == await ticket_job.last_opened(desk.db.read, done.job):
            outcome = await carry_on(desk, actor, handed)
            shown.sections.extend(outcome.document().sections)
            status = outcome.status
    return Output(shapes.run(desk.texts, done), lambda: shown, status)


@command.command()
@click.argument("name")
@click.option("--limit", type=click.IntRange(1, 10_000), default=10, show_default=True)
@on_desk
async def history(desk: Desk, actor: Actor, name: str, limit: int) -> Output:
    """List a job's runs, the latest first. With --json, each has its output."""
    t, kept = desk.texts, await jobs.history(desk, actor, await jobs.find_own(desk, actor, name), limit)
    rows = [Row(t("jobs.run", run=each)) for each in kept]
    return Output([shapes.run(t, each) for each in kept], lambda: Document.listing(rows, t("jobs.no_history")))


@command.command()
@click.argument("name")
@on_desk
async def remove(desk: Desk, actor: Actor, name: str) -> Output:
    """Remove a reminder or a job that was added in Discord."""
    await schedules.delete(desk, actor, name)
    return Output({"name": name}, lambda: Document.saying(desk.texts("jobs.did.remove", name=name)))


def _add_switch(what: str, summary: str) -> None:
    @command.command(what, help=summary)
    @click.argument("name")
    @on_desk
    async def switch(desk: Desk, actor: Actor, name: str) -> Output:
        await jobs.set_paused(desk, actor, name, paused=what == "pause")
        text = desk.texts(f"jobs.did.{what}", name=name)
        return Output({"name": name, "paused": what == "pause"}, lambda: Document.saying(text))


_add_switch("pause", "Stop running a job on its schedule.")
_add_switch("resume", "Run a paused job on its schedule again.")
