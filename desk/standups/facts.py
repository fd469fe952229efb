"""What the desk knows of a person's work since their last stand-up. Only what every member may see is among it."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from msgspec.structs import replace

from dawnpost.core import markup
from dawnpost.core.people import DESK
from dawnpost.core.settings import Job
from dawnpost.core.standups import Fact, Standup, Turn
from dawnpost.core.time import day_start
from dawnpost.desk.github import work
from dawnpost.desk.standups.team import Participant
from dawnpost.state import standups
from dawnpost.state.sql import Sql

FURTHEST_BACK = timedelta(days=31)
_TEXT = 200


async def gather(sql: Sql, job: Job | None, standup: Standup, person: Participant) -> tuple[Fact, ...]:
    start, now = await since(sql, job, standup, person), person.desk.now()
    found = await standups.work_of(sql, person.user, start, now)
    pulls = [each.fact for each in await work.merged(person.desk, DESK, start, now, by=person.user)]
    found += (Fact("merged", pull.label, url=pull.url) for pull in pulls[: standups.MOST_FACTS])
    return tuple(replace(each, text=markup.shorten(markup.one_line(each.text), _TEXT)) for each in found)


async def since(sql: Sql, job: Job | None, standup: Standup, person: Participant) -> datetime:
    """When they last answered, so that a day they missed is not lost. At first, the schedule's time before."""
    zone = person.desk.zone
    midnight = day_start(standup.day, zone)
    last = await standups.turn_before(sql, standup, person.user, answered=True)
    slot = job.repeat.last_run(zone, midnight - timedelta(seconds=1)) if job and job.repeat else None
    start = (last and last.answered_at) or slot or midnight - timedelta(days=1)
    return max(start, midnight - FURTHEST_BACK)


async def still_shared(sql: Sql, turns: Sequence[Turn], viewer: int = DESK) -> list[Turn]:
    """The turns without any ticket that has since been made private or deleted."""
    named = [ticket for turn in turns for ticket in (*(fact.ticket for fact in turn.facts), *turn.tickets.values())]
    seen = await standups.tickets_seen(sql, viewer, filter(None, named)) if any(named) else set()
    return [
        replace(
            turn,
            facts=tuple(fact for fact in turn.facts if fact.ticket is None or fact.ticket in seen),
            tickets={mark: ticket for mark, ticket in turn.tickets.items() if ticket in seen},
        )
        for turn in turns
    ]
