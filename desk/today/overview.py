"""What today holds, from stored state alone. The briefing, the dashboard and the Today panel all start from it."""

from datetime import date, datetime, timedelta

from msgspec import Struct

from dawnpost.core.agenda import Appointment, Shift
from dawnpost.core.candidates import DeliveryCursor
from dawnpost.core.errors import Phrase
from dawnpost.desk.desk import Desk
from dawnpost.desk.sources import news, sources
from dawnpost.desk.today import agenda, duties, systems
from dawnpost.desk.today.duties import Duties
from dawnpost.desk.today.systems import ShownTile
from dawnpost.state import alerts, tickets
from dawnpost.state.snapshots import Snapshot, Sourced

LOOK_AHEAD = timedelta(days=3)


class Gap(Struct, frozen=True):
    """A source whose facts cannot be taken as whole and current."""

    source: str
    status: str
    problem: Phrase | None
    as_of: datetime | None
    blind: bool
    """Nothing at all is known from it for the day."""


class Overview(Struct, frozen=True):
    day: date
    duties: Duties
    events: list[Sourced[Appointment]]
    later_events: list[Sourced[Appointment]]
    shifts: list[Sourced[Shift]]
    tiles: list[ShownTile]
    sources: list[Snapshot]
    gaps: list[Gap]


async def gather(
    desk: Desk, viewer: int, last: date | None = None, since: datetime | None = None, most: int | None = None
) -> Overview:
    """Collect the viewer's duties, events and status tiles.

    `last` is the last day to look at; three days ahead unless given. Moves are marked from `since` on.

    `most` is as in `duties.until`.
    """
    today = desk.today()
    last = last or today + LOOK_AHEAD
    due = await duties.until(desk, viewer, last, most)
    stored = duties.without_entries(await agenda.stored_events(desk, viewer, today, last), due.deadlines, desk.zone)
    events, shifts = await agenda.as_seen(desk, viewer, stored, (today, last), since)
    states = await sources.states(desk, sources.visible(desk, viewer))
    events = agenda.with_staleness(desk, events, states)
    return Overview(
        day=today,
        duties=due,
        events=agenda.overlapping(events, today, today, desk.zone),
        later_events=[each for each in events if each.fact.start.day(desk.zone) > today],
        shifts=shifts,
        tiles=await systems.tiles(desk, viewer, states),
        sources=states,
        gaps=gaps_in(desk, states, today),
    )


async def comparable(desk: Desk, viewer: int, own_facts: object) -> tuple[object, ...]:
    """The facts that make a day differ from the last, without their ages. `own_facts` are the caller's.

    Jobs store a digest of this, so a change to its shape makes each job with `only_changes` speak once.
    """
    ahead = await gather(desk, viewer)
    due = ahead.duties
    set_aside = (due.old, due.hidden) if due.old or due.hidden else ()
    return (
        (due.now, due.later, due.assigned, *set_aside),
        [[each.fact for each in events] for events in (ahead.events, ahead.later_events)],
        ahead.tiles,
        own_facts,
        [(gap.source, gap.status) for gap in ahead.gaps],
        await tickets.in_view(desk.db.read, viewer, "active"),
        await tickets.in_view(desk.db.read, viewer, "closed", limit=1),
    )


async def has_news(desk: Desk, viewer: int, since: DeliveryCursor) -> bool:
    """Whether a candidate came or changed, a log got an error, or an alert fired or cleared."""
    found = await news.gather(desk, viewer, since)
    start = since.at or desk.now() - timedelta(days=1)
    errors = await systems.errors(desk, viewer, start)
    return bool(found.new or found.changed or errors) or await alerts.any_news(desk.db.read, viewer, start)


def gaps_in(desk: Desk, states: list[Snapshot], day: date) -> list[Gap]:
    return [
        Gap(state.name, state.status, next(iter(state.problems), None), state.as_of, blind=not state.covers(day))
        for state in states
        if state.status != "ok" or not state.covers(day) or sources.is_stale(desk, state)
    ]
