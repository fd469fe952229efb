"""Reads what the index found from where it is kept, as the viewer may see it."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from dawnpost.core.facts import Deadline, Event, LoggedError, Task, Tile
from dawnpost.core.github import Issue, Pull
from dawnpost.core.tickets import Ticket
from dawnpost.state.search.waiting import FACT_IS_PRIVATE, FACT_TITLE
from dawnpost.state.snapshots import Sourced
from dawnpost.state.sql import Sql, among

_RECORDS = {"event": Event, "deadline": Deadline, "task": Task, "tile": Tile, "error": LoggedError}
_RECORDS |= {"pull": Pull, "issue": Issue}
_PAST, _COMING = 2, 5
_FACTS = f"""SELECT * FROM (
        SELECT t.id, t.kind, t.title, t.source, fact, f.audience, starts_at, ends_at < ?4 AS past,
            row_number() OVER (PARTITION BY t.id, ends_at < ?4 ORDER BY abs(julianday(starts_at) - julianday(?4))) AS n
        FROM search_facts t CROSS JOIN facts f INDEXED BY facts_title
            ON f.source = t.source AND f.kind = t.kind AND {FACT_TITLE} = +t.title AND ({FACT_IS_PRIVATE}) = t.private
        WHERE t.id IN (SELECT value FROM json_each(?1)) AND f.audience IN (0, ?2)
            AND t.source IN (SELECT value FROM json_each(?3))
            AND (NOT t.private OR t.source IN (SELECT value FROM json_each(?5)))
    ) WHERE n <= iif(past AND kind = 'event', {_PAST}, {_COMING}) ORDER BY starts_at"""


class Facts(NamedTuple):
    """The facts of one source, kind and title that are nearest to now, in order of time."""

    kind: Any
    title: str
    source: str
    each: list[Sourced[Any]]


async def facts(
    sql: Sql, viewer: int, sources: Sequence[str], own: Sequence[str], ids: Sequence[int], now: datetime
) -> dict[int, Facts]:
    """The facts of these sources, by the index's ids. Private events come only from the viewer's `own`."""
    found: dict[int, Facts] = {}
    rows = await sql.rows(_FACTS, among(ids), viewer, among(sources), now, among(own)) if ids else []
    for item, kind, title, source, fact, audience, *_ in rows:
        record = Sourced(source, sql.decode(fact, _RECORDS[kind]), audience)
        found.setdefault(item, Facts(kind, title, source, [])).each.append(record)
    return found


async def tickets(sql: Sql, viewer: int, ids: Sequence[int]) -> dict[int, Ticket]:
    query = "SELECT * FROM tickets WHERE id IN (SELECT value FROM json_each(?)) AND audience IN (0, ?)"
    return {each.id: each for each in await sql.all(Ticket, query, among(ids), viewer)} if ids else {}
