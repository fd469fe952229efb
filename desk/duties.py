"""What is due: tickets and deadlines as one list, less what the reader has snoozed or ticked off."""

import hashlib
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta

from msgspec import Struct

from dawnpost.core.errors import Refused
from dawnpost.core.facts import Deadline, Submission, Task, TaskKind
from dawnpost.core.people import DESK, Actor
from dawnpost.core.tickets import Ticket
from dawnpost.core.time import When, day_end, day_start
from dawnpost.desk import coursework, sources
from dawnpost.desk import tickets as ticket_cases
from dawnpost.desk.desk import Desk
from dawnpost.state import snapshots, snoozes, tickets
from dawnpost.state.snapshots import Sourced
from dawnpost.state.tickets import Heading, Period

NAGGING_DAYS = 7
"""What has been overdue this long is only counted."""

_FOR_GOOD = datetime(9999, 1, 1, tzinfo=UTC)


class Duty(Struct, frozen=True, kw_only=True, omit_defaults=True):
    key: str
    title: str
    due: When | None
    """None for a task, and for an urgent ticket with no date."""
    overdue: bool = False
    ticket: int | None = None
    responsible: int | None = None
    submission: Submission | None = None
    task: TaskKind | None = None
    url: str = ""
    source: str = ""
    audience: int = DESK


class Duties(Struct, frozen=True):
    now: list[Duty]
    """Overdue, urgent or due today, then the reviews that wait."""
    now_count: int
    later: list[Duty]
    long_overdue: int
    deadlines: list[Sourced[Deadline]]
    """All of the period's, the submitted and snoozed ones too."""
    assigned: list[Duty]
    """Issues that are assigned elsewhere."""


async def until(desk: Desk, viewer: int, last: date, most: int | None = None) -> Duties:
    """With `most`, only so many of `now` and `later` together are sure to be there: a large desk has hundreds."""
    sql, zone, today = desk.db.read, desk.zone, desk.today()
    cutoff = desk.now().replace(microsecond=0) - timedelta(days=NAGGING_DAYS)

    def through(day: date) -> Period:
        return Period(desk.day_of(cutoff - timedelta.resolution), day, When(cutoff), When(day_end(day, zone)))

    put_off = await snoozes.in_force(sql, viewer, desk.now())
    but = [number for key in put_off if (number := _ticket_of(key))]
    of_tickets = _of_tickets(desk, await tickets.pressing(sql, viewer, through(last), but, most))
    count, long_overdue = await tickets.count_pressing(sql, viewer, through(today), but)
    deadlines = await coursework.deadlines(desk, viewer, last)
    others = [*(_of_deadline(desk, each) for each in deadlines if _is_wanted(each.fact)), *await _tasks(desk, viewer)]
    others = [duty for duty in others if duty.key not in put_off]
    dated = [duty for duty in others if duty.due]

    def end(duty: Duty) -> datetime:
        return duty.due.end(zone) if duty.due else cutoff

    recent = [duty for duty in dated if end(duty) >= cutoff]
    now: list[Duty] = []
    later: list[Duty] = []
    for duty in sorted(of_tickets + recent, key=end):
        (later if duty.due and duty.due.day(zone) > today else now).append(duty)
    now += (duty for duty in others if duty.task == "review")
    return Duties(
        now=now,
        now_count=count + sum(duty.ticket is None for duty in now),
        later=later,
        long_overdue=long_overdue + len(dated) - len(recent),
        deadlines=deadlines,
        assigned=[duty for duty in others if duty.task == "issue"],
    )


async def find(desk: Desk, actor: Actor, key: str) -> Duty:
    if number := _ticket_of(key):
        return _of_tickets(desk, [await ticket_cases.get(desk, actor, number)])[0]
    deadlines = await coursework.deadlines(desk, actor.id, sources.stored_days(desk)[1])
    for duty in (*(_of_deadline(desk, each) for each in deadlines), *await _tasks(desk, actor.id)):
        if duty.key == key:
            return duty
    raise Refused("today.duty_gone")


async def snooze(desk: Desk, actor: Actor, key: str, days: int | None) -> Duty:
    """Hides it until the morning so many days on; 0 brings it back, and None ticks it off for good."""
    duty = await find(desk, actor, key)
    back = _FOR_GOOD if days is None else day_start(desk.today() + timedelta(days=min(days, 366)), desk.zone)
    async with desk.db.transaction() as sql:
        await snoozes.put(sql, key, back, duty.audience)
    return duty


def _ticket_of(key: str) -> int | None:
    return int(key[1:]) if key.startswith("t") and key[1:].isdecimal() else None


def _is_wanted(deadline: Deadline) -> bool:
    return deadline.submission != "submitted" and not deadline.settled


def _key(source: str, identity: object) -> str:
    return "d" + hashlib.blake2b(f"{source}\n{identity}".encode(), digest_size=8).hexdigest()


async def _tasks(desk: Desk, viewer: int) -> list[Duty]:
    return [_of_task(each) for each in await snapshots.tasks(desk.db.read, viewer, sources.names(desk, viewer))]


def _of_task(task: Sourced[Task]) -> Duty:
    fact = task.fact
    key = _key(task.source, fact.key)
    return Duty(
        key=key, title=fact.title, due=None, task=fact.kind, url=fact.url, source=task.source, audience=task.audience
    )


def _of_tickets(desk: Desk, listed: Iterable[Ticket | Heading]) -> list[Duty]:
    zone, now, is_team = desk.zone, desk.now(), desk.is_team
    return [
        Duty(
            key=f"t{ticket.id}",
            title=ticket.title,
            due=ticket.due,
            overdue=ticket.due is not None and ticket.due.end(zone) <= now,
            ticket=ticket.id,
            responsible=ticket.responsible if is_team else None,
            audience=ticket.audience,
        )
        for ticket in listed
    ]


def _of_deadline(desk: Desk, deadline: Sourced[Deadline]) -> Duty:
    fact = deadline.fact
    return Duty(
        key=_key(deadline.source, fact.key or (fact.title, fact.due.iso())),
        title=fact.title,
        due=fact.due,
        overdue=fact.due.end(desk.zone) <= desk.now(),
        submission=fact.submission,
        url=fact.url,
        source=deadline.source,
        audience=deadline.audience,
    )
