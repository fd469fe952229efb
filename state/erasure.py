"""Takes things out for good: one memory's words, all that is a user's, and what has been kept long enough."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from dawnpost.core import codec
from dawnpost.core.assistant.sessions import SessionEvent
from dawnpost.core.documents import Document
from dawnpost.core.memory.compaction import Compaction
from dawnpost.core.memory.records import Provenance
from dawnpost.state.sql import Sql, among

_OWNED = """SELECT tables.name, columns.name FROM sqlite_schema AS tables, pragma_table_info(tables.name) AS columns
    WHERE tables.type = 'table' AND columns.name IN ('audience', 'user') AND tables.name != 'spend'"""
_QUOTES_USER = """CASE WHEN instr(CAST(turn AS TEXT), ?1) AND json_valid(CAST(turn AS TEXT)) THEN EXISTS (
    SELECT 1 FROM json_tree(CAST(turn AS TEXT)) AS author WHERE author.atom = ?1 AND author.path GLOB '*.authors'
    AND json_extract(CAST(turn AS TEXT), substr(author.path, 1, length(author.path) - 7) || 'source')
        IN ('user', 'session')) END"""
"""Whether a trace's evidence holds what the user said: a stand-up answer, or a message."""
_SESSIONS_AT_ONCE = 20

Expiring = Literal["traces", "dreams", "proposed", "questions", "images"]
_EXPIRING: dict[Expiring, str] = {
    "traces": "traces WHERE at < ?",
    "dreams": "dreams WHERE at < ?",
    "images": "event_images WHERE (SELECT at FROM session_events WHERE id = event) < ?",
    "proposed": "memories WHERE status = 'proposed' AND confirmed_at < ?",
    "questions": "dream_questions WHERE asked_at < ?",
}


async def sessions_in_reach(sql: Sql, audience: int, said_in: Sequence[int]) -> list[int]:
    """The sessions where a memory of that audience, said in those events, may have been recalled."""
    query = """SELECT id FROM sessions WHERE ?1 IN (0, user)
        UNION SELECT session FROM session_events WHERE id IN (SELECT value FROM json_each(?2))"""
    return [session for (session,) in await sql.rows(query, audience, among(said_in))]


async def last_event(sql: Sql) -> int:
    return int(await sql.value("SELECT coalesce(max(id), 0) FROM session_events"))


async def events_to_check(
    sql: Sql, sessions: Sequence[int], phrases: Sequence[str], ids: Sequence[int], after: int
) -> list[SessionEvent]:
    """The events that hold one of the phrases, have one of these ids, or come after the event `after`."""
    query = """SELECT * FROM session_events WHERE session IN (SELECT value FROM json_each(?1))
        AND (id > ?4 OR id IN (SELECT value FROM json_each(?3))
        OR EXISTS (SELECT 1 FROM json_each(?2) WHERE instr(lower(text), lower(value))))"""
    return await sql.all(SessionEvent, query, among(sessions), among(phrases), among(ids), after)


async def events_by_id(sql: Sql, ids: Sequence[int]) -> list[SessionEvent]:
    query = "SELECT * FROM session_events WHERE id IN (SELECT value FROM json_each(?))"
    return await sql.all(SessionEvent, query, among(ids))


async def answers_to(sql: Sql, events: Sequence[int]) -> list[int]:
    """The ids of the events that follow each of these in its turn."""
    query = """SELECT said.id FROM session_events asked JOIN session_events said USING (session)
        WHERE asked.id IN (SELECT value FROM json_each(?)) AND said.id > asked.id AND said.id < coalesce(
            (SELECT min(id) FROM session_events WHERE session = asked.session AND id > asked.id AND role = 'user'),
            1 << 62)"""
    return [answer for (answer,) in await sql.rows(query, among(events))]


async def rewrite_event(sql: Sql, event: int, text: str) -> None:
    await sql.update("session_events", event, {"text": text})


async def rewrite_sources(sql: Sql, memory: int, sources: Sequence[Provenance]) -> None:
    await sql.update("memories", memory, {"provenance": sources})


async def compactions_to_check(sql: Sql, sessions: Sequence[int]) -> list[Compaction]:
    query = "SELECT * FROM compactions WHERE state NOT NULL AND session IN (SELECT value FROM json_each(?))"
    return await sql.all(Compaction, query, among(sessions))


async def delete_copies_of(sql: Sql, audience: int, phrases: Sequence[str]) -> None:
    """Deletes the traces, waiting imports and skill drafts that hold one of the phrases."""
    as_stored = [codec.encode(phrase).decode()[1:-1] for phrase in phrases]
    for table, column in (("traces", "turn"), ("imports", "memories")):
        query = f"""DELETE FROM {table} WHERE ?1 IN (0, user)
            AND EXISTS (SELECT 1 FROM json_each(?2) WHERE instr(CAST({column} AS TEXT), value))"""
        await sql.rows(query, audience, among(as_stored))
    query = "DELETE FROM dream_questions WHERE EXISTS (SELECT 1 FROM json_each(?) WHERE instr(draft, value))"
    await sql.rows(query, among(each for each in phrases if len(each.split()) > 1))


async def overtake_turns(sql: Sql, audience: int, sessions: Sequence[int]) -> None:
    """Cancels the turns under way that may have read a memory of that audience. Changes already made stay."""
    query = """UPDATE traces SET running = 0
        WHERE running AND (?1 IN (0, user) OR session IN (SELECT value FROM json_each(?2))) RETURNING id"""
    overtaken = among(trace for (trace,) in await sql.rows(query, audience, among(sessions)))
    query = "DELETE FROM proposals WHERE status = 'pending' AND trace IN (SELECT value FROM json_each(?))"
    await sql.rows(query, overtaken)


async def run_texts(sql: Sql, audience: int, since: datetime) -> list[tuple[int, str]]:
    """What jobs have said since then where a memory of that audience may have been recalled."""
    query = "SELECT id, text FROM runs WHERE ?1 IN (0, audience) AND text != '' AND finished_at >= ?2"
    return [(run, text) for run, text in await sql.rows(query, audience, since)]


async def rewrite_run(sql: Sql, run: int, text: str) -> None:
    await sql.update("runs", run, {"text": text})


async def blank_settled_messages(sql: Sql) -> None:
    """Blanks the outbox's messages that were sent or given up. They may hold an answer."""
    query = "UPDATE outbox SET document = ?1 WHERE status NOT IN ('pending', 'held') AND document != ?1"
    await sql.rows(query, codec.encode(Document(None)))
    await sql.rows("UPDATE live_messages SET first = NULL WHERE first NOT NULL")


async def everyone(sql: Sql) -> set[int]:
    """The ids of all users who have something stored that could be erased, and the desk's."""
    authors = [(table, "author") for table in ("session_events", "memories", "added_jobs")]
    found = {0}
    for table, column in [
        *await sql.rows(_OWNED),
        *authors,
        ("spend", "user"),
        ("people", "id"),
        ("tickets", "opened_by"),
    ]:
        found |= {user for (user,) in await sql.rows(f"SELECT DISTINCT {column} FROM {table}")}
    return found


async def last_stored(sql: Sql, user: int) -> datetime | None:
    """When the user last gave the desk a memory, a message, a private ticket or a schedule."""
    query = """SELECT max(at) FROM (SELECT confirmed_at AS at FROM memories WHERE audience = ?1
        UNION ALL SELECT at FROM session_events WHERE author = ?1
        UNION ALL SELECT opened_at FROM tickets WHERE audience = ?1
        UNION ALL SELECT drafted_at FROM added_jobs WHERE audience = ?1)"""
    latest = await sql.value(query, user)
    return datetime.fromisoformat(latest) if latest else None


async def private_tickets(sql: Sql, user: int) -> tuple[tuple[int, datetime], ...]:
    rows = await sql.rows("SELECT id, opened_at FROM tickets WHERE audience = ?", user)
    return tuple((ticket, datetime.fromisoformat(at)) for ticket, at in rows)


async def make_private(sql: Sql, user: int, tickets: Sequence[tuple[int, datetime]]) -> None:
    await sql.many(
        "UPDATE tickets SET audience = ? WHERE id = ? AND opened_at = ?", [(user, *each) for each in tickets]
    )


async def erase_user(sql: Sql, user: int) -> None:
    """Erases a user from every table with an `audience` or `user` column, so that no new table is overlooked."""
    spoke_in = "(SELECT session FROM session_events WHERE author = ?1)"
    await sql.rows(f"UPDATE compactions SET state = NULL WHERE session IN {spoke_in}", user)
    await sql.rows(f"DELETE FROM traces WHERE session IN {spoke_in}", user)
    await sql.rows(f"DELETE FROM traces WHERE {_QUOTES_USER}", user)
    asked = "SELECT 1 FROM session_events WHERE author = ? AND instr(text, subject)"
    await sql.rows(f"DELETE FROM dream_questions WHERE kind = 'skill' AND EXISTS ({asked})", user)
    turns = f"""SELECT id FROM session_events AS e WHERE session IN {spoke_in} AND ?1 = (SELECT author
        FROM session_events WHERE session = e.session AND id <= e.id AND role = 'user' ORDER BY id DESC LIMIT 1)"""
    await sql.rows(f"DELETE FROM session_events WHERE id IN ({turns})", user)
    await sql.rows("DELETE FROM added_jobs WHERE author = ? AND NOT saved", user)
    await blank_settled_messages(sql)
    for table, column in await sql.rows(_OWNED):
        await sql.rows(f"DELETE FROM {table} WHERE {column} = ?", user)
    # What was spent still counts against the day's budget.
    unnamed = """INSERT INTO spend SELECT day, model, 0, calls, input_tokens, cached_tokens, output_tokens, usd
        FROM spend WHERE user = ? ON CONFLICT DO UPDATE SET calls = calls + excluded.calls, usd = usd + excluded.usd,
        input_tokens = input_tokens + excluded.input_tokens, cached_tokens = cached_tokens + excluded.cached_tokens,
        output_tokens = output_tokens + excluded.output_tokens"""
    await sql.rows(unnamed, user)
    await sql.rows("DELETE FROM spend WHERE user = ?", user)
    await sql.rows("DELETE FROM people WHERE id = ?", user)
    await sql.rows("DELETE FROM told WHERE recipient = ?", f"user:{user}")
    if await sql.value("SELECT 1 FROM sqlite_schema WHERE name = 'ticket_search'"):  # A backup of an earlier format.
        await sql.rows("DELETE FROM ticket_search WHERE rowid NOT IN (SELECT id FROM tickets)")
        await sql.rows("INSERT INTO ticket_search (ticket_search) VALUES ('optimize')")


async def erase_job(sql: Sql, name: str) -> None:
    """Deletes what a job left: what is kept under its name, in the tables that have no audience."""
    await sql.rows("DELETE FROM job_states WHERE name = ?", name)
    await sql.rows("DELETE FROM told WHERE recipient = ?", f"job:{name}")
    await sql.rows("DELETE FROM marks WHERE substr(key, instr(key, ':') + 1) = ?", name)


async def empty_log(sql: Sql) -> None:
    """Empties the write-ahead log, which still holds the pages as they were. Call it outside a transaction."""
    await sql.rows("PRAGMA wal_checkpoint(TRUNCATE)")


async def expired_sessions(sql: Sql, before: datetime) -> list[int]:
    """The next few sessions that are over, or that go on but have old events. Imported ones never expire."""
    query = """SELECT id FROM sessions s WHERE place NOT LIKE 'import:%' AND started_at < ?1 AND (last_at < ?1
        OR (SELECT at FROM session_events WHERE session = s.id ORDER BY id LIMIT 1) < ?1) LIMIT ?2"""
    return [session for (session,) in await sql.rows(query, before, _SESSIONS_AT_ONCE)]


async def expire_sessions(sql: Sql, sessions: Sequence[int], before: datetime) -> None:
    listed = "(SELECT value FROM json_each(?1))"
    await sql.rows(f"DELETE FROM sessions WHERE id IN {listed} AND last_at < ?2", among(sessions), before)
    await sql.rows(f"DELETE FROM session_events WHERE session IN {listed} AND at < ?2", among(sessions), before)


async def has_expired(sql: Sql, kind: Expiring, before: datetime) -> bool:
    return bool(await sql.value(f"SELECT 1 FROM {_EXPIRING[kind]} LIMIT 1", before))


async def expire(sql: Sql, kind: Expiring, before: datetime) -> None:
    await sql.rows(f"DELETE FROM {_EXPIRING[kind]}", before)
