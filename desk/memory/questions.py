"""Answering what Dreaming asked, and its line in the briefing."""

import asyncio
import re
from datetime import datetime
from itertools import count
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from dawnpost.core.errors import Refused
from dawnpost.core.memory.dreams import DreamQuestion
from dawnpost.core.people import DESK, Actor
from dawnpost.desk.desk import Desk
from dawnpost.state import dreams, memories
from dawnpost.state.sql import Sql


class Overnight(Struct, frozen=True):
    merged: int
    workflows: int
    proposed: int
    questions: int


async def overnight(desk: Desk, viewer: int, since: datetime) -> Overnight | None:
    """What Dreaming has done since then that the viewer may know of, in numbers alone; None when nothing."""
    tallies = [dream.tally for dream in await dreams.since(desk.db.read, viewer, since)]
    if not tallies:
        return None
    waiting = await dreams.open_questions(desk.db.read, [DESK, viewer], desk.now())
    news = Overnight(
        merged=sum(len(each.merged) for each in tallies),
        workflows=sum(len(each.workflows) for each in tallies),
        proposed=min(sum(each.proposed for each in tallies), await memories.count(desk.db.read, viewer, "proposed")),
        questions=sum(question.asked_at > since for question in waiting),
    )
    return None if news == Overnight(0, 0, 0, 0) else news


async def waiting_for(desk: Desk, actor: Actor, sql: Sql | None = None) -> list[DreamQuestion]:
    """The open questions that the actor may answer. Only owners get the desk's."""
    audiences = [actor.id, DESK] if actor.is_owner else [actor.id]
    return await dreams.open_questions(sql or desk.db.read, audiences, desk.now())


async def get(desk: Desk, actor: Actor, question_id: int, sql: Sql | None = None) -> DreamQuestion:
    for question in await waiting_for(desk, actor, sql):
        if question.id == question_id:
            return question
    raise Refused("dreaming.not_open")


async def answer(desk: Desk, actor: Actor, question_id: int, *, yes: bool) -> DreamQuestion:
    """Answer one of Dreaming's questions.

    Yes confirms the memory or installs the skill. No archives the memory or drops the draft.
    """
    async with desk.db.transaction() as sql:
        question = await get(desk, actor, question_id, sql)
        await dreams.close(sql, question, desk.now())
        if memory := await memories.get(sql, actor.id, question.memory or 0):
            await memories.save(
                sql, replace(memory, confirmed_at=desk.now()) if yes else replace(memory, status="archived")
            )
            if not yes:
                await memories.delete_summary(sql, memory.audience)
        elif yes:
            await asyncio.to_thread(
                _install, desk.settings.assistant.skills_folder(desk.settings.data_dir), question.draft
            )
        return question


def _install(skills: Path, draft: str) -> None:
    """Write a drafted skill into the skills folder.

    If its name is taken it gets a number, so nothing is overwritten.
    """
    wanted = re.findall("name: (.+)", draft)[0]
    name = next(
        each for number in count(1) if not (skills / (each := f"{wanted}-{number}" if number > 1 else wanted)).exists()
    )
    try:
        (skills / name).mkdir(parents=True)
        (skills / name / "SKILL.md").write_text(draft.replace(f"name: {wanted}", f"name: {name}", 1), encoding="utf-8")
    except OSError as error:
        raise Refused("dreaming.cannot_install", path=str(skills), reason=error.strerror) from error
