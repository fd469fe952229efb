"""Opens each day's stand-up, asks and nudges each person when it is their time, and keeps the messages true."""

from datetime import date, timedelta
from functools import partial

from msgspec.structs import replace

from dawnpost.core.documents import Document
from dawnpost.core.people import DESK
from dawnpost.core.settings import Job
from dawnpost.core.standups import Standup, Turn
from dawnpost.desk import absences, background, people, quiet
from dawnpost.desk.conversations import channels
from dawnpost.desk.desk import Desk
from dawnpost.desk.jobs import jobs
from dawnpost.desk.standups import cards, summary, team
from dawnpost.desk.standups.team import WORTH_ASKING, Participant
from dawnpost.state import key_values, live_messages, outbox, runs, standups
from dawnpost.state.sql import Sql

KEPT_UP_FOR = timedelta(days=3)
"""A day lasts about two across all zones, and a person's time can be hours after it."""


async def hold_standups(desk: Desk) -> None:
    """Opens the stand-ups that are due, and keeps the open ones up. The scheduler knows only a job's own zone."""
    listed = {job.name: job for job in await team.standup_jobs(desk, None)}
    states, running = await runs.job_states(desk.db.read) if listed else {}, set()
    for name, job in listed.items():
        state = await jobs.present_state(desk, job, states.get(name))
        if not state.paused and await people.is_member(desk, job.user or job.author):
            running.add(name)
            await background.attempt(desk, f"opening the stand-up {name}", partial(_open_due, desk, job, state))
    for standup in await standups.to_keep_up(desk.db.read, desk.today() - KEPT_UP_FOR):
        work = partial(_keep_up, desk, listed.get(standup.job), standup, standup.job in running)
        await background.attempt(desk, f"the stand-up {standup.id}", work)


async def _open_due(desk: Desk, job: Job, state: runs.JobState) -> None:
    """Opens the day's stand-up for whoever reaches its time first. A time from before the job began is not owed."""
    now = desk.now()
    for zone in {person.desk.zone for person in (await team.participants(desk, job)).values()}:
        slot = job.repeat and job.repeat.last_run(zone, now)
        if slot and state.cursor < slot and now < slot + WORTH_ASKING:
            await open_day(desk, job, slot.astimezone(zone).date())


async def open_day(desk: Desk, job: Job, day: date) -> Standup:
    """The job's stand-up of that day, which is made if there is none."""
    if standup := await standups.of_day(desk.db.read, job.name, day):
        return standup
    audience, users = await channels.owner_of(desk, job), await team.invited(desk, job)
    fresh = Standup(job=job.name, day=day, channel=job.channel, by_dm=bool(job.user), audience=audience)
    async with desk.db.transaction() as sql:
        return await standups.of_day(sql, job.name, day) or await standups.add(sql, fresh, users)


async def call(desk: Desk, job: Job, standup: Standup) -> Standup:
    """Makes it everyone's time now."""
    async with desk.db.transaction() as sql:
        await standups.update(sql, standup, called_at=desk.now())
        await standups.join(sql, standup, await team.invited(desk, job))
    return replace(standup, called_at=desk.now())


async def invite_roles(desk: Desk, job: Job) -> None:
    """Asks each role that takes part, once, to show itself: Discord does not tell a bot who holds one."""
    settings, key = desk.settings.discord, f"standup.roles:{job.name}"
    roles = await channels.known_roles(desk) - {settings.guild}
    wanted = [each for each in job.options.members or settings.members if each in roles and not job.user]
    async with desk.db.transaction() as sql:
        before = await key_values.get(sql, key, list[int]) or []
        if new := [each for each in wanted if each not in before]:
            document = cards.invitation(jobs.desk_of(desk, job).texts, job, new)
            held = None if job.urgent else await quiet.held_until(desk, DESK)
            await outbox.add(sql, document, desk.now(), channel=job.channel, held_until=held)
            await key_values.put(sql, key, before + new)


async def _keep_up(desk: Desk, job: Job | None, standup: Standup, is_running: bool) -> None:
    if job and (is_running or standup.called_at):
        await ask(desk, job, standup)
    sql = desk.db.read
    for turn in await standups.turns(sql, standup):
        if turn.asked_at and not turn.answered_at and await people.is_member(desk, turn.user):
            card = await cards.draw(desk, sql, job, standup, turn, public=turn.in_channel)
            if await live_messages.differs(sql, cards.topic_of(turn, public=turn.in_channel), card):
                async with desk.db.transaction() as writing:
                    if current := await standups.turn(writing, turn.id):
                        await cards.redraw(desk, writing, job, current)
    if standup.posted:
        document = await summary.document_of(desk, sql, job, standup)
        if await standups.is_stale(sql, standup) or await live_messages.differs(
            sql, summary.topic_of(standup), document
        ):
            async with desk.db.transaction() as writing:
                await summary.show(desk, writing, job, standup)


async def ask(desk: Desk, job: Job, standup: Standup) -> None:
    """Asks those whose time has come, in the channel if a DM did not reach them, and nudges each once."""
    waiting = [turn for turn in await standups.turns(desk.db.read, standup) if not turn.answered_at]
    taking_part = await team.participants(desk, job) if waiting else {}
    steps = []
    for turn in waiting:
        if (person := taking_part.get(turn.user)) and (changes := await _owed(desk, job, standup, turn, person)):
            steps.append((turn, person, changes))
    if not steps:
        return
    async with desk.db.transaction() as sql:
        is_asked = False
        for turn, person, changes in steps:
            if await standups.turn(sql, turn.id) == turn:
                await standups.update_turn(sql, turn, **changes)
                await _send(desk, sql, job, standup, replace(turn, **changes), person, set(changes))
                is_asked = is_asked or "asked_at" in changes
        if is_asked:
            await summary.show(desk, sql, job, standup)


async def _owed(desk: Desk, job: Job, standup: Standup, turn: Turn, person: Participant) -> dict[str, object]:
    """How the turn is to change now, if at all."""
    sql, changes = desk.db.read, dict[str, object]()
    if turn.asked_at is None:
        if (due := team.due(job, standup, person)) and person.may_be_told(*due):
            changes = {"asked_at": desk.now(), "away": ""}
    else:
        nudge_at = turn.asked_at + timedelta(minutes=job.options.nudge_minutes)
        delivery = await live_messages.last_status(sql, cards.topic_of(turn, public=turn.in_channel))
        if delivery == "failed" and not (turn.in_channel or standup.by_dm):
            changes = {"in_channel": True} if person.may_be_told(turn.asked_at, turn.asked_at) else {}
        elif delivery == "sent" and job.options.nudge_minutes and not turn.nudged:
            changes = {"nudged": True} if person.may_be_told(nudge_at, nudge_at) else {}
    if not changes or await standups.is_overtaken(sql, standup, turn.user):
        return {}
    # A stand-up that is called by hand can reach someone on another day of theirs.
    if absence := await absences.on(desk, turn.user, standup.day) or await absences.on(desk, turn.user):
        away = "hidden" if absence.private else "shown"
        return {} if turn.asked_at or turn.away == away else {"away": away}
    return changes


async def _send(
    desk: Desk, sql: Sql, job: Job, standup: Standup, turn: Turn, person: Participant, changed: set[str]
) -> None:
    async def add(document: Document, topic: str = "") -> None:
        channel, audience = (standup.channel, DESK) if turn.in_channel else (None, turn.user)
        now = desk.now()
        await outbox.add(
            sql, document, now, channel=channel, audience=audience, expires_at=now + WORTH_ASKING, topic=topic
        )
        await summary.name_message(sql, standup, f"{turn.user} {sorted(changed)}")

    if "nudged" in changed:
        await add(cards.nudge(person.desk.texts, standup, turn))
    elif turn.asked_at:
        card = await cards.draw(desk, sql, job, standup, turn, public=turn.in_channel)
        await add(card, cards.topic_of(turn, public=turn.in_channel))
        if before := await standups.turn_before(sql, standup, turn.user, answered=False):
            await cards.redraw(desk, sql, job, before)
