"""The life of a proposed change: made in a turn, then confirmed, cancelled or undone, once, by whoever asked."""

import logging
from collections.abc import Callable
from datetime import timedelta
from typing import Any

import msgspec
from markupsafe import Markup
from msgspec.structs import replace

from dawnpost.agent.changes import candidates, jobs, mcp, runs, schedules, snoozes, sources, tickets
from dawnpost.agent.changes.kind import Asker, ChangeKind, Plan
from dawnpost.core import codec, markup
from dawnpost.core.assistant.sessions import SessionEvent
from dawnpost.core.assistant.traces import Proposal, Status, Trace
from dawnpost.core.errors import Phrase, Problem, Refused
from dawnpost.core.people import Actor
from dawnpost.desk import people
from dawnpost.desk.conversations import sessions
from dawnpost.desk.desk import Desk
from dawnpost.state import traces

log = logging.getLogger(__name__)

UNDO_LIFE = timedelta(days=1)


def asker_of(desk: Desk, actor: Actor, trace: Trace) -> Asker:
    viewer, channel = trace.turn.viewer, trace.turn.channel
    at_own_desk = viewer and channel  # A one-person desk's channel has its owner's view.
    return Asker(desk, actor, viewer, channel, in_private=bool(trace.audience and not at_own_desk))


async def make(desk: Desk, trace: Trace, kind: ChangeKind[Any], plan: Plan[Any], life: timedelta) -> Proposal:
    proposal = Proposal(
        trace=trace.id,
        user=trace.user,
        kind=kind.name,
        arguments=msgspec.json.decode(codec.encode(plan.arguments)),
        description=plan.description,
        basis=plan.basis,
        expires_at=desk.now() + life,
        audience=trace.audience,
    )
    async with desk.db.transaction() as sql:
        if not await traces.is_running(sql, trace):
            raise Refused("privacy.overtaken")
        return await traces.add_proposal(sql, proposal)


async def own_trace(desk: Desk, actor: Actor, trace_id: int) -> Trace:
    trace = await traces.get(desk.db.read, actor.id, trace_id)
    if trace is None or trace.user != actor.id:
        raise Refused("changes.not_yours")
    return trace


async def of_trace(desk: Desk, trace: Trace) -> list[Proposal]:
    return await traces.proposals_of(desk.db.read, trace.user, trace.id)


async def confirm(desk: Desk, actor: Actor, trace: Trace, only: int | None = None) -> list[Proposal]:
    """Apply a turn's pending proposals, and return those that were tried.

    All are checked before any is applied, since one may change what the next saw.
    """
    pending = await _claim(desk, actor, trace, only, "pending", "applying")
    desk = await people.desk_for(desk, trace.turn.viewer)
    asker, kinds = asker_of(desk, actor, trace), all_kinds(desk)
    objections = [await _objection(asker, kinds.get(each.kind), each) for each in pending]
    return [
        await _fail(desk, trace, each, objection) if objection else await _apply(asker, trace, kinds[each.kind], each)
        for each, objection in zip(pending, objections, strict=True)
    ]


async def cancel(desk: Desk, actor: Actor, trace: Trace, only: int | None = None) -> None:
    desk = await people.desk_for(desk, trace.turn.viewer)
    for each in await _claim(desk, actor, trace, only, "pending", "cancelled"):
        receipt = desk.texts("changes.cancelled", description=each.description)
        await _settle(desk, trace, replace(each, status="cancelled", receipt=receipt))


async def undo(desk: Desk, actor: Actor, trace: Trace, only: int | None = None) -> None:
    """Undo a turn's applied changes, the latest first. It stops at one that cannot be undone, which stays as it is."""
    desk = await people.desk_for(desk, trace.turn.viewer)
    kinds, asker = all_kinds(desk), asker_of(desk, actor, trace)
    meant = [each for each in await of_trace(desk, trace) if only in (None, each.id) and each.status == "applied"]
    if not meant:
        raise Refused("changes.settled")
    for done in reversed(meant):
        kind = kinds.get(done.kind)
        if not (kind and kind.undo and done.undo) or desk.now() > done.expires_at + UNDO_LIFE:
            raise Refused("changes.no_undo")
        await _claim(desk, actor, trace, done.id, "applied", "undoing")
        try:
            receipt = desk.texts("changes.undone", receipt=await kind.undo(asker, done.undo))
        except Exception:
            async with desk.db.transaction() as sql:
                await traces.claim_proposal(sql, done, "undoing", "applied")
            raise
        await _settle(desk, trace, replace(done, status="undone", receipt=receipt, own_words=False))


async def _claim(desk: Desk, actor: Actor, trace: Trace, only: int | None, was: Status, now: Status) -> list[Proposal]:
    if trace.user != actor.id:
        raise Refused("changes.not_yours")
    async with desk.db.transaction() as sql:
        meant = [each for each in await traces.proposals_of(sql, actor.id, trace.id) if only in (None, each.id)]
        if claimed := [each for each in meant if await traces.claim_proposal(sql, each, was, now)]:
            return claimed
    raise Refused("changes.settled")


async def _objection(asker: Asker, kind: ChangeKind[Any] | None, proposal: Proposal) -> Phrase | None:
    if kind is None or asker.desk.now() > proposal.expires_at:
        return Phrase("changes.expired")
    try:
        plan = await kind.plan(asker, codec.convert(proposal.arguments, kind.arguments))
    except Exception as error:
        return _why(error, proposal)
    return None if plan.basis == proposal.basis else Phrase("changes.moved_on")


async def _apply(asker: Asker, trace: Trace, kind: ChangeKind[Any], proposal: Proposal) -> Proposal:
    try:
        done = await kind.apply(asker, codec.convert(proposal.arguments, kind.arguments))
    except Exception as error:
        return await _fail(asker.desk, trace, proposal, _why(error, proposal))
    applied = replace(proposal, status="applied", receipt=done.receipt, undo=done.undo, own_words=done.own_words)
    return await _settle(asker.desk, trace, applied)


def _why(error: Exception, proposal: Proposal) -> Phrase:
    """Turn any error into a reason to show, so that one broken change does not stop the others of its click."""
    if isinstance(error, Problem):
        return error.phrase
    log.error("the change %s raised", proposal.kind, exc_info=error)
    return Phrase.of("changes.crashed", error=type(error).__name__)


async def _fail(desk: Desk, trace: Trace, proposal: Proposal, why: Phrase) -> Proposal:
    receipt = desk.texts("changes.failed", description=proposal.description, why=why)
    return await _settle(desk, trace, replace(proposal, status="failed", receipt=receipt))


async def _settle(desk: Desk, trace: Trace, proposal: Proposal) -> Proposal:
    """Store a proposal's outcome.

    The receipt also goes into the conversation, so that the model knows what really happened.
    """
    async with desk.db.transaction() as sql:
        await traces.settle_proposal(sql, proposal)
        if trace.session:
            event = SessionEvent(
                session=trace.session,
                role="receipt",
                at=desk.now(),
                text=markup.plain(proposal.receipt or Markup()),
                outside=not proposal.own_words,
                audience=trace.audience,
            )
            await sessions.store(desk, sql, [event])
    return proposal


_KINDS: tuple[Callable[[Desk], list[ChangeKind[Any]]], ...] = (
    candidates.kinds,
    jobs.kinds,
    mcp.kinds,
    runs.kinds,
    schedules.kinds,
    snoozes.kinds,
    sources.kinds,
    tickets.kinds,
)


def all_kinds(desk: Desk) -> dict[str, ChangeKind[Any]]:
    return {kind.name: kind for kinds in _KINDS for kind in kinds(desk)}
