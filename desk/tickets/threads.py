"""A ticket's own thread. Any caller may ask for one; the bot makes it, and `changes.apply` posts updates."""

from msgspec.structs import replace

from dawnpost.core.documents import Document, Row, Section
from dawnpost.core.errors import Phrase, Refused
from dawnpost.core.people import DESK, Actor
from dawnpost.core.tickets import Ticket
from dawnpost.desk.desk import Desk
from dawnpost.desk.tickets.changes import apply, get, open_button
from dawnpost.state import ledger, outbox, tickets
from dawnpost.state.sql import Sql

CAUGHT_UP = 10


async def want(desk: Desk, actor: Actor, ticket_id: int) -> Ticket:
    """Ask the bot for a thread for the ticket. If it has one, another is made only if that was deleted."""
    async with desk.db.transaction() as sql:
        ticket = await get(desk, actor, ticket_id, sql)
        await want_within(desk, sql, ticket)
        return ticket


async def want_within(desk: Desk, sql: Sql, ticket: Ticket) -> None:
    if ticket.audience != DESK:
        raise Refused("ledger.private_thread")
    await ledger.want_thread(sql, ticket, desk.now())


def starter(desk: Desk, ticket: Ticket) -> Document:
    """The message in the desk's channel that the thread hangs from."""
    return Document.saying(desk.texts("ledger.thread_starter", ticket=ticket), open_button(desk, ticket))


async def record(desk: Desk, ticket_id: int, thread: int) -> None:
    """Store a ticket's thread. A new thread begins with what has happened so far."""
    t = desk.texts
    async with desk.db.transaction() as sql:
        ticket = await get(desk, Actor(DESK), ticket_id, sql)
        await ledger.drop_wanted_thread(sql, ticket)
        if ticket.thread != thread:
            await tickets.save(sql, replace(ticket, thread=thread), desk.zone)
            history = (await tickets.history(sql, ticket))[-CAUGHT_UP:]
            rows = [Row(t("tickets.what_happened", event=event, room=150), quiet=True) for event in history]
            opening = Section(None, [Row(t("ledger.thread_opening", ticket=ticket), (open_button(desk, ticket),))])
            await outbox.add(sql, Document(None, [opening, Section(None, rows)]), desk.now(), channel=thread)


async def give_up(desk: Desk, ticket_id: int, why: Phrase) -> None:
    """Say in the ticket's history, and in the desk's channel, why it gets no thread."""
    t = desk.texts
    async with desk.db.transaction() as sql:
        ticket = await get(desk, Actor(DESK), ticket_id, sql)
        await ledger.drop_wanted_thread(sql, ticket)
        notice = Document.saying(t("discord.threadless", ticket=ticket, why=why), open_button(desk, ticket), tone="bad")
        detail = {"text": t.plain_phrase(why)}
        await apply(desk, sql, Actor(ticket.opened_by), ticket, "no_thread", detail, {"thread": None}, notice=notice)
