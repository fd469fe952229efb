"""The deadlines of all sources as one list: each piece of work once, with a submission state that can be trusted."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, tzinfo

from msgspec.structs import replace

from dawnpost.core import coursework
from dawnpost.core.facts import Deadline, Event
from dawnpost.core.people import DESK
from dawnpost.core.time import day_end, day_start
from dawnpost.desk.desk import Desk
from dawnpost.desk.sources import sources
from dawnpost.state import snapshots
from dawnpost.state.snapshots import Sourced

_LONG_AGO = datetime(1900, 1, 1, tzinfo=UTC)


async def deadlines(desk: Desk, viewer: int, last: date) -> list[Sourced[Deadline]]:
    """In order, to `last`. From before the first stored day, only the work that is still open."""
    sql, zone, names = desk.db.read, desk.zone, sources.names(desk, viewer)
    first, horizon = sources.stored_days(desk)
    # To the horizon, since a calendar may still show the old date of work that has been put off.
    listed = await snapshots.deadlines(sql, viewer, names, _LONG_AGO, day_end(horizon, zone))
    states = await snapshots.of(sql, {each.source for each in listed}) if listed else {}
    stale = {name for name, state in states.items() if sources.is_stale(desk, state)}
    found = [
        replace(each, fact=replace(each.fact, submission="unknown"))
        if each.source in stale and each.fact.submission == "not_submitted"
        else each
        for each in listed
    ]
    # From today on only: a calendar cannot tell that work is overdue, and must not nag about what was handed in.
    today, timelines = desk.today(), await _whole_timelines(desk, viewer)
    for entry in await snapshots.instants(sql, viewer, names, day_start(today, zone), day_end(last, zone)):
        deadline = coursework.as_deadline(entry.fact)
        if deadline and deadline.due.day(zone) >= today and not _is_among(entry.fact, found, zone):
            # Moodle's timeline drops what was handed in, and its calendar does not.
            site = coursework.moodle_of(deadline)
            settled = any(site == address and entry.audience in (DESK, audience) for audience, address in timelines)
            found.append(Sourced(entry.source, replace(deadline, settled=settled), entry.audience))
    within = (
        each for each in found if (day := each.fact.due.day(zone)) <= last and (day >= first or each.fact.is_open)
    )
    return sorted(within, key=lambda each: each.fact.due.end(zone))


async def _whole_timelines(desk: Desk, viewer: int) -> set[tuple[int, str]]:
    """The audience and address of each Moodle site whose last read is whole and current."""
    sites = [source for source in sources.visible(desk, viewer) if source.kind == "moodle"]
    return {
        (site.audience, site.options.address("").partition("://")[2].rstrip("/").lower())
        for site, state in zip(sites, await sources.states(desk, sites) if sites else (), strict=True)
        if state.status == "ok" and not sources.is_stale(desk, state)
    }


def without_entries(
    events: Sequence[Sourced[Event]], listed: Sequence[Sourced[Deadline]], zone: tzinfo
) -> list[Sourced[Event]]:
    """The events that are not already told as a deadline."""
    return [each for each in events if not (coursework.as_deadline(each.fact) or _is_among(each.fact, listed, zone))]


def _is_among(event: Event, listed: Sequence[Sourced[Deadline]], zone: tzinfo) -> bool:
    return any(coursework.is_entry_for(event, each.fact, zone) for each in listed)
