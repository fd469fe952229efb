"""Handing a ticket to a runner, when the model asks. It always waits for an owner's click."""

from typing import Any

from markupsafe import Markup
from msgspec.structs import replace

from dawnpost.agent.changes.kind import Asker, ChangeKind, Done, Plan
from dawnpost.core.errors import Phrase
from dawnpost.core.settings.agents import runner_named
from dawnpost.desk import people
from dawnpost.desk.desk import Desk
from dawnpost.desk.tickets import run_messages, runs, tickets
from dawnpost.desk.tickets.changes import require_active
from dawnpost.plugins.tools.protocol import Arguments
from dawnpost.state import tickets as ticket_rows


class Run(Arguments):
    id: int
    runner: str = ""


async def _plan(asker: Asker, arguments: Run) -> Plan[Run]:
    desk, t = asker.desk, asker.desk.texts
    people.require_owner(asker.actor)
    ticket = require_active(await tickets.get(desk, asker.reader, arguments.id))
    runner = runner_named(desk.settings.runners, arguments.runner)
    lines = [
        t("runners.propose", ticket=ticket),
        t("runners.offer", runner=runner, ticket=ticket, branch=runner.branch_for(ticket.id)),
    ]
    basis = str(len(await ticket_rows.history(desk.db.read, ticket)))
    return Plan(replace(arguments, runner=runner.name), Markup("\n").join(lines), basis)


async def _apply(asker: Asker, arguments: Run) -> Done:
    """Starts the run. The proposal shows only the title, so someone else's words hold it until an owner reads them."""
    run = await runs.start(asker.desk, asker.actor, arguments.id, arguments.runner)
    ticket = await tickets.get(asker.desk, asker.reader, arguments.id)
    return Done(asker.desk.texts("runners.line", ticket=ticket, status=run_messages.status(asker.desk, run)))


def kinds(desk: Desk) -> list[ChangeKind[Any]]:
    if not (names := [runner.name for runner in desk.settings.runners]):
        return []
    description = Phrase.of("runners.tool", names=names)
    return [ChangeKind("ticket_run", description, Run, _plan, _apply)]
