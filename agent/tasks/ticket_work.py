"""The assistant's work on a ticket: a few turns, each checkpointed in the ledger, that end in a draft and proposals."""

import asyncio
import hashlib

from msgspec.structs import replace

from dawnpost.agent.changes import proposals
from dawnpost.agent.context.question import Question
from dawnpost.agent.turn import TurnOptions, run_turn
from dawnpost.core import markup
from dawnpost.core.assistant import citations
from dawnpost.core.assistant.traces import Proposal, Trace
from dawnpost.core.documents import Document
from dawnpost.core.errors import Phrase, Refused
from dawnpost.core.people import Actor
from dawnpost.core.tickets import TEXT_LIMIT, WORK_STEPS, Artifact, Ticket, Work
from dawnpost.desk import people
from dawnpost.desk.desk import Desk
from dawnpost.desk.panels import answer
from dawnpost.desk.tickets.changes import apply, get, open_button, post
from dawnpost.state import ledger
from dawnpost.state.sql import Sql

MOST_ATTEMPTS = 3
"""At one step, so that work which keeps killing the process does not spend for ever."""
STOP_POLL_SECONDS = 0.5
PROPOSABLE = ("ticket_open", "ticket_edit")
"""No move is among them, so it cannot even propose to close the ticket."""
_CAPS = ("model.too_many_rounds", "model.too_many_tokens", "model.too_long", "model.repeated")
"""A step that one of these cut short has still found something out."""


async def take_step(desk: Desk, work: Work) -> None:
    """Run the next step of background work on a ticket.

    Its result is stored only if the work is still wanted by then.
    """
    try:
        actor = await people.admit_by_id(desk, work.actor)
    except Refused as refusal:
        return await _conclude(desk, Actor(work.actor), work, refusal.phrase)
    if work.attempts >= MOST_ATTEMPTS:
        return await _conclude(desk, actor, work, Phrase("work.interrupted"))
    async with desk.db.transaction() as sql:
        ticket = await get(desk, actor, work.ticket, sql)
        if await ledger.work(sql, ticket) != work:
            return None
        await ledger.save_work(sql, work := replace(work, attempts=work.attempts + 1))
    trace = await _turn(desk, actor, ticket, work)
    problem, may_go_on = trace.turn.problem, trace.turn.reply or not work.drafting
    return await _conclude(desk, actor, work, trace if not problem or (problem.key in _CAPS and may_go_on) else problem)


async def _turn(desk: Desk, actor: Actor, ticket: Ticket, work: Work) -> Trace:
    """Run the model's turn for one step.

    It reads as the ticket's audience, since all of them will read what it writes.
    """
    question = Question(
        actor=actor,
        viewer=ticket.audience,
        text=desk.texts.plain(f"work.ask.{WORK_STEPS[work.step]}", id=ticket.id),
        place="thread" if work.drafting else "background",
        ticket=ticket.id,
    )
    stop = asyncio.Event()

    async def watch() -> None:
        while await ledger.work(desk.db.read, ticket) == work:  # noqa: ASYNC110 (another process may stop it)
            await asyncio.sleep(STOP_POLL_SECONDS)
        stop.set()

    options = TurnOptions(attended=False, stop=stop, offer=lambda tool: not tool.writes or tool.name in PROPOSABLE)
    watching = asyncio.create_task(watch())
    try:
        return await run_turn(desk, question, options)
    finally:
        watching.cancel()


async def _conclude(desk: Desk, actor: Actor, work: Work, outcome: Trace | Phrase) -> None:
    made = await proposals.of_trace(desk, outcome) if isinstance(outcome, Trace) else []
    async with desk.db.transaction() as sql:
        ticket = await get(desk, actor, work.ticket, sql)
        if await ledger.work(sql, ticket) != work:
            return
        await ledger.drop_work(sql, ticket.id)
        if isinstance(outcome, Phrase):
            text = desk.texts("work.failed", ticket=ticket, by=actor.id, why=outcome)
            notice = replace(Document.saying(text, open_button(desk, ticket), tone="warning"), pings=(actor.id,))
            await apply(desk, sql, actor, ticket, "work_failed", {"why": outcome}, notice=notice)
        elif work.drafting:
            await _hand_in(desk, sql, actor, ticket, outcome, made)
        else:
            await ledger.save_work(sql, replace(work, step=work.step + 1, attempts=0))
            if found := markup.printable(citations.without(outcome.turn.reply)).strip():
                await apply(desk, sql, actor, ticket, "checkpoint", {"text": markup.shorten(found, TEXT_LIMIT)})


async def _hand_in(desk: Desk, sql: Sql, actor: Actor, ticket: Ticket, trace: Trace, made: list[Proposal]) -> None:
    t, cited = desk.texts, citations.resolve(trace.turn.reply, trace.turn.evidence)
    sources = t.plain("assistant.sources", sources=cited.sources) if cited.sources else ""
    copy = f"{cited.text}\n\n{sources}".strip().encode(errors="replace") + b"\n"
    draft = Artifact(
        ticket=ticket.id,
        kind="assistant",
        name=f"ticket-{ticket.id}-draft.md",
        sha256=hashlib.sha256(copy).hexdigest(),
        added_by=actor.id,
        added_at=desk.now(),
    )
    await ledger.add_artifact(sql, draft, copy)
    notice = answer.reply(t, trace, open_button(desk, ticket)).with_notice(t("work.done", ticket=ticket, by=actor.id))
    ticket = await apply(desk, sql, actor, ticket, "work_done", notice=replace(notice, pings=(actor.id,)))
    if made:  # It names nobody; the ping only makes it wait out quiet hours with the draft.
        await post(desk, sql, ticket, replace(answer.changes(t, made), pings=(actor.id,)))
