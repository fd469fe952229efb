"""Ranks candidates by their source's priority, their date, and how like they are to those that were marked."""

from collections import Counter
from collections.abc import Sequence
from math import hypot, log, log2

from dawnpost.core.candidates import Candidate
from dawnpost.core.search.words import root_of, telling_terms, words

_SUMMARY_WEIGHT = 0.5
_SOURCE_WEIGHT = 0.1
_AGE_COST = 0.02
"""For each doubling of a candidate's age in days."""
_TURN_COST = 0.05
"""For each better candidate of the same source, so that a busy feed cannot fill the top."""
_ALIKE = 0.12
"""The least cosine at which a marked candidate is given as the reason."""


def _terms(text: str) -> set[str]:
    roots = [word if word.isascii() or len(word) < 3 else root_of(word) for word in words(text)]
    return {term for term in telling_terms(roots) if not term.isascii() or (len(term) > 1 and not term.isdigit())}


class Taste:
    """What marks teach. A word counts by how rare it is, and by how its marked candidates were marked.

    `others` are unmarked candidates, which show what words are common.
    """

    def __init__(self, marked: Sequence[Candidate] = (), others: Sequence[Candidate] = ()) -> None:
        self._known: dict[int, dict[str, float]] = {}
        self._liked = [each for each in marked if each.status != "dismissed"]
        dismissed = [each for each in marked if each.status == "dismissed"]
        self._usual = min(max(len(self._liked) / (len(marked) or 1), 0.2), 0.5)
        self._total = len(marked) + len(others)
        self._spread = self._count([*marked, *others])
        self._for, self._against = self._count(self._liked), self._count(dismissed)
        self._sources = [Counter(each.source for each in side) for side in (self._liked, dismissed)]

    def _count(self, candidates: Sequence[Candidate]) -> Counter[str]:
        for each in candidates:
            self._known[each.id] = self._weights(each)
        return Counter(term for each in candidates for term in self._known[each.id])

    def _weights(self, candidate: Candidate) -> dict[str, float]:
        return self._known.get(candidate.id) or (
            dict.fromkeys(_terms(candidate.summary[:300]), _SUMMARY_WEIGHT) | dict.fromkeys(_terms(candidate.title), 1)
        )

    def _vector(self, candidate: Candidate) -> dict[str, float]:
        """Its terms by rarity, scaled to a length of 1."""
        weights = {
            term: weight * log((self._total + 2) / (self._spread[term] or 1))
            for term, weight in sorted(self._weights(candidate).items())
        }
        length = hypot(*weights.values())
        return {term: weight / length for term, weight in weights.items()}

    def _lean(self, liked: int, dismissed: int, doubt: int) -> float:
        """How much more often than usual it was liked. `doubt` keeps that near 0 while there are few marks."""
        return 2 * (liked - self._usual * (liked + dismissed)) / (liked + dismissed + doubt)

    def _of_term(self, term: str) -> float:
        return self._lean(self._for[term], self._against[term], 1)

    def liking(self, candidate: Candidate) -> float:
        """Above 0 for a candidate like those that were watched or applied, and below 0 for one like the dismissed."""
        if not any(self._sources):
            return 0
        liked, dismissed = (side[candidate.source] for side in self._sources)
        by_words = sum(weight * self._of_term(term) for term, weight in self._vector(candidate).items())
        return by_words + _SOURCE_WEIGHT * self._lean(liked, dismissed, 3)

    def reason(self, candidate: Candidate) -> Candidate | None:
        """The watched or applied candidate that this one is most like, if that raised it."""
        if not self._liked or self.liking(candidate) <= 0:
            return None
        own = {term: weight for term, weight in self._vector(candidate).items() if self._of_term(term) > 0}
        shared = {
            each: sum(weight * own.get(term, 0) for term, weight in self._vector(each).items())
            for each in self._liked
            if own.keys() & self._known[each.id].keys()
        }
        return max((each for each in shared if shared[each] >= _ALIKE), key=shared.__getitem__, default=None)

    def best_first(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        """Sorts by priority, and within one by liking and date. Sources that are otherwise equal take turns."""
        if not candidates:
            return []
        newest = max(each.date for each in candidates)
        by_date = sorted(candidates, key=lambda each: (newest - each.date, each.id))
        scores = {each.id: self.liking(each) - _AGE_COST * log2(1 + (newest - each.date).days) for each in by_date}
        turns: Counter[str] = Counter()
        for each in sorted(by_date, key=lambda each: -scores[each.id]):
            scores[each.id] -= _TURN_COST * turns[each.source]
            turns[each.source] += 1
        return sorted(by_date, key=lambda each: (-each.priority, -scores[each.id]))
