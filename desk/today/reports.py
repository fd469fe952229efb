"""Looking back: the whole desk over a period, and the end of one day."""

from collections import Counter
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from itertools import pairwise
from statistics import median

from msgspec import Struct

from dawnpost.core.agenda import Appointment
from dawnpost.core.alerts import Alert
from dawnpost.core.errors import BadInput
from dawnpost.core.github import Pull
from dawnpost.core.settings import Job
from dawnpost.core.tickets import Ticket
from dawnpost.core.time import day_start
from dawnpost.desk.desk import Desk
from dawnpost.desk.github import work
from dawnpost.desk.github.work import Work
from dawnpost.desk.jobs import jobs
from dawnpost.desk.sources import sources
from dawnpost.desk.today import agenda, overview
from dawnpost.desk.today.duties import Duty
from dawnpost.desk.today.overview import Gap
from dawnpost.state import alerts, reports, tickets
from dawnpost.state.runs import Mishaps

WEEK, MOST_DAYS = 7, 366
MOST_BARS = 8
UNTOUCHED_AFTER = timedelta(days=14)


class Bar(Struct, frozen=True):
    first_day: date
    opened: int
    closed: int


class Share(Struct, frozen=True):
    """One person's part in a period."""

    user: int | None
    """None holds the tickets that are nobody's."""
    done: int
    open: int
    merged: int


class Report(Struct, frozen=True):
    start: datetime
    end: datetime
    viewer: int
    opened: list[Ticket]
    closed: list[Ticket]
    stuck: list[Ticket]
    """Blocked, overdue, or untouched for the whole period although in progress."""
    untouched: list[Ticket]
    """Still open, with no change or note for two weeks. The longest first."""
    people: list[Share]
    bars: list[Bar]
    merged: list[Work[Pull]]
    merged_since: date | None
    """Set when merges are not known for the whole period."""
    gaps: list[Gap]
    alerts: list[Alert]
    """Those that began in the period. A failing job's is left to `failed_jobs`."""
    failed_jobs: list[tuple[Job, Mishaps]]

    @property
    def time_to_acknowledge(self) -> timedelta | None:
        return _median(alert.time_to_acknowledge for alert in self.alerts)

    @property
    def time_to_resolve(self) -> timedelta | None:
        return _median(alert.time_to_resolve for alert in self.alerts)

    @property
    def is_eventful(self) -> bool:
        return bool(self.opened or self.closed or self.merged or self.alerts or self.failed_jobs)


def _median(lengths: Iterable[timedelta | None]) -> timedelta | None:
    seconds = [each.total_seconds() for each in lengths if each is not None]
    return timedelta(seconds=median(seconds)) if seconds else None


class WrapUp(Struct, frozen=True):
    day: date
    closed: list[Ticket]
    left: list[Duty]
    long_overdue: int
    hidden: int
    events: list[Appointment]
    due: list[Duty]
    """These two are the next day's."""
    gaps: list[Gap]


async def gather(desk: Desk, viewer: int, days: int, end: datetime) -> Report:
    """The report on the days before `end`. They are counted in wall time, so one report begins where the last ended."""

    def is_stuck(ticket: Ticket) -> bool:
        overdue = ticket.is_overdue(end, desk.zone)
        return overdue or ticket.status == "blocked" or (ticket.status == "in_progress" and ticket.updated_at <= start)

    sql, start = desk.db.read, end.astimezone(desk.zone) - timedelta(days=days)
    opened = await tickets.opened_between(sql, viewer, start, end)
    closed = await tickets.closed_between(sql, viewer, start, end)
    active = await tickets.in_view(sql, viewer, "active")
    untouched = [ticket for ticket in active if ticket.updated_at <= end - UNTOUCHED_AFTER]
    merged, states = (
        await work.merged(desk, viewer, start, end),
        await sources.states(desk, work.followed(desk, viewer)),
    )
    known_from = max((state.first_day for state in states if state.first_day), default=None)
    listed = {job.name: job for job in await jobs.listed(desk, viewer)}
    return Report(
        start,
        end,
        viewer,
        opened,
        closed,
        stuck=list(filter(is_stuck, active)),
        untouched=sorted(untouched, key=lambda ticket: ticket.updated_at),
        people=_shares(await reports.finishers(sql, viewer, start, end), active, merged),
        bars=_bars(
            desk.day_of(start),
            desk.day_of(end),
            [desk.day_of(ticket.opened_at) for ticket in opened],
            [desk.day_of(ticket.closed_at or end) for ticket in closed],
        ),
        merged=merged,
        merged_since=known_from if known_from and known_from > desk.day_of(start) else None,
        gaps=overview.gaps_in(desk, states, desk.today()),
        alerts=[alert for alert in await alerts.fired_between(sql, viewer, start, end) if not alert.failing_job],
        failed_jobs=[(listed[each.job], each) for each in await reports.failed_jobs(sql, viewer, listed, start, end)],
    )


async def refresh_and_gather(desk: Desk, viewer: int, days: int, end: datetime) -> Report:
    """The report, after reading GitHub again."""
    if not 1 <= days <= MOST_DAYS:
        raise BadInput("report.bad_days", most=MOST_DAYS)
    await sources.refresh(desk, work.followed(desk, viewer))
    return await gather(desk, viewer, days, end)


def _shares(finishers: list[int | None], active: list[Ticket], merged: list[Work[Pull]]) -> list[Share]:
    """The busiest first, and what is nobody's last."""
    done = Counter(finishers)
    held = Counter(ticket.assignee for ticket in active)
    wrote = Counter[int | None](each.author for each in merged if each.author)
    shares = [Share(user, done[user], held[user], wrote[user]) for user in done | held | wrote]
    return sorted(shares, key=lambda each: (not each.user, -each.done - each.merged, -each.open, each.user))


def _bars(first: date, last: date, opened: list[date], closed: list[date]) -> list[Bar]:
    """Count opened and closed tickets for the chart: a bar a day for a week, and several days a bar for longer."""
    days = (last - first).days + 1
    step = -(-days // MOST_BARS)
    edges = [first + timedelta(days=offset) for offset in range(0, days + step, step)]
    return [
        Bar(begin, *(sum(begin <= day < until for day in each) for each in (opened, closed)))
        for begin, until in pairwise(edges)
    ]


async def wrap_up(desk: Desk, viewer: int, day: date) -> WrapUp:
    """The evening summary of `day`, and what comes the day after.

    `day` is yesterday when the job runs after midnight.
    """
    following = day + timedelta(days=1)
    ahead = await overview.gather(desk, viewer, following)
    duties = [*ahead.duties.now, *ahead.duties.later]
    due = [duty for duty in duties if duty.due and duty.due.day(desk.zone) == following]
    events = agenda.overlapping([*ahead.events, *ahead.later_events], following, following, desk.zone)
    return WrapUp(
        day,
        closed=await tickets.closed_between(desk.db.read, viewer, day_start(day, desk.zone), desk.now()),
        left=[duty for duty in duties if duty not in due],
        long_overdue=ahead.duties.long_overdue,
        hidden=len(ahead.duties.hidden),
        events=[each.fact for each in events],
        due=due,
        gaps=overview.gaps_in(desk, ahead.sources, following),
    )
