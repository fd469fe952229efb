"""What is known of the asker and the desk. Each piece has a fixed room, however many memories there are."""

from dawnpost.agent.context import skills
from dawnpost.agent.context.part import Part, Priority
from dawnpost.agent.context.question import Question
from dawnpost.agent.memory import packs
from dawnpost.core.assistant.evidence import EvidenceItem
from dawnpost.core.assistant.pack import LeftOut, Route
from dawnpost.core.memory.records import RECENT_SHOWN
from dawnpost.desk.desk import Desk
from dawnpost.desk.memory import memories, retrieval
from dawnpost.state import memories as memory_rows

_MATCHES = 5
_MATCH_TOKENS = 400
_PREFERENCES = 12
_PREFERENCE_TOKENS = 120
_FACT_TOKENS = 200


async def gather(desk: Desk, question: Question, route: Route) -> list[Part]:
    sql, say, user = desk.db.read, desk.texts.plain, question.actor.id
    for_session = await memory_rows.of_session(sql, question.session, user, _MATCHES) if question.session else []
    found = await retrieval.search_memories(desk, question.viewer, question.text, _MATCHES + 1)
    offered = {each.text: each for each in (*for_session, *found[:_MATCHES])}
    matches = [offered[text] for text in packs.fitting(offered, _MATCH_TOKENS)]
    items = [packs.of_memory(desk, each) for each in matches]
    known = await _of_the_user(desk, user, {each.text for each in matches}) if question.viewer == user else []
    if not (items or known):
        return []
    more = len(for_session) + len(found) - len(matches)
    return [
        Part(
            priority=Priority.ROUTED if "memory" in route.domains else Priority.RELATED,
            compartment="durable_memory",
            items=[*items[:1], *known, *items[1:]],
            assumptions=[say("recall.now_wins")],
            left_out=[LeftOut(say("recall.origin.memories"), more, "limit")] if more else [],
        )
    ]


async def _of_the_user(desk: Desk, user: int, shown: set[str]) -> list[EvidenceItem]:
    """The profile, and the rolling summary or, until there is one, the latest facts."""
    sql, profile = desk.db.read, await memories.profile(desk, user, _PREFERENCES)
    preferences = packs.fitting([each for each in profile.preferences if each not in shown], _PREFERENCE_TOKENS)
    summary = await memory_rows.with_form(sql, user, "summary", 1)
    recent = [] if summary else await memory_rows.with_form(sql, user, "fact", RECENT_SHOWN)
    facts = packs.fitting([each.text for each in recent if each.text not in shown], _FACT_TOKENS)
    text = desk.texts.plain("recall.profile", profile=profile, lines=[*preferences, *facts]).strip()
    return [
        *([packs.of_note(desk, "profile", text)] if text else []),
        *(packs.of_memory(desk, each) for each in summary),
    ]


async def gather_skills(desk: Desk, question: Question, route: Route) -> list[Part]:
    """Load the skills that the router chose."""
    return [skills_part(desk, route.skills)] if route.skills else []


def skills_part(desk: Desk, names: tuple[str, ...]) -> Part:
    chosen = [skill for skill in skills.installed(desk.settings) if skill.name in names]
    return Part(
        priority=Priority.POINTED_AT,
        compartment="durable_memory",
        items=[skills.as_item(skill.name, skill.body or skill.description, desk.now()) for skill in chosen],
        skills=[skill.name for skill in chosen],
    )
