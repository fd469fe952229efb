"""The dashboard's state JSON, derived from the database. The pinned message is drawn from this and nothing else."""

from datetime import date, datetime, timedelta

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from dawnpost.core import attention, codec
from dawnpost.core.agenda import Appointment
from dawnpost.core.alerts import Headline
from dawnpost.core.errors import Phrase
from dawnpost.core.people import id_text
from dawnpost.core.settings.entries import shown_name
from dawnpost.core.ticket_runs import RunLine
from dawnpost.core.tickets import ACTIVE, Status
from dawnpost.desk.desk import Desk
from dawnpost.desk.jobs import jobs
from dawnpost.desk.today import agenda, briefing, duties, health, overview
from dawnpost.desk.today.duties import Duty
from dawnpost.desk.today.overview import Gap, Overview
from dawnpost.desk.today.systems import ShownTile
from dawnpost.state import alerts, candidates, disk, ticket_runs, tickets

VERSION = 1
LISTED = 10


class JobLine(Struct, frozen=True):
    name: str
    paused: bool
    failed: bool
    next_run: datetime | None
    kind: str


class DashboardState(Struct, frozen=True, kw_only=True):
    version: int = VERSION
    day: date
    alerts: list[Headline] = []
    """The worst of the open ones."""
    alerts_count: int = 0
    needs: list[Duty]
    needs_count: int
    long_overdue: int
    hidden: int = 0
    events: list[Appointment]
    finished: list[int] = []
    """The places in `events` of those that are over."""
    next_event: Appointment | None = None
    """The next timed event to begin, today or in the next few days."""
    runs: list[RunLine] = []
    """Runners' runs that are under way or wait for a click."""
    tiles: list[ShownTile]
    tickets: dict[Status, int]
    candidates: dict[str, int]
    jobs: list[JobLine]
    gaps: list[Gap]
    warnings: list[Phrase]
    panels: list[str] = []
    """The names of plugins' panels."""


async def derive(desk: Desk, viewer: int) -> DashboardState:
    sql = desk.db.read
    counts = await tickets.count_active(sql, viewer)
    last_cursor = await candidates.cursor(sql, briefing.MAIN_RECIPIENT)
    today = await overview.gather(desk, viewer, desk.today(), last_cursor.at, most=LISTED)
    events, now = [each.fact for each in today.events], desk.now()
    alarming = await alerts.listed(sql, viewer, limit=LISTED)
    return DashboardState(
        day=today.day,
        alerts=list(map(Headline.of, alarming.first)),
        alerts_count=alarming.total,
        needs=[replace(duty, source=shown_name(duty.source)) for duty in today.duties.now[:LISTED]],
        needs_count=today.duties.now_count,
        long_overdue=today.duties.long_overdue,
        hidden=len(today.duties.hidden),
        events=events,
        finished=[at for at, each in enumerate(events) if attention.is_over(each, now, desk.zone)],
        next_event=attention.next_of(events, now, desk.zone) or await _first_after_today(desk, viewer, today),
        runs=await ticket_runs.lines(sql, viewer, now),
        tiles=today.tiles,
        tickets={status: counts.get(status, 0) for status in ACTIVE},
        candidates={
            "undecided": await candidates.count(sql, viewer, "candidate"),
            "new": await candidates.count_new(sql, viewer, last_cursor.candidate),
            "watch": await candidates.count(sql, viewer, "watch"),
        },
        jobs=[
            JobLine(each.job.name, each.paused, health.has_failed(each), each.next_run, each.job.kind)
            for each in await jobs.standings(desk, viewer)
        ],
        gaps=[replace(gap, source=shown_name(gap.source)) for gap in today.gaps],
        warnings=await health.warnings(desk),
        panels=sorted(desk.plugins.third_party.panels_if_loaded()),
    )


async def _first_after_today(desk: Desk, viewer: int, today: Overview) -> Appointment | None:
    stored = await agenda.stored_events(desk, viewer, today.day + timedelta(days=1), today.day + overview.LOOK_AHEAD)
    timed = [
        each
        for each in duties.without_entries(stored, [], desk.zone)
        if not each.fact.start.all_day and each.fact.start.day(desk.zone) > today.day
    ]
    if not timed:
        return None
    day = timed[0].fact.start.day(desk.zone)
    seen, _ = await agenda.as_seen(desk, viewer, agenda.overlapping(timed, day, day, desk.zone), (day, day), None)
    return agenda.with_staleness(desk, seen, today.sources)[0].fact


async def publish(desk: Desk) -> bytes:
    """Brings `dashboard.json` up to date, with what the dashboard's channel may see, and gives its content."""
    content = await as_json(desk, desk.viewer_of(desk.settings.discord.dashboard_channel))
    disk.write_dashboard(desk.settings.data_dir, content)
    return content


async def as_json(desk: Desk, viewer: int) -> bytes:
    state = await derive(desk, viewer)
    needs = [
        asdict(duty) | {"responsible": id_text(duty.responsible), "people": list(map(id_text, duty.people))}
        for duty in state.needs
    ]
    for each in needs:
        del each["audience"]
    return msgspec.json.format(codec.encode_in_zone(asdict(state) | {"needs": needs}, desk.zone)) + b"\n"


def read(content: bytes) -> DashboardState:
    return codec.convert(msgspec.json.decode(content), DashboardState)
