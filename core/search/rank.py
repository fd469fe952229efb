"""Scores candidate turns by their words, their neighbours, their speaker and their date."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from math import sqrt
from typing import NamedTuple

TURNS = 1 << 24
"""A key is `session number * TURNS + turn`, so a turn's neighbours are `key ± 1`."""
# What a term counts for when it is only in the turn at this offset.
NEARBY = ((-1, 0.8), (-2, 0.6), (1, 0.5), (2, 0.4))
SPEAKER = 2.3
IN_PERIOD = 3.5
_TELLS_TIME = 2.2
_OPENING = 0.6
_ENDS_ASKING = -0.75
_DAY = 86_400
_LOOKED_UP = 3
_ASKS, _ENDS_WITH_QUESTION, _HAS_TIME, _OF_ONESELF, _SPECIFIC = 1, 2, 4, 8, 16
_TELLING = ((_OF_ONESELF, 0.5), (_HAS_TIME, 0.3), (_SPECIFIC, 0.5))
"""Small talk is near in meaning to its topic too; these mark the turn that tells something."""
_TIME = re.compile(
    r"\b(?:yesterday|tonight|tomorrow|ago|last|next|recently|weekend|week|month|year|\w+day)s?\b"
    r"|어제|오늘|내일|모레|지난|다음|작년|내년|주말|요일|\d[월일시]",
    re.IGNORECASE,
)


class Mix(NamedTuple):
    """The weights of a turn's match, of the question before it, and of its session's best."""

    own: float
    question: float
    session: float


_WORDS_ALONE = Mix(1.5, 0.55, 0.85)
_WORDS = Mix(1.05, 0.17, 0.6)
_MEANING = Mix(0.38, 0.32, 0.53)


class Turn(NamedTuple):
    item: int
    author: str
    at: int
    cues: int
    terms: str


def cues_of(text: str) -> int:
    """What ranking needs to know of a text besides its terms, so that the index need not hold the text."""
    cues = {
        _ASKS: "?" in text,
        _ENDS_WITH_QUESTION: text.endswith("?"),
        _HAS_TIME: _TIME.search(text),
        _OF_ONESELF: re.search(r"\b(?:I|[Mm]y|[Ww]e|나는|저는|내가|제가|우리)\b", text),
        _SPECIFIC: re.search(r'[a-z] [A-Z][a-z]|[\d"]', text),
    }
    return sum(cue for cue, found in cues.items() if found)


@dataclass(frozen=True)
class Question:
    weights: Mapping[str, float]
    author: str | None
    period: tuple[int, int] | None
    asks_when: bool
    is_lookup: bool
    """A word or two: the turn that holds them is wanted, not the answer to it."""


def rank(question: Question, turns: Mapping[int, Turn], meaning: Mapping[int, float]) -> list[int]:
    """Keys, best first, and the newer of two equals; `meaning` is empty with no model."""
    own, covered = _matches(question.weights, turns)
    # Half-way normalisation: a strong match outweighs the priors more than a weak one does.
    scale = sqrt(max(covered.values(), default=0)) or 1
    lexical = _in_context(_WORDS if meaning else _WORDS_ALONE, turns, covered, own)
    semantic = _in_context(_MEANING, turns, meaning, meaning) if meaning else {}
    for key in semantic:
        semantic[key] += _telling(turns[key].cues)
    if question.is_lookup and (most := max(own.values(), default=0)):
        lexical = {key: value + _LOOKED_UP * scale * (own[key] == most) for key, value in lexical.items()}
    scored = [
        (lexical[key] / scale + semantic.get(key, 0) + _prior(question, key, turn), turn.at, key)
        for key, turn in turns.items()
    ]
    return [key for *_, key in sorted(scored, reverse=True)]


@cache
def _telling(cues: int) -> float:
    return sum(weight for cue, weight in _TELLING if cues & cue)


def _matches(weights: Mapping[str, float], turns: Mapping[int, Turn]) -> tuple[dict[int, float], dict[int, float]]:
    """Sums the terms' weights in each turn alone, and with each term at its nearest. Sets of terms are bits."""
    bits = {term: 1 << place for place, term in enumerate(sorted(weights))}
    wanted, by_bit = set(bits), {bits[term]: weights[term] for term in bits}

    @cache
    def weight(terms: int) -> float:
        return weight(terms & (terms - 1)) + by_bit[terms & -terms] if terms else 0

    found = {key: sum(map(bits.__getitem__, wanted.intersection(turn.terms.split()))) for key, turn in turns.items()}
    own = {key: weight(terms) for key, terms in found.items()}
    covered = dict(own)
    for key, seen in found.items():
        for offset, share in NEARBY:
            if new := found.get(key + offset, 0) & ~seen:
                covered[key] += share * weight(new)
                seen |= new
    return own, covered


def _in_context(
    mix: Mix, turns: Mapping[int, Turn], match: Mapping[int, float], alone: Mapping[int, float]
) -> dict[int, float]:
    best: dict[int, float] = {}
    for key, value in match.items():
        if value > best.get(key // TURNS, 0):
            best[key // TURNS] = value
    answers = {key + 1: alone.get(key, 0) for key, turn in turns.items() if turn.cues & _ASKS}
    own, question, session = mix
    return {
        key: own * match.get(key, 0) + question * answers.get(key, 0) + session * best.get(key // TURNS, 0)
        for key in turns
    }


def _prior(question: Question, key: int, turn: Turn) -> float:
    score = SPEAKER * (turn.author == question.author)
    score += _OPENING * (key % TURNS < 2) + _ENDS_ASKING * bool(turn.cues & _ENDS_WITH_QUESTION)
    if question.asks_when and turn.cues & _HAS_TIME:
        score += _TELLS_TIME
    if question.period:
        # People tell of a thing mostly after it happened.
        start, end = question.period
        score += IN_PERIOD * (start - _DAY <= turn.at < end + 3 * _DAY)
        score += IN_PERIOD * (start - 7 * _DAY <= turn.at < end + 30 * _DAY)
    return score
