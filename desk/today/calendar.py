"""What any day or week holds: its events, and the open work that is due in it."""

from datetime import date, timedelta
from typing import Literal

from msgspec import Struct

from dawnpost.core.agenda import Appointment
from dawnpost.core.dates.periods import Period, find_periods
from dawnpost.core.dates.when import is_month_first
from dawnpost.core.errors import BadInput
from dawnpost.core.markup import shorten
from dawnpost.desk.desk import Desk
from dawnpost.desk.today import agenda, duties, overview
from dawnpost.desk.today.duties import Duty
from dawnpost.desk.today.overview import Gap
from dawnpost.state.snapshots import Sourced

Span = Literal["day", "week"]
SPANS: tuple[Span, ...] = ("day", "week")
REACH = timedelta(days=3660)
"""How far from today one can page."""


class Sheet(Struct, frozen=True):
    events: list[Sourced[Appointment]]
    due: list[Duty]
    gaps: list[Gap]


def period_of(span: Span, day: date) -> Period:
    """That day, or its week from Monday to Sunday."""
    return Period(day, day) if span == "day" else Period.week_of(day)


def find(desk: Desk, text: str) -> tuple[Span, date]:
    """The day that the words name. For a longer period, the week in which it starts."""
    periods, _ = find_periods(text, desk.today(), month_first=is_month_first(text, desk.texts.language))
    if not periods or abs(periods[0].first - desk.today()) > REACH:
        raise BadInput("agenda.bad_day", text=shorten(text, 60))
    named = min(periods, key=lambda each: (each.last < desk.today(), each.first))
    return "day" if named.first == named.last else "week", named.first


async def gather(desk: Desk, viewer: int, period: Period) -> Sheet:
    """The events, due work and gaps of a period. Within the stored days, this reads no source."""
    days = period.first, period.last
    stored, states = await agenda.events_of(desk, viewer, days)
    due, deadlines = await duties.within(desk, viewer, *days)
    events, _ = await agenda.as_seen(desk, viewer, duties.without_entries(stored, deadlines, desk.zone), days, None)
    return Sheet(agenda.with_staleness(desk, events, states), due, overview.gaps_in(desk, states, period.last))
