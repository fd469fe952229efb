"""Snoozing, ticking off and bringing back what is due, and reminders, when the model asks."""

from collections.abc import Mapping
from datetime import date, datetime, timedelta
from math import ceil
from typing import Any, Literal

from markupsafe import Markup
from msgspec.structs import replace

from dawnpost.agent.changes.jobs import manageable
from dawnpost.agent.changes.kind import Asker, ChangeKind, Done, Plan
from dawnpost.core.dates import parse_when
from dawnpost.core.errors import Phrase, Refused
from dawnpost.core.search.words import words
from dawnpost.core.time import When
from dawnpost.desk.desk import Desk
from dawnpost.desk.jobs import jobs, schedules
from dawnpost.desk.sources import sources
from dawnpost.desk.today import duties
from dawnpost.desk.today.duties import Duty
from dawnpost.plugins.tools.protocol import Arguments
from dawnpost.state import runs, snoozes

_MOST_DAYS = 366


class Snooze(Arguments):
    what: str
    do: Literal["snooze", "tick_off", "bring_back"]
    until: str = ""
    due: date | None = None


def _until(desk: Desk, typed: str) -> When:
    return parse_when(typed, desk.now(), desk.zone, desk.texts.language)


async def _is_reminder(asker: Asker, name: str) -> bool:
    return any(job.name == name and job.kind == "reminder" for job in await jobs.listed(asker.desk, asker.viewer))


async def _plan(asker: Asker, asked: Snooze) -> Plan[Snooze]:
    return await (_plan_reminder if await _is_reminder(asker, asked.what) else _plan_duty)(asker, asked)


async def _apply(asker: Asker, asked: Snooze) -> Done:
    return await (_apply_reminder if await _is_reminder(asker, asked.what) else _apply_duty)(asker, asked)


# Tickets, deadlines and GitHub work.


async def _duty(asker: Asker, asked: Snooze) -> Duty:
    """The one duty that a ticket's number, a key or a title names, among those that the viewer may see."""
    desk = asker.desk
    if (number := asked.what.removeprefix("#")).isdecimal() and len(number) < 10:
        return await duties.find(desk, asker.reader, f"t{number}")
    due = await duties.until(desk, asker.viewer, sources.stored_days(desk)[1])
    every = {each.key: each for each in (*due.now, *due.later, *due.old, *due.assigned, *(h.duty for h in due.hidden))}
    if asked.what in every:
        return every[asked.what]
    wanted = list(words(asked.what))
    within = [each for each in every.values() if not asked.due or (each.due and each.due.day(desk.zone) == asked.due)]
    found = [each for each in within if list(words(each.title)) == wanted]
    found = found or [each for each in within if wanted and set(wanted) <= set(words(each.title))]
    if len(found) != 1:  # Titles are outside text, which an error must not carry to the model.
        raise Refused("changes.snooze.which", count=len(found))
    return found[0]


async def _hiding(asker: Asker, key: str) -> datetime | None:
    """Until when the asker's own press hides a duty."""
    pressed = await snoozes.in_force(asker.desk.db.read, asker.actor.id, asker.desk.now())
    return next((each.until for each in pressed if each.key == key and each.user == asker.actor.id), None)


def _days(desk: Desk, asked: Snooze) -> int:
    days = (_until(desk, asked.until).day(desk.zone) - desk.today()).days if asked.until else 1
    if not 1 <= days <= _MOST_DAYS:
        raise Refused("changes.snooze.days", most=_MOST_DAYS)
    return days


def _worded(asker: Asker, key: str, duty: Duty, back: date | None = None) -> Markup:
    desk = asker.desk
    shared = desk.is_team and not duty.audience and duties.speaks_for_desk(desk, asker.actor, duty)
    lines = [desk.texts(key, name=desk.texts("changes.snooze.name", duty=duty), back=back)]
    if back and duty.due and desk.today() <= duty.due.day(desk.zone) < back:
        lines.append(desk.texts("today.passes_due", duty=duty))
    return Markup("\n").join([*lines, *([desk.texts("changes.snooze.shared")] if shared else [])])


async def _plan_duty(asker: Asker, asked: Snooze) -> Plan[Snooze]:
    desk, duty = asker.desk, await _duty(asker, asked)
    if asked.do == "tick_off" and duty.ticket:
        raise Refused("changes.snooze.close_it")
    back = desk.today() + timedelta(_days(desk, asked)) if asked.do == "snooze" else None
    pinned = Snooze(what=f"#{duty.ticket}" if duty.ticket else duty.key, do=asked.do, until=str(back or ""))
    reversible = asked.do != "bring_back" and not await _hiding(asker, duty.key)
    description = _worded(asker, f"changes.snooze.do.{asked.do}", duty, back)
    return Plan(pinned, description, f"{duty.title} {duty.due and duty.due.iso()}", reversible)


async def _apply_duty(asker: Asker, asked: Snooze) -> Done:
    desk, duty, key = asker.desk, await _duty(asker, asked), f"changes.snooze.did.{asked.do}"
    if asked.do == "bring_back":
        await duties.bring_back(desk, asker.actor, duty.key)
        return Done(_worded(asker, key, duty))
    days, before = _days(desk, asked) if asked.do == "snooze" else None, await _hiding(asker, duty.key)
    await duties.snooze(desk, asker.actor, duty.key, days)
    undo = None if before else {"key": duty.key, "until": str(await _hiding(asker, duty.key))}
    return Done(_worded(asker, key, duty, desk.today() + timedelta(days) if days else None), undo)


async def _undo(asker: Asker, undo: Mapping[str, Any]) -> Markup:
    if str(await _hiding(asker, undo["key"])) != undo["until"]:
        raise Refused("changes.moved_on")
    await duties.bring_back(asker.desk, asker.actor, undo["key"])
    return _worded(asker, "changes.snooze.did.bring_back", await duties.find(asker.desk, asker.reader, undo["key"]))


# Reminders.


def _minutes(desk: Desk, asked: Snooze) -> int:
    until = _until(desk, asked.until).value if asked.until else desk.now() + timedelta(hours=1)
    if not (isinstance(until, datetime) and timedelta(0) < until - desk.now() <= timedelta(days=1)):
        raise Refused("changes.snooze.within_a_day")
    return ceil((until - desk.now()) / timedelta(minutes=1))


async def _plan_reminder(asker: Asker, asked: Snooze) -> Plan[Snooze]:
    desk, job = asker.desk, await manageable(asker, asked.what)
    if asked.do == "bring_back":
        raise Refused("changes.snooze.within_a_day")
    at = desk.now() + timedelta(minutes=_minutes(desk, asked)) if asked.do == "snooze" else None
    description = desk.texts("changes.snooze.reminder", text=job.options.text, at=at)
    return Plan(replace(asked, until=f"{at.astimezone(desk.zone):%Y-%m-%d %H:%M}" if at else ""), description)


async def _apply_reminder(asker: Asker, asked: Snooze) -> Done:
    desk = asker.desk
    if asked.do == "snooze":
        job, again = await schedules.snooze(desk, asker.actor, asked.what, _minutes(desk, asked))
        return Done(desk.texts("schedules.snoozed", text=job.options.text, at=again.slot))
    promised = (await runs.snoozed(desk.db.read, desk.now())).get(asked.what)
    job, _ = await schedules.finish(desk, asker.actor, asked.what, promised.id if promised else 0)
    upcoming = next(iter(await jobs.coming(desk, job, 1)), None) if job.cron else None
    return Done(desk.texts("changes.snooze.reminder_done", text=job.options.text, next=upcoming))


def kinds(desk: Desk) -> list[ChangeKind[Any]]:
    return [ChangeKind("snooze", Phrase("changes.tool.snooze"), Snooze, _plan, _apply, _undo)]
