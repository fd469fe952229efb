"""What a member does with a stand-up: open theirs, answer it, read the others', and make a ticket of a blocker."""

from collections.abc import Sequence
from datetime import date

from msgspec import Struct
from msgspec.structs import replace

from dawnpost.core import markup
from dawnpost.core.errors import BadInput, Refused
from dawnpost.core.people import DESK, Actor
from dawnpost.core.settings import Job
from dawnpost.core.standups import Answer, Said, Standup, Turn, mark_of
from dawnpost.core.tables import nearest
from dawnpost.core.tickets import LINE_LIMIT, Ticket
from dawnpost.desk import roster
from dawnpost.desk.conversations import channels
from dawnpost.desk.desk import Desk
from dawnpost.desk.standups import asking, cards, facts, summary, team
from dawnpost.desk.tickets import tickets
from dawnpost.state import people as people_rows
from dawnpost.state import runs, standups
from dawnpost.state.sql import Sql


class Sheet(Struct, frozen=True):
    """One person's turn, with what it belongs to."""

    job: Job | None
    """None once it is removed."""
    standup: Standup
    turn: Turn


async def job_of(desk: Desk, standup: Standup) -> Job | None:
    return next((job for job in await team.standup_jobs(desk, None) if job.name == standup.job), None)


async def jobs_for(desk: Desk, actor: Actor) -> list[Job]:
    """The stand-ups that ask the actor, and then the others that they may see."""
    listed = await team.standup_jobs(desk, None)
    asks = [job for job in listed if actor.id in await team.invited(desk, job)]
    owners = await channels.owners_of(desk, listed)
    return asks + [job for job in listed if job not in asks and owners[job.name] in (DESK, actor.id)]


async def current(desk: Desk, actor: Actor, name: str = "") -> Standup:
    """The stand-up of the actor's own today, also before its time, or else the last one."""
    listed = {job.name: job for job in await jobs_for(desk, actor)}
    if name and name not in listed:
        raise BadInput("jobs.not_found", name=name, nearest=nearest(name, listed))
    if not listed:
        raise Refused("standups.no_job")
    job = listed[name or next(iter(listed))]
    own, state = (await team.participant(desk, job, actor.id)).desk, await runs.job_state(desk.db.read, job.name)
    today = own.today()
    slots, last = team.slots_on(job, own.zone, today), await standups.latest(desk.db.read, job.name, today)
    is_owed = slots and not (state and (state.paused or state.cursor > slots[1]))
    if is_owed and not (last and last.day >= today):
        return await asking.open_day(desk, job, today)
    if last:
        return last
    raise Refused("standups.not_yet", at=next(iter(await team.next_times(desk, job, actor.id, 1)), None))


async def get(desk: Desk, actor: Actor, standup_id: int, channel: int | None = None) -> Standup:
    """A stand-up whose summary the actor may read. Whoever clicks in its `channel` can."""
    standup = await standups.get(desk.db.read, standup_id)
    if not standup or not (standup.audience in (DESK, actor.id) or (channel and channel == standup.channel)):
        raise Refused("standups.gone")
    return standup


async def join(desk: Desk, actor: Actor, standup_id: int, channel: int | None = None) -> Sheet:
    """The actor's turn. Someone who was not asked gets one, if they take part or can read the summary."""
    if (standup := await standups.get(desk.db.read, standup_id)) is None:
        raise Refused("standups.gone")
    job = await job_of(desk, standup)
    while not (own := [turn for turn in await standups.turns(desk.db.read, standup) if turn.user == actor.id]):
        if not (job and actor.id in await team.invited(desk, job)):
            await get(desk, actor, standup_id, channel)
        async with desk.db.transaction() as sql:
            await standups.join(sql, standup, [actor.id])
    return Sheet(job, standup, own[0])


async def _sheet(desk: Desk, sql: Sql, turn_id: int) -> Sheet:
    turn = await standups.turn(sql, turn_id)
    if not (turn and (standup := await standups.get(sql, turn.standup))):
        raise Refused("standups.gone")
    return Sheet(await job_of(desk, standup), standup, turn)


async def own_sheet(desk: Desk, sql: Sql, actor: Actor, turn_id: int) -> Sheet:
    """The actor's turn, filled in. One that is unanswered stays open until they are asked for the next."""
    sheet = await _sheet(desk, sql, turn_id)
    if sheet.turn.user != actor.id:
        raise Refused("standups.not_yours", user=sheet.turn.user)
    if not sheet.turn.answered_at and await standups.is_overtaken(sql, sheet.standup, actor.id):
        raise Refused("standups.card.passed", day=sheet.standup.day)
    return replace(sheet, turn=await cards.filled(desk, sql, sheet.job, sheet.standup, sheet.turn))


async def send(desk: Desk, actor: Actor, turn_id: int, said: Said | None = None) -> Sheet:
    """Sends the facts as they are, with the actor's words if any. Later on, only the words can change."""
    async with desk.db.transaction() as sql:
        sheet = await own_sheet(desk, sql, actor, turn_id)
        turn, now = sheet.turn, desk.now()
        if not turn.answered_at:
            await standups.update_turn(sql, turn, answered_at=now, facts=turn.facts, said=said or Said())
        elif said not in (None, turn.said):
            await standups.update_turn(sql, turn, edited_at=now, said=said)
        sheet = await own_sheet(desk, sql, actor, turn_id)
        await cards.redraw(desk, sql, sheet.job, sheet.turn)
        await summary.show(desk, sql, sheet.job, sheet.standup)
    return sheet


async def make_ticket(desk: Desk, actor: Actor, turn_id: int, mark: str) -> Ticket:
    """Opens a ticket for a blocker, or gives the one that it has.

    Where the summary is not for the whole desk, only the blocker's writer may bring its words out.
    """
    async with desk.db.transaction() as sql:
        sheet = await _sheet(desk, sql, turn_id)
        standup, [turn] = sheet.standup, await facts.still_shared(sql, [sheet.turn], actor.id)
        if standup.audience != DESK and turn.user != actor.id:
            raise Refused("standups.restricted")
        if mark in turn.tickets:
            return await tickets.get(desk, actor, turn.tickets[mark], sql)
        if (text := next((each for each in turn.said.blockers if mark_of(each) == mark), None)) is None:
            raise Refused("standups.no_blocker")
        name = (await names(desk)).get(turn.user, turn.user)
        details = desk.common.texts.plain("standups.details", name=name, standup=standup, text=text)
        draft = tickets.Draft(title=markup.shorten(text, LINE_LIMIT), details=details, labels=["blocker"])
        ticket = await tickets.open_within(desk, sql, actor, draft, turn.user if standup.by_dm else DESK)
        await standups.update_turn(sql, turn, tickets=sheet.turn.tickets | {mark: ticket.id})
        await summary.show(desk, sql, sheet.job, standup)
    return ticket


async def past(
    desk: Desk, viewer: int, users: Sequence[int] = (), first: date = date.min, last: date = date.max, *, limit: int
) -> list[Answer]:
    """The answers that the viewer may read, the latest day first."""
    found = await standups.answered(desk.db.read, viewer, users, first, last, limit)
    turns = await facts.still_shared(desk.db.read, [turn for _, turn in found], viewer)
    called = await names(desk) if found else {}
    return [
        Answer(held, turn, called.get(turn.user, str(turn.user))) for (held, _), turn in zip(found, turns, strict=True)
    ]


async def names(desk: Desk) -> dict[int, str]:
    return await people_rows.names(desk.db.read) | {each.id: each.name for each in await roster.members(desk)}
