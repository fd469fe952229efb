"""Carries on the assistant's work on tickets, a step at a time and the oldest first."""

from dawnpost.desk.desk import Desk
from dawnpost.state import ledger


async def work(desk: Desk) -> None:
    while waiting := await ledger.oldest_work(desk.db.read):
        from dawnpost.agent.tasks import ticket_work

        await ticket_work.take_step(desk, waiting)
