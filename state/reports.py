"""What a report counts over a period: who finished each ticket, and which jobs failed."""

from collections.abc import Iterable
from datetime import datetime

from dawnpost.core.tickets import ISSUE_AGENT
from dawnpost.state.runs import Mishaps
from dawnpost.state.sql import Sql, among


async def finishers(sql: Sql, viewer: int, start: datetime, end: datetime) -> list[int | None]:
    """A user for each ticket that was done in the period: its assignee, or else whoever closed it, if that is known."""
    query = """SELECT nullif(coalesce(assignee, (SELECT iif(agent = ?4, -1, actor) FROM ticket_events
            WHERE ticket = tickets.id AND kind = 'close' ORDER BY id DESC), opened_by), -1)
        FROM tickets WHERE closed_at > ?2 AND closed_at <= ?3 AND +status = 'done' AND +audience IN (0, ?1)"""
    return [user for (user,) in await sql.rows(query, viewer, start, end, ISSUE_AGENT)]


async def failed_jobs(sql: Sql, viewer: int, jobs: Iterable[str], start: datetime, end: datetime) -> list[Mishaps]:
    """Those of these jobs that failed in the period. The ones that have not worked since come first."""
    query = """SELECT *, EXISTS (SELECT 1 FROM runs WHERE job = wrong.job AND id > last AND status IN ('ok', 'silent'))
            AS recovered
        FROM (SELECT job, status, count(*) AS count, max(id) AS last, finished_at AS at, error FROM runs
            WHERE job IN (SELECT value FROM json_each(?)) AND audience IN (0, ?) AND status = 'failed'
            AND finished_at > ? AND finished_at <= ? GROUP BY job) AS wrong
        ORDER BY recovered, count DESC, job"""
    return await sql.readable(Mishaps, query, among(jobs), viewer, start, end)
