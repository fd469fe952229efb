"""Looking back: the tickets opened, closed and stuck over a period, and the end of one day."""

from datetime import date, datetime, timedelta
from itertools import pairwise

from msgspec import Struct

from dawnpost.core.agenda import Appointment
from dawnpost.core.tickets import Ticket
from dawnpost.core.time import day_start
from dawnpost.desk.desk import Desk
from dawnpost.desk.today import agenda, overview
from dawnpost.desk.today.duties import Duty
from dawnpost.desk.today.overview import Gap
from dawnpost.state import tickets

MOST_BARS = 8


class Bar(Struct, frozen=True):
    first_day: date
    opened: int
    closed: int


class Report(Struct, frozen=True):
    start: datetime
    end: datetime
    opened: list[Ticket]
    closed: list[Ticket]
    stuck: list[Ticket]
    """Blocked, overdue, or untouched for the whole period although in progress."""
    bars: list[Bar]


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


async def gather(desk: Desk, viewer: int, start: datetime, end: datetime) -> Report:
    def is_stuck(ticket: Ticket) -> bool:
        overdue = ticket.is_overdue(end, desk.zone)
        return overdue or ticket.status == "blocked" or (ticket.status == "in_progress" and ticket.updated_at <= start)

    sql = desk.db.read
    opened = await tickets.opened_between(sql, viewer, start, end)
    closed = await tickets.closed_between(sql, viewer, start, end)
    bars = _bars(
        desk.day_of(start),
        desk.day_of(end),
        [desk.day_of(ticket.opened_at) for ticket in opened],
        [desk.day_of(ticket.closed_at or end) for ticket in closed],
    )
    return Report(
        start, end, opened, closed, list(filter(is_stuck, await tickets.in_view(sql, viewer, "active"))), bars
    )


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
