"""Ticking criteria, linking a ticket to its blockers, who can see it, and asking the assistant to work on it."""

import zlib

from dawnpost.core import tickets as rules
from dawnpost.core.errors import Refused
from dawnpost.core.people import DESK, Actor
from dawnpost.core.tickets import Ticket, Work
from dawnpost.desk.conversations import spending
from dawnpost.desk.desk import Desk
from dawnpost.desk.tickets.changes import apply, get, require_active, without_blocker
from dawnpost.state import ledger, tickets
from dawnpost.state.sql import Sql


def criterion_key(text: str) -> str:
    """A stable key for a criterion, to put in a control. A position would name another one after an edit."""
    return f"c{zlib.crc32(text.encode()):08x}"


async def tick(desk: Desk, actor: Actor, ticket_id: int, which: str, *, met: bool = True) -> Ticket:
    """Mark a criterion as met or not. `which` is its number from 1, or its key."""
    async with desk.db.transaction() as sql:
        ticket = require_active(await get(desk, actor, ticket_id, sql))
        numbered = enumerate(ticket.criteria, 1)
        text = next((text for number, text in numbered if which in (str(number), criterion_key(text))), None)
        if text is None:
            raise Refused("ledger.no_criterion", id=ticket_id, count=len(ticket.criteria))
        ticked = tuple(each for each in ticket.criteria if (met if each == text else each in ticket.ticked))
        if ticked == ticket.ticked:
            return ticket
        return await apply(desk, sql, actor, ticket, "tick" if met else "untick", {"text": text}, {"ticked": ticked})


async def link(desk: Desk, actor: Actor, ticket_id: int, blocker_id: int, reason: str = "") -> Ticket:
    """Marks the ticket as blocked until the blocker closes. The reason goes to its history."""
    reason = rules.clean_text(reason, "reason")
    async with desk.db.transaction() as sql:
        ticket = require_active(await get(desk, actor, ticket_id, sql))
        blocker = await get(desk, actor, blocker_id, sql)
        if not blocker.active:
            raise Refused("ledger.blocker_closed", blocker=blocker_id)
        if blocker.audience not in (DESK, ticket.audience):
            raise Refused("ledger.private_blocker", blocker=blocker_id)
        if rules.leads_to({each.id: each.blocked_by for each in await tickets.waiting(sql)}, blocker_id, ticket_id):
            raise Refused("ledger.cycle", id=ticket_id, blocker=blocker_id)
        if blocker_id in ticket.blocked_by:
            return ticket
        blockers = rules.at_most((*ticket.blocked_by, blocker_id), "blocked_by", rules.BLOCKERS_LIMIT)
        detail = {"blocker": blocker_id, **({"text": reason} if reason else {})}
        return await apply(desk, sql, actor, ticket, "link", detail, {"status": "blocked", "blocked_by": blockers})


async def unlink(desk: Desk, actor: Actor, ticket_id: int, blocker_id: int) -> Ticket:
    async with desk.db.transaction() as sql:
        ticket = await get(desk, actor, ticket_id, sql)
        if blocker_id not in ticket.blocked_by:
            raise Refused("ledger.not_linked", id=ticket_id, blocker=blocker_id)
        return await apply(
            desk, sql, actor, ticket, "unlink", {"blocker": blocker_id}, without_blocker(ticket, blocker_id)
        )


async def share(desk: Desk, actor: Actor, ticket_id: int) -> Ticket:
    async with desk.db.transaction() as sql:
        ticket = await get(desk, actor, ticket_id, sql)
        if ticket.audience == DESK:
            return ticket
        for blocker_id in ticket.blocked_by:
            if not await tickets.get(sql, DESK, blocker_id):
                raise Refused("ledger.private_blocker", blocker=blocker_id)
        return await apply(desk, sql, actor, ticket, "share", changes={"audience": DESK})


async def may_make_private(sql: Sql, user: int, ticket: Ticket) -> bool:
    return ticket.audience == DESK and ticket.opened_by == user and not await ledger.concerns_others(sql, ticket)


async def make_private(desk: Desk, actor: Actor, ticket_id: int) -> Ticket:
    """Make a shared ticket private, if it concerns only its opener, so that nobody loses work.

    What was posted of it stays.
    """
    async with desk.db.transaction() as sql:
        ticket = await get(desk, actor, ticket_id, sql)
        if ticket.audience != DESK:
            return ticket
        if not await may_make_private(sql, actor.id, ticket):
            raise Refused("ledger.stays_shared", id=ticket_id)
        return await apply(desk, sql, actor, ticket, "private", changes={"audience": actor.id})


async def start_work(desk: Desk, actor: Actor, ticket_id: int) -> Ticket:
    """Ask the assistant to work on a ticket. The work itself is in `agent.tasks.ticket_work`."""
    if not spending.has_model(desk):
        raise Refused("model.no_key")
    await spending.require_any_budget(desk, desk.settings.model.name)
    async with desk.db.transaction() as sql:
        ticket = require_active(await get(desk, actor, ticket_id, sql))
        if await ledger.work(sql, ticket):
            raise Refused("work.already", id=ticket_id)
        await ledger.save_work(sql, Work(ticket=ticket_id, actor=actor.id))
        return await apply(desk, sql, actor, ticket, "work")


async def stop_work(desk: Desk, actor: Actor, ticket_id: int) -> Ticket:
    async with desk.db.transaction() as sql:
        ticket = await get(desk, actor, ticket_id, sql)
        if not await ledger.work(sql, ticket):
            raise Refused("work.idle", id=ticket_id)
        await ledger.drop_work(sql, ticket_id)
        return await apply(desk, sql, actor, ticket, "work_stopped")
