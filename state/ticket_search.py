"""The index of the tickets' words, in English and Korean."""

from dawnpost.core.search.words import index_terms, query_terms, words
from dawnpost.core.tickets import Ticket
from dawnpost.state.sql import Sql

MOST_WORDS = 12
_PARTICLES = "은는이가을를의에도와과로"


async def index(sql: Sql, ticket: Ticket) -> None:
    query = """SELECT json_extract(CAST(detail AS TEXT), '$.text') FROM ticket_events
        WHERE ticket = ? AND kind IN ('note', 'decision')"""
    written = [row[0] for row in await sql.rows(query, ticket.id)]
    title, body = (ticket.title, *ticket.labels), (ticket.details, ticket.report, *ticket.criteria, *written)
    columns = {name: " ".join(index_terms("\n".join(parts))) for name, parts in (("title", title), ("body", body))}
    await sql.insert("ticket_search", {"rowid": ticket.id, **columns}, replace=True)


async def add_words(sql: Sql, ticket: Ticket, text: str) -> None:
    """Indexes a ticket's new note or decision, without reading all the earlier ones again."""
    query = "UPDATE ticket_search SET body = body || ' ' || ? WHERE rowid = ?"
    await sql.rows(query, " ".join(index_terms(text)), ticket.id)


def _wanted(word: str) -> str:
    """The FTS5 expression for one word.

    A Korean word is found by its first two syllables, since what follows is often a particle or an ending.
    """
    first, *pairs = query_terms([word])
    if not pairs:
        return f'"{first}"*'
    return f'("{pairs[0]}" OR "{first}")' if len(word) == 2 and word[1] in _PARTICLES else f'"{pairs[0]}"'


async def search(sql: Sql, viewer: int, text: str, limit: int) -> list[Ticket]:
    """The tickets that have every word, best first; those with the words exactly as typed come before the rest."""
    asked = words(text)[:MOST_WORDS]
    meaningful = set(query_terms(asked))
    match = " AND ".join(_wanted(word) for word in asked if meaningful.issuperset(query_terms([word])))
    query = """SELECT tickets.* FROM ticket_search JOIN tickets ON id = ticket_search.rowid
        WHERE ticket_search MATCH ?2 AND audience IN (0, ?1)
        ORDER BY instr(lower(tickets.title), lower(?3)) = 0, closed_at IS NOT NULL, bm25(ticket_search, 4, 1)
        LIMIT ?4"""
    return await sql.all(Ticket, query, viewer, match, text.strip(), limit) if match else []
