"""Handing a ticket to a runner, and deciding on what it made. The steps themselves are in `agent.tasks.run_steps`."""

from datetime import UTC, datetime

from msgspec.structs import replace

from dawnpost.core import markup
from dawnpost.core import tickets as rules
from dawnpost.core.documents import Document
from dawnpost.core.errors import BadInput, Refused
from dawnpost.core.people import DESK, OPERATOR, Actor
from dawnpost.core.settings.agents import runner_named
from dawnpost.core.ticket_runs import Ending, TicketRun, unseen
from dawnpost.core.tickets import Ticket
from dawnpost.desk import live, people, quiet
from dawnpost.desk.desk import Desk
from dawnpost.desk.tickets import run_messages, run_outputs, threads
from dawnpost.desk.tickets.changes import apply, get, post, require_active
from dawnpost.state import key_values, ledger, live_messages, outbox, ticket_runs, tickets
from dawnpost.state.live_messages import Live
from dawnpost.state.sql import Sql


class Overtaken(Refused):
    """The run was stopped, or moved on, while something else was being done with it."""


async def start(desk: Desk, actor: Actor, ticket_id: int, runner: str, seen: int = 0) -> TicketRun:
    async with desk.db.transaction() as sql:
        return await start_within(desk, sql, actor, await get(desk, actor, ticket_id, sql), runner, seen)


async def start_within(desk: Desk, sql: Sql, actor: Actor, ticket: Ticket, name: str, seen: int = 0) -> TicketRun:
    """Stores a new run, or lets the ticket's held one go on.

    `seen` is the length of the ticket's history when the owner was shown its text. A run is held while there is more.
    """
    people.require_owner(actor)
    earlier = await ticket_runs.latest(sql, require_active(ticket))
    if seen > len(await tickets.history(sql, ticket)):
        raise BadInput("runners.bad_seen")
    if earlier and not earlier.ending:
        if not earlier.held or name not in ("", earlier.runner):
            raise Refused("runners.already", id=ticket.id, runner=earlier.runner)
        run = replace(earlier, actor=actor.id, seen=max(seen, earlier.seen))
        return await save(desk, sql, replace(run, held=await must_hold(desk, sql, run, ticket)))
    runner, now = runner_named(desk.settings.runners, name), desk.now()
    if ticket.blocked_by:
        raise Refused("runners.waits_for", id=ticket.id, blockers=ticket.blocked_by)
    run = TicketRun(
        ticket=ticket.id,
        runner=runner.name,
        repository=str(runner.repository or ""),
        actor=actor.id,
        seen=max(seen, earlier.seen if earlier else 0),
        started_at=now,
        step_at=now,
    )
    run = replace(run, held=await must_hold(desk, sql, run, ticket))
    ticket = await _take_up(desk, sql, actor, ticket, run)
    if ticket.audience == DESK and not ticket.thread:
        await threads.want_within(desk, sql, ticket)
    return await save(desk, sql, run)


async def _take_up(desk: Desk, sql: Sql, actor: Actor, ticket: Ticket, run: TicketRun) -> Ticket:
    await ledger.drop_closing(sql, ticket.id)
    changes = {"status": "in_progress", "blocked_reason": ""}
    return await apply(desk, sql, actor, ticket, "run", {"runner": run.runner}, changes)


async def must_hold(desk: Desk, sql: Sql, run: TicketRun, ticket: Ticket) -> bool:
    """Whether the run's next step would act on words that no owner wrote or has been shown.

    Once the agent has exited, only a change to the ticket's fields matters: it could loosen the checks.
    """
    events = unseen(run, await tickets.history(sql, ticket), (OPERATOR, *desk.settings.discord.owners))
    if run.step not in ("prepare", "work"):
        return any(event.kind in ("edit", "import") for event in events)
    return bool(events) or (not run.seen and await ticket_runs.is_from_outside(sql, ticket))


async def save(desk: Desk, sql: Sql, run: TicketRun) -> TicketRun:
    """Stores a run and redraws its message. Raises `Overtaken` if it was saved by another since it was read."""
    stored = await ticket_runs.get(sql, run.id)
    ticket = await ticket_runs.ticket_of(sql, run)
    if ticket is None or (run.id and (stored is None or stored.version != run.version)):
        raise Overtaken("runners.moved_on")
    if stored and (stored.step, stored.attempt) != (run.step, run.attempt):
        run = replace(run, starts=0, step_at=desk.now(), next_at=None)
    run = await ticket_runs.save(sql, run)
    await live_messages.redraw(sql, _topic(run), run_messages.progress(desk.common, run, ticket))
    if stored and stored.step == "review" and not stored.ending and (run.ending or run.step != "review"):
        await live_messages.redraw(
            sql, _review_topic(stored), run_messages.without_choices(await review(desk.common, sql, stored, ticket))
        )
    return run


def _review_topic(run: TicketRun) -> str:
    return f"ticket-review:{run.id}:{run.commit_hash}"


async def ask_for_review(desk: Desk, sql: Sql, run: TicketRun, ticket: Ticket) -> None:
    run = await save(desk, sql, replace(run, step="review"))
    notice = run_messages.pinging_owner(desk, run, await review(desk, sql, run, ticket))
    await post(desk, sql, ticket, notice, _review_topic(run))


def _topic(run: TicketRun) -> str:
    return f"ticket-run:{run.id}"


async def show_progress(desk: Desk, run: TicketRun) -> None:
    """Posts a run's message, once its ticket has a thread or will get none."""

    async def owed(sql: Sql) -> Ticket | None:
        if await live_messages.last_status(sql, _topic(run)) or not (ticket := await ticket_runs.ticket_of(sql, run)):
            return None
        return None if await ticket_runs.awaits_thread(sql, run) else ticket

    if await owed(desk.db.read):
        async with desk.db.transaction() as sql:
            if (ticket := await owed(sql)) and (now := await ticket_runs.get(sql, run.id)):
                document = run_messages.progress(desk.common, now, ticket)
                reader = ticket.audience
                held = await quiet.held_until(desk, reader) if reader != DESK and not ticket.thread else None
                await outbox.add(
                    sql,
                    document,
                    desk.now(),
                    channel=ticket.thread,
                    audience=reader,
                    held_until=held,
                    topic=_topic(run),
                )


async def redraw_restored(desk: Desk) -> None:
    """After a restore, marks as stopped the messages that still show a run as under way."""
    if await key_values.get(desk.db.read, ticket_runs.RESTORED, bool):
        for prefix in ("ticket-run:", "ticket-review:"):
            await live.keep_drawn(desk, prefix, datetime.fromtimestamp(0, UTC), _as_restored)
        async with desk.db.transaction() as sql:
            await key_values.put(sql, ticket_runs.RESTORED, False)


async def _as_restored(desk: Desk, message: Live) -> Document | None:
    """A run that began after the backup has no row, so the message itself is all that is known of it."""
    run = await ticket_runs.get(desk.db.read, int(message.topic.split(":")[1]))
    if (run and not run.ending) or not run_messages.is_under_way(message.document):
        return None
    if message.topic.startswith("ticket-review:"):
        return run_messages.without_choices(message.document)
    return run_messages.stopped_by_restore(desk.common, message.document)


async def end(desk: Desk, sql: Sql, run: TicketRun, ending: Ending) -> TicketRun:
    return await save(desk, sql, replace(run, ending=ending, ended_at=desk.now(), held=False))


async def of_ticket(desk: Desk, actor: Actor, ticket_id: int) -> TicketRun:
    if run := await ticket_runs.latest(desk.db.read, await get(desk, actor, ticket_id)):
        return run
    raise Refused("runners.no_run", id=ticket_id)


async def find(desk: Desk, actor: Actor, run_id: int, sql: Sql | None = None) -> tuple[TicketRun, Ticket]:
    run = await ticket_runs.get(sql or desk.db.read, run_id)
    ticket = run and await tickets.get(sql or desk.db.read, actor.id, run.ticket)
    if not (run and ticket):
        raise Refused("runners.moved_on")
    return run, ticket


async def review(desk: Desk, sql: Sql, run: TicketRun, ticket: Ticket) -> Document:
    diff = await run_outputs.read(sql, run, ticket, run_outputs.diff_name(run))
    return run_messages.review(desk, run, ticket, await ledger.results(sql, ticket), diff)


async def in_review(
    desk: Desk, actor: Actor, run_id: int, commit: str, sql: Sql | None = None
) -> tuple[TicketRun, Ticket]:
    """The run, if an owner may now decide on that very commit."""
    people.require_owner(actor)
    run, ticket = await find(desk, actor, run_id, sql)
    if run.state != "review" or not run.commit_hash.startswith(commit):
        raise Refused("runners.not_in_review", status=markup.plain(run_messages.status(desk, run)))
    return run, require_active(ticket)


async def publish(desk: Desk, actor: Actor, run_id: int, commit: str) -> TicketRun:
    async with desk.db.transaction() as sql:
        run, _ = await in_review(desk, actor, run_id, commit, sql)
        return await save(desk, sql, replace(run, step="push", approved=True, actor=actor.id))


async def revise(desk: Desk, actor: Actor, run_id: int, commit: str, wish: str) -> TicketRun:
    """Sends the work back with an owner's words, and with all its attempts again."""
    wish = rules.clean_text(wish, "note", required=True)
    async with desk.db.transaction() as sql:
        run, ticket = await in_review(desk, actor, run_id, commit, sql)
        await apply(desk, sql, actor, ticket, "run_revise", {"text": wish})
        return await save(desk, sql, replace(run, step="work", attempt=1, wishes=(*run.wishes, wish), actor=actor.id))


async def discard(desk: Desk, actor: Actor, run_id: int, commit: str) -> TicketRun:
    async with desk.db.transaction() as sql:
        return await _call_off(desk, sql, actor, *await in_review(desk, actor, run_id, commit, sql), "discarded")


async def stop(desk: Desk, actor: Actor, run_id: int) -> TicketRun:
    """Ends a run, which any member may do while it works. Whichever process runs its agent then ends that."""
    async with desk.db.transaction() as sql:
        run, ticket = await find(desk, actor, run_id, sql)
        if run.ending or run.state == "push":
            raise Refused("runners.cannot_stop", status=markup.plain(run_messages.status(desk, run)))
        if run.step == "review":
            people.require_owner(actor)
        return await _call_off(desk, sql, actor, run, ticket, "stopped")


async def _call_off(desk: Desk, sql: Sql, actor: Actor, run: TicketRun, ticket: Ticket, ending: Ending) -> TicketRun:
    changes = {"status": "open"} if ticket.status == "in_progress" else {}
    await apply(desk, sql, actor, ticket, f"run_{ending}", changes=changes)
    return await end(desk, sql, replace(run, faults=()), ending)


async def retry(desk: Desk, actor: Actor, run_id: int) -> TicketRun:
    """Takes a failed run up again at the step that failed, with the work that it had."""
    people.require_owner(actor)
    async with desk.db.transaction() as sql:
        run, ticket = await find(desk, actor, run_id, sql)
        if run.ending != "failed" or await ticket_runs.latest(sql, ticket) != run or ticket.blocked_by:
            raise Refused("runners.cannot_retry", id=ticket.id)
        await _take_up(desk, sql, actor, require_active(ticket), run)
        fresh = replace(run, ending=None, ended_at=None, next_at=None, step_at=desk.now(), starts=0, rebases=0)
        faults = tuple(each for each in run.faults if each.key.startswith("runners.fault.") and run.step == "work")
        return await save(desk, sql, replace(fresh, attempt=1, faults=faults, actor=actor.id))
