"""The task that a runner's agent reads on its standard input."""

from dawnpost.agent.context import skills
from dawnpost.agent.tasks import task_pack
from dawnpost.core.people import Actor
from dawnpost.core.secrets import redact
from dawnpost.core.settings.agents import Runner
from dawnpost.core.ticket_runs import TicketRun
from dawnpost.core.tickets import Ticket
from dawnpost.desk.desk import Desk
from dawnpost.plugins.relocation import Relocation
from dawnpost.state import ledger


async def text(desk: Desk, run: TicketRun, runner: Runner, ticket: Ticket, *, tools: bool) -> str:
    """The rules of a run, the task-start pack with its skills' text, and what became of the last attempt."""
    t = desk.texts
    pack = await task_pack.build(desk, Actor(run.actor), ticket.id, for_runner=True)
    place = Relocation(runner.repository, run.worktree(desk.settings.data_dir))  # Or it would go and edit the checkout.
    parts = [
        t.plain("runners.task.rules", run=run, attempts=runner.attempts),
        t.plain("runners.task.tools", id=ticket.id) if tools else "",
        place.text(task_pack.draw(desk, pack).as_text()),
    ]
    for skill in skills.installed(desk.settings):
        if skill.name in pack.relevant_skills:
            body = place.text(skill.body)
            parts.append(t.plain("runners.task.skill", name=skill.name, folder=str(skill.folder), body=body))
    parts += [t.plain("runners.task.wish", text=wish) for wish in run.wishes]
    if run.faults:
        parts += [t.plain("runners.task.refused"), *(t.plain("runners.fault_line", fault=each) for each in run.faults)]
        for result in await ledger.results(desk.db.read, ticket):
            if result.output and not result.passed:
                output = Relocation(run.checked_folder(desk.settings.data_dir), place.copy).text(result.output)
                parts.append(t.plain("runners.task.output", name=result.check.name, output=output))
    if run.starts > 1:
        parts.append(t.plain("runners.task.interrupted"))
    return redact("\n\n".join(filter(None, parts)), desk.settings.secrets) + "\n"
