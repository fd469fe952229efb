"""Run with…, and the buttons of a runner's run."""

from dawnpost.bot.commands.tickets import named_ticket, ticket_option
from dawnpost.bot.routes import Call, Routes
from dawnpost.core.documents import Button, Document, Field, Form, Row, Section, controls
from dawnpost.core.errors import BadInput, Refused
from dawnpost.core.settings.agents import runner_named
from dawnpost.core.ticket_runs import TicketRun
from dawnpost.core.tickets import TEXT_LIMIT
from dawnpost.desk import people
from dawnpost.desk.panels import ticket as panels
from dawnpost.desk.tickets import proof, run_messages, runs
from dawnpost.desk.tickets.changes import require_active
from dawnpost.state import ledger, ticket_runs

routes = Routes("tickets")


@routes.command("ticket run", ticket_option(active=True))
@routes.action("ticket.run")
async def offer(call: Call) -> Document:
    """Shows an owner all of the ticket that an agent would read, and then the runners."""
    desk, t = call.desk, call.t
    people.require_owner(call.actor)
    kept = await ledger.of(desk.db.read, ticket := require_active(await named_ticket(call)))
    runners, run = desk.settings.runners, await ticket_runs.latest(desk.db.read, ticket)
    if run and not run.ending:
        if not run.held:
            raise Refused("runners.already", id=ticket.id, runner=run.runner)
        runners = (runner_named(desk.settings.runners, run.runner),)
    if not runners:
        raise BadInput("runners.unknown", name="", nearest="", known=[])
    rows = [
        Row(
            t("runners.offer", runner=each, ticket=ticket, branch=each.branch_for(ticket.id)),
            (Button(t.plain("runners.do.run"), "run.start", (ticket.id, len(kept.history), each.name), "primary"),),
        )
        for each in runners
    ]
    document = panels.for_runner(desk, kept).with_notice(t("runners.read_first"))
    document.sections.extend([Section(None, rows), controls([proof.back(t, ticket)])])
    return document


async def _shown(call: Call, run: TicketRun) -> Document:
    _, ticket = await runs.find(call.desk, call.actor, run.id)
    shown = run_messages.progress(call.desk, run, ticket)
    if not run.ending:  # This answer is not redrawn.
        shown.sections[0].rows.append(Row(call.t("runners.follow", ticket=ticket), quiet=True))
    return shown


@routes.action("run.start")
async def start(call: Call) -> Document:
    return await _shown(call, await runs.start(call.desk, call.actor, call.number(0), call.text(2), call.number(1)))


@routes.action("run.review")
async def review(call: Call) -> Document:
    run, ticket = await runs.find(call.desk, call.actor, call.number(0))
    if run.state != "review":
        return await _shown(call, run)
    return await runs.review(call.desk, call.desk.db.read, run, ticket)


@routes.action("run.publish")
async def publish(call: Call) -> Document:
    return await _shown(call, await runs.publish(call.desk, call.actor, call.number(0), call.text(1)))


@routes.action("run.revise")
async def ask_for_changes(call: Call) -> Form:
    run, _ = await runs.in_review(call.desk, call.actor, call.number(0), call.text(1))
    field = Field("wish", call.t.plain("runners.wish"), limit=TEXT_LIMIT, long=True, required=True)
    return Form(call.t.plain("runners.do.revise"), "run.revise.submit", (run.id, call.text(1)), (field,))


@routes.action("run.revise.submit")
async def revise(call: Call) -> Document:
    wish = call.values.get("wish", "")
    return await _shown(call, await runs.revise(call.desk, call.actor, call.number(0), call.text(1), wish))


@routes.action("run.discard")
async def discard(call: Call) -> Document:
    return await _shown(call, await runs.discard(call.desk, call.actor, call.number(0), call.text(1)))


@routes.action("run.stop")
async def stop(call: Call) -> Document:
    return await _shown(call, await runs.stop(call.desk, call.actor, call.number(0)))


@routes.action("run.retry")
async def retry(call: Call) -> Document:
    return await _shown(call, await runs.retry(call.desk, call.actor, call.number(0)))
