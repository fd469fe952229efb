"""Finds the words that name a kind of thing, a state or a form of question. `[cues]` in `terms.toml` lists them."""

import re
from functools import cache
from typing import Literal, NamedTuple, get_args

from dawnpost.agent.context import words

Subject = Literal[
    "candidates", "tickets", "workload", "decisions", "summary", "github", "jobs", "briefing", "systems", "sources",
    "spend", "help", "people", "memory", "files", "agenda", "deadlines", "free", "plan", "alerts", "on_call", "runners",
    "merged", "posted",
]  # fmt: skip
State = Literal["closed", "opened", "overdue", "unassigned", "blocked", "started", "urgent", "failed"]
Hint = Literal["finish", "label", "when", "before", "mine", "together", "back", "past", "small_talk", "filler"]
Cue = Subject | State | Hint

SUBJECTS: frozenset[Cue] = frozenset(get_args(Subject))
STATES: frozenset[Cue] = frozenset(get_args(State))

_IN_TITLES: frozenset[Cue] = SUBJECTS - {"tickets", "workload", "decisions", "free", "plan", "help", "posted"}
"""Their words are searched for too: "exam" is a kind of event, and a word of a title."""
_PARTICLE = "(?:[은는이가을를의에도만들로랑과와요야]|에서|으로|이랑|한테|에게|예요|인가|였[가-힣]*){0,2}"

_CONTRACTED = {20: (6,), 11: (10,), 13: (14,), 8: (9,), 18: (0, 4)}
"""What a stem's last vowel becomes before 어, by their places in Unicode: ㅣ to ㅕ, ㅚ to ㅙ, and so on."""
_FINALS = (0, 4, 8, 16, 17, 20)
"""None, ㄴ, ㄹ, ㅁ, ㅂ and ㅆ."""
_LONG_WORD = re.compile("[a-z]{5,}")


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
    rest = _LONG_WORD.sub(lambda word: _slips().get(word[0], word[0]), folded)
    tight, searched = rest.replace(" ", ""), folded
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
    for cue in (*get_args(Subject), *get_args(State), *get_args(Hint)):
        for text in words.listed(f"cues.{cue}"):
            cues.setdefault(text, set()).add(cue)
    terms = (_Term(re.sub("[* ]|.~", "", text), text, frozenset(own)) for text, own in cues.items())
    return sorted(terms, key=lambda term: -len(re.sub("[*~ ]", "", term.text)))


@cache
def _slips() -> dict[str, str]:
    """The long words for subjects and states, by each spelling with two letters swapped or one dropped."""
    meant = [term.text for term in _terms() if term.cues & (SUBJECTS | STATES) and re.fullmatch("[a-z]{6,}", term.text)]
    return {
        slip + plural: word
        for word in meant
        for at in range(1, len(word) - 1)
        for slip in (word[:at] + word[at + 1 :], word[:at] + word[at + 1] + word[at] + word[at + 2 :])
        for plural in ("", "s")
        if slip not in meant
    }


def _conjugated(syllable: str) -> str:
    """The syllables that the end of a verb's stem may become, as 지 does in 터진, 터짐 and 터졌어."""
    onset, vowel = divmod((ord(syllable) - ord("가")) // 28, 21)
    vowels = (vowel, *_CONTRACTED.get(vowel, ()))
    return "".join(chr(ord("가") + (onset * 21 + each) * 28 + final) for each in vowels for final in _FINALS)


@cache
def _pattern(term: str) -> re.Pattern[str]:
    letter = "[a-z0-9']" if term.isascii() else "[가-힣]"
    ending = _PARTICLE if not term.isascii() else "(?:e?s|'s)?" if len(term) > 2 or term == "pr" else ""
    body = re.escape(term.strip("*~")).replace(r"\ ", " ?")
    body = f"{body[:-1]}[{_conjugated(body[-1])}]" if term[-1] == "~" else body
    before, after = (f"{letter}*" if term[at] in "*~" else "" for at in (0, -1))
    return re.compile(f"(?<!{letter}){before}{body}{after or ending}(?!{letter})")
