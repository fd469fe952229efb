"""Who takes part in a stand-up, and when each is asked."""

from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from msgspec import Struct

from dawnpost.core.dates.quiet import QuietHours
from dawnpost.core.people import OPERATOR
from dawnpost.core.settings import Job
from dawnpost.core.standups import KIND, Standup
from dawnpost.core.time import day_end, day_start
from dawnpost.desk import people, quiet
from dawnpost.desk.conversations import channels
from dawnpost.desk.desk import Desk
from dawnpost.desk.jobs import jobs
from dawnpost.state import people as people_rows
from dawnpost.state import preferences

WORTH_ASKING = timedelta(hours=8)
"""How late a person is still asked, or nudged."""

_SECOND = timedelta(seconds=1)


class Participant(Struct, frozen=True):
    user: int
    desk: Desk
    """In their own zone and language, or else the job's."""
    quiet_hours: QuietHours | None

    def awake_from(self, moment: datetime) -> datetime:
        period = self.quiet_hours and self.quiet_hours.around(moment, self.desk.zone)
        return period[1] if period else moment

    def may_be_told(self, start: datetime, end: datetime) -> bool:
        """Whether something that was due from `start` to `end` can be sent now, and is still worth it."""
        now = self.desk.now()
        return start <= now == self.awake_from(now) and now < self.awake_from(end) + WORTH_ASKING


async def standup_jobs(desk: Desk, viewer: int | None) -> list[Job]:
    return [job for job in await jobs.listed(desk, viewer) if job.kind == KIND]


async def participant(desk: Desk, job: Job | None, user: int) -> Participant:
    own, default = await preferences.get(desk.db.read, user), jobs.desk_of(desk, job) if job else desk.common
    zone = people.reader_desk(desk, own).zone if own.timezone else default.zone
    hours = None if job and job.urgent else quiet.hours_of(desk, own)
    return Participant(user, desk.reading_as(own.language or default.language, zone), hours)


async def invited(desk: Desk, job: Job) -> dict[int, bool]:
    """The ids of those who take part, each with whether it is surely a user's.

    An id of the settings may be a role's until the bot has seen the server. A role stands for those seen with it.
    """
    settings, seen = desk.settings, await channels.last_seen(desk)
    known = {each.id: each.roles for each in await people_rows.everyone(desk.db.read)}
    roles = await channels.known_roles(desk)
    users = {*known, *settings.discord.owners, *(each.id for each in settings.people), job.user}
    wanted = {job.user} if job.user else set(job.options.members)
    return {
        user: bool(seen and seen.roles) or user in users
        for user in (*settings.discord.owners, *settings.discord.members, *known)
        if user not in (OPERATOR, *roles)
        and not (wanted and wanted.isdisjoint((user, *known.get(user, ()))))
        and await people.is_member(desk, user)
    }


async def participants(desk: Desk, job: Job) -> dict[int, Participant]:
    return {user: await participant(desk, job, user) for user, sure in (await invited(desk, job)).items() if sure}


def slots_on(job: Job, zone: ZoneInfo, day: date) -> tuple[datetime, datetime] | None:
    """The first and the last time that the schedule gives on that day, in that zone."""
    if not job.repeat:
        return None
    first = next(job.repeat.runs_after(zone, day_start(day, zone) - _SECOND), None)
    if first is None or first >= day_end(day, zone):
        return None
    return first, job.repeat.last_run(zone, day_end(day, zone) - _SECOND) or first


def due(job: Job, standup: Standup, person: Participant) -> tuple[datetime, datetime] | None:
    """From when until when it is a person's time, or None if the schedule no longer has that day."""
    times = [*(slots_on(job, person.desk.zone, standup.day) or ()), *filter(None, [standup.called_at])]
    return (min(times), max(times)) if times else None


async def next_times(desk: Desk, job: Job, user: int, count: int) -> list[datetime]:
    """When the user is asked next: by their own clock, and once a day."""
    if not job.repeat:
        return await jobs.coming(desk, job, count)
    zone, after, times = (await participant(desk, job, user)).desk.zone, desk.now(), list[datetime]()
    while len(times) < count and (slot := next(job.repeat.runs_after(zone, after), None)):
        times.append(slot)
        after = day_end(slot.astimezone(zone).date(), zone) - _SECOND
    return times
