"""Opening, changing and moving tickets. The rest of a ticket's ledger is in `desk.ledger`."""

from collections import Counter

from msgspec import UNSET
from msgspec.structs import asdict, replace

from dawnpost.core import tickets as rules
from dawnpost.core.checks import Attached
from dawnpost.core.errors import Refused
from dawnpost.core.people import DESK, Actor
from dawnpost.core.tickets import Move, Ticket, TicketEvent
from dawnpost.desk.desk import Desk
from dawnpost.desk.tickets import closing, threads
from dawnpost.desk.tickets.changes import apply, get, move_within, require_active, tell, tell_of_move
from dawnpost.desk.tickets.drafts import Draft, read_due, understand, with_template
from dawnpost.state import ledger, tickets
from dawnpost.state.sql import Sql

__all__ = ["Draft", "edit", "get", "move", "note", "open_ticket", "open_within", "read_due"]


async def open_ticket(desk: Desk, actor: Actor, draft: Draft) -> Ticket:
    async with desk.db.transaction() as sql:
        return await open_within(desk, sql, actor, draft)


async def open_within(desk: Desk, sql: Sql, actor: Actor, draft: Draft, audience: int = DESK) -> Ticket:
    """Open a ticket as part of the caller's transaction."""
    now, filled = desk.now(), with_template(desk, draft)
    audience = actor.id if draft.private else audience
    blank = Ticket(id=0, title="", opened_by=actor.id, opened_at=now, updated_at=now, audience=audience)
    ticket = await tickets.add(
        sql, await understand(desk, replace(filled, title=filled.title or ""), blank), desk.common.zone
    )
    await tickets.record(sql, ticket.id, TicketEvent(now, actor.id, "open", rules.checks_detail(ticket), actor.agent))
    await _tell_assignee(desk, sql, actor, ticket)
    if draft.thread or (filled.thread and audience == DESK):
        await threads.want_within(desk, sql, ticket)
    return ticket


async def edit(desk: Desk, actor: Actor, ticket_id: int, draft: Draft) -> Ticket:
    """Apply a draft's changes to a ticket. An owner who gives the ticket's commit again vouches for that commit."""
    async with desk.db.transaction() as sql:
        ticket = await get(desk, actor, ticket_id, sql)
        edited = await understand(desk, draft, ticket)
        changes = {name: value for name, value in asdict(edited).items() if getattr(ticket, name) != value}
        if draft.commit is not UNSET and ticket.commit_hash:
            history = await tickets.history(sql, ticket)
            if "commit_hash" in changes:
                _require_own_commit(actor, ticket, history)
            elif actor.is_owner and ticket.active and not closing.is_vouched_for(desk, ticket, history):
                changes["commit_hash"] = ticket.commit_hash
        if not changes:
            return ticket
        detail = {name: value for name, value in changes.items() if name != "ticked"}
        if "checks" in changes:
            if not actor.is_owner and ticket.audience == DESK:  # No owner can see a member's private ticket.
                _require_checks_kept(actor, ticket, edited, await tickets.history(sql, ticket))
            detail |= rules.checks_detail(edited)
        if changes.keys() & {"checks", "commit_hash"}:
            await ledger.save_results(sql, require_active(ticket), [])
            # "Close when green" goes on with the new checks, but a close that was asked for the old ones is over.
            if (request := await ledger.closing(sql, ticket)) and not (request.until and edited.checks):
                await ledger.drop_closing(sql, ticket.id)
        earlier, ticket = ticket.assignee, await apply(desk, sql, actor, ticket, "edit", detail, changes)
        if "assignee" in changes:
            await _tell_assignee(desk, sql, actor, ticket)
            await tell(desk, sql, actor, ticket, earlier, "unassigned")
        return ticket


def _require_own_commit(actor: Actor, ticket: Ticket, history: list[TicketEvent]) -> None:
    """Refuse to change a commit unless the actor gave it or is an owner.

    Otherwise anyone could swap in a commit that is pushed already. An agent changes only what an agent gave.
    """
    given = rules.commit_giver(ticket, history)
    if not (actor.is_owner or (given and given.actor == actor.id and (given.agent or not actor.agent))):
        raise Refused("proof.owners_commit", commit=ticket.commit_hash[:7])


def _require_checks_kept(actor: Actor, before: Ticket, after: Ticket, history: list[TicketEvent]) -> None:
    """Refuse an edit that drops a check or changes values that are not the actor's to change.

    Otherwise anyone could take a failing check off, or point it at a page that is there already, and close.
    """
    dropped = Counter(check.name for check in before.checks) - Counter(check.name for check in after.checks)
    if dropped:
        raise Refused("proof.owners_drop", names=", ".join(dropped))
    givers = rules.givers(history)
    for check in before.checks:
        fixed = {key: text for key, text in check.values.items() if givers.get((check.name, key, text)) != actor.id}
        if not any(each.name == check.name and fixed.items() <= each.values.items() for each in after.checks):
            raise Refused("proof.owners_change", check=Attached(check.name, fixed).typed)


async def move(desk: Desk, actor: Actor, ticket_id: int, how: Move, text: str = "") -> Ticket:
    """Change a ticket's status.

    `text` is the report of a close, and the reason for any other move.

    A close runs the ticket's checks, which may take a while, and is `Refused` with the reasons unless they all pass.
    """
    if how == "close":
        checked = await closing.close(desk, actor, ticket_id, text)
        if checked.ticket.active:
            failed = [{"name": each.check.name, "why": each.why} for each in checked.results if not each.passed]
            raise Refused("proof.not_closed", id=ticket_id, failed=failed)
        return checked.ticket
    text = rules.clean_text(text, "reason")
    async with desk.db.transaction() as sql:
        ticket = await move_within(desk, sql, actor, await get(desk, actor, ticket_id, sql), how, text)
        await tell_of_move(desk, sql, actor, ticket, how, text)
        return ticket


async def note(desk: Desk, actor: Actor, ticket_id: int, text: str, *, decision: bool = False) -> Ticket:
    """Add a note or a decision to a ticket.

    A decision stays in view on the ticket, and binds whoever takes the work up.
    """
    kind = "decision" if decision else "note"
    text = rules.clean_text(text, kind, required=True)
    async with desk.db.transaction() as sql:
        return await apply(desk, sql, actor, await get(desk, actor, ticket_id, sql), kind, {"text": text})


async def _tell_assignee(desk: Desk, sql: Sql, actor: Actor, ticket: Ticket) -> None:
    if ticket.assignee is None or ticket.assignee == actor.id:
        return
    if ticket.audience != DESK:
        raise Refused("tickets.private_assignee")
    await tell(desk, sql, actor, ticket, ticket.assignee, "assigned")
