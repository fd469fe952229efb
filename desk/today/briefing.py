"""Gathering a briefing: the day's overview, the state of the tickets, and what is news to its recipient."""

from datetime import date, datetime, timedelta

from msgspec import Struct
from msgspec.structs import replace

from dawnpost.core.candidates import DeliveryCursor
from dawnpost.core.documents import Document
from dawnpost.core.people import Actor
from dawnpost.core.settings import Job
from dawnpost.core.ticket_runs import RunLine
from dawnpost.core.tickets import Status, Ticket
from dawnpost.desk.desk import Desk
from dawnpost.desk.jobs import jobs
from dawnpost.desk.memory import questions
from dawnpost.desk.memory.questions import Overnight
from dawnpost.desk.sources import news, sources
from dawnpost.desk.sources.news import News
from dawnpost.desk.today import overview, systems
from dawnpost.desk.today.overview import Overview
from dawnpost.desk.today.systems import ErrorGroup
from dawnpost.state import alerts, runs, ticket_runs, tickets
from dawnpost.state import candidates as candidate_rows
from dawnpost.state.alerts import Listing
from dawnpost.state.runs import Mishaps

MAIN_RECIPIENT = "desk"
ALERTS_LISTED = 10
_FIRST_LOOK_BACK = timedelta(days=7)
"""How far back a first briefing tells of jobs that went wrong."""


class Briefing(Struct, frozen=True):
    overview: Overview
    news: News
    ticket_counts: dict[Status, int]
    blocked: Ticket | None
    """The ticket that was blocked last."""
    closed: int
    since: datetime
    """When the recipient's last briefing was made."""
    unverified: int
    """How many of the closed tickets were closed without their checks."""
    errors: list[ErrorGroup]
    overnight: Overnight | None
    mishaps: list[tuple[Job, Mishaps]]
    alerts: Listing
    cleared: Listing
    """The alerts that were resolved since the last briefing."""
    runs: list[RunLine]
    """Runners' runs that are under way, or have ended since the last briefing."""
    at: datetime
    late_for: datetime | None = None


def recipient_of(desk: Desk, job: Job) -> str:
    """The name under which a briefing's deliveries are tracked.

    The first briefing uses the desk's wherever it is posted, so moving it does not repeat old news.
    """
    if job.user:
        return f"user:{job.user}"
    main = next(
        (each for each in desk.settings.jobs if each.kind == "briefing" and each.enabled and not each.user), job
    )
    channel, main_channel = (each.channel or desk.settings.discord.channel for each in (job, main))
    return MAIN_RECIPIENT if channel == main_channel else f"channel:{channel}"


async def cursor_of(desk: Desk, recipient: str) -> DeliveryCursor:
    """Where a recipient's last delivery ended. A person who has had none starts from the desk's record."""
    own = await candidate_rows.cursor(desk.db.read, recipient)
    if own.at or not recipient.startswith("user:"):
        return own
    desks = await candidate_rows.cursor(desk.db.read, MAIN_RECIPIENT)
    return replace(desks, recipient=recipient, follows=MAIN_RECIPIENT)


async def last_cursor(desk: Desk, actor: Actor) -> DeliveryCursor:
    """Where the actor's last briefing ended.

    Owners share the desk's cursor, and a member uses it until they have their own.
    """
    return await cursor_of(desk, MAIN_RECIPIENT if actor.is_owner else f"user:{actor.id}")


async def recently(desk: Desk, actor: Actor) -> datetime:
    """The time from which a panel shows changes: a day before the actor's last briefing, so that it still has what that
    briefing only counted.
    """
    return min((await last_cursor(desk, actor)).at or desk.now(), desk.now()) - timedelta(days=1)


async def on_request(desk: Desk, actor: Actor) -> Briefing:
    """Read the sources now and build a briefing. Nothing counts as delivered until `mark_reported`."""
    await sources.refresh(desk, sources.visible(desk, actor.id))
    return await gather(desk, actor.id, await last_cursor(desk, actor))


async def gather(desk: Desk, viewer: int, before: DeliveryCursor) -> Briefing:
    sql, now = desk.db.read, desk.now()
    since = before.at or now - timedelta(days=1)
    done = [ticket for ticket in await tickets.closed_between(sql, viewer, since, now) if ticket.status == "done"]
    return Briefing(
        overview=await overview.gather(desk, viewer, await last_day(desk, viewer, before.recipient), before.at),
        news=await news.gather(desk, viewer, before),
        ticket_counts=await tickets.count_active(sql, viewer),
        blocked=next(iter(await tickets.in_view(sql, viewer, "blocked", limit=1)), None),
        closed=len(done),
        unverified=sum(ticket.unverified for ticket in done),
        errors=await systems.errors(desk, viewer, since),
        overnight=await questions.overnight(desk, viewer, since),
        since=since,
        mishaps=await mishaps(desk, viewer, before),
        alerts=await alerts.listed(sql, viewer, limit=ALERTS_LISTED),
        cleared=await alerts.cleared_since(sql, viewer, since, ALERTS_LISTED),
        runs=await ticket_runs.lines(sql, viewer, since),
        at=now,
    )


async def mishaps(desk: Desk, viewer: int, before: DeliveryCursor) -> list[tuple[Job, Mishaps]]:
    """The jobs that failed or were missed since a briefing, each once, with those that still do not work first."""
    listed = {job.name: job for job in await jobs.listed(desk, viewer)}
    worst: dict[str, Mishaps] = {}
    for each in await runs.mishaps(desk.db.read, viewer, listed, before.at or desk.now() - _FIRST_LOOK_BACK):
        # Nobody waits for the desk's own chores, and a machine that sleeps at night would miss one every day.
        if each.status == "failed" or listed[each.job].kind not in jobs.DEFAULT_JOBS:
            worst.setdefault(each.job, each)
    return [(listed[name], each) for name, each in worst.items()]


async def last_day(desk: Desk, viewer: int, recipient: str | None = None) -> date:
    """How far a briefing looks: three days, or to its recipient's next one. With no recipient, as far as any does."""
    following: dict[str, date] = {}
    for job in await jobs.listed(desk, viewer):
        for run in jobs.next_runs(desk, job, 1) if job.kind == "briefing" else ():
            whose, day = recipient_of(desk, job), desk.day_of(run)
            following[whose] = min(day, following.get(whose, day))
    least = desk.today() + overview.LOOK_AHEAD
    if recipient is None:
        day = max(following.values(), default=least)
    else:
        day = following.get(recipient) or min(following.values(), default=least)
    return min(max(least, day), sources.stored_days(desk)[1])


async def mark_reported(desk: Desk, briefing: Briefing, document: Document | None = None) -> None:
    async with desk.db.transaction() as sql:
        await candidate_rows.advance_cursor(sql, briefing.news.delivery(document))
