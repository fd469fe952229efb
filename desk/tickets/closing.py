"""Closing a ticket. Every interface comes through `close`, so none can skip a check."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from datetime import timedelta
from functools import partial
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from dawnpost.core import tickets as rules
from dawnpost.core.checks import CheckResult, all_passed
from dawnpost.core.errors import BadInput, Refused
from dawnpost.core.people import OPERATOR, Actor
from dawnpost.core.tickets import Closing, Ticket, TicketEvent
from dawnpost.desk import background, people
from dawnpost.desk.desk import Desk
from dawnpost.desk.tickets import checks, proof
from dawnpost.desk.tickets.changes import apply, get, move_within, open_button, require_active, tell_of_move
from dawnpost.plugins.relocation import Relocation
from dawnpost.state import ledger, ticket_runs, tickets
from dawnpost.state.disk import Busy, check_lock
from dawnpost.state.sql import Sql

WAIT_MINUTES = 60
LONGEST_WAIT_MINUTES = 24 * 60
RECHECK = timedelta(minutes=2)
"""Within the 60 requests an hour that GitHub allows without a token."""

Progress = Callable[[Ticket, Sequence[CheckResult]], Awaitable[None]]
"""Called before each check, with the results so far."""


class Checked(Struct, frozen=True):
    """A ticket after its checks were run. It is still active if it was not closed."""

    ticket: Ticket
    results: list[CheckResult]


async def close(
    desk: Desk,
    actor: Actor,
    ticket_id: int,
    report: str = "",
    *,
    override: str | None = None,
    wait_minutes: int | None = None,
    progress: Progress | None = None,
    announce: bool = False,
) -> Checked:
    """Runs the checks now, and closes it if they all pass.

    If they do not, an owner's `override` reason closes it as unverified, and `wait_minutes` has the bot keep checking.
    With `announce`, the closing report is posted and mentions the actor, who is not there to be answered.
    """
    report = rules.clean_text(report, "report")
    if override is not None:
        people.require_owner(actor)
        override = rules.clean_text(override, "reason", required=True)
    if wait_minutes is not None and not 1 <= wait_minutes <= LONGEST_WAIT_MINUTES:
        raise BadInput("proof.bad_wait", limit=LONGEST_WAIT_MINUTES)
    async with desk.db.transaction() as sql:
        ticket = require_active(await get(desk, actor, ticket_id, sql))
        if not ticket.checks:
            new = "" if report == ticket.report else report
            return Checked(await _finish(desk, sql, actor, replace(ticket, report=new or ticket.report), said=new), [])
    with check_lock(desk.settings.data_dir, ticket_id):
        async with desk.db.transaction() as sql:
            ticket = require_active(await get(desk, actor, ticket_id, sql))
            if report and report != ticket.report:  # It outlives a refusal, and someone else may be the one to close.
                ticket = await apply(desk, sql, actor, ticket, "report", {"text": report}, {"report": report})
            earlier = await ledger.closing(sql, ticket)
            request = Closing(
                ticket=ticket_id, actor=actor.id, override=override or "", next_at=desk.now(), agent=actor.agent
            )
            if wait_minutes:
                request = replace(request, until=desk.now() + timedelta(minutes=wait_minutes))
            elif earlier:
                request = replace(request, until=earlier.until)
            await ledger.save_closing(sql, request)
        return await _settle(desk, actor, ticket, await _run(desk, ticket, progress), attended=True, announce=announce)


async def start_within(desk: Desk, sql: Sql, actor: Actor, ticket: Ticket) -> Ticket:
    """Starts a close that nobody attends, in the caller's transaction. The bot runs its checks until they are green."""
    if not require_active(ticket).checks:
        return await _finish(desk, sql, actor, ticket, (ticket.responsible,))
    until, earlier = desk.now() + timedelta(minutes=WAIT_MINUTES), await ledger.closing(sql, ticket)
    request = earlier or Closing(ticket=ticket.id, actor=actor.id, next_at=desk.now(), agent=actor.agent)
    until = max(until, request.until or until)
    await ledger.save_closing(sql, replace(request, until=until, next_at=desk.now()))
    return ticket if earlier else await apply(desk, sql, actor, ticket, "waiting", {"until": until})


async def check(desk: Desk, actor: Actor, ticket_id: int, progress: Progress | None = None) -> Checked:
    """Runs the checks and records their results, without closing. A close runs them again."""
    ticket = require_active(await get(desk, actor, ticket_id))
    if not ticket.checks:
        raise Refused("proof.no_checks", id=ticket_id)
    with check_lock(desk.settings.data_dir, ticket_id):
        results = await _run(desk, ticket, progress)
        async with desk.db.transaction() as sql:
            ticket = await _keep_results(desk, sql, actor, ticket, results)
            return Checked(await apply(desk, sql, actor, ticket, "checked", _summary(results)), results)


async def stop_waiting(desk: Desk, actor: Actor, ticket_id: int) -> Ticket:
    async with desk.db.transaction() as sql:
        ticket = await get(desk, actor, ticket_id, sql)
        if not await ledger.closing(sql, ticket):
            raise Refused("proof.not_waiting", id=ticket_id)
        await ledger.drop_closing(sql, ticket_id)
        return await apply(desk, sql, actor, ticket, "wait_stopped")


async def continue_closings(desk: Desk) -> None:
    """Resume pending closes: "close when green", and any whose process died while the checks ran."""
    for request in await ledger.due_closings(desk.db.read, desk.now()):
        await background.attempt(desk, f"closing ticket {request.ticket}", partial(_continue, desk, request))


async def _continue(desk: Desk, request: Closing) -> None:
    try:
        actor = replace(await people.admit_by_id(desk, request.actor), agent=request.agent)
        if request.override:
            people.require_owner(actor)
    except Refused:
        async with desk.db.transaction() as sql:
            await ledger.drop_closing(sql, request.ticket)
        return
    with suppress(Busy, _Overtaken), check_lock(desk.settings.data_dir, request.ticket):
        ticket = await get(desk, actor, request.ticket)
        if await ledger.closing(desk.db.read, ticket) == request:
            await _settle(desk, actor, ticket, await _run(desk, ticket, None), attended=False)


def is_vouched_for(desk: Desk, ticket: Ticket, history: Sequence[TicketEvent]) -> bool:
    """Whether an owner gave its commit in person, so that it is proof even if it is older than the ticket.

    A ticket that was imported with its own opening date had a life before, in which anyone may have given the commit.
    """
    given = rules.commit_giver(ticket, history)
    if given is None or given.agent or (given.kind == "import" and given.at != ticket.opened_at):
        return False
    return given.actor in (OPERATOR, *desk.settings.discord.owners)


class _Overtaken(Refused):
    """The ticket changed while its checks ran, so their results say nothing about it."""


async def _run(desk: Desk, ticket: Ticket, progress: Progress | None) -> list[CheckResult]:
    """Run all of a ticket's checks in order.

    One may build what the next looks for, and going on after a failure shows how far the work is.
    """
    vouched = is_vouched_for(desk, ticket, await tickets.history(desk.db.read, ticket))
    not_before = None if vouched else ticket.opened_at.replace(microsecond=0)  # Git counts whole seconds.
    place = await _place_of_run(desk, ticket)
    results: list[CheckResult] = []
    for attached in ticket.checks:
        if progress:
            await progress(ticket, results)
        results.append(await checks.run_check(desk, attached, ticket.commit_hash, not_before, place))
    return results


async def _place_of_run(desk: Desk, ticket: Ticket) -> Relocation | None:
    """Where a runner's finished work is, while that is what the ticket would close on. The checkout lacks it."""
    run = await ticket_runs.latest(desk.db.read, ticket)
    if run is None or run.step != "confirm" or (run.repository and run.commit_hash != ticket.commit_hash):
        return None
    copy = run.checked_folder(desk.settings.data_dir)
    return Relocation(Path(run.repository) if run.repository else None, copy) if copy.is_dir() else None


async def _keep_results(desk: Desk, sql: Sql, actor: Actor, checked: Ticket, results: list[CheckResult]) -> Ticket:
    ticket = await get(desk, actor, checked.id, sql)
    if not ticket.active or (ticket.checks, ticket.commit_hash) != (checked.checks, checked.commit_hash):
        raise _Overtaken("proof.overtaken", id=ticket.id)
    await ledger.save_results(sql, ticket, results)
    return ticket


async def _settle(
    desk: Desk, actor: Actor, checked: Ticket, results: list[CheckResult], *, attended: bool, announce: bool = False
) -> Checked:
    """Store the check results, then close the ticket, keep waiting or refuse.

    If nobody is there to be answered, the outcome is posted in the same transaction, and so once.
    """
    async with desk.db.transaction() as sql:
        ticket = await _keep_results(desk, sql, actor, checked, results)
        request = await ledger.closing(sql, ticket)
        if request is None:
            raise _Overtaken("proof.overtaken", id=ticket.id)
        pings = (actor.id,) if announce or not attended else ()
        if (passed := all_passed(results)) or request.override:
            ticket = replace(ticket, unverified=not passed, override_reason="" if passed else request.override)
            return Checked(await _finish(desk, sql, actor, ticket, pings), results)
        if request.until and desk.now() < request.until:
            await ledger.save_closing(sql, replace(request, next_at=min(desk.now() + RECHECK, request.until)))
            if attended:
                ticket = await apply(desk, sql, actor, ticket, "waiting", _summary(results) | {"until": request.until})
            return Checked(ticket, results)
        await ledger.drop_closing(sql, ticket.id)
        notice = None if attended else proof.gave_up(desk, ticket, results, request)
        return Checked(await apply(desk, sql, actor, ticket, "refused", _summary(results), notice=notice), results)


async def _finish(
    desk: Desk, sql: Sql, actor: Actor, ticket: Ticket, pings: tuple[int, ...] = (), said: str = ""
) -> Ticket:
    """Close the ticket and post its closing report.

    `said` is a report that comes with this very close, and is not in the history yet.
    """
    t, notice, follows_issue = desk.common.texts, None, actor.agent == rules.ISSUE_AGENT
    if pings or ticket.thread:
        if follows_issue:
            headline = t("github.followed", ticket=ticket, user=actor.id, how="close")
        else:
            headline = t("proof.closed_by", ticket=ticket, by=actor.id, agent=actor.agent)
        kept = await ledger.of(sql, ticket)
        kept.history.append(TicketEvent(desk.now(), actor.id, "close", {"text": said} if said else {}, actor.agent))
        report = proof.final_report(desk.common, kept)
        notice = replace(report.with_notice(headline, open_button(desk, ticket)), pings=pings)
    ticket = await move_within(desk, sql, actor, ticket, "close", said, notice=notice)
    if not follows_issue:  # Its opener only lent their name.
        await tell_of_move(desk, sql, actor, ticket, "close", ticket.report, told=pings)
    return ticket


def _summary(results: Sequence[CheckResult]) -> dict[str, object]:
    return {"count": len(results), "not_passed": [result.check.name for result in results if not result.passed]}
