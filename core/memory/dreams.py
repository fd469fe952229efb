"""What Dreaming leaves behind, and the decisions that it makes with no model."""

import re
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import Literal, TypeVar

from msgspec import Struct

from dawnpost.core.memory.records import Memory
from dawnpost.core.memory.statements import clash, gist, sentences
from dawnpost.core.search.words import root_of, telling_terms, words

T = TypeVar("T")

QUESTIONS_A_WEEK = 3
WEEK = timedelta(days=7)
"""Also how long a question stays open."""
REPEATS = 3
"""How many finished tickets make a procedure, or on how many days it was asked for."""
_WEIGHTLESS = ("i", "am", "m", "is", "s", "are", "my", "very", "that", "나", "저", "내", "제")
_JOINING = ("in", "at", "of", *map(root_of, ("where", "what", "which", "who")))
_TELLING_END = r"(?:ed|ing|에서|로|부터|까지|에게|한테|보다|만)$"
"""A tense or a direction: "I worked at Acme" is not "I work at Acme", nor is 서울에서 the same as 서울로."""


class Tally(Struct, frozen=True, omit_defaults=True):
    """One night's work for one audience. It names memories by id, so that forgetting one leaves nothing of it here."""

    sessions: int = 0
    closed: tuple[int, ...] = ()
    workflows: tuple[int, ...] = ()
    merged: tuple[int, ...] = ()
    """Those that took in a duplicate."""
    proposed: int = 0
    questions: int = 0


class Dream(Struct, frozen=True):
    at: datetime
    tally: Tally
    audience: int


class DreamQuestion(Struct, frozen=True, kw_only=True):
    id: int = 0
    kind: Literal["stale", "skill"]
    subject: str
    """What must not be asked about again soon: a memory's id, or the title of a procedure."""
    memory: int | None = None
    draft: str = ""
    """A whole SKILL.md."""
    asked_at: datetime
    expires_at: datetime
    audience: int


class Workflow(Struct, frozen=True, kw_only=True):
    """How a ticket was brought to a close that its checks proved."""

    ticket: int
    title: str
    steps: tuple[str, ...]
    checks: tuple[str, ...]
    verified_at: datetime
    audience: int


class Walkthrough(Struct, frozen=True):
    """A request in a shared conversation, and the assistant's answer."""

    asked: str
    answer: str
    at: datetime

    @property
    def title(self) -> str:
        """The request's longest sentence, word for word, so that forgetting finds it."""
        return max(sentences(self.asked), key=len)[:200]

    @property
    def steps(self) -> list[str]:
        return re.findall(r"(?m)^ {0,3}\d\d?[.)] +(.+)", self.answer)


def duplicates(memories: Sequence[Memory]) -> list[list[Memory]]:
    """Groups, in the order given, that differ only in words such as "am", and in endings that change no meaning."""
    groups: dict[tuple[str, ...], list[Memory]] = {}
    for memory in memories:
        groups.setdefault(_roots(memory), []).append(memory)
    return [group for roots, group in groups.items() if roots and len(group) > 1]


def could_be_one(one: Memory, other: Memory) -> bool:
    """Whether to believe a model that calls them duplicates: neither may have a word that says more."""
    return (
        set(_roots(one)) ^ set(_roots(other)) <= set(_JOINING)
        and not clash(one.claims, other.claims)
        and re.findall(r"\d+", one.text) == re.findall(r"\d+", other.text)
    )


def _roots(memory: Memory) -> tuple[str, ...]:
    said = gist(memory.text).split()
    roots = (word if re.search(_TELLING_END, word) else root_of(word) for word in said)
    return tuple(root for root in roots if root not in _WEIGHTLESS)


def last_needed(memory: Memory) -> datetime:
    return max(memory.confirmed_at, memory.used_at or memory.confirmed_at)


def title_terms(title: str) -> frozenset[str]:
    """A title's terms without numbers, so that "Publish post 3" matches "Publish post 4"."""
    return frozenset(telling_terms(words(re.sub(r"v?\d+[가-힣]*", " ", title))))


def likeness(one: frozenset[str], other: frozenset[str]) -> float:
    return len(one & other) / (len(one | other) or 1)


def procedures(done: Sequence[T], title_of: Callable[[T], str]) -> list[list[T]]:
    """Groups, in the order given, that are one piece of work done again and again."""
    groups: dict[frozenset[str], list[T]] = {}
    for work in done:
        terms = title_terms(title_of(work))
        groups.setdefault(next((each for each in groups if likeness(each, terms) >= 0.6), terms), []).append(work)
    return [group for terms, group in groups.items() if terms and len(group) >= REPEATS]
