"""Lists of tickets: the Tickets panel, and what a search found."""

from collections.abc import Sequence

from markupsafe import Markup

from dawnpost.core import markup
from dawnpost.core.documents import Button, Choice, Control, Document, Menu, Row, Section, controls
from dawnpost.core.people import Actor
from dawnpost.core.tickets import ACTIVE, Priority, Ticket
from dawnpost.core.time import When
from dawnpost.desk.desk import Desk
from dawnpost.desk.panels import navigation
from dawnpost.desk.panels.navigation import Page
from dawnpost.state import tickets
from dawnpost.state.tickets import Heading, View

PAGE_SIZE = 10
TABS: tuple[View, ...] = ("mine", "active", "blocked", "closed")


def rows(desk: Desk, listed: Sequence[Ticket | Heading]) -> list[Row]:
    """A row for each ticket, with a note of its standing, priority, deadline and assignee."""
    t, is_team = desk.texts, desk.is_team

    def deadline(due: When) -> Markup:
        key = "tickets.overdue" if due.end(desk.zone) <= desk.now() else "tickets.due"
        return t(key, when=t.stamped(t.when, due))

    def note(standing: str, priority: Priority, due: When | None, assignee: int | None) -> Markup | None:
        parts = [] if standing == "open" else [t(f"tickets.status.{standing}")]
        if standing in ACTIVE:
            parts += [] if priority == "normal" else [t(f"tickets.priority.{priority}")]
            parts += [deadline(due)] if due else []
        parts += [markup.user(assignee)] if assignee and is_team else []
        return t.series(parts) or None

    def row(ticket: Ticket | Heading) -> Row:
        key = "tickets.private_line" if ticket.audience else "tickets.line"
        line = t(key, id=ticket.id, title=markup.shorten(ticket.title, 80))
        return Row(line, note=note(ticket.standing, ticket.priority, ticket.due, ticket.assignee))

    return list(map(row, listed))


def choice(ticket: Ticket | Heading, prefix: str = "") -> Choice:
    return Choice(f"#{ticket.id} {ticket.title}", f"{prefix}{ticket.id}")


def _listing(desk: Desk, title: Markup, listed: Sequence[Ticket | Heading], *buttons: Sequence[Control]) -> Document:
    t = desk.texts
    choices = tuple(map(choice, listed))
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
