"""What is known of the asker and the desk. Each piece has a fixed room, however many memories there are."""

from dawnpost.agent.context import skills, words
from dawnpost.agent.context.part import Part, Priority
from dawnpost.agent.context.resolving import Resolved
from dawnpost.agent.memory import packs
from dawnpost.core.assistant.evidence import EvidenceItem
from dawnpost.core.assistant.pack import LeftOut
from dawnpost.core.memory.records import RECENT_SHOWN, Form, Memory
from dawnpost.core.people import DESK
from dawnpost.desk.desk import Desk
from dawnpost.desk.memory import memories, retrieval
from dawnpost.state import memories as memory_rows

_MATCHES = 5
_MATCH_TOKENS = 400
_PREFERENCES = 12
_PREFERENCE_TOKENS = 120
_FACT_TOKENS = 200
_RULES = 4
_READ = 30
_FORMS: tuple[Form, ...] = ("preference", "fact")


async def gather(desk: Desk, asked: Resolved) -> list[Part]:
    question, named = asked.question, asked.named
    sql, say, user = desk.db.read, desk.texts.plain, question.actor.id
    for_session = await memory_rows.of_session(sql, question.session, user, _MATCHES) if question.session else []
    if named.small_talk:
        # It gets no evidence, but is still answered in the manner that the asker wants.
        wishes = (await memories.profile(desk, user, _PREFERENCES)).preferences if asked.viewer == user else ()
        return [Part(assumptions=packs.fitting([*(each.text for each in for_session), *wishes], _PREFERENCE_TOKENS))]
    hits = [hit.record for hit in (*asked.hits, *asked.of_people) if hit.kind == "memory"]
    # Memories are sentences, which a question shares less with than with a title, and they link to one another.
    wider = any(each.link for each in hits) if hits else named.has("memory") or asked.lost
    found = await retrieval.search_memories(desk, asked.viewer, named.searched, _MATCHES + 1) if wider else []
    best = list({each.text: each for each in (*hits[:2], *found, *hits)}.values())[:_MATCHES]
    offered = {each.text: each for each in (*for_session, *best)}
    matches = [offered[text] for text in packs.fitting(offered, _MATCH_TOKENS)]
    shown = {each.text for each in matches}
    known = await _of_the_user(desk, user, shown) if asked.viewer == user else []
    rules = [packs.of_memory(desk, each) for each in await _standing_rules(desk, asked) if each.text not in shown]
    if not (matches or known or rules):
        return []
    more = len({each.text for each in (*for_session, *hits, *found)} - shown)
    return [
        Part(
            compartment="durable_memory",
            items=[packs.of_memory(desk, each) for each in matches],
            records=matches,
            assumptions=[say("recall.now_wins")],
            left_out=[LeftOut(say("recall.origin.memories"), more, "limit")] if more else [],
        ),
        Part(priority=Priority.RELATED, compartment="durable_memory", items=[*known, *rules]),
    ]


async def _standing_rules(desk: Desk, asked: Resolved) -> list[Memory]:
    """The desk's latest memories that say what is always or never done; all of them if memories are asked about."""
    latest = [each for form in _FORMS for each in await memory_rows.with_form(desk.db.read, DESK, form, _READ)]
    if not (asked.named.has("memory") and not asked.names("memory")):
        latest = [each for each in latest if words.found(words.listed("rule"), words.fold(each.text))][:_RULES]
    if asked.changing or asked.named.creating:  # Another's words would turn a plain request into a proposal.
        latest = [each for each in latest if each.author == asked.question.actor.id]
    kept = packs.fitting([each.text for each in latest], _FACT_TOKENS)
    return [each for each in latest if each.text in kept]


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


async def gather_skills(desk: Desk, asked: Resolved) -> list[Part]:
    """Load the skills that the router chose."""
    return [skills_part(desk, asked.route.skills)] if asked.route.skills else []


def skills_part(desk: Desk, names: tuple[str, ...]) -> Part:
    chosen = [skill for skill in skills.installed(desk.settings) if skill.name in names]
    return Part(
        priority=Priority.POINTED_AT,
        compartment="durable_memory",
        items=[skills.as_item(skill.name, skill.body or skill.description, desk.now()) for skill in chosen],
        skills=[skill.name for skill in chosen],
    )
