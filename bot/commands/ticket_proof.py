"""Closing a ticket and running its checks, with their progress in the answer."""

from collections.abc import Sequence
from contextlib import suppress

from dawnpost.bot import failures
from dawnpost.bot.commands.tickets import named_ticket, receipt, ticket_option
from dawnpost.bot.routes import Call, Option, Routes
from dawnpost.core.checks import CheckResult
from dawnpost.core.documents import Document
from dawnpost.core.tickets import Ticket
from dawnpost.desk.tickets import closing, proof
from dawnpost.state import ledger

routes = Routes("tickets")


def _shown_to(call: Call) -> closing.Progress:
    async def show(ticket: Ticket, results: Sequence[CheckResult]) -> None:
        with suppress(*failures.CALL_ERRORS):  # The checks matter more than the view of them.
            await call.reply.show(proof.progress(call.desk, ticket, results))

    return show


async def _close(call: Call, wait_minutes: int | None) -> Document:
    desk, values = call.desk, call.values
    checked = await closing.close(
        desk,
        call.actor,
        (await named_ticket(call)).id,
        values.get("report", ""),
        override=values.get("override", values.get("reason")),
        wait_minutes=wait_minutes,
        progress=_shown_to(call),
    )
    if (ticket := checked.ticket).active:
        return proof.refusal(desk, ticket, checked.results, call.actor, await ledger.closing(desk.db.read, ticket))
    return await receipt(call, ticket, "override" if ticket.unverified else "close")


@routes.command(
    "ticket close",
    ticket_option(active=True),
    Option("report", prose=True),
    Option("wait_minutes", "integer"),
    Option("override", prose=True),
)
@routes.action("ticket.close")
async def close(call: Call) -> Document:
    return await _close(call, call.values.get("wait_minutes"))


@routes.action("ticket.wait")
async def close_when_green(call: Call) -> Document:
    return await _close(call, closing.WAIT_MINUTES)


@routes.action("ticket.unwait")
async def stop_waiting(call: Call) -> Document:
    return await receipt(call, await closing.stop_waiting(call.desk, call.actor, call.number(0)), "unwait")


@routes.command("ticket check", ticket_option(active=True))
@routes.action("ticket.check")
async def check(call: Call) -> Document:
    checked = await closing.check(call.desk, call.actor, (await named_ticket(call)).id, _shown_to(call))
    return proof.checked(call.desk, checked.ticket, checked.results)
