"""Finds a bounded number of candidates in the index, however large it is, and has them ranked."""

import re
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import date, datetime
from math import log
from typing import NamedTuple, Protocol

from dawnpost.core import codec
from dawnpost.core.search.periods import period
from dawnpost.core.search.rank import IN_PERIOD, SPEAKER, Question, Turn, rank
from dawnpost.core.search.words import named_author, query_terms, words
from dawnpost.core.time import day_start
from dawnpost.state.search import postings
from dawnpost.state.search.items import month_term
from dawnpost.state.sql import Sql, among

_AUTHORS = """WITH RECURSIVE names (place, name) AS (
        SELECT value, '' FROM json_each(?)
        UNION ALL
        SELECT place, (SELECT min(author) FROM search_items WHERE shelf = place AND author > name)
        FROM names WHERE name IS NOT NULL LIMIT 500)
    SELECT DISTINCT name FROM names WHERE name > ''"""
_ON_SHELF = "shelf IN (SELECT value FROM json_each(?1))"
_BEST = f"""SELECT key FROM (SELECT key AS hit, value / 100.0 AS score FROM json_each(?2))
    CROSS JOIN search_items ON key = CAST(hit AS INTEGER) WHERE +{_ON_SHELF}
    ORDER BY score + {SPEAKER} * (author IS ?3) + {2 * IN_PERIOD} * (at BETWEEN ?4 AND ?5) DESC, key DESC LIMIT ?6"""
_DATED = f"SELECT key FROM search_items WHERE {_ON_SHELF} AND at BETWEEN ?2 AND ?3 LIMIT 30"
_AROUND = f"""SELECT search_items.key, item, author, at, cues, terms FROM json_each(?2) AS wanted
    CROSS JOIN search_items ON search_items.key = wanted.value WHERE +{_ON_SHELF}"""
_ASKS_WHEN = re.compile(r"^\W*when\b|\bhow long\b|언제", re.IGNORECASE)
_QUERY_CHARACTERS = 500
_TERMS = 16
_POSTINGS = 3000
_SHORTLIST = 600
_SEEDS = 40


class Meaning(Protocol):
    """How near each item is to a query."""

    best: list[int]
    identical: float

    def of(self, keys: Iterable[int]) -> dict[int, float]: ...


Compare = Callable[[str, int], Awaitable[Meaning]]
"""Starts on a query at once, in a thread, and is to find so many of the nearest items."""


class Hit(NamedTuple):
    item: int


@dataclass(frozen=True)
class Finder:
    """Searches these shelves alone, so that other people's items change neither the results nor their order."""

    sql: Sql
    shelves: list[str]

    async def search(self, query: str, limit: int, now: datetime, compare: Compare | None = None) -> list[Hit]:
        """The best hits for a query. `now` is in the reader's zone, whose days a named date means."""
        query = query[:_QUERY_CHARACTERS]
        asked = words(query)
        authors = [name for (name,) in await self.sql.rows(_AUTHORS, among(self.shelves))]
        author, naming = named_author(asked, authors)
        topic = [word for word in asked if word not in naming] or asked
        counts, stocked = await self._counts(["", *query_terms(topic)[: 2 * _TERMS]])
        total = counts.pop("", 0)
        if not (asked and total):
            return []
        days = period(query, now.date())
        assert now.tzinfo
        question = Question(
            {term: log((total + 1) / (counts[term] + 0.5)) for term in sorted(counts, key=counts.__getitem__)[:_TERMS]},
            author,
            days and (int(day_start(days[0], now.tzinfo).timestamp()), int(day_start(days[1], now.tzinfo).timestamp())),
            bool(_ASKS_WHEN.search(query)),
            len(query.split()) <= 2 and not days,
        )
        comparing = compare(_without(naming, query), _SEEDS) if compare else None
        seeds = await Finder(self.sql, stocked)._seeds(question, counts, days, max(_SEEDS, limit))
        meaning = await comparing if comparing else None
        turns = await self._around(seeds + (meaning.best if meaning else []))
        return [Hit(turns[key].item) for key in rank(question, turns, meaning.of(turns) if meaning else {})[:limit]]

    async def _counts(self, terms: list[str]) -> tuple[dict[str, int], list[str]]:
        """How many items hold each term that occurs, in the order given; and the shelves that are not empty."""
        posted = {f"{shelf}§{term}": term for term in terms for shelf in self.shelves}
        query = "SELECT term, items FROM search_counts WHERE term IN (SELECT value FROM json_each(?))"
        counts = dict.fromkeys(terms, 0)
        rows = {row["term"]: row["items"] for row in await self.sql.rows(query, among(posted))}
        for term, items in rows.items():
            counts[posted[term]] += items
        stocked = [shelf for shelf in self.shelves if f"{shelf}§" in rows]
        return {term: count for term, count in counts.items() if count}, stocked

    async def _hits(
        self, weights: Mapping[str, float], counts: Mapping[str, int], days: tuple[date, date] | None
    ) -> dict[int, float]:
        """Rough scores from a fixed number of postings: a common term gives only its newest."""
        shares: dict[str, int] = {}
        for term in weights:
            shares[term] = min(counts[term], (_POSTINGS - sum(shares.values())) // (len(weights) - len(shares)))
        common = [term for term in weights if shares[term] < counts[term]]
        # Older items still count if they hold common terms together, or one in the month named.
        groups = [common[:size] for size in (2, 4) if len(common) > size // 2]
        if days and common:
            groups.append([common[0], month_term(days[0])])
        found = await self._newest(
            [([term], share) for term, share in shares.items()] + [(each, 300) for each in groups]
        )
        scores: dict[int, float] = {}
        for weight, keys in zip(weights.values(), found, strict=False):
            for key in keys:
                scores[key] = scores.get(key, 0) + weight
        for group, keys in zip(groups, found[len(weights) :], strict=True):
            weight = sum(weights.get(term, 0) for term in group)
            for key in keys:
                scores[key] = max(scores.get(key, 0), weight)
        return scores

    async def _newest(self, wanted: list[tuple[list[str], int]]) -> list[list[int]]:
        """For each list of terms, so many of the items that hold them all."""
        either = [" OR ".join(postings.all_of(shelf, terms) for shelf in self.shelves) for terms, _ in wanted]
        return await postings.newest(self.sql, [(each, limit) for each, (_, limit) in zip(either, wanted, strict=True)])

    async def _seeds(
        self, question: Question, counts: Mapping[str, int], days: tuple[date, date] | None, limit: int
    ) -> list[int]:
        scores = await self._hits(question.weights, counts, days)
        start, end = (question.period[0], question.period[1] + 3 * 86_400) if question.period else (0, -1)
        shortlist = sorted(scores, key=scores.__getitem__, reverse=True)[: max(_SHORTLIST, limit)]
        rounded = codec.encode({key: round(100 * scores[key]) for key in shortlist}).decode()
        rows = await self.sql.rows(_BEST, among(self.shelves), rounded, question.author, start, end, limit)
        if question.period:
            rows += await self.sql.rows(_DATED, among(self.shelves), start, end)
        return [key for (key,) in rows]

    async def _around(self, seeds: list[int]) -> dict[int, Turn]:
        keys = sorted({key + offset for key in seeds for offset in range(-2, 3)})
        return {key: Turn(*rest) for key, *rest in await self.sql.rows(_AROUND, among(self.shelves), among(keys))}


def _without(names: list[str], query: str) -> str:
    for name in names:
        query = re.sub(rf"\b{re.escape(name)}\b(?:['’]s)? ?", "", query, flags=re.IGNORECASE) or query
    return query
