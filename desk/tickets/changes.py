"""The one way in which a ticket is changed: its row, its history, its search terms and its thread, together."""

from collections.abc import Collection, Mapping

from msgspec.structs import replace

from dawnpost.core import tickets as rules
from dawnpost.core.documents import Button, Document
from dawnpost.core.errors import Refused
from dawnpost.core.people import DESK, OPERATOR, Actor
from dawnpost.core.tickets import Move, Ticket, TicketEvent
from dawnpost.desk import people, quiet
from dawnpost.desk.desk import Desk
from dawnpost.state import ledger, outbox, tickets
from dawnpost.state.sql import Sql

THREAD_ROOM = 1500


async def get(desk: Desk, actor: Actor, ticket_id: int, sql: Sql | None = None) -> Ticket:
    ticket = await tickets.get(sql or desk.db.read, actor.id, ticket_id)
    if ticket is None:
        raise Refused("tickets.not_found", id=ticket_id)
    return ticket


def require_active(ticket: Ticket) -> Ticket:
    rules.status_after(ticket, "close")
    return ticket


async def apply(
    desk: Desk,
    sql: Sql,
    actor: Actor,
    ticket: Ticket,
    kind: str,
    detail: Mapping[str, object] | None = None,
    changes: Mapping[str, object] | None = None,
    *,
    notice: Document | None = None,
) -> Ticket:
    """Save a change to a ticket, add it to the history and post that line in the ticket's thread.

    A `notice` replaces the line, and is sent even with no thread.
    """
    changed = replace(ticket, **(changes or {}), updated_at=desk.now())
    if changed.thread and await ledger.thread_is_gone(sql, changed.thread):
        changed = replace(changed, thread=None)
    event = TicketEvent(changed.updated_at, actor.id, kind, dict(detail or {}), actor.agent)
    await tickets.save(sql, changed, desk.common.zone)
    await tickets.record(sql, ticket.id, event)
    if changed.thread and not notice and kind != "report":  # The close shows it.
        notice = Document.saying(desk.common.texts("tickets.what_happened", event=event, room=THREAD_ROOM))
    if notice:
        await post(desk, sql, changed, notice)
    return changed


async def post(desk: Desk, sql: Sql, ticket: Ticket, notice: Document, topic: str = "") -> None:
    """Queue a notice for the ticket's thread, else the desk's channel, or its owner's DM if it is private."""
    held = await quiet.held_until(desk, *notice.pings)
    await outbox.add(
        sql, notice, desk.now(), channel=ticket.thread, audience=ticket.audience, held_until=held, topic=topic
    )


async def tell(desk: Desk, sql: Sql, actor: Actor, ticket: Ticket, user: int | None, what: str, text: str = "") -> None:
    """Pings a member in the desk's channel about what another did to a shared ticket, after their quiet hours."""
    if not user or user in (actor.id, OPERATOR) or ticket.audience != DESK or not await people.is_member(desk, user):
        return
    said = desk.common.texts(f"tickets.told.{what}", ticket=ticket, user=user, by=actor.id, text=text)
    notice = replace(Document.saying(said, open_button(desk, ticket)), pings=(user,))
    await outbox.add(sql, notice, desk.now(), held_until=await quiet.held_until(desk, user))


async def tell_of_move(
    desk: Desk, sql: Sql, actor: Actor, ticket: Ticket, how: Move, text: str, told: Collection[int] = ()
) -> None:
    """Tells its assignee and its opener that a ticket was closed, cancelled or reopened, unless they are `told`."""
    if how in ("close", "cancel", "reopen"):
        for user in dict.fromkeys((ticket.assignee, ticket.opened_by)):
            if user not in told:
                await tell(desk, sql, actor, ticket, user, how, text)


async def move_within(
    desk: Desk, sql: Sql, actor: Actor, ticket: Ticket, how: Move, text: str = "", *, notice: Document | None = None
) -> Ticket:
    """Change a ticket's status in the caller's transaction. Only `closing` may pass "close"."""
    status = rules.status_after(ticket, how)
    active = status in rules.ACTIVE
    changes: dict[str, object] = {
        "status": status,
        "closed_at": None if active else desk.now(),
        "blocked_reason": text if how == "block" else "",
        "blocked_by": ticket.blocked_by if active else (),
    }
    if how == "reopen":
        changes |= {"report": "", "unverified": False, "override_reason": ""}
    kind, detail = str(how), {"text": text} if text else {}
    if how == "close" and ticket.unverified:
        kind, detail = "override", {"text": ticket.override_reason}
    ticket = await apply(desk, sql, actor, ticket, kind, detail, changes, notice=notice)
    if not active:
        await ledger.drop_closing(sql, ticket.id)
        await ledger.drop_work(sql, ticket.id)
        for waiter in await tickets.waiting(sql):
            if ticket.id in waiter.blocked_by:
                await _release(desk, sql, actor, waiter, ticket)
    return ticket


def without_blocker(ticket: Ticket, blocker_id: int) -> dict[str, object]:
    """The field changes that remove one blocker. A ticket that was blocked by nothing else is open again."""
    left = tuple(each for each in ticket.blocked_by if each != blocker_id)
    free = ticket.status == "blocked" and not (left or ticket.blocked_reason)
    return {"blocked_by": left, "status": "open" if free else ticket.status}


async def _release(desk: Desk, sql: Sql, actor: Actor, waiter: Ticket, blocker: Ticket) -> None:
    changes = without_blocker(waiter, blocker.id)
    text = desk.common.texts("ledger.released", ticket=replace(waiter, **changes), blocker=blocker)
    notice = replace(Document.saying(text, open_button(desk, waiter)), pings=(waiter.responsible,))
    detail = {"blocker": blocker.id, "standing": blocker.standing}
    await apply(desk, sql, actor, waiter, "released", detail, changes, notice=notice)


def open_button(desk: Desk, ticket: Ticket) -> Button:
    return Button(desk.common.texts.plain("common.open"), "ticket", (ticket.id,))
