"""Attaches a merged pull request to the tickets that it names, and starts their close if a member wrote it."""

import re
from datetime import datetime

from msgspec.structs import replace

from dawnpost.core import tickets as rules
from dawnpost.core.documents import Button, Document
from dawnpost.core.github import Pull
from dawnpost.core.people import DESK, Actor
from dawnpost.core.tickets import Ticket
from dawnpost.desk import people
from dawnpost.desk.conversations import sessions
from dawnpost.desk.desk import Desk
from dawnpost.desk.tickets import artifacts, changes, closing
from dawnpost.state import github_links, ledger, tickets
from dawnpost.state.sql import Sql

AGENT = "GitHub"
AGENTS = (AGENT, rules.ISSUE_AGENT)


async def waiting(sql: Sql, pull: Pull, author: int | None, audience: int) -> list[Ticket]:
    """The tickets that a merge has yet to reach.

    They are those that its author can see, and for a private source only its user's private ones. An outsider can
    rewrite a description at any time, so theirs counts once.
    """
    named = (*pull.closes, *pull.mentions)
    if not (pull.merged_at and named):
        return []
    reached = await github_links.reached(sql, pull)
    if reached and not author:
        return []
    found = [await tickets.get(sql, audience or author or DESK, each) for each in named if each not in reached]
    return [
        ticket
        for ticket in found
        if ticket
        and ticket.opened_at.replace(microsecond=0) <= pull.merged_at
        and (ticket.audience == DESK == audience or ticket.audience == author)
    ]


async def follow(desk: Desk, sql: Sql, pull: Pull, author: int | None, audience: int) -> list[Ticket]:
    """Carries out a merge, once for each ticket. `author` is None for anyone who is not a member."""
    found = await waiting(sql, pull, author, audience)
    actor, name = Actor(author or people.operator(desk).id, agent=AGENT), sessions.clean(desk, pull.label)
    for each in found:
        await artifacts.add_link_within(desk, sql, actor, each, name, pull.url)
        ticket = await changes.get(desk, actor, each.id, sql)
        if ticket.id not in pull.closes or not await may_close(sql, ticket, pull.merged_at):
            continue
        if author:
            await closing.start_within(desk, sql, actor, await _with_commit(desk, sql, actor, ticket, pull))
        else:
            await changes.post(desk, sql, ticket, _question(desk, ticket, pull, name))
    if found:
        reached = await github_links.reached(sql, pull)
        await github_links.save_reached(sql, pull, [*reached, *(each.id for each in found)])
    return found


async def may_close(sql: Sql, ticket: Ticket, finished_at: datetime | None) -> bool:
    """Whether it is active, and no person has reopened it since the work was finished on GitHub."""
    history = await tickets.history(sql, ticket)
    reopenings = [each.at for each in history if each.kind == "reopen" and each.agent not in AGENTS]
    return ticket.active and not any(finished_at is None or at >= finished_at for at in reopenings)


async def _with_commit(desk: Desk, sql: Sql, actor: Actor, ticket: Ticket, pull: Pull) -> Ticket:
    """Gives a ticket the merge's commit. One that anything but an earlier merge gave stays, as it is the proof."""
    given = rules.commit_giver(ticket, await tickets.history(sql, ticket))
    is_free = not ticket.commit_hash or (given is not None and given.agent == AGENT and "commit_hash" in given.detail)
    if not (ticket.checks and is_free and re.fullmatch("[0-9a-f]{40,64}", pull.merge_commit)):
        return ticket
    await ledger.save_results(sql, ticket, [])
    commit = {"commit_hash": pull.merge_commit}
    return await changes.apply(desk, sql, actor, ticket, "edit", commit, commit)


def _question(desk: Desk, ticket: Ticket, pull: Pull, name: str) -> Document:
    t = desk.common.texts
    close = Button(t.plain("tickets.do.close"), "ticket.move", (ticket.id, "close"), "good")
    text = t("github.outsider_merged", ticket=ticket, pull=pull, name=name)
    return replace(Document.saying(text, close, changes.open_button(desk, ticket)), pings=(ticket.responsible,))
