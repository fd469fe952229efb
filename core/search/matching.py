"""Scores a titled text against a query, and says whether it is really what the query names."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import log, sqrt
from typing import NamedTuple

from msgspec import Struct

from dawnpost.core.search.asking import Spelling, Word
from dawnpost.core.search.words import STOP, index_terms, words

TITLED = "†"
"""Stands before the second copy of each term of a title."""
NEAR, VERY_NEAR = 1.5, 3.0
"""In standard deviations: a text this near in meaning matches, though it shares no word; and is no stray."""
IN_BODY = 0.6
_HELD = 0.5
"""The least quality at which a text counts as holding a word."""
_LIGHT, _ABSENT = 0.2, 0.6
_JOINED = re.compile(r"\b[a-z]+-[a-z]+\b", re.IGNORECASE)
_NUMBERED = re.compile(r"\b([a-z]{2,})(\d+)\b", re.IGNORECASE | re.ASCII)


class Terms(NamedTuple):
    """What is searched of a text. `every` includes the title's."""

    title: frozenset[str]
    every: frozenset[str]

    @classmethod
    def of(cls, title: str, body: str = "") -> "Terms":
        """The terms of a text. A title's "Stand-up" is also "standup", and its "HW4" also "HW 4"."""
        others = [each.replace("-", "") for each in _JOINED.findall(title)]
        others += (" ".join(each) for each in _NUMBERED.findall(title))
        own = frozenset(index_terms(" ".join(word for word in words(title) + others if word not in STOP)))
        return cls(own, own.union(index_terms(f"{title}\n{body}")))

    @classmethod
    def from_stored(cls, stored: str) -> "Terms":
        """A text that was stored with no title, such as a memory, is all title."""
        every = frozenset(stored.split())
        return cls(frozenset(term[1:] for term in every if term[0] == TITLED) if TITLED in stored else every, every)

    def to_store(self) -> list[str]:
        return [*sorted(self.every), *(TITLED + term for term in sorted(self.title))]


class Match(Struct, frozen=True):
    score: float
    share: float
    """How much of the query the text holds, from 0 to 1. Rare words weigh more."""
    named: float
    """How much of its title the query says, from 0 to 1."""
    words: frozenset[str]
    """The query's words that it holds."""
    in_title: frozenset[str]
    nearness: float
    strong: bool
    """It is what the query names, and does not just share a stray word with it."""


class Wanted(NamedTuple):
    word: Word
    spellings: Sequence[Spelling]
    texts: int
    """About how many texts hold it."""

    @classmethod
    def of(cls, word: Word, spellings: Sequence[Spelling], counts: Mapping[str, int]) -> "Wanted":
        sure = [each for each in spellings if each.quality >= spellings[0].quality - 0.15]
        return cls(word, spellings, max((min(counts[term] for term in each.terms) for each in sure), default=0))


@dataclass(frozen=True)
class Query:
    wanted: Sequence[Wanted]
    total: int
    """How many texts are searched."""

    @cached_property
    def weights(self) -> list[float]:
        """Each word's part of the query. One that nothing holds counts too: the query is then about something else."""
        rarity = [1 + log((self.total + 1) / each.texts) if each.texts else 0 for each in self.wanted]
        usual = sum(rarity) / (sum(map(bool, rarity)) or 1) or 1
        weights = [
            (weight or _ABSENT * usual) * (_LIGHT if each.word.light else 0.6 if len(each.word.root) == 1 else 1)
            for weight, each in zip(rarity, self.wanted, strict=True)
        ]
        return [weight / sum(weights) for weight in weights]

    def match(self, terms: Terms, nearness: float = 0, *, settled: bool = False) -> Match | None:
        """Scores a text, or gives None if it has nothing of the query. A `settled` one ranks lower."""
        share = score = telling = 0.0
        held, in_title, said = set[str](), set[str](), set[str]()
        for (word, spellings, texts), weight in zip(self.wanted, self.weights, strict=True):
            if not (anywhere := _first(spellings, terms.every)):
                continue
            titled = _first(spellings, terms.title)
            share += weight * anywhere.quality
            score += weight * max(IN_BODY * anywhere.quality, titled.quality if titled else 0)
            if anywhere.quality >= _HELD:
                held.add(word.typed)
            if titled and titled.quality >= _HELD:
                in_title.add(word.typed)
                said |= titled.terms
                if not word.light and len(word.root) > 1 and not word.root.isdigit():
                    telling = max(telling, titled.quality * (1 if texts <= max(8, self.total / 20) else 0.7))
        # Of many texts, some are near by chance.
        nearness -= max(0, sqrt(2 * log(self.total + 1)) - VERY_NEAR) if nearness else 0
        if not held and nearness < NEAR:
            return None
        named = min(1, _size(said) / (_size(terms.title) or 1))
        meant = any(each.word.typed in held and not each.word.light for each in self.wanted)
        one_of_many = len(held) == 1 and sum(not each.word.light for each in self.wanted) > 3
        strong = (
            nearness >= VERY_NEAR
            or (meant and share >= 0.65)
            or (telling >= 0.7 and share + named / 2 >= 0.4 and not one_of_many)
            or (bool(telling) and share + named >= 0.9)
            or min(share, named) > 0.9
        )
        score += 0.25 * named * share + 0.15 * min(max(nearness - 1, 0), 4)
        score *= 0.85 if settled else 1
        return Match(score, share, named, frozenset(held), frozenset(in_title), nearness, strong)


def _first(spellings: Iterable[Spelling], terms: frozenset[str]) -> Spelling | None:
    for each in spellings:
        if each.terms <= terms:
            return each
    return None


def _size(title: Collection[str]) -> int:
    """How many terms a title has, without the first syllables that are held beside the pairs."""
    return sum(len(term) > 1 or term.isascii() for term in title)


def stands_out(match: Match, among: Sequence[Match]) -> bool:
    """Whether a match is strong, and no better one holds all its words and more."""
    better = [each for each in among if each.strong and each.score > match.score]
    if not match.strong or (match.named < 0.75 and any(match.score < 0.4 * each.score for each in better)):
        return False
    if not match.words:
        return all(each.nearness - match.nearness < 1 for each in better)
    explained = any(match.words < each.words and each.share > match.share + 0.15 for each in better)
    return match.named >= 0.75 or not explained
