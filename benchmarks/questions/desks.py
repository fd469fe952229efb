"""Builds the desk that a plan describes, through the use cases, and asks it a question."""

import json
from contextlib import asynccontextmanager

from dawnpost import settings
from dawnpost.agent.context.assembler import build_pack
from dawnpost.agent.context.question import Question
from dawnpost.core.assistant.pack import Exchange
from dawnpost.cron import runner
from dawnpost.desk import people, preferences
from dawnpost.desk.memory import memories
from dawnpost.desk.sources import sources
from dawnpost.desk.tickets import closing, tickets
from dawnpost.desk.tickets.drafts import Draft
from dawnpost.state.people import Person
from dawnpost.wiring import open_desk
from tests.standins.calendars import calendar, event
from tests.support.desks import FakeClock, FeedFile


def write_sources(plan, folder):
    for name, rows in plan["calendars"].items():
        events = (
            event(
                f"DTSTART{'' if 'T' in start else ';VALUE=DATE'}:{start}",
                f"DURATION:{length}",
                *more,
                uid=f"{name}{place}",
                title=title,
            )
            for place, (title, start, length, *more) in enumerate(rows)
        )
        (folder / f"{name}.ics").write_text(calendar(*events), encoding="utf-8")
    for name, titles in plan["feeds"].items():
        FeedFile(folder / f"{name}.json").write(*titles)
    for name, content in plan["files"].items():
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")


async def take_step(desk, actor, verb, *values):
    if verb == "open":
        await tickets.open_ticket(desk, actor, Draft(title=values[0], **values[1]))
    elif verb in ("note", "decide"):
        await tickets.note(desk, actor, *values, decision=verb == "decide")
    elif verb == "close":
        await closing.close(desk, actor, *values)
    elif verb in ("remember", "rule"):
        await memories.remember(desk, actor, *values, for_desk=verb == "rule", anyway=True)
    elif verb == "zone":
        await preferences.change(desk, actor, preferences.Typed(timezone=values[0]))
    elif verb == "run":
        await runner.run_now(desk, actor, *values)
    else:
        await tickets.move(desk, actor, values[0], verb, *values[1:])


@asynccontextmanager
async def built(plan, folder):
    (folder / "dawnpost.toml").write_text(plan["settings"], encoding="utf-8")
    write_sources(plan, folder)
    clock = FakeClock(plan["steps"][0][0] + plan["offset"])
    async with open_desk(settings.load(folder / "dawnpost.toml", {}), clock) as desk:
        for user, name in plan["names"].items():
            await people.remember(desk, Person(id=int(user), name=name))
        for at, user, *step in plan["steps"]:
            clock.set(at + plan["offset"])
            await take_step(desk, await people.admit_by_id(desk, user), *step)
        clock.set(plan["now"] + plan["offset"])
        await sources.refresh(desk, desk.settings.sources)
        yield desk


async def pack_of(desk, asked):
    actor = await people.admit_by_id(desk, asked.get("by", desk.settings.discord.owners[0]))
    history = tuple(Exchange(question=text, answer="…") for text in asked.get("after", []))
    question = Question(actor=actor, viewer=actor.id, text=asked["text"], history=history)
    return await build_pack(await people.desk_for(desk, actor.id), question)
