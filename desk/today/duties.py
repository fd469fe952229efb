"""What is due: tickets and deadlines as one list, with what is snoozed or ticked off set apart."""

import hashlib
from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime, timedelta, tzinfo

from msgspec import Struct
from msgspec.structs import replace

from dawnpost.core import agenda
from dawnpost.core.errors import Refused
from dawnpost.core.facts import Deadline, Event, Submission, Task, TaskKind
from dawnpost.core.github import Issue, Need, Pull
from dawnpost.core.people import DESK, Actor
from dawnpost.core.tickets import ACTIVE, Status, Ticket
from dawnpost.core.time import When, day_end, day_start
from dawnpost.desk.desk import Desk
from dawnpost.desk.github import work
from dawnpost.desk.sources import sources
from dawnpost.desk.sources.candidates import Origins
from dawnpost.desk.tickets import tickets as ticket_cases
from dawnpost.state import snapshots, snoozes, tickets
from dawnpost.state.snapshots import Sourced
from dawnpost.state.snoozes import Snooze
from dawnpost.state.tickets import DueRange, Heading

# The deadlines of all sources as one list: each piece of work once, with a submission state that can be trusted.


_LONG_AGO = datetime(1900, 1, 1, tzinfo=UTC)


async def all_deadlines(desk: Desk, viewer: int, last: date) -> list[Sourced[Deadline]]:
    """The viewer's deadlines up to `last`, in order. From before the first stored day, only work that is still open."""
    sql, zone, names = desk.db.read, desk.zone, sources.names(desk, viewer)
    first, horizon = sources.stored_days(desk)
    # To the horizon, since a calendar may still show the old date of work that has been put off.
    listed = await snapshots.deadlines(sql, viewer, names, _LONG_AGO, day_end(horizon, zone))
    states = await snapshots.of(sql, {each.source for each in listed}) if listed else {}
    stale = sources.stale_names(desk, states.values())
    found = [
        replace(each, fact=replace(each.fact, submission="unknown"))
        if each.source in stale and each.fact.submission == "not_submitted"
        else each
        for each in listed
    ]
    # From today on only: a calendar cannot tell that work is overdue, and must not nag about what was handed in.
    today, timelines = desk.today(), await _whole_timelines(desk, viewer)
    entries = await snapshots.instants(sql, viewer, names, day_start(today, zone), day_end(last, zone))
    known = agenda.Coursework((each.fact for each in found if entries), zone)
    for entry in entries:
        deadline = agenda.as_deadline(entry.fact)
        if deadline and deadline.due.day(zone) >= today and not known.has(entry.fact):
            known.add(deadline)
            # Moodle's timeline drops what was handed in, and its calendar does not.
            site = agenda.moodle_of(deadline)
            settled = any(site == address and entry.audience in (DESK, audience) for audience, address in timelines)
            found.append(Sourced(entry.source, replace(deadline, settled=settled), entry.audience))
    within = (
        _named(desk, each)
        for each in found
        if (day := each.fact.due.day(zone)) <= last and (day >= first or each.fact.is_open)
    )
    return sorted(within, key=lambda each: each.fact.due.end(zone))


def _named(desk: Desk, work: Sourced[Deadline]) -> Sourced[Deadline]:
    """Says in a peer review's title that it is one, since it has only its assignment's."""
    if not work.fact.review:
        return work
    return replace(work, fact=replace(work.fact, title=desk.texts.plain("school.peer_review", title=work.fact.title)))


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
    """The events that are not already shown as a deadline."""
    known = agenda.Coursework((each.fact for each in listed), zone)
    return [each for each in events if not (agenda.as_deadline(each.fact) or known.has(each.fact))]


NAGGING_DAYS = 7
"""What has been overdue this long, and is not urgent, is only counted in a briefing."""


class Duty(Struct, frozen=True, kw_only=True, omit_defaults=True):
    key: str
    title: str
    due: When | None
    """None for a task, and for an urgent ticket with no date."""
    overdue: bool = False
    urgent: bool = False
    ticket: int | None = None
    responsible: int | None = None
    submission: Submission | None = None
    task: TaskKind | Need | None = None
    people: tuple[int, ...] = ()
    """In the shared view, the members whom a pull request or an issue needs."""
    waited_days: int = 0
    url: str = ""
    source: str = ""
    audience: int = DESK
    stale: bool = False
    """Its source could not be read lately."""


class Hidden(Struct, frozen=True):
    duty: Duty
    snooze: Snooze
    passes_due: bool
    """It falls due before it comes back."""


class Duties(Struct, frozen=True):
    now: list[Duty]
    """The urgent tickets, what is overdue or due today, then the pull requests that need someone."""
    now_count: int
    later: list[Duty]
    old: list[Duty]
    """Overdue for more than `NAGGING_DAYS`."""
    long_overdue: int
    """How many are old."""
    deadlines: list[Sourced[Deadline]]
    """All of the period's, the submitted and snoozed ones too."""
    assigned: list[Duty]
    """Issues that are assigned elsewhere."""
    hidden: list[Hidden]
    """What would be in one of these lists, but for a snooze or a tick."""
    hidden_from_desk: list[Hidden]
    """What the viewer still sees, and someone else has hidden from the shared view."""


async def until(desk: Desk, viewer: int, last: date, most: int | None = None) -> Duties:
    """The viewer's duties up to the day `last`.

    A large desk has hundreds, so with `most`, only that many of `now` and `later` together, and of `old`, are sure to
    be there.
    """
    sql, zone, today = desk.db.read, desk.zone, desk.today()
    cutoff = desk.now().replace(microsecond=0) - timedelta(days=NAGGING_DAYS)

    def through(day: date) -> DueRange:
        return DueRange(desk.day_of(cutoff - timedelta.resolution), day, When(cutoff), When(day_end(day, zone)))

    def end(duty: Duty) -> datetime:
        return duty.due.end(zone) if duty.due else cutoff

    in_force = await snoozes.in_force(sql, viewer, desk.now())
    own = {each.key: each for each in in_force if each.holds_for(viewer)}
    of_others = {each.key: each for each in in_force if each.key not in own}
    deadlines = await all_deadlines(desk, viewer, last)
    sourced = [*(of_deadline(desk, each) for each in deadlines if each.fact.is_open), *await _tasks(desk, viewer)]
    states = await snapshots.of(sql, {duty.source for duty in sourced}) if sourced else {}
    stale = sources.stale_names(desk, states.values())
    sourced = [replace(duty, stale=True) if duty.source in stale else duty for duty in sourced]
    snoozed = _of_tickets(desk, await tickets.active_among(sql, viewer, _tickets_of([*own, *of_others])))
    snoozed = [duty for duty in snoozed if duty.urgent or (duty.due and duty.due.day(zone) <= last)]
    snoozed = sorted([*snoozed, *(duty for duty in sourced if duty.key in own or duty.key in of_others)], key=end)

    urgent = [duty for duty in _of_tickets(desk, await tickets.urgent(sql, viewer)) if duty.key not in own]
    but = _tickets_of([*own, *(duty.key for duty in urgent)])
    count, long_overdue = await tickets.count_pressing(sql, viewer, through(today), but)
    headings = await tickets.pressing(sql, viewer, through(last), but, most)
    headings += await tickets.due_before(sql, viewer, through(last), but, most) if long_overdue else []
    sourced = [duty for duty in sourced if duty.key not in own]
    now: list[Duty] = []
    later: list[Duty] = []
    old: list[Duty] = []
    for duty in sorted([*_of_tickets(desk, headings), *sourced], key=end):
        if duty.due:
            (old if end(duty) < cutoff else later if duty.due.day(zone) > today else now).append(duty)
    now += (duty for duty in sourced if duty.task not in (None, "issue"))
    return Duties(
        now=urgent + now,
        now_count=len(urgent) + count + sum(duty.ticket is None for duty in now),
        later=later,
        old=old,
        long_overdue=long_overdue + sum(duty.ticket is None for duty in old),
        deadlines=deadlines,
        assigned=[duty for duty in sourced if duty.task == "issue"],
        hidden=[_hidden(desk, duty, own[duty.key]) for duty in snoozed if duty.key in own],
        hidden_from_desk=[_hidden(desk, duty, of_others[duty.key]) for duty in snoozed if duty.key in of_others],
    )


async def within(desk: Desk, viewer: int, first: date, last: date) -> tuple[list[Duty], list[Sourced[Deadline]]]:
    """The open work that is due on those days, snoozed or not, and all the deadlines up to the last."""
    zone, deadlines = desk.zone, await all_deadlines(desk, viewer, last)
    period = DueRange(first, last, When(day_start(first, zone)), When(day_end(last, zone)))
    due = _of_tickets(desk, await tickets.pressing(desk.db.read, viewer, period, [], None))
    due += (of_deadline(desk, each) for each in deadlines if each.fact.is_open and each.fact.due.day(zone) >= first)
    pressed = await snoozes.in_force(desk.db.read, viewer, desk.now())
    ticked = {each.key for each in pressed if each.is_tick and each.holds_for(viewer)}
    due = [duty for duty in due if duty.key not in ticked]
    return sorted(due, key=lambda duty: duty.due.end(zone) if duty.due else _LONG_AGO), deadlines


async def find(desk: Desk, actor: Actor, key: str) -> Duty:
    if number := _ticket_of(key):
        return _of_tickets(desk, [await ticket_cases.get(desk, actor, number)])[0]
    deadlines = await all_deadlines(desk, actor.id, sources.stored_days(desk)[1])
    tasks = [*await _of_team(desk, DESK), *await _tasks(desk, actor.id)]
    for duty in (*(of_deadline(desk, each) for each in deadlines), *tasks):
        if duty.key == key:
            return duty
    raise Refused("today.duty_gone")


async def snooze(desk: Desk, actor: Actor, key: str, days: int | None) -> Hidden:
    """Hide a duty from the actor until the morning `days` from now; None ticks it off for good."""
    duty = await find(desk, actor, key)
    back = snoozes.FOR_GOOD if days is None else day_start(desk.today() + timedelta(days=min(days, 366)), desk.zone)
    pressed = Snooze(duty.key, actor.id, back, shared=speaks_for_desk(desk, actor, duty))
    async with desk.db.transaction() as sql:
        await snoozes.put(sql, pressed)
    return _hidden(desk, duty, pressed)


async def bring_back(desk: Desk, actor: Actor, key: str) -> None:
    """Undo a snooze in the actor's view, and in the shared one if they could have hidden it there."""
    duty = await find(desk, actor, key)
    async with desk.db.transaction() as sql:
        await snoozes.remove(sql, duty.key, actor.id)
        if speaks_for_desk(desk, actor, duty):
            await snoozes.unshare(sql, duty.key)


class Fate(Struct, frozen=True):
    """How a duty was dealt with: its ticket was closed, or else it was snoozed or ticked off."""

    closed: Status | None = None
    snooze: Snooze | None = None


async def fates(desk: Desk, viewer: int, keys: Sequence[str], since: datetime) -> dict[str, Fate]:
    """What became of these duties in the viewer's view, for those that were dealt with."""
    if not keys:
        return {}
    sql = desk.db.read
    pressed = await snoozes.in_force(sql, viewer, since)
    found = {each.key: Fate(snooze=each) for each in pressed if each.key in keys and each.holds_for(viewer)}
    numbers = _tickets_of(keys)
    for number in set(numbers) - {each.id for each in await tickets.active_among(sql, viewer, numbers)}:
        if (ticket := await tickets.get(sql, viewer, number)) and ticket.status not in ACTIVE:
            found[f"t{number}"] = Fate(closed=ticket.status)
    return found


def speaks_for_desk(desk: Desk, actor: Actor, duty: Duty) -> bool:
    """Whether the actor's snooze holds for the shared view: the row is theirs or nobody's, or they are an owner."""
    if duty.people:
        return actor.is_owner or duty.people == (actor.id,)
    source = sources.named(desk, duty.source)
    return actor.is_owner or (source.owner if source else duty.responsible) in (None, actor.id)


def _hidden(desk: Desk, duty: Duty, pressed: Snooze) -> Hidden:
    passes = duty.due is not None and not pressed.is_tick and desk.now() < duty.due.end(desk.zone) <= pressed.until
    return Hidden(duty, pressed, passes)


def _tickets_of(keys: Iterable[str]) -> list[int]:
    return [number for key in keys if (number := _ticket_of(key))]


def _ticket_of(key: str) -> int | None:
    return int(key[1:]) if key.startswith("t") and key[1:].isdecimal() else None


def _key(desk: Desk, source: str, identity: object) -> str:
    origin = desk.kept(Origins).of(source)
    return "d" + hashlib.blake2b(f"{origin}\n{identity}".encode(), digest_size=8).hexdigest()


async def _tasks(desk: Desk, viewer: int) -> list[Duty]:
    listed = await snapshots.tasks(desk.db.read, viewer, sources.names(desk, viewer))
    of_team = await _of_team(desk, viewer)
    shown = {duty.url for duty in of_team}
    return [*of_team, *(_of_task(desk, each) for each in listed if each.fact.url not in shown)]


async def _of_team(desk: Desk, viewer: int) -> list[Duty]:
    """What the team's repositories need of the viewer. The shared view has everyone's, each with whose it is."""
    found = []

    def add(
        item: work.Work[Pull] | work.Work[Issue], task: TaskKind | Need, people: tuple[int, ...], turn: str = ""
    ) -> None:
        if people and viewer in (DESK, *people):
            duty = Duty(
                key=_key(desk, item.source, f"{task}:{item.fact.id}{turn}"),
                title=item.fact.label,
                due=None,
                task=task,
                people=people if viewer == DESK and desk.is_team else (),
                waited_days=(desk.now() - item.fact.opened_at).days if task == "waiting" else 0,
                url=item.fact.url,
                source=item.source,
                audience=item.audience,
            )
            found.append(duty)

    for pull in await work.open_pulls(desk, viewer):
        # With its commit in the key, a row that was ticked off comes back after a push.
        need, asked, turn = pull.fact.need(desk.now()), () if pull.fact.draft else pull.asked, f" {pull.fact.head}"
        add(pull, "review", asked, turn)
        if need and pull.author and not (need == "waiting" and asked and viewer == DESK):
            add(pull, need, (pull.author,), turn)
    for issue in await work.open_issues(desk, viewer):
        add(issue, "issue", issue.asked)
    return found


def _of_task(desk: Desk, task: Sourced[Task]) -> Duty:
    fact = task.fact
    key = _key(desk, task.source, fact.key)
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
            urgent=ticket.priority == "urgent",
            ticket=ticket.id,
            responsible=ticket.responsible if is_team else None,
            audience=ticket.audience,
        )
        for ticket in listed
    ]


def of_deadline(desk: Desk, deadline: Sourced[Deadline]) -> Duty:
    fact = deadline.fact
    return Duty(
        key=_key(desk, deadline.source, fact.key or (fact.title, fact.due.iso())),
        title=fact.title,
        due=fact.due,
        overdue=fact.due.end(desk.zone) <= desk.now(),
        submission=fact.submission,
        url=fact.url,
        source=deadline.source,
        audience=deadline.audience,
    )
