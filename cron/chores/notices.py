"""Tells each user who asked for it, by DM, that something of theirs is soon due."""

from datetime import UTC, datetime, time, timedelta

from dawnpost.core.dates.quiet import notice_time
from dawnpost.core.documents import Button, Document, Row, Section, controls
from dawnpost.desk import people, quiet
from dawnpost.desk.desk import Desk
from dawnpost.desk.today import duties
from dawnpost.desk.today.duties import Duty
from dawnpost.state import outbox, preferences
from dawnpost.state.preferences import Preferences

END_OF_WORK = time(18)
"""Notices of what is due on a whole day count back from this hour. From midnight they would come at night."""


async def work(desk: Desk) -> None:
    for own in (await preferences.everyone(desk.db.read)).values():
        if own.notice_minutes and await people.is_member(desk, own.user):
            await _notify(people.reader_desk(desk, own), own)


async def _notify(desk: Desk, own: Preferences) -> None:
    now, hours = desk.now(), quiet.hours_of(desk, own)
    if hours and hours.around(now, desk.zone):
        return
    # A day further, because quiet hours can bring a notice forward.
    ahead = await duties.until(desk, own.user, desk.day_of(now + timedelta(days=1, minutes=max(own.notice_minutes))))
    for duty in (*ahead.now, *ahead.later):
        if duty.due is None or duty.responsible not in (None, own.user):
            continue
        day = duty.due.day(desk.zone)
        due = datetime.combine(day, END_OF_WORK, desk.zone).astimezone(UTC) if duty.due.all_day else duty.due.end(UTC)
        come = [
            lead for lead in own.notice_minutes if notice_time(due, timedelta(minutes=lead), hours, desk.zone) <= now
        ]
        if come and now < due and not await preferences.was_noticed(desk.db.read, own.user, duty.key, due, min(come)):
            async with desk.db.transaction() as sql:
                await preferences.record_notice(sql, own.user, duty.key, due, min(come), now)
                await outbox.add(sql, _draw(desk, duty), now, audience=own.user, expires_at=due)


def _draw(desk: Desk, duty: Duty) -> Document:
    t = desk.texts
    button = Button(t.plain("common.open"), *(("ticket", (duty.ticket,)) if duty.ticket else ("duty", (duty.key,))))
    return Document(t("schedules.due_soon"), [Section(None, [Row(t("today.duty", duty=duty))]), controls([button])])
