"""The `watch` job: runs a check, fires an alert while it fails, and resolves that when it passes."""

from datetime import datetime
from functools import partial
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from dawnpost.core import markup
from dawnpost.core.alerts import Alert, Origin, Route, Signal
from dawnpost.core.checks import CheckResult
from dawnpost.core.documents import Document
from dawnpost.core.people import DESK, Actor
from dawnpost.core.settings import Id
from dawnpost.core.settings.alerts import Minutes
from dawnpost.core.tables import Options
from dawnpost.desk.alerts import alerts
from dawnpost.desk.jobs.kind import Commit, JobKind, JobRequest, NotYet, Outcome, lasting
from dawnpost.desk.tickets import checks
from dawnpost.desk.tickets.changes import apply
from dawnpost.state import alerts as alert_rows
from dawnpost.state import key_values
from dawnpost.state import tickets as ticket_rows
from dawnpost.state.sql import Sql

OUTPUT_SHOWN = 600
SIGNAL_KEY = "check"


class WatchOptions(Options):
    check: str
    failures: Annotated[int, Meta(ge=1, le=100)] = 1
    """How many in a row it takes to fire."""
    open_ticket: bool = False
    notify: tuple[Id, ...] = ()
    on_call: bool = False
    escalate_minutes: Minutes | None = None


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
    desk, key = request.desk, f"watch:{request.job.name}"
    before = await key_values.get(sql, key, Watched) or Watched()
    failures = 0 if result.passed else before.failures + 1
    failing = failures >= options.failures or (before.announced and not result.passed)
    origin = _origin(options, request)
    alert = await _signal(options, request, origin, result, sql) if failing or before.announced else None
    ticket = await ticket_rows.get(sql, request.run.audience, (alert and alert.ticket) or before.ticket or 0)
    ticket, outcome = ticket if ticket and ticket.active else None, None
    if failing != before.announced:
        words = desk.texts(f"report.watch.{'failing' if failing else 'recovered'}", result=result, since=before.since)
        has_alert = bool(alert or await alert_rows.latest(sql, origin, [SIGNAL_KEY]))
        outcome = Outcome(Document.saying(words), posted=not failing and not has_alert)  # Else the alert tells it.
        if ticket:
            await apply(desk, sql, actor, ticket, "note", {"text": markup.plain(words)})
        elif alert and failing and options.open_ticket:
            ticket = await alerts.open_ticket_for(desk, sql, actor, alert)
    if alert and ticket and alert.ticket != ticket.id:
        await alerts.attach(sql, alert, ticket)
    now = Watched(failures, (before.since or result.at) if failures else None, failing, ticket.id if ticket else None)
    if now != before:
        await key_values.put(sql, key, now)
    return outcome


def _origin(options: WatchOptions, request: JobRequest) -> Origin:
    job = request.job
    channel = None if job.user or job.channel == request.desk.settings.discord.channel else job.channel
    route = Route(
        notify=options.notify,
        on_call=options.on_call,
        escalate_minutes=options.escalate_minutes,
        channel=channel,
        reader=job.user or DESK,
    )
    return Origin(kind="watch", name=job.name, route=route, audience=request.owner, check=options.check)


async def _signal(
    options: WatchOptions, request: JobRequest, origin: Origin, result: CheckResult, sql: Sql
) -> Alert | None:
    job, t = request.job, request.desk.texts
    signal = Signal(key=SIGNAL_KEY, firing=not result.passed)
    if signal.firing:
        signal = replace(
            signal,
            title=t.plain("report.watch.title", check=options.check),
            text=f"{t.plain_phrase(result.why)}\n{result.output[-OUTPUT_SHOWN:]}",
            severity="critical" if job.urgent else "warning",
        )
    return next(iter(await alerts.receive(request.desk, sql, origin, [signal])), None)


plugin = JobKind("watch", WatchOptions, run, lasting(days=7))
