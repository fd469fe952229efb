"""Makes a ticket of a GitHub issue, and has it follow the issue's assignee, labels, closing and reopening."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from dawnpost.core import markup
from dawnpost.core import tickets as rules
from dawnpost.core.documents import Document
from dawnpost.core.github import Issue
from dawnpost.core.people import DESK, Actor
from dawnpost.core.tickets import ISSUE_AGENT, Move, Ticket
from dawnpost.desk import people
from dawnpost.desk.conversations import sessions
from dawnpost.desk.desk import Desk
from dawnpost.desk.github.merges import AGENTS, may_close
from dawnpost.desk.sources.logins import Logins
from dawnpost.desk.tickets import changes, closing, tickets
from dawnpost.state import github_links, ledger
from dawnpost.state import tickets as ticket_rows
from dawnpost.state.github_links import Link, digest
from dawnpost.state.sql import Sql


class Intake(Struct, frozen=True):
    """How the issues of one source or webhook become tickets."""

    opener: Actor
    audience: int
    template: str
    logins: Logins
    unlinked: Mapping[str, int]
    """The tickets that a webhook made, by their issue's address. One without a link is adopted."""


async def intake(desk: Desk, sql: Sql, opener: Actor, audience: int, template: str, logins: Logins) -> Intake:
    listener = desk.settings.listener
    names = [each.name for each in listener.webhooks if each.kind == "github"] if listener else []
    made = await github_links.opened_by_webhooks(sql, audience, names) if names else {}
    return Intake(opener, audience, template, logins, made)


async def has_news(sql: Sql, how: Intake, issue: Issue, *, wanted: bool) -> bool:
    if link := await github_links.of_issue(sql, issue, how.audience):
        return issue.updated_at >= link.updated_at and _link(link.ticket, issue) != link
    return issue.url in how.unlinked or (wanted and not issue.closed_at)


async def follow(desk: Desk, sql: Sql, how: Intake, issue: Issue, *, wanted: bool) -> Ticket | None:
    """Brings an issue's ticket up to date, opening it first if it is `wanted`. Returns None if there was no news.

    Only what changed on GitHub is carried over, so what people did to the ticket stays.
    """
    if not await has_news(sql, how, issue, wanted=wanted):
        return None
    last = await github_links.of_issue(sql, issue, how.audience)
    if last is None and issue.url in how.unlinked:
        last = replace(_link(how.unlinked[issue.url], issue), closed_at=None)
    last = last or Link(ticket=(await _open(desk, sql, how, issue)).id, updated_at=issue.updated_at)
    current = _link(last.ticket, issue)
    await github_links.save(sql, issue, how.audience, current)
    if (ticket := await ticket_rows.get(sql, how.opener.id, last.ticket)) is None:
        return None
    if edits := _edits(how, ticket, issue, last):
        ticket = await changes.apply(desk, sql, how.opener, ticket, "edit", edits, edits)
    return ticket if current.closed_at == last.closed_at else await _move(desk, sql, how, ticket, issue)


async def _open(desk: Desk, sql: Sql, how: Intake, issue: Issue) -> Ticket:
    draft = tickets.Draft(
        title=markup.shorten(sessions.clean(desk, issue.title), rules.LINE_LIMIT) or issue.name,
        details=markup.shorten(sessions.clean(desk, f"{issue.url}\n{issue.body}"), rules.TEXT_LIMIT),
        template=how.template,
        private=how.audience != DESK,
    )
    return await tickets.open_within(desk, sql, how.opener, draft)


def _labels(issue: Issue) -> list[str]:
    """Its labels, as a ticket can have them."""
    return [rules.clean_label(each.replace(",", " ").lower()[: rules.LABEL_LIMIT]) for each in issue.labels]


def _link(ticket: int, issue: Issue) -> Link:
    return Link(
        ticket=ticket,
        updated_at=issue.updated_at,
        closed_at=issue.closed_at,
        assignees=digest(sorted(issue.assignees)) if issue.assignees else "",
        labels=tuple(sorted(map(digest, _labels(issue)))),
    )


def _edits(how: Intake, ticket: Ticket, issue: Issue, last: Link) -> dict[str, object]:
    labels = _labels(issue)
    kept = [each for each in ticket.labels if each in labels or digest(each) not in last.labels]
    added = [each for each in labels if each and digest(each) not in last.labels]
    wanted: dict[str, object] = {"labels": tuple(dict.fromkeys(kept + added))[: rules.LABELS_LIMIT]}
    members = how.logins.members(issue.assignees)
    reassigned = _link(ticket.id, issue).assignees != last.assignees and (members or last.assignees)
    if reassigned and ticket.audience == DESK and ticket.assignee not in members:
        wanted["assignee"] = next(iter(members), None)
    return {name: value for name, value in wanted.items() if getattr(ticket, name) != value}


async def _move(desk: Desk, sql: Sql, how: Intake, ticket: Ticket, issue: Issue) -> Ticket:
    """Closes or reopens it in the name of whoever is responsible for it, who is told of the outcome."""
    user = ticket.responsible if await people.is_member(desk, ticket.responsible) else how.opener.id
    actor = Actor(user, agent=ISSUE_AGENT)

    async def move(move: Move) -> Ticket:
        said = desk.common.texts("github.followed", ticket=ticket, user=user, how=move)
        notice = replace(Document.saying(said, changes.open_button(desk, ticket)), pings=(user,))
        return await changes.move_within(desk, sql, actor, ticket, move, issue.url, notice=notice)

    if not issue.closed_at:
        if not ticket.active:
            return await move("reopen")
        if (request := await ledger.closing(sql, ticket)) and request.agent in AGENTS:
            await ledger.drop_closing(sql, ticket.id)
            return await changes.apply(desk, sql, actor, ticket, "wait_stopped")
    elif await may_close(sql, ticket, issue.closed_at):
        return await (move("cancel") if issue.dropped else closing.start_within(desk, sql, actor, ticket))
    return ticket
