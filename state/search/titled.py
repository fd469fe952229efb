"""Finds what a query names among the indexed tickets, candidates, facts and memories, and among other texts."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from math import inf
from typing import NamedTuple

from dawnpost.core.search import asking
from dawnpost.core.search.matching import IN_BODY, TITLED, Match, Query, Terms, Wanted
from dawnpost.state.search import postings
from dawnpost.state.search.finding import Compare
from dawnpost.state.search.items import SETTLED
from dawnpost.state.sql import Sql, among

_POSTINGS = 200
_SHORTLIST = 50
_NEAREST = 10
_GUESSED = 4
_SOUNDED = 20_000
"""A shelf of more items than this has too many terms to compare by sound."""
_ROWS = """SELECT search_items.key, kind, item, cues, terms FROM json_each(?2) AS wanted
    CROSS JOIN search_items ON search_items.key = wanted.value WHERE +shelf IN (SELECT value FROM json_each(?1))"""

Counts = Mapping[str, Mapping[str, int]]


class Found(NamedTuple):
    kind: str
    item: int
    match: Match


async def search(
    sql: Sql, shelves: Sequence[str], text: str, limit: int, compare: Compare | None, others: Sequence[Terms] = ()
) -> tuple[Query, list[Found]]:
    """The matches on these shelves, best first, and the query, with which the caller scores the `others`.

    Nothing on another shelf changes the results or their order.
    """
    words = asking.read(text)
    comparing = compare(text, _NEAREST) if compare and not all(word.light for word in words) else None
    query, counts = await _understand(sql, shelves, words, others)
    keys = await _shortlist(sql, query, counts, max(_SHORTLIST, 2 * limit))
    meaning = await comparing if comparing else None
    keys = list({*keys, *(meaning.best if meaning else ())})
    nearness = meaning.of(keys) if meaning else {}
    found = [
        Found(kind, item, match)
        for key, kind, item, cues, terms in await sql.rows(_ROWS, among(shelves), among(keys))
        if (match := query.match(Terms.from_stored(terms), nearness.get(key, 0), settled=cues == SETTLED))
    ]
    return query, sorted(found, key=lambda each: (-each.match.score, -each.item))


async def _understand(
    sql: Sql, shelves: Sequence[str], words: Sequence[asking.Word], others: Sequence[Terms]
) -> tuple[Query, Counts]:
    sizes = await postings.counts(sql, shelves, [""])
    counts: dict[str, dict[str, int]] = {shelf: {} for shelf in sizes}
    unindexed = Counter(chain.from_iterable(each.every for each in others))
    known = dict(unindexed)

    async def learn(patterns: Callable[[asking.Word], list[str]], of: Sequence[asking.Word], most: float = inf) -> None:
        small = [shelf for shelf in sizes if sizes[shelf][""] <= most]
        for shelf, found in (await postings.counts(sql, small, chain.from_iterable(map(patterns, of)))).items():
            for term in found.keys() - counts[shelf].keys():
                counts[shelf][term] = found[term]
                known[term] = known.get(term, 0) + found[term]

    await learn(asking.patterns, words)
    spellings = {word: asking.spellings(word, known) for word in words}
    unknown = [word for word, found in spellings.items() if not found or found[0].quality < 0.7][:_GUESSED]
    # A longer word may be on the desk in both scripts. A short one would sound like a Latin one by chance.
    borrowed = [word for word in words if asking.sound_patterns(word) and (word in unknown or len(word.root) > 2)]
    await learn(asking.slip_patterns, unknown)
    for word in unknown:
        spellings[word] += asking.slips(word, known)
    await learn(asking.sound_patterns, borrowed[:_GUESSED], _SOUNDED)
    for word in borrowed[:_GUESSED]:
        spellings[word] += asking.sounding_alike(word, known)
    for found in spellings.values():
        found.sort(key=lambda each: -each.quality)
    total = len(others) + sum(each[""] for each in sizes.values())
    return Query([Wanted.of(word, spellings[word], known) for word in words], total), counts


async def _shortlist(sql: Sql, query: Query, counts: Counts, size: int) -> list[int]:
    """The likeliest keys of each shelf. A common word gives its newest, and those with the rarer words too."""
    asked: list[tuple[str, str, tuple[tuple[int, float], ...]]] = []
    rarest = sorted(range(len(query.wanted)), key=lambda at: -query.weights[at])
    for shelf, known in counts.items():
        for mark, worth in ((TITLED, 1), ("", IN_BODY)):
            either = {at: each for at in rarest if (each := _either(shelf, mark, query.wanted[at], known))}
            places = list(either)
            groups = [places[:count] for count in {2, 3, len(places)} if 1 < count <= len(places)]
            for group in [[at] for at in places] + (groups if max(known.values(), default=0) > _POSTINGS else []):
                held = tuple((at, worth * query.weights[at]) for at in group)
                asked.append((shelf, " AND ".join(either[at] for at in group), held))
    found = await postings.newest(sql, [(expression, max(_POSTINGS, size)) for _, expression, _ in asked])
    rough: dict[str, dict[int, dict[int, float]]] = {shelf: {} for shelf in counts}
    for (shelf, _, held), keys in zip(asked[::-1], found[::-1], strict=True):  # A title's weight is written last.
        for key in keys:
            rough[shelf].setdefault(key, {}).update(held)
    return [
        key
        for scores in rough.values()
        for _, key in sorted(((sum(held.values()), key) for key, held in scores.items()), reverse=True)[:size]
    ]


def _either(shelf: str, mark: str, wanted: Wanted, known: Mapping[str, int]) -> str:
    """The expression for a word on one shelf. Where its surest spelling is plentiful, the others are not wanted."""
    held, texts = [], 0
    for terms, _ in wanted.spellings:
        if texts < _POSTINGS and (count := min(known.get(term, 0) for term in terms)):
            held.append(postings.all_of(shelf, (mark + term for term in terms)))
            texts += count
    return f"({' OR '.join(held)})" if held else ""
