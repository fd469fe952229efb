"""Asking the assistant to work on a ticket, and stopping it. The work itself is `agent.ticket_work`."""

from dawnpost.core.errors import Refused
from dawnpost.core.ledger import Work
from dawnpost.core.people import Actor
from dawnpost.core.tickets import Ticket
from dawnpost.desk.conversations import spending
from dawnpost.desk.desk import Desk
from dawnpost.desk.tickets.changes import apply, get, require_active
from dawnpost.state import ledger


async def start(desk: Desk, actor: Actor, ticket_id: int) -> Ticket:
    if not spending.has_model(desk):
        raise Refused("model.no_key")
    await spending.require_budget(desk, desk.settings.model.name)
    async with desk.db.transaction() as sql:
        ticket = require_active(await get(desk, actor, ticket_id, sql))
        if await ledger.work(sql, ticket):
            raise Refused("work.already", id=ticket_id)
        await ledger.save_work(sql, Work(ticket=ticket_id, actor=actor.id))
        return await apply(desk, sql, actor, ticket, "work")


async def stop(desk: Desk, actor: Actor, ticket_id: int) -> Ticket:
    async with desk.db.transaction() as sql:
        ticket = await get(desk, actor, ticket_id, sql)
        if not await ledger.work(sql, ticket):
            raise Refused("work.idle", id=ticket_id)
        await ledger.drop_work(sql, ticket_id)
        return await apply(desk, sql, actor, ticket, "work_stopped")
