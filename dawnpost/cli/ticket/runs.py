"""The commands of `dawnpost ticket` that hand one to a runner, and decide on what it made."""

import time
from dataclasses import replace
from datetime import timedelta

import click

from dawnpost.cli.running import NUMBER, Output, on_desk
from dawnpost.core.documents import Document, Row, Section
from dawnpost.core.people import Actor
from dawnpost.core.ticket_runs import TicketRun
from dawnpost.core.tickets import shape
from dawnpost.desk import people
from dawnpost.desk.desk import Desk
from dawnpost.desk.panels import ticket as panels
from dawnpost.desk.tickets import proof, run_messages, runs, tickets
from dawnpost.state import ledger, ticket_runs
from dawnpost.state.disk import bot_is_running

group = click.Group()


async def carry_on(desk: Desk, actor: Actor, run: TicketRun) -> Output:
    """Leaves the run to a running bot, or else does it here."""
    from dawnpost.cron.ticket_runs import see_through
    from dawnpost.servers import run_tools

    if not bot_is_running(desk.settings.data_dir):
        start, began = desk.now(), time.monotonic()  # With --at, the clock would stand still.
        ticking = replace(desk, now=lambda: max(desk.now(), start + timedelta(seconds=time.monotonic() - began)))
        run = await see_through(ticking, run, run_tools.serving)
    return await _outcome(desk, actor, run, int(run.state in ("failed", "held", "stopped")))


async def _outcome(desk: Desk, actor: Actor, run: TicketRun, status: int) -> Output:
    t, sql = desk.texts, desk.db.read
    kept = await ledger.of(sql, ticket := await tickets.get(desk, actor, run.ticket))
    folder = run.worktree(desk.settings.data_dir)
    sections = run_messages.progress(desk, run, ticket).sections
    if run.state == "held":
        sections = [*panels.for_runner(desk, kept).with_notice(t("runners.cli.read")).sections, *sections]
    elif run.state == "review":
        review = await runs.review(desk, sql, run, ticket)
        diff = [Row(t("common.verbatim", text=each.content.decode(errors="replace"))) for each in review.files]
        sections = [Section(None, diff), *review.sections]
    elif run.state == "closed":
        sections += proof.final_report(desk, kept).sections
    hint = run.state if t.has(f"runners.cli.{run.state}") else "" if run.ending else "with_bot"
    if hint:
        sections.append(
            Section(None, [Row(t(f"runners.cli.{hint}", run=run, seen=len(kept.history), folder=str(folder)))])
        )
    details = {
        "runner": run.runner,
        "state": run.state,
        "attempt": run.attempt,
        "branch": run.branch,
        "commit": run.commit_hash,
        "files": [change.path for change in run.changes],
        "problems": [t.plain_phrase(fault) for fault in run.faults],
    }
    return Output(shape(ticket) | {"run": details}, lambda: Document(None, sections), status)


@group.command("run")
@click.argument("ticket", type=NUMBER)
@click.option("--runner", metavar="NAME", default="", help="Needed when the settings have several.")
@click.option("--seen", type=click.IntRange(0), default=0, help="Confirm the text that a held run printed.")
@on_desk
async def run_ticket(desk: Desk, actor: Actor, ticket: int, runner: str, seen: int) -> Output:
    """Hand a ticket to a runner, or go on with its run. With no bot running, it does the run and waits for its end."""
    people.require_owner(actor)
    run = await ticket_runs.latest(desk.db.read, await tickets.get(desk, actor, ticket))
    if run is None or run.ending or run.held or runner not in ("", run.runner):
        run = await runs.start(desk, actor, ticket, runner, seen)
    return await carry_on(desk, actor, run)


@group.command()
@click.argument("ticket", type=NUMBER)
@on_desk
async def publish(desk: Desk, actor: Actor, ticket: int) -> Output:
    """Push the commit that a ticket's run has ready."""
    run = await runs.of_ticket(desk, actor, ticket)
    return await carry_on(desk, actor, await runs.publish(desk, actor, run.id, run.commit_hash))


@group.command()
@click.argument("ticket", type=NUMBER)
@click.argument("text")
@on_desk
async def revise(desk: Desk, actor: Actor, ticket: int, text: str) -> Output:
    """Ask a ticket's runner for changes to what it has ready."""
    run = await runs.of_ticket(desk, actor, ticket)
    return await carry_on(desk, actor, await runs.revise(desk, actor, run.id, run.commit_hash, text))


@group.command()
@click.argument("ticket", type=NUMBER)
@on_desk
async def retry(desk: Desk, actor: Actor, ticket: int) -> Output:
    """Take a failed run up again at the step that failed."""
    return await carry_on(desk, actor, await runs.retry(desk, actor, (await runs.of_ticket(desk, actor, ticket)).id))


@group.command()
@click.argument("ticket", type=NUMBER)
@on_desk
async def stop(desk: Desk, actor: Actor, ticket: int) -> Output:
    """Stop a ticket's run, or discard what it has ready."""
    run = await runs.of_ticket(desk, actor, ticket)
    if run.state == "review":
        return await _outcome(desk, actor, await runs.discard(desk, actor, run.id, run.commit_hash), 0)
    return await _outcome(desk, actor, await runs.stop(desk, actor, run.id), 0)
