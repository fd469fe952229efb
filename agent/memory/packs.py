"""The pack for a piece of background work: a task, and only the items that it is about."""

from collections.abc import Iterable

from dawnpost.agent.context.part import admit
from dawnpost.core.assistant.evidence import EvidenceItem
from dawnpost.core.assistant.pack import ContextPack, ExecutionState, Route, cut_to, tokens_in
from dawnpost.core.assistant.sessions import SessionEvent
from dawnpost.core.memory.records import Memory
from dawnpost.desk.desk import Desk

_EVENT_TOKENS = 2000
_ROUTE = Route(
    task_domain="memory",
    risk_level="low",
    target_surface="memory",
    source_of_truth=(),
    freshness_requirement="any",
    side_effect_permission="none",
)


def pack_for(desk: Desk, task: str, items: Iterable[EvidenceItem]) -> ContextPack:
    """A pack for a memory task, with the items numbered `e1`, `e2`… in the order given."""
    intent = desk.texts.plain(f"recall.task.{task}")
    admitted = tuple(admit(desk, item, number) for number, item in enumerate(items, 1))
    return ContextPack(
        intent=intent,
        assumptions=(),
        source_of_truth_paths=(),
        relevant_skills=(),
        current_state_summary="",
        evidence_items=admitted,
        no_touch_areas=(),
        verification_plan=(),
        route=_ROUTE,
        state=ExecutionState(user_intent=intent, evidence_context=tuple(item.id for item in admitted)),
        built_at=desk.now(),
    )


def fitting(lines: Iterable[str], room: int) -> list[str]:
    """The lines that fit in `room` tokens, taken in order. The first is always kept."""
    kept: list[str] = []
    for line in lines:
        if tokens_in(line) <= room or not kept:
            kept.append(line)
            room -= tokens_in(line)
    return kept


def of_event(event: SessionEvent, tokens: int = _EVENT_TOKENS) -> EvidenceItem:
    """A conversation event as evidence. What was said once is a claim, whoever said it."""
    return EvidenceItem(
        text=cut_to(event.text, tokens),
        origin=event.name or event.role,
        captured_at=event.at,
        source="session",
        freshness="unknown",
        trust="external_claim" if event.outside else "model_summary" if event.role == "assistant" else "local_state",
        use_as="background",
        authors=(event.author,) if event.author else (),
    )


def of_memory(desk: Desk, memory: Memory) -> EvidenceItem:
    """A memory as evidence. Its origin holds its id, by which its use is noted afterwards."""
    return EvidenceItem(
        text=memory.text,
        origin=desk.texts.plain("recall.origin.memory", memory=memory),
        captured_at=memory.confirmed_at,
        source="memory",
        freshness="unknown",
        trust="model_summary" if memory.form == "summary" else "local_state",
        use_as="background",
        authors=(memory.author,) if memory.author else (),
    )


def of_note(desk: Desk, name: str, text: str, *, by_model: bool = False, outside: bool = False) -> EvidenceItem:
    """Several lines of the desk's own as one item, which costs one frame."""
    return EvidenceItem(
        text=text,
        origin=desk.texts.plain(f"recall.origin.{name}"),
        captured_at=None,
        source="session" if by_model else "memory",
        freshness="unknown",
        trust="model_summary" if by_model else "local_state",
        use_as="background",
        quotes_outside=outside,
    )
