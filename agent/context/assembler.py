"""The ContextAssembler: lays out state for a question, by priority and within a budget, and does not judge it.

To put a new kind of state into packs, add a module to `parts/` with

    async def gather(desk: Desk, asked: Resolved) -> list[Part]

It gives nothing unless the question names its kind or one of its things. It reads only stored rows that `asked.viewer`
may see, in a millisecond or two, and leaves its items' ids empty.
"""

from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from dawnpost.agent.context import rules, skills, wording
from dawnpost.agent.context.part import Part, Priority, admit
from dawnpost.agent.context.parts import (
    alerts,
    candidates,
    conversation,
    day,
    github,
    jobs,
    ledger,
    memories,
    runs,
    standups,
    systems,
    tickets,
    unmatched,
)
from dawnpost.agent.context.parts import desk as desk_parts
from dawnpost.agent.context.question import Question
from dawnpost.agent.context.resolving import Resolved, resolve
from dawnpost.agent.context.skills import Skill
from dawnpost.core.assistant.evidence import EvidenceItem
from dawnpost.core.assistant.pack import (
    Compartment,
    ContextPack,
    Exchange,
    ExecutionState,
    LeftOut,
    cut_to,
    tokens_in,
)
from dawnpost.core.credentials import redact_secrets
from dawnpost.core.secrets import redact
from dawnpost.desk.desk import Desk

_LEAST_WORTH_KEEPING = 100
"""Tokens of a text that has to be cut."""


_PARTS: tuple[Callable[[Desk, Resolved], Awaitable[list[Part]]], ...] = (
    conversation.gather_compacted,
    conversation.gather,
    desk_parts.gather_people,
    jobs.gather_dashboard,
    day.gather_free,
    day.gather,
    tickets.gather,
    ledger.gather,
    runs.gather,
    standups.gather,
    standups.gather_away,
    alerts.gather,
    alerts.gather_on_call,
    systems.gather,
    github.gather,
    jobs.gather,
    candidates.gather,
    desk_parts.gather,
    memories.gather,
    memories.gather_skills,
    ledger.gather_workflows,
    unmatched.gather,
)
"""Parts of equal priority keep this order."""
_FOR_CREATING = (
    conversation.gather_compacted,
    conversation.gather,
    desk_parts.gather_people,
    tickets.gather,
    memories.gather,
    memories.gather_skills,
)
"""All that a request for something new gets. Outside text would turn it from a change into a proposal."""


class Gathered(Struct, frozen=True):
    """A resolved question and all that was gathered for it, before any budget."""

    asked: Resolved
    parts: list[Part]
    skills: Sequence[Skill]


async def build_pack(desk: Desk, question: Question) -> ContextPack:
    return pack_of(desk, await gather(desk, question))


async def gather(desk: Desk, question: Question) -> Gathered:
    known = skills.installed(desk.settings)
    asked = await resolve(desk, question, known)
    parts = [part for each in (_FOR_CREATING if asked.named.creating else _PARTS) for part in await each(desk, asked)]
    return Gathered(asked, sorted(parts, key=lambda part: part.priority), known)


def pack_of(desk: Desk, gathered: Gathered) -> ContextPack:
    settings, question, route = desk.settings.assistant, gathered.asked.question, gathered.asked.route
    parts, known = gathered.parts, gathered.skills
    kept, left_out = _fill(desk, parts, settings.pack_tokens)
    history = _last_that_fit(question.history, settings.history_tokens)
    if dropped := len(question.history) - len(history):
        left_out.append(LeftOut(desk.texts.plain("context.origin.history"), dropped, "budget"))

    def clean(text: str) -> str:
        return redact(text, desk.settings.secrets)

    def lines(groups: Iterable[Sequence[str]]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(clean(line) for group in groups for line in group))

    intent = redact_secrets(clean(question.text))
    compartments = {name: tuple(item.id for own, item in kept if own == name) for name, _ in kept}
    return ContextPack(
        intent=intent,
        assumptions=lines(part.assumptions for part in parts),
        source_of_truth_paths=route.source_of_truth,
        relevant_skills=lines(part.skills for part in parts),
        current_state_summary="\n".join(lines(part.summary for part in parts)),
        evidence_items=tuple(item for _, item in kept),
        no_touch_areas=lines([settings.no_touch, *(part.no_touch for part in parts)]),
        verification_plan=lines(part.verification for part in parts),
        left_out=tuple(replace(each, origin=clean(each.origin)) for each in left_out),
        route=route,
        state=ExecutionState(user_intent=intent, **{str(name): ids for name, ids in compartments.items()}),
        built_at=desk.now(),
        history=tuple(replace(each, question=clean(each.question), answer=clean(each.answer)) for each in history),
        rules=clean(rules.load(desk.settings)),
        skills=skills.listing([replace(skill, description=clean(skill.description)) for skill in known]),
    )


def _fill(desk: Desk, parts: list[Part], room: int) -> tuple[list[tuple[Compartment, EvidenceItem]], list[LeftOut]]:
    """Choose the items that fit in `room` tokens, and count those left out.

    Parts of one priority take turns, so that a long list cannot crowd out its neighbours.
    """
    offers = [(part, rank, item) for part in parts for rank, item in enumerate(part.items)]
    pointed_at = sum(part.priority == Priority.POINTED_AT for part, _, _ in offers)
    chosen: dict[int, EvidenceItem] = {}
    seen: set[tuple[str, str]] = set()
    left_out = [each for part in parts for each in part.left_out]
    dropped: Counter[str] = Counter()
    for index in sorted(range(len(offers)), key=lambda index: (offers[index][0].priority, offers[index][1])):
        part, _, item = offers[index]
        if (item.origin, item.text) in seen:
            continue
        seen.add((item.origin, item.text))
        item = admit(desk, item, 0)
        if part.priority == Priority.POINTED_AT:
            # One share stays for the desk's own facts.
            share = max(room * 2 // (2 * pointed_at + 1), _LEAST_WORTH_KEEPING)
            pointed_at -= 1
            if tokens_in(item.text) > share:
                item = replace(item, text=f"{cut_to(item.text, share)}\n{desk.texts.plain('context.cut')}")
                left_out.append(LeftOut(item.origin, 1, "cut"))
        if (cost := wording.cost_of(item)) <= room:
            room -= cost
            chosen[index] = item
        else:
            dropped[item.origin] += 1
    kept = [
        (offers[index][0].compartment, replace(chosen[index], id=f"e{number}"))
        for number, index in enumerate(sorted(chosen), 1)
    ]
    return kept, left_out + [LeftOut(origin, count, "budget") for origin, count in dropped.items()]


def _last_that_fit(history: Sequence[Exchange], room: int) -> list[Exchange]:
    """The latest turns that fit in `room` tokens.

    The latest turn is cut rather than lost, since the question usually follows from it.
    """
    kept: list[Exchange] = []
    for each in reversed(history):
        cost = tokens_in(each.question) + tokens_in(each.answer)
        if cost > room:
            half = room // 2
            shortened = replace(each, question=cut_to(each.question, half), answer=cut_to(each.answer, half))
            return kept or [shortened]
        room -= cost
        kept.insert(0, each)
    return kept
