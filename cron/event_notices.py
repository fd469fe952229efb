"""The DM that a user gets some minutes before each timed event, if they asked for it in `/preferences`."""

import hashlib
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import NamedTuple

from dawnpost.core.agenda import Appointment, folded
from dawnpost.desk import background, people, quiet
from dawnpost.desk.desk import Desk
from dawnpost.desk.panels import calendar
from dawnpost.desk.sources import sources
from dawnpost.desk.today import agenda, duties
from dawnpost.state import outbox, preferences, restoring
from dawnpost.state.preferences import Preferences
from dawnpost.state.snapshots import Sourced

FRESH = timedelta(minutes=1)
"""A calendar that was read longer ago is read again before a notice, in case the event was just moved or cancelled."""
STILL_USEFUL = timedelta(minutes=5)
"""How long after the start a notice that Discord held up is still sent."""


class _Notice(NamedTuple):
    event: Sourced[Appointment]
    start: datetime
    minutes: int

    @property
    def marks(self) -> list[str]:
        """Names for its event. One outlasts a new title, and the other a calendar that makes new keys at each read."""
        fact = self.event.fact
        names = [(folded(fact.title), folded(fact.location)), *[(self.event.source, fact.key)] * bool(fact.key)]
        return ["e" + hashlib.blake2b(repr(name).encode(), digest_size=8).hexdigest() for name in names]


async def send_event_notices(desk: Desk) -> None:
    """Tells each user who asked for it, by DM, that an event is about to start."""
    for own in (await preferences.everyone(desk.db.read)).values():
        if own.event_minutes and await people.is_member(desk, own.user):
            notify = partial(_notify, people.reader_desk(desk, own), own)
            await background.attempt(desk, f"the event notices of user {own.user}", notify)


async def _notify(desk: Desk, own: Preferences) -> None:
    if not (owed := await _owed(desk, own)):
        return
    names = {each.event.source for each in owed}
    calendars = [source for source in desk.settings.sources if source.name in names]
    states = zip(calendars, await sources.states(desk, calendars), strict=True)
    await sources.refresh(desk, [source for source, state in states if state.checked_at <= desk.now() - FRESH])
    stale = sources.stale_names(desk, await sources.states(desk, calendars))
    for notice in await _owed(desk, own):
        document = calendar.notice(desk.texts, notice.event.fact, stale=notice.event.source in stale)
        now, start, minutes = desk.now(), notice.start, notice.minutes
        async with desk.db.transaction() as sql:
            for mark in notice.marks:
                await preferences.record_notice(sql, own.user, mark, start, minutes, now)
            await outbox.add(sql, document, now, audience=own.user, expires_at=start + STILL_USEFUL)
            identity = f"{own.user} {notice.marks} {start} {minutes}"
            await restoring.name_last_message(sql, identity, start - timedelta(minutes=minutes))


async def _owed(desk: Desk, own: Preferences) -> list[_Notice]:
    """The notices whose time has come, and that were not sent."""
    now, hours = desk.now(), quiet.hours_of(desk, own)
    until = now + timedelta(minutes=max(own.event_minutes))
    if period := hours and hours.around(now, desk.zone):  # What starts after the quiet hours waits for their end.
        until = min(until, period[1])
    days = desk.today(), desk.day_of(until)
    soon = [
        each
        for each in agenda.concerning(desk, own.user, await agenda.stored_events(desk, own.user, *days))
        if not each.fact.start.all_day and now < each.fact.start.start(UTC) <= until
    ]
    owed = []
    for each in (await agenda.as_seen(desk, own.user, duties.without_entries(soon, (), desk.zone), days, None))[0]:
        start = each.fact.start.start(UTC)
        notice = _Notice(each, start, min(lead for lead in own.event_minutes if start - timedelta(minutes=lead) <= now))
        was_sent = partial(preferences.was_noticed, desk.db.read, own.user, due=start, minutes=notice.minutes)
        if not any([await was_sent(duty=mark) for mark in notice.marks]):
            owed.append(notice)
    return owed
