"""Reminders for another member or a role. Each recipient gets a private job of their own, which names its sender."""

from datetime import timedelta

from msgspec import Struct
from msgspec.structs import replace

from dawnpost.core.dates.zoned import names_a_zone
from dawnpost.core.errors import BadInput, Phrase, Problem, Refused
from dawnpost.core.people import Actor
from dawnpost.core.settings import Job
from dawnpost.desk import people
from dawnpost.desk.desk import Desk
from dawnpost.desk.jobs import jobs, schedules
from dawnpost.desk.jobs.schedules import Table
from dawnpost.state import added_jobs, preferences, runs, sent_reminders
from dawnpost.state import people as people_rows
from dawnpost.state.added_jobs import AddedJob
from dawnpost.state.sent_reminders import Sent

MOST_RECIPIENTS = 25
MOST_FOR_ONE = 10
"""From one sender to one recipient: those still to come, and those set in the last day."""
SHORTEST_INTERVAL = timedelta(hours=22)
"""Once a day, also on a day when the clocks change."""

_DAY = timedelta(days=1)


class Batch(Struct, frozen=True):
    """One reminder, as its sender sees it."""

    id: int
    role: int | None
    copies: list[Job]
    """Each is in its recipient's zone."""
    left_out: list[Phrase] = []
    """Why each other holder of the role does not get it."""


async def draft(desk: Desk, actor: Actor, text: str, when: str, to: int, *, is_role: bool) -> Batch:
    """Keeps a reminder while the sender looks at its preview."""
    batch, tables = await understand(desk, actor, text, when, to, is_role=is_role)
    entry = {"kind": "reminder", "user": actor.id, "role": batch.role, "copies": tables}
    return replace(batch, id=(await schedules.draft(desk, actor, entry)).id)


async def understand(
    desk: Desk, actor: Actor, text: str, when: str, to: int, *, is_role: bool
) -> tuple[Batch, list[Table]]:
    """What would be sent, with `when` read by each recipient's clock, and each copy's table. Stores nothing."""
    language = (await people.desk_for(desk, actor.id)).language
    options = schedules.options(desk, actor.id, "reminder", text)
    tables, role, passed = [], to if is_role else None, list[Problem]()
    own = (await people.desk_for(desk, actor.id)).zone if names_a_zone(when) else None
    for user in await _holders(desk, to) if is_role else [to]:
        reader = desk.reading_as(language, own or (await people.desk_for(desk, user)).zone)
        try:
            timing = schedules.timing(reader, "reminder", when)
        except BadInput as refusal:
            if own or refusal.phrase.key != "repeats.past":
                raise
            passed.append(BadInput("reminders.passed", user=user, text=when, now=reader.texts.exact(desk.now())))
            continue
        tables.append({"kind": "reminder", "author": actor.id, "user": user} | timing | options)
    if not tables:
        raise passed[0]
    tables, left_out = await _allowed(desk, actor, tables)
    left_out += (each.phrase for each in passed)
    return Batch(0, role, [await _read(desk, "reminder", table) for table in tables], left_out), tables


async def _holders(desk: Desk, role: int) -> list[int]:
    """The holders of a role that can be reminded. Raises if it is @everyone, empty or too large."""
    if role == desk.settings.discord.guild:
        raise Refused("reminders.not_everyone")
    holders = await people.with_role(desk, role)
    if not holders:
        raise Refused("reminders.empty_role", role=role)
    if len(holders) > MOST_RECIPIENTS:
        raise Refused("reminders.large_role", role=role, limit=MOST_RECIPIENTS)
    return holders


async def _read(desk: Desk, name: str, table: Table) -> Job:
    return jobs.personalised(jobs.read(desk, name, table), await preferences.get(desk.db.read, table["user"]))


async def _allowed(desk: Desk, actor: Actor, tables: list[Table]) -> tuple[list[Table], list[Phrase]]:
    """The copies that may be sent, and why the others may not. Raises if none may."""
    coming = {job.name for batch in await sent(desk, actor) for job in batch.copies}
    records = await sent_reminders.by(desk.db.read, actor.id)
    counted = [each.user for each in records if each.job in coming or each.sent_at > desk.now() - _DAY]
    allowed, refusals = [], list[Problem]()
    for table in tables:
        user = table["user"]
        if jobs.runs_within(desk, await _read(desk, "reminder", table), SHORTEST_INTERVAL):
            raise BadInput("reminders.too_often")
        if not await people.is_member(desk, user):
            refusals.append(Refused("reminders.not_a_member", user=user))
        elif actor.id in await sent_reminders.muted_by(desk.db.read, user):
            refusals.append(Refused("reminders.muted_you", user=user))
        elif counted.count(user) >= MOST_FOR_ONE:
            refusals.append(Refused("reminders.too_many", user=user, limit=MOST_FOR_ONE))
        else:
            allowed.append(table)
    if not allowed:
        raise refusals[0]
    return allowed, [each.phrase for each in refusals]


async def send(desk: Desk, actor: Actor, draft_id: int) -> Batch:
    """Gives each recipient of a draft their job. A second click adds none."""
    now, copies = desk.now(), []
    async with desk.db.transaction() as sql:
        if done := next((batch for batch in await sent(desk, actor) if batch.id == draft_id), None):
            return done
        drafted = await added_jobs.by_author(sql, actor.id, draft_id)
        if not (drafted and "copies" in drafted.entry and drafted.drafted_at >= now - schedules.DRAFT_LIFE):
            raise Refused("schedules.draft_gone")
        role, (tables, left_out) = drafted.entry["role"], await _allowed(desk, actor, drafted.entry["copies"])
        await added_jobs.delete(sql, drafted)
        for table in tables:
            await schedules.forget_finished(sql, table["user"], now)
            added = await added_jobs.put(sql, AddedJob(0, table, now, saved=True))
            copies.append(await _read(desk, added.name, table))
            await runs.save_job_state(sql, jobs.first_state(desk, copies[-1]))
            await sent_reminders.add(sql, Sent(added.name, draft_id, actor.id, table["user"], role, now))
    return Batch(draft_id, role, copies, left_out)


async def sent(desk: Desk, actor: Actor) -> list[Batch]:
    """The user's reminders for others that are still to come, the latest first."""
    records = await sent_reminders.by(desk.db.read, actor.id)
    listed = {job.name: job for job in await jobs.listed(desk, None)} if records else {}
    batches: dict[int, Batch] = {}
    for each in records:
        if (job := listed.get(each.job)) and jobs.next_run(desk, job):
            batches.setdefault(each.batch, Batch(each.batch, each.role, [])).copies.append(job)
    return list(batches.values())


async def withdraw(desk: Desk, actor: Actor, batch_id: int) -> None:
    """Takes back every copy that is still to come."""
    batch = next((each for each in await sent(desk, actor) if each.id == batch_id), None)
    if batch is None:
        raise Refused("reminders.gone")
    await _delete(desk, {job.name for job in batch.copies})


async def _delete(desk: Desk, names: set[str]) -> None:
    async with desk.db.transaction() as sql:
        for added in await added_jobs.saved(sql, None):
            if added.name in names:
                await schedules.forget(sql, added)


async def set_muted(desk: Desk, actor: Actor, sender: int, muted: bool) -> None:
    """Muting a sender also removes the reminders that they have set for the user."""
    async with desk.db.transaction() as sql:
        await sent_reminders.set_muted(sql, actor.id, sender, muted)
    if muted:
        await _delete(desk, {job.name for job in await jobs.listed(desk, actor.id) if job.sender == sender})


async def still_stands(desk: Desk, job: Job) -> bool:
    """Whether its sender is still a member, and its recipient still has the role that it was for."""
    record, person = (
        await sent_reminders.of_job(desk.db.read, job.name),
        await people_rows.get(desk.db.read, job.user or 0),
    )
    lost_role = record and record.role and not (person and record.role in person.roles)
    return not lost_role and await people.is_member(desk, job.sender)
