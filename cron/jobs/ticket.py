"""The `ticket` job: opens the same ticket on a schedule."""

from datetime import timedelta
from functools import partial
from typing import Annotated

from msgspec import UNSET, Meta

from dawnpost.core.documents import Document
from dawnpost.core.errors import BadInput
from dawnpost.core.people import DESK, Actor
from dawnpost.core.settings import Id
from dawnpost.core.settings.fields import FileOnly
from dawnpost.core.tables import Options
from dawnpost.core.tickets import LINE_LIMIT, Priority
from dawnpost.desk import people
from dawnpost.desk.jobs.kind import Commit, JobKind, JobRequest, Outcome, lasting
from dawnpost.desk.tickets import run_messages, runs, tickets
from dawnpost.desk.tickets.changes import open_button
from dawnpost.state import key_values
from dawnpost.state import tickets as ticket_rows
from dawnpost.state.sql import Sql


class TicketOptions(Options):
    title: Annotated[str, Meta(max_length=LINE_LIMIT)] = ""
    template: str = ""
    details: str = ""
    checks: tuple[str, ...] = ()
    priority: Priority | None = None
    assignee: Id | None = None
    due_days: Annotated[int, Meta(ge=0, le=366)] | None = None
    runner: Annotated[str, FileOnly] = ""
    pile_up: bool = False
    """Opens another although the last one is still open."""

    def __post_init__(self) -> None:
        if not (self.title.strip() or self.template):
            raise BadInput("report.ticket.no_title")


async def run(options: TicketOptions, request: JobRequest) -> Commit:
    """Prepares to open the job's ticket.

    In a restricted channel the ticket is private: to its assignee if it has one, or else to the job's author.
    """
    actor = await request.actor()
    if options.runner and not any(job.name == request.job.name for job in request.desk.settings.jobs):
        raise BadInput("runners.file_only")
    if request.owner and request.job.channel and options.assignee:
        actor = await people.admit_by_id(request.desk, options.assignee)
    return partial(_open, options, request, actor)


async def last_opened(sql: Sql, job: str) -> int:
    """The number of the ticket that a job opened last, or 0."""
    return await key_values.get(sql, f"ticket:{job}", int) or 0


async def _open(options: TicketOptions, request: JobRequest, actor: Actor, sql: Sql) -> Outcome | None:
    desk, name = request.desk, request.job.name
    audience = actor.id if request.owner else DESK
    last = await ticket_rows.get(sql, audience or request.viewer, await last_opened(sql, name))
    if last and last.active and not options.pile_up:
        still_open = Document.saying(desk.texts("report.ticket.still_open", ticket=last), open_button(desk, last))
        return None if request.job.only_changes else Outcome(still_open)
    day = desk.day_of(request.run.slot or desk.now())
    draft = tickets.Draft(
        title=options.title.replace("{date}", day.isoformat()),
        template=options.template,
        details=options.details,
        attach=list(options.checks),
        priority=options.priority or UNSET,
        assignee=options.assignee,
        due=UNSET if options.due_days is None else (day + timedelta(days=options.due_days)).isoformat(),
    )
    ticket = await tickets.open_within(desk, sql, actor, draft, audience)
    await key_values.put(sql, f"ticket:{name}", ticket.id)
    if options.runner:
        run = await runs.start_within(desk, sql, actor if audience else people.operator(desk), ticket, options.runner)
        if run.held:
            return Outcome(run_messages.notice(desk, run, ticket))
    return Outcome(Document.saying(desk.texts("report.ticket.opened", ticket=ticket), open_button(desk, ticket)))


plugin = JobKind("ticket", TicketOptions, run, lasting(days=366))
