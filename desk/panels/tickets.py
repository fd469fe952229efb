"""Lists of tickets: the Tickets panel, and what a search found."""

from collections.abc import Sequence

from markupsafe import Markup

from dawnpost.core.documents import Button, Choice, Control, Document, Menu, Row, Section, controls
from dawnpost.core.people import Actor
from dawnpost.core.tickets import ACTIVE, Ticket
from dawnpost.desk.desk import Desk
from dawnpost.desk.panels import navigation
from dawnpost.desk.panels.paging import Page
from dawnpost.state import tickets
from dawnpost.state.tickets import Heading, View

PAGE_SIZE = 10
TABS: tuple[View, ...] = ("mine", "active", "blocked", "closed")


def rows(desk: Desk, listed: Sequence[Ticket | Heading]) -> list[Row]:
    t, now, zone, is_team = desk.texts, desk.now(), desk.zone, desk.is_team

    def row(ticket: Ticket | Heading) -> Row:
        due = ticket.due if ticket.standing in ACTIVE else None
        note = t.line(
            "tickets.line_note",
            status=ticket.standing,
            priority=ticket.priority if ticket.standing in ACTIVE else "normal",
            due=due,
            overdue=due is not None and due.end(zone) <= now,
            assignee=ticket.assignee if is_team else None,
        )
        return Row(t("tickets.line", ticket=ticket), note=Markup(str.removeprefix(note, " · ")) or None)

    return list(map(row, listed))


def _listing(desk: Desk, title: Markup, listed: Sequence[Ticket | Heading], *buttons: Sequence[Control]) -> Document:
    t = desk.texts
    choices = tuple(Choice(f"#{ticket.id} {ticket.title}", str(ticket.id)) for ticket in listed)
    picker = [Menu(t.plain("tickets.pick"), "ticket", (), choices)] if choices else []
    return Document(title, [Section(None, rows(desk, listed) or [Row(t("tickets.none"))]), controls(picker, *buttons)])


async def panel(desk: Desk, actor: Actor, view: View = "mine", page_number: int = 0, label: str = "") -> Document:
    t, page = desk.texts, Page(page_number, PAGE_SIZE)
    fetched = await tickets.headings(desk.db.read, actor.id, view, PAGE_SIZE + 1, page.offset, label=label)
    if page.is_gone(len(fetched)):
        return await panel(desk, actor, view, label=label)
    action, args = ("tickets.labelled", [label]) if label else ("tickets", [])
    tabs = [navigation.views(t, "tickets.view", TABS, view, action, *args)]
    new = Button(t.plain("tickets.do.new"), "ticket.new", style="good")
    title = t("tickets.title", view=t(f"tickets.view.{view}"), label=label)
    ways = [*page.buttons(t, len(fetched), action, *args, view), new, navigation.home(t)]
    return _listing(desk, title, fetched[:PAGE_SIZE], tabs, ways)


def found(desk: Desk, words: str, listed: Sequence[Ticket]) -> Document:
    t = desk.texts
    return _listing(desk, t("tickets.found", words=words), listed, [Button(t.plain("tickets.do.list"), "tickets")])
