"""The `watch` job: runs a check, and speaks when it starts failing and when it recovers."""

from datetime import datetime
from functools import partial
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from dawnpost.core import markup
from dawnpost.core.checks import CheckResult
from dawnpost.core.documents import Document, Row, Section, controls
from dawnpost.core.people import Actor
from dawnpost.core.tables import Options
from dawnpost.core.tickets import LINE_LIMIT, Ticket
from dawnpost.desk.jobs.kind import Commit, JobKind, JobRequest, NotYet, Outcome, lasting
from dawnpost.desk.tickets import checks, tickets
from dawnpost.desk.tickets.changes import apply, open_button
from dawnpost.state import key_values, outbox
from dawnpost.state import tickets as ticket_rows
from dawnpost.state.sql import Sql

OUTPUT_SHOWN = 600


class WatchOptions(Options):
    check: str
    failures: Annotated[int, Meta(ge=1, le=100)] = 1
    """How many in a row it takes to speak."""
    open_ticket: bool = False


class Watched(Struct, frozen=True):
    failures: int = 0
    since: datetime | None = None
    announced: bool = False
    ticket: int | None = None


async def run(options: WatchOptions, request: JobRequest) -> Commit | None:
    check = checks.read_whole(request.desk, options.check)  # A slip in its name or its values is no outage.
    result = await checks.run_check(request.desk, check)
    if result.outcome == "pending":
        return None
    if not result.passed and request.late and request.run.attempts == 1:
        raise NotYet  # A laptop that has just woken may have no network yet.
    return partial(_record, options, request, await request.actor(), result)


async def _record(
    options: WatchOptions, request: JobRequest, actor: Actor, result: CheckResult, sql: Sql
) -> Outcome | None:
    desk, t, key = request.desk, request.desk.texts, f"watch:{request.job.name}"
    before = await key_values.get(sql, key, Watched) or Watched()
    ticket = await ticket_rows.get(sql, request.run.audience, before.ticket or 0)
    ticket = ticket if ticket and ticket.active else None
    failures = 0 if result.passed else before.failures + 1
    failing = failures >= options.failures or (before.announced and not result.passed)
    now = Watched(failures, (before.since or result.at) if failures else None, failing, ticket.id if ticket else None)
    outcome = None
    # An alert counts as announced only if it arrives, so one that was given up is made again.
    changed = failing != before.announced
    if changed or (failing and await outbox.last_was_lost(sql, request.job.name)):
        words = t(f"report.watch.{'failing' if failing else 'recovered'}", result=result, since=before.since)
        if changed and ticket:
            await apply(desk, sql, actor, ticket, "note", {"text": markup.plain(words)})
        elif changed and failing and options.open_ticket:
            ticket = await _open_ticket(options, request, actor, result, sql)
            now = replace(now, ticket=ticket.id)
        output = [Row(t("jobs.output", text=result.output[-OUTPUT_SHOWN:]))] if failing and result.output else []
        sections = [Section(None, [Row(words), *output]), controls([open_button(desk, ticket)] if ticket else [])]
        outcome = Outcome(Document(None, sections, "bad" if failing else "good"))
    if now != before:
        await key_values.put(sql, key, now)
    return outcome


async def _open_ticket(
    options: WatchOptions, request: JobRequest, actor: Actor, result: CheckResult, sql: Sql
) -> Ticket:
    """Opens a ticket for a failing check. The ticket carries the check, so it cannot be closed while that fails."""
    t = request.desk.texts
    draft = tickets.Draft(
        title=markup.shorten(t.plain("report.watch.ticket", check=options.check), LINE_LIMIT),
        details=t.plain_phrase(result.why),
        priority="high",
        checks=[options.check],
    )
    return await tickets.open_within(request.desk, sql, actor, draft, request.owner)


plugin = JobKind("watch", WatchOptions, run, lasting(days=7))
