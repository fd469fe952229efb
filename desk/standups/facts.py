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
_POLL_LAG = timedelta(days=1)
_TEXT = 200


async def gather(sql: Sql, job: Job | None, standup: Standup, person: Participant) -> tuple[Fact, ...]:
    start = await _since(sql, job, standup, person)
    found = await standups.work_of(sql, person.user, start, person.desk.now())
    found += await _merged(sql, standup, person, start)
    return tuple(replace(each, text=markup.shorten(markup.one_line(each.text), _TEXT)) for each in found)


async def _merged(sql: Sql, standup: Standup, person: Participant, start: datetime) -> list[Fact]:
    """Their merges that no earlier answer had. GitHub is polled, so it looks a little further back."""
    answered = await standups.answered(sql, person.user, [person.user], start.date() - 2 * _POLL_LAG, standup.day, 50)
    earlier = [turn for held, turn in answered if held.job == standup.job]
    told = {fact.url for turn in earlier for fact in turn.facts}
    pulls = await work.merged(person.desk, DESK, start - _POLL_LAG * bool(earlier), person.desk.now(), by=person.user)
    fresh = [each.fact for each in pulls if each.fact.url not in told]
    return [Fact("merged", pull.label, url=pull.url) for pull in fresh[: standups.MOST_FACTS]]


async def _since(sql: Sql, job: Job | None, standup: Standup, person: Participant) -> datetime:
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
