"""What is particular to a program that acts for a user: its rights, its reports, and the thread that shows its work."""

from msgspec.structs import replace

from dawnpost.core import markup
from dawnpost.core import tickets as rules
from dawnpost.core.checks import Attached
from dawnpost.core.credentials import MASK
from dawnpost.core.documents import Document, Row, Section
from dawnpost.core.errors import Refused
from dawnpost.core.people import DESK, Actor
from dawnpost.core.settings.entries import NAME_LIMIT
from dawnpost.core.tickets import Ticket
from dawnpost.desk import people, quiet
from dawnpost.desk.conversations import sessions
from dawnpost.desk.desk import Desk
from dawnpost.desk.panels.answer import prose_of
from dawnpost.desk.tickets import threads, tickets
from dawnpost.state import outbox


async def admit(desk: Desk, user: int | None, name: str) -> Actor:
    """The actor for an outside agent that works for `user`, or for the first owner.

    It is never an owner itself, so it cannot override or drop a check.
    """
    person = await people.admit_by_id(desk, user) if user else people.operator(desk)
    return Actor(person.id, agent=markup.shorten(markup.one_line(name).strip(), NAME_LIMIT) or "agent")


async def show_in_thread(desk: Desk, actor: Actor, ticket: Ticket) -> None:
    """Request a thread for a shared ticket that an agent works on, so that people can follow the work."""
    if ticket.audience == DESK and not ticket.thread:
        await threads.want(desk, actor, ticket.id)


async def complete_checks(desk: Desk, actor: Actor, ticket_id: int, commit: str, typed: list[str]) -> Ticket:
    """Fill in the commit and the missing values of a ticket's checks.

    Existing values stay, or an agent could choose its own test.
    """
    ticket = await tickets.get(desk, actor, ticket_id)
    checks = list(ticket.checks)
    for given in map(Attached.parse, typed):
        places = [place for place, check in enumerate(checks) if check.name == given.name]
        if not places:
            raise Refused("agents.no_such_check", id=ticket_id, name=given.name)
        fitting = [
            place for place in places if given.values | checks[place].values == checks[place].values | given.values
        ]
        if not fitting:
            raise Refused("agents.value_is_set", check=checks[places[0]].typed)
        checks[fitting[0]] = Attached(given.name, checks[fitting[0]].values | given.values)
    draft = tickets.Draft(checks=[check.typed for check in checks]) if typed else tickets.Draft()
    return await tickets.edit(desk, actor, ticket_id, replace(draft, commit=commit) if commit else draft)


async def post_report(desk: Desk, actor: Actor, title: str, text: str, *, private: bool) -> None:
    """Post an agent's report to the desk's channel, or to the user alone.

    Its Markdown is read like a model's, so no link can hide.
    """
    title = rules.clean_line(title, "title", required=True)
    text = rules.clean_text(text, "report", required=True)
    t, audience = desk.texts, actor.id if private else DESK
    title, text = sessions.clean(desk, title), sessions.clean(desk, text)
    notes = [t("agents.report_by", actor=actor), *([t("privacy.masked_report")] if MASK in title + text else [])]
    byline = Section(None, [Row(each, quiet=True) for each in notes])
    document = Document(t("agents.report_title", title=title), [prose_of(text), byline])
    held_until = await quiet.held_until(desk, audience)
    async with desk.db.transaction() as sql:
        await outbox.add(sql, document, desk.now(), audience=audience, held_until=held_until)
