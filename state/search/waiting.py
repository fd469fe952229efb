"""Indexes the tickets, candidates and sources' facts that triggers have marked as new or changed."""

from collections.abc import Sequence
from datetime import datetime
from hashlib import blake2b
from typing import Any
from zlib import crc32

from dawnpost.core.emails import without_emails
from dawnpost.core.search.matching import Terms
from dawnpost.state.search import items
from dawnpost.state.search.items import SETTLED, Entry
from dawnpost.state.sql import Sql, among

AT_ONCE = 250
_SUMMARY = 400
_LISTED = "IN (SELECT value FROM json_each(?))"
_DECIDED = "decided decision 결정"


def _text(column: str, path: str) -> str:
    """SQL for a value in a JSON column, which is null where that is damaged."""
    return f"iif(json_valid(CAST({column} AS TEXT)), json_extract(CAST({column} AS TEXT), '{path}'), NULL)"


def _list(column: str) -> str:
    return f"(SELECT group_concat(value, ' ') FROM json_each({_text(column, '$')}))"


_ROWS: dict[items.Titled, str] = {
    "ticket": f"""SELECT id, audience, closed_at IS NOT NULL, title, {_list("labels")},
        details, report, blocked_reason, {_list("criteria")},
        (SELECT group_concat({_text("detail", "$.text")} || iif(kind = 'decision', ' {_DECIDED}', ''), ' ')
            FROM ticket_events WHERE ticket = tickets.id AND kind IN ('note', 'decision'))
        FROM tickets WHERE id {_LISTED}""",
    "candidate": f"""SELECT id, audience, status = 'dismissed', title, '', substr(summary, 1, {_SUMMARY})
        FROM candidates WHERE id {_LISTED}""",
}
"""The id, the audience, whether it is settled, two columns of title, and the rest."""
FACT_TITLE = f"coalesce({_text('fact', '$.title')}, {_text('fact', '$.text')})"
"""As the index `facts_title` has it."""
FACT_IS_PRIVATE = f"{_text('fact', '$.private')} IS 1"
_FACT_BODY = " || ' ' || ".join(
    f"coalesce({_text('fact', f'$.{field}')}, '')"
    for field in ("location", "description", "attendees", "text", "name", "labels")
)
_FACTS = f"""SELECT kind, {FACT_TITLE} AS title, {FACT_IS_PRIVATE} AS private, audience,
        group_concat(DISTINCT {_text("fact", "$.course")}),
        group_concat(DISTINCT iif(kind = 'task', {_text("fact", "$.kind")}, {_FACT_BODY}))
    FROM facts WHERE source = ? AND title IS NOT NULL GROUP BY kind, title, private, audience"""
_OF_A_TASK = {"review": "pull request PR PRs review 리뷰", "issue": "issue 이슈"}


def private_shelf(source: str) -> str:
    """The shelf of a calendar's private events. Whose they are is for the settings to say."""
    return f"p{crc32(source.encode())}"


async def any_wait(sql: Sql) -> bool:
    return bool(await sql.value("SELECT 1 FROM search_waiting LIMIT 1"))


async def _take(sql: Sql, most: int) -> tuple[Any, list[Any]]:
    """Takes the next few off the list. Gives their kind, and their ids or a source's name."""
    kind = await sql.value("SELECT max(kind) FROM search_waiting")
    query = """DELETE FROM search_waiting WHERE kind = ?1
        AND item IN (SELECT item FROM search_waiting WHERE kind = ?1 ORDER BY item LIMIT ?2) RETURNING item"""
    return kind, [item for (item,) in await sql.rows(query, kind, 1 if kind == "source" else most)]


async def skip(sql: Sql) -> str:
    kind, taken = await _take(sql, 1)
    return " ".join(map(str, [kind, *taken]))


async def add_some(sql: Sql, most: int, now: datetime) -> None:
    """Indexes the next few that wait; only a few, so that the transaction is short."""
    kind, taken = await _take(sql, most)
    if kind == "source":
        await _follow_source(sql, taken[0], now)
    elif kind:
        entries = [
            _entry(kind, item, items.shelf(kind, audience), now, texts[:2], texts[2:], settled=settled)
            for item, audience, settled, *texts in await sql.rows(_ROWS[kind], among(taken))
        ]
        await items.store(sql, entries)


async def _follow_source(sql: Sql, source: str, now: datetime) -> None:
    """Brings a source's titles in line with its facts. All the events of one title are one item."""
    listed = {}
    for kind, title, private, audience, course, body in await sql.rows(_FACTS, source):
        body = _OF_A_TASK.get(body, body) if kind == "task" else body
        digest = blake2b(repr((kind, title, private, audience, course, body)).encode(), digest_size=12).hexdigest()
        listed[digest] = kind, title, private, audience, course, body
    stored = dict(map(tuple, await sql.rows("SELECT digest, id FROM search_facts WHERE source = ?", source)))
    await sql.rows(
        f"DELETE FROM search_facts WHERE id {_LISTED}", among(stored[each] for each in stored.keys() - listed)
    )
    query = "INSERT INTO search_facts (source, digest, kind, title, private, audience) VALUES (?, ?, ?, ?, ?, ?)"
    await sql.many(query, ((source, digest, *row[:4]) for digest, row in listed.items() if digest not in stored))
    rows = await sql.rows("SELECT digest, id FROM search_facts WHERE source = ?", source)
    new = [(digest, item) for digest, item in rows if digest not in stored]
    for start in range(0, len(new), AT_ONCE):  # A calendar has thousands, and clicks are answered meanwhile.
        entries = []
        for digest, item in new[start : start + AT_ONCE]:
            kind, title, private, audience, course, body = listed[digest]
            shelf = private_shelf(source) if private else items.shelf("fact", audience)
            if kind == "error":
                title = body = without_emails(title)
            entries.append(_entry("fact", item, shelf, now, (title, course), (body, source)))
        await items.store(sql, entries)


def _entry(
    kind: items.Titled,
    item: int,
    shelf: str,
    now: datetime,
    title: Sequence[object],
    body: Sequence[object],
    *,
    settled: bool = False,
) -> Entry:
    terms = Terms.of(*("\n".join(str(part) for part in parts if part) for parts in (title, body)))
    return Entry(
        items.key_of(kind, item), kind, item, shelf, "", int(now.timestamp()), SETTLED * settled, terms.to_store()
    )
