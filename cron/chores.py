"""Background work that is not a job. Each chore in `CHORES` is called on every wake-up.

It must find out cheaply, and without writing, that there is nothing to do. Two rounds of one chore never overlap.
"""

import asyncio
import logging
import os
import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from functools import partial

from dawnpost.agent.memory.after_turn import process_turns
from dawnpost.agent.tasks import ticket_work
from dawnpost.core.dates.quiet import notice_time
from dawnpost.core.documents import Button, Document
from dawnpost.core.errors import Phrase, Problem, Refused
from dawnpost.core.limits import Pauses
from dawnpost.cron.event_notices import send_event_notices
from dawnpost.desk import background, people, quiet
from dawnpost.desk.desk import Desk
from dawnpost.desk.github.polling import follow_github
from dawnpost.desk.jobs import retention
from dawnpost.desk.memory import meaning, retrieval
from dawnpost.desk.panels import posted, welcome
from dawnpost.desk.search import finding
from dawnpost.desk.sources import added_sources, sources
from dawnpost.desk.standups.asking import hold_standups
from dawnpost.desk.tickets import closing
from dawnpost.desk.today import duties, health
from dawnpost.desk.today.duties import Duty
from dawnpost.desk.transfer import backups, forgetting
from dawnpost.plugins.web import Web
from dawnpost.state import key_values, ledger, outbox, preferences, restoring
from dawnpost.state.preferences import Preferences

BACKUP_RETRY = timedelta(hours=1)


async def back_up(desk: Desk) -> None:
    """Makes the nightly backup, and finishes any erasure from the earlier ones."""
    pauses = desk.kept(Pauses)
    if not pauses.holds("erasure", desk.now(), BACKUP_RETRY):
        pauses.begin("erasure", desk.now())
        await _resume_forgetting(desk)
    if pauses.holds("backup", desk.now(), BACKUP_RETRY):
        return
    try:
        if await backups.nightly(desk):
            await health.set_warning(desk, "backup", None)
    except Refused as refused:
        pauses.begin("backup", desk.now())
        await health.set_warning(desk, "backup", refused.phrase)


async def _resume_forgetting(desk: Desk) -> None:
    try:
        await forgetting.resume(desk)
    except Refused as refused:
        await health.set_warning(desk, "erasure", refused.phrase)
    else:
        await health.set_warning(desk, "erasure", None)


async def continue_closings(desk: Desk) -> None:
    """Keeps checking the tickets that are to close when green, and finishes a close that a restart cut short."""
    await closing.continue_closings(desk)


log = logging.getLogger(__name__)

EMBEDDING_RETRY = timedelta(hours=1)


async def index_messages(desk: Desk) -> None:
    """Puts what is new into the search index and, with the `embeddings` extra, gives each item its vector."""
    await retrieval.index_events(desk)
    await finding.catch_up(desk)
    pauses = desk.kept(Pauses)
    if pauses.holds("embeddings", desk.now(), EMBEDDING_RETRY) or not await meaning.waiting(desk):
        return
    try:
        async for _ in meaning.embed(desk):
            await retrieval.index_events(desk)
    except Problem as problem:
        pauses.begin("embeddings", desk.now())
        log.warning("%s", desk.texts.plain_phrase(problem.phrase))
        await health.record_incident(desk, "embeddings", problem.phrase)


END_OF_WORK = time(18)
"""Notices of what is due on a whole day count back from this hour. From midnight they would come at night."""


async def send_notices(desk: Desk) -> None:
    """Tells each user who asked for it, by DM, that something of theirs is soon due."""
    for own in (await preferences.everyone(desk.db.read)).values():
        if own.notice_minutes and await people.is_member(desk, own.user):
            await background.attempt(desk, f"the notices of user {own.user}", partial(_notify, desk, own))


async def _notify(desk: Desk, own: Preferences) -> None:
    desk = people.reader_desk(desk, own)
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
        # A whole day is recorded by a time that is the same in every zone, and later than `due` in all of them.
        noted = datetime.combine(day + timedelta(days=1), time(12), UTC) if duty.due.all_day else due
        if come and now < due and not await _was_noticed(desk, own.user, duty, {due, noted}, min(come)):
            async with desk.db.transaction() as sql:
                await preferences.record_notice(sql, own.user, duty.key, noted, min(come), now)
                await outbox.add(sql, _draw_notice(desk, duty), now, audience=own.user, expires_at=due)
                since = notice_time(due, timedelta(minutes=min(come)), hours, desk.zone)
                await restoring.name_last_message(sql, f"{own.user} {duty.key} {noted} {min(come)}", since)


async def _was_noticed(desk: Desk, user: int, duty: Duty, times: set[datetime], minutes: int) -> bool:
    return any([await preferences.was_noticed(desk.db.read, user, duty.key, each, minutes) for each in times])


def _draw_notice(desk: Desk, duty: Duty) -> Document:
    t = desk.texts
    button = Button(t.plain("common.open"), *(("ticket", (duty.ticket,)) if duty.ticket else ("duty", (duty.key,))))
    return Document.saying(t("lines.due", duty=duty), button)


PING_RETRY = timedelta(minutes=2)
PING_WORTH_FOR = timedelta(hours=12)
"""A ping for an older briefing would tell the monitor that all is well when it may not be."""

_PING_KEY = "ping.outbox"


async def ping_monitor(desk: Desk) -> None:
    """Calls an outside monitor after each delivered briefing. Its silence is how the monitor learns of a dead bot."""
    url, now, pauses = desk.settings.ping_url, desk.now(), desk.kept(Pauses)
    if url is None or pauses.holds("ping", now, PING_RETRY):
        return
    briefings = [job.name for job in desk.settings.jobs if job.kind == "briefing"]
    done = await key_values.get(desk.db.read, _PING_KEY, int) or 0
    if (latest := await outbox.latest_sent(desk.db.read, briefings, done, now - PING_WORTH_FOR)) is None:
        return
    try:
        async with Web() as web:
            (await web.request("GET", url.reveal())).check()
    except Problem as problem:
        pauses.begin("ping", now)
        await health.set_warning(desk, "ping", Phrase.of("health.ping_failed", problem=problem.phrase))
        return
    async with desk.db.transaction() as sql:
        await key_values.put(sql, _PING_KEY, latest)
    await health.set_warning(desk, "ping", None)


async def load_plugins(desk: Desk) -> None:
    """Imports the plugins off the event loop, and keeps their failures in Health."""
    third_party = desk.plugins.third_party
    if not third_party.loaded:
        await asyncio.to_thread(third_party.load)
    failures = third_party.failures
    await health.set_warning(desk, "plugins", Phrase.of("plugins.failures", failures=failures) if failures else None)


@dataclass
class _Swept:
    day: date | None = None


async def delete_expired(desk: Desk) -> None:
    """Once a day, deletes what has been kept long enough."""
    swept, today = desk.kept(_Swept), desk.today()
    if swept.day != today:
        if await retention.trusts_clock(desk):
            await background.attempt(desk, "expiring conversations", partial(forgetting.expire, desk))
            await background.attempt(desk, "deleting old history", partial(retention.prune, desk))
        swept.day = today


async def refresh_sources(desk: Desk) -> None:
    """Keeps the snapshots fresh between briefings, so that a click never has to wait for a source."""
    await added_sources.load(desk)  # Another process may have added one.
    await sources.refresh_stale(desk)


async def work_on_tickets(desk: Desk) -> None:
    """Carries on the assistant's work on tickets, a step at a time and the oldest first."""
    while await _take_step(desk):
        pass


async def _take_step(desk: Desk) -> bool:
    for work in await ledger.waiting_work(desk.db.read):
        step = partial(ticket_work.take_step, desk, work)
        if await background.attempt(desk, f"the work on ticket {work.ticket}", step):
            return True
    return False


async def learn_from_turns(desk: Desk) -> None:
    """Extracts memories from conversations and compacts them, so that no reply waits for either."""
    await process_turns(desk)


async def notify_watchdog(desk: Desk) -> None:
    """Tells systemd that the bot is making progress, so that one that is stuck gets restarted.

    Discord is not asked: a restart would not mend a network that is down.
    """
    address = os.environ.get("NOTIFY_SOCKET")
    if not address:
        return
    await desk.db.responds()
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as notifier, suppress(OSError):
        notifier.setblocking(False)
        notifier.sendto(b"WATCHDOG=1", "\0" + address[1:] if address.startswith("@") else address)


CHORES: tuple[Callable[[Desk], Awaitable[None]], ...] = (
    people.compare_zones,
    back_up,
    continue_closings,
    index_messages,
    send_notices,
    ping_monitor,
    load_plugins,
    delete_expired,
    refresh_sources,
    follow_github,
    send_event_notices,
    hold_standups,
    work_on_tickets,
    learn_from_turns,
    posted.follow_briefings,
    welcome.follow_welcome,
    health.tell_of_unreadable_rows,
    notify_watchdog,
)
