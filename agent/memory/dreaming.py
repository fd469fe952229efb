"""Dreaming: reviews the day for each audience apart, and leaves a report and a few questions for the morning."""

import logging
from datetime import datetime, timedelta

from msgspec import Struct
from msgspec.structs import replace

from dawnpost.agent import model
from dawnpost.agent.memory import after_turn, packs
from dawnpost.core import markup
from dawnpost.core.errors import Problem
from dawnpost.core.memory.dreams import Dream, Tally, could_be_one
from dawnpost.core.memory.records import RECENT_SHOWN, TEXT_LIMIT, Memory, Provenance
from dawnpost.core.search.words import overlap
from dawnpost.desk.conversations import spending
from dawnpost.desk.desk import Desk
from dawnpost.desk.memory import policy, tidying
from dawnpost.state import compactions, dreams, key_values, memories
from dawnpost.state.sql import Sql

log = logging.getLogger(__name__)

_KEY = "dreaming.reviewed_until"
_FACTS_SHOWN = 100


class Review(Struct):
    summary: str
    duplicates: tuple[tuple[str, ...], ...]


class _Advice(Struct):
    facts: list[Memory] = []
    summary: str = ""
    alike: list[list[Memory]] = []


async def dream(desk: Desk) -> None:
    """Do the nightly review of memories.

    Safe to run again after a crash: what was done the first time is not there to do.
    """
    sql, now = desk.db.read, desk.now()
    since = await key_values.get(sql, _KEY, datetime) or now - timedelta(days=1)
    if spending.has_model(desk):
        for session in await compactions.waiting(sql, max(since, now - timedelta(days=1))):
            await after_turn.catch_up(desk, session)
    for audience, sessions in (await dreams.activity(sql, since)).items():
        advice = await _advice(desk, audience, since)
        async with desk.db.transaction() as writing:
            if audience not in await dreams.activity(writing, since):
                continue  # They were erased meanwhile.
            await _keep_summary(desk, writing, audience, advice)
            tally = replace(await tidying.tidy(desk, writing, audience, since, advice.alike), sessions=sessions)
            if tally != Tally():
                await dreams.add(writing, Dream(now, tally, audience))
    async with desk.db.transaction() as writing:
        await key_values.put(writing, _KEY, now)


async def _advice(desk: Desk, audience: int, since: datetime) -> _Advice:
    """Ask the model for a summary and duplicates among the audience's facts, but only if one was added or confirmed
    since then.
    """
    sql = desk.db.read
    facts = await memories.with_form(sql, audience, "fact", _FACTS_SHOWN)
    if not (spending.has_model(desk) and len(facts) > 1 and facts[0].confirmed_at > since):
        return _Advice()
    before = await memories.with_form(sql, audience, "summary", 1)
    pack = packs.pack_for(desk, "dream", [packs.of_memory(desk, each) for each in (*facts, *before)])
    try:
        review = await model.structured(desk, pack, Review, user=audience)
    except Problem as problem:
        log.warning("Dreaming goes on without the model: %s", problem.phrase.key)
        return _Advice()
    by_key = {item.id: fact for item, fact in zip(pack.evidence_items, facts, strict=False)}
    groups = [[fact for key, fact in by_key.items() if key in group] for group in review.duplicates]
    return _Advice(
        facts, review.summary, [[each for each in group if could_be_one(group[0], each)] for group in groups]
    )


async def _keep_summary(desk: Desk, sql: Sql, audience: int, advice: _Advice) -> None:
    """Store the model's summary of the facts, unless they are few.

    It covers accepted facts alone, so it cannot bypass the approval queue.
    """
    text = markup.shorten(markup.one_line(advice.summary), TEXT_LIMIT)
    if len(advice.facts) <= RECENT_SHOWN or not audience or policy.judge(text):
        return
    still = await memories.by_ids(sql, audience, [each.id for each in advice.facts])
    unchanged = [(each.text, each.status) for each in still] == [(each.text, each.status) for each in advice.facts]
    if unchanged and overlap(text, " ".join(each.text for each in still)) >= 0.6:
        await memories.delete_summary(sql, audience)
        source = Provenance("dreaming", desk.now())
        summary = Memory(
            text=text, form="summary", author=audience, provenance=(source,), confirmed_at=source.at, audience=audience
        )
        await memories.save(sql, summary)
