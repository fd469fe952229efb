"""Finds the words that name a kind of thing, a state or a form of question. `[cues]` in `terms.toml` lists them."""

import re
from functools import cache
from typing import Literal, NamedTuple, get_args

from dawnpost.agent.context import words

Subject = Literal[
    "candidates", "tickets", "workload", "decisions", "summary", "github", "jobs", "briefing", "systems", "sources",
    "spend", "help", "people", "memory", "files", "agenda", "deadlines", "free", "plan", "alerts", "on_call", "runners",
    "merged",
]  # fmt: skip
State = Literal["closed", "opened", "overdue", "unassigned", "blocked", "started", "urgent", "failed"]
Form = Literal["finish", "label", "when", "mine", "together", "back", "past", "small_talk", "filler"]
Cue = Subject | State | Form

SUBJECTS: frozenset[Cue] = frozenset(get_args(Subject))
STATES: frozenset[Cue] = frozenset(get_args(State))

_IN_TITLES: frozenset[Cue] = SUBJECTS - {"tickets", "workload", "decisions", "free", "plan", "help"}
"""Their words are searched for too: "exam" is a kind of event, and a word of a title."""
_PARTICLE = "(?:[은는이가을를의에도만들로랑과와요야]|에서|으로|이랑|한테|에게|예요|인가|였[가-힣]*){0,2}"


class _Term(NamedTuple):
    letters: str
    text: str
    cues: frozenset[Cue]


class Cued(NamedTuple):
    cues: frozenset[Cue]
    terms: tuple[str, ...]
    """Those that named a subject or a state."""
    searched: str
    """The text without the words that no title is known by."""
    rest: str
    """The text without any cue."""


def find(folded: str) -> Cued:
    tight, searched, rest = folded.replace(" ", ""), folded, folded
    cues: set[Cue] = set()
    terms = []
    for term in _terms():
        if term.letters in tight and (found := _pattern(term.text).search(rest)):
            cues |= term.cues
            terms += [found[0]] if term.cues & (SUBJECTS | STATES) else []
            rest = _pattern(term.text).sub(" ", rest)
            if "filler" in term.cues or not (term.cues & _IN_TITLES or term.cues == {"small_talk"}):
                searched = _pattern(term.text).sub(" ", searched)
    return Cued(frozenset(cues), tuple(terms), searched, rest)


@cache
def _terms() -> list[_Term]:
    """Every term with its cues, the longest first, so that "get done" is not also "done"."""
    cues: dict[str, set[Cue]] = {}
    for cue in (*get_args(Subject), *get_args(State), *get_args(Form)):
        for text in words.listed(f"cues.{cue}"):
            cues.setdefault(text, set()).add(cue)
    terms = (_Term(re.sub("[* ]", "", text), text, frozenset(own)) for text, own in cues.items())
    return sorted(terms, key=lambda term: -len(term.letters))


@cache
def _pattern(term: str) -> re.Pattern[str]:
    letter = "[a-z0-9']" if term.isascii() else "[가-힣]"
    ending = _PARTICLE if not term.isascii() else "(?:e?s|'s)?" if len(term) > 2 or term == "pr" else ""
    body = re.escape(term.strip("*")).replace(r"\ ", " ?")
    before, after = (f"{letter}*" if term[at] == "*" else "" for at in (0, -1))
    return re.compile(f"(?<!{letter}){before}{body}{after or ending}(?!{letter})")
