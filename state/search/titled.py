"""Finds what a query names among the indexed tickets, candidates, facts and memories, and among other texts."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from heapq import nlargest
from itertools import chain
from math import inf
from typing import NamedTuple

from dawnpost.core.search import asking
from dawnpost.core.search.matching import IN_BODY, TITLED, VERY_NEAR, Match, Query, Terms, Wanted
from dawnpost.state.search import postings
from dawnpost.state.search.finding import Compare
from dawnpost.state.search.items import SETTLED
from dawnpost.state.sql import Sql, among

_POSTINGS = 100
_SHORTLIST = 30
_NEAREST = 10
_ALONE = 4
"""On a crowded shelf, only so many of the rarest words are looked for by themselves."""
_CLOSE = 0.65
"""The part of the way from the usual text to the query itself at which a text is very near."""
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
    keys = await _shortlist(sql, query, counts, max(_SHORTLIST, limit))
    meaning = await comparing if comparing else None
    keys = list({*keys, *(meaning.best if meaning else ())})
    # Among texts that are all far from the query, the least far stands out. It must also be near in itself.
    scale = min(1, VERY_NEAR / (_CLOSE * meaning.identical)) if meaning and meaning.identical > 0 else 1
    nearness = {key: each * scale for key, each in meaning.of(keys).items()} if meaning else {}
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
    asked: list[tuple[str, float, list[int], str]] = []
    rarest = sorted(range(len(query.wanted)), key=lambda at: -query.weights[at])
    for shelf, known in counts.items():
        crowded = max(known.values(), default=0) > _POSTINGS
        for mark, worth in (("", IN_BODY), (TITLED, 1)):
            either = {at: each for at in rarest if (each := _either(shelf, mark, query.wanted[at], known))}
            places = list(either)
            groups = [places[:count] for count in {2, 3, len(places)} if crowded and 1 < count <= len(places)]
            groups += ([at] for at in (places[:_ALONE] if crowded else places))
            asked += ((shelf, worth, group, " AND ".join(either[at] for at in group)) for group in groups)
    found = await postings.newest(sql, [(expression, max(_POSTINGS, size)) for *_, expression in asked])
    weights: dict[tuple[str, int], dict[int, float]] = {}
    for (shelf, worth, group, _), keys in zip(asked, found, strict=True):
        for at in group:  # A title's weight comes after the body's, and replaces it.
            weights.setdefault((shelf, at), {}).update(dict.fromkeys(keys, worth * query.weights[at]))
    rough: dict[str, dict[int, float]] = {shelf: {} for shelf in counts}
    for (shelf, _), held in weights.items():
        scores = rough[shelf]
        for key, weight in held.items():
            scores[key] = scores.get(key, 0) + weight
    return [key for each in rough.values() for _, key in nlargest(size, zip(each.values(), each, strict=True))]


def _either(shelf: str, mark: str, wanted: Wanted, known: Mapping[str, int]) -> str:
    """The expression for a word on one shelf. Where its surest spelling is plentiful, the others are not wanted."""
    held, texts = [], 0
    for terms, _ in wanted.spellings:
        if texts < _POSTINGS and (count := min(known.get(term, 0) for term in terms)):
            held.append(postings.all_of(shelf, (mark + term for term in terms)))
            texts += count
    return f"({' OR '.join(held)})" if held else ""
