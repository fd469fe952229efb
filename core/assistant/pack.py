"""The ContextPack, which is all that a model is told, and the route and the compartments that it was built from."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from dawnpost.core.assistant.evidence import EvidenceItem

Risk = Literal["low", "medium", "high"]
FreshnessRequirement = Literal["live", "today", "any"]
Permission = Literal["none", "propose", "reversible"]
Compartment = Literal["session_context", "working_state", "durable_memory", "evidence_context", "artifact_context"]


class Route(Struct, frozen=True, kw_only=True):
    task_domain: str
    risk_level: Risk
    target_surface: str
    source_of_truth: tuple[str, ...]
    freshness_requirement: FreshnessRequirement
    side_effect_permission: Permission
    """The most that the model may do: nothing, propose, or also make a reversible change that was asked for."""
    domains: tuple[str, ...] = ()
    """Every domain that the question touches, `task_domain` first."""
    terms: tuple[str, ...] = ()
    """The words that decided."""
    tickets: tuple[int, ...] = ()
    """The tickets that it names or is asked about."""
    skills: tuple[str, ...] = ()


class ExecutionState(Struct, frozen=True, kw_only=True):
    """The six kinds of state. Each but the first holds the ids of its evidence items, and no item is in two."""

    user_intent: str
    session_context: tuple[str, ...] = ()
    working_state: tuple[str, ...] = ()
    durable_memory: tuple[str, ...] = ()
    evidence_context: tuple[str, ...] = ()
    artifact_context: tuple[str, ...] = ()


class Exchange(Struct, frozen=True, kw_only=True):
    """One whole earlier turn of the conversation."""

    question: str
    answer: str
    foreign: bool = False
    """Whether the model had read text from outside or from another user when it answered."""


class LeftOut(Struct, frozen=True):
    origin: str
    count: int
    reason: Literal["budget", "limit", "cut"]
    """No room in the pack, more rows than are ever loaded up front, or the end of a long text."""


class SkillName(Struct, frozen=True):
    name: str
    description: str


class ContextPack(Struct, frozen=True, kw_only=True):
    intent: str
    assumptions: tuple[str, ...]
    source_of_truth_paths: tuple[str, ...]
    relevant_skills: tuple[str, ...]
    current_state_summary: str
    evidence_items: tuple[EvidenceItem, ...]
    no_touch_areas: tuple[str, ...]
    verification_plan: tuple[str, ...]
    left_out: tuple[LeftOut, ...] = ()
    route: Route
    state: ExecutionState
    built_at: datetime
    history: tuple[Exchange, ...] = ()
    """The last turns that fit, oldest first."""
    rules: str = ""
    """The operator's rules file."""
    skills: tuple[SkillName, ...] = ()
    """All that can be loaded."""

    def foreign_to(self, user: int) -> bool:
        """Whether a model that reads this pack has read text from outside or from another user."""
        return any(each.foreign for each in self.history) or any(item.foreign_to(user) for item in self.evidence_items)


def tokens_in(text: str) -> int:
    """Estimates a text's tokens, on the high side: three bytes are one Korean syllable, or most of an English token."""
    return -(-len(text.encode(errors="replace")) // 3)


def cut_to(text: str, tokens: int) -> str:
    return text[: tokens * 3].encode(errors="replace")[: tokens * 3].decode(errors="ignore")
