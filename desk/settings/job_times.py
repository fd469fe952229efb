"""Gives a job a new time. It keeps its name, and so its history and what it has told."""

import asyncio
import re
from datetime import datetime

from msgspec.structs import replace

from dawnpost.core.dates.repeat import Repeat
from dawnpost.core.dates.repeats import parse_once_or_schedule, parse_schedule
from dawnpost.core.people import Actor
from dawnpost.core.settings import Job
from dawnpost.core.settings.edits import Edit, Table, expand
from dawnpost.core.zones import read_zone
from dawnpost.desk import people
from dawnpost.desk.desk import Desk
from dawnpost.desk.settings import changes, entries, forms
from dawnpost.state.settings_changes import Change

_TIME_ALONE = re.compile(
    r"(?i)(?:at |(?:오전|오후|아침|저녁|밤|새벽|낮) ?)?"
    r"\d{1,2}(?:[:.]\d\d|시(?: ?\d{1,2}분| ?반)?)? ?(?:[ap]\.?m\.?|에)?"
)


def with_time(desk: Desk, table: Table, words: str) -> Table:
    """A job's table with the schedule that the words give, read in the zone of `desk`.

    A time alone, such as "8:30", moves a job that runs at one time of day, and leaves its days.
    """
    words, reading = words.strip(), (desk.now(), desk.zone, desk.texts.language)
    cron = str(table.get("cron", "")).split()
    if _TIME_ALONE.fullmatch(words) and len(cron) == 5 and "".join(cron[:2]).isdecimal():
        daily = parse_schedule(f"{'every day' if words.isascii() else '매일'} {words}", *reading)
        return table | {"cron": " ".join([*daily.cron.split()[:2], *cron[2:]])}
    once = table.get("kind") == "reminder" or "at" in table
    when = parse_once_or_schedule(words, *reading) if once else parse_schedule(words, *reading)
    schedule = {"at": when.astimezone(desk.zone).isoformat()} if isinstance(when, datetime) else when.table()
    return _scheduled(table, schedule)


def _scheduled(table: Table, schedule: Table) -> Table:
    return {key: value for key, value in table.items() if key not in forms.SCHEDULE or key in schedule} | schedule


async def plan(desk: Desk, actor: Actor, name: str, *, words: str = "", cron: str = "") -> tuple[Edit, Job]:
    """The edit that gives a job a new time, and the job as it would be. It is checked, and nothing is stored.

    `words` are read in the job's zone. A `cron` expression keeps the job's interval and its first and last day.
    """
    found = await entries.find(desk, actor, "jobs", name)
    if cron:
        Repeat(cron := " ".join(cron.split())).check()
        table = {key: value for key, value in found.table.items() if key != "at"} | {"cron": cron}
    else:
        table = with_time(await reader_of(desk, actor, found.table), found.table, words)
    written = found.name if found.stored else found.table["name"]
    edit = Edit("jobs", written, None if found.unwritten else found.table, table, found.stored)
    return edit, replace(changes.job_after(await changes.check(desk, actor, [edit], {}), edit), name=found.name)


async def reader_of(desk: Desk, actor: Actor, table: Table) -> Desk:
    """The desk in the zone that a job's times are in: the job's own, its user's, or the desk's."""
    if named := table.get("timezone"):
        zone = read_zone(expand(named, await asyncio.to_thread(desk.file.variables) if "$" in named else {}))
    else:
        zone = (await people.desk_for(desk, actor.id)).zone if "user" in table else desk.settings.zone
    return desk.reading_as(desk.language, zone)


async def move(desk: Desk, actor: Actor, name: str, *, words: str = "", cron: str = "") -> tuple[Change | None, Job]:
    """Gives a job its new time. There is no change when it has that time already."""
    edit, job = await plan(desk, actor, name, words=words, cron=cron)
    return await changes.save(desk, actor, [edit]) if edit.keys else None, job
