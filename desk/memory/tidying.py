"""The part of Dreaming that needs no model: duplicates, workflows, and the week's few questions."""

import json
import re
from collections.abc import Sequence
from datetime import datetime, timedelta

from msgspec import Struct
from msgspec.structs import replace

from dawnpost.core import markup
from dawnpost.core.checks import all_passed
from dawnpost.core.credentials import redact_secrets
from dawnpost.core.memory import dreams as rules
from dawnpost.core.memory.dreams import DreamQuestion, Tally, Workflow
from dawnpost.core.memory.records import Memory, merged
from dawnpost.core.people import DESK
from dawnpost.core.search.words import overlap
from dawnpost.core.tickets import Ticket
from dawnpost.desk.desk import Desk
from dawnpost.state import dreams, ledger, memories, tickets
from dawnpost.state.sql import Sql

_PROCEDURES_WITHIN = timedelta(days=90)
_SKILL_ASKED_AGAIN = timedelta(days=365)
_COMPARED = 500
_STEPS = 8


async def tidy(desk: Desk, sql: Sql, audience: int, since: datetime, alike: Sequence[Sequence[Memory]]) -> Tally:
    """Do the nightly tidying of one audience's memories, and count what was done.

    `alike` are groups of duplicates that a model found, beside those that code finds.
    """
    now = desk.now()
    kept = await _merge(sql, audience, [*alike, *rules.duplicates(await _lasting(sql, audience))])
    closed = await _done(sql, audience, since, now)
    workflows = [workflow for ticket in closed if (workflow := await _workflow(sql, ticket))]
    for workflow in workflows:
        await dreams.keep_workflow(sql, workflow)
    room = max(rules.QUESTIONS_A_WEEK - await dreams.most_put_to_anyone(sql, audience, now - rules.WEEK), 0)
    questions = [*await _about_skills(desk, sql, audience), *await _about_stale(desk, sql, audience)][:room]
    for question in questions:
        await dreams.ask(sql, question)
    return Tally(
        closed=tuple(ticket.id for ticket in closed),
        workflows=tuple(workflow.ticket for workflow in workflows),
        merged=kept,
        proposed=sum(each.confirmed_at > since for each in await memories.with_status(sql, [audience], "proposed")),
        questions=len(questions),
    )


async def _lasting(sql: Sql, audience: int) -> list[Memory]:
    return [
        each
        for each in await memories.with_status(sql, [audience], "active")
        if each.form != "summary" and not each.session
    ]


async def _merge(sql: Sql, audience: int, groups: Sequence[Sequence[Memory]]) -> tuple[int, ...]:
    """Merge each group of duplicates into one memory.

    Of each group, the first with the most claims stays, since later facts and a user's zone go by claims.

    The others are kept as replaced, so that a wrong merge can be undone.
    """
    kept = []
    for group in groups:
        now_stored = await memories.by_ids(sql, audience, [each.id for each in group])
        texts = {each.id: each.text for each in group}
        same = [each for each in now_stored if each.status == "active" and each.text == texts[each.id]]
        if len(same) > 1:
            memory, *repeats = sorted(same, key=lambda each: -len(each.claims))
            for repeat in repeats:
                memory = merged(memory, replace(repeat, replaces=(*repeat.replaces, repeat.id)))
                await memories.save(sql, replace(repeat, status="superseded"))
            kept.append((await memories.save(sql, memory)).id)
    return tuple(dict.fromkeys(kept))


async def _done(sql: Sql, audience: int, start: datetime, end: datetime) -> list[Ticket]:
    closed = await tickets.closed_between(sql, audience, start, end)
    return [ticket for ticket in closed if ticket.audience == audience and ticket.status == "done"]


async def _steps(sql: Sql, ticket: Ticket) -> tuple[str, ...]:
    noted = [
        event.detail.get("text", "")
        for event in await tickets.history(sql, ticket)
        if event.kind in ("note", "decision")
    ]
    lines = filter(None, (markup.one_line(redact_secrets(line)) for line in (*noted, ticket.report)))
    return tuple(markup.shorten(line, 200) for line in dict.fromkeys(lines))[-_STEPS:]


async def _workflow(sql: Sql, ticket: Ticket) -> Workflow | None:
    results = await ledger.results(sql, ticket)
    if ticket.unverified or not (results and all_passed(results) and ticket.closed_at):
        return None
    return Workflow(
        ticket=ticket.id,
        title=ticket.title,
        steps=await _steps(sql, ticket),
        checks=tuple(result.check.typed for result in results),
        verified_at=ticket.closed_at,
        audience=ticket.audience,
    )


async def _about_stale(desk: Desk, sql: Sql, audience: int) -> list[DreamQuestion]:
    """Questions on whether stale memories still hold, since nothing is archived without asking.

    Long unused ones come first, then those that answers rest on.
    """
    now = desk.now()
    before = now - timedelta(days=desk.settings.memory.stale_days)
    unused_since = now - timedelta(days=desk.settings.memory.archive_days)
    asked = {question.memory for question in await dreams.asked_since(sql, audience, before)}
    unasked = [each for each in await _lasting(sql, audience) if each.id not in asked]
    unused = {each.id for each in unasked if each.form == "fact" and rules.last_needed(each) < unused_since}
    stale = [each for each in unasked if each.confirmed_at < before or each.id in unused]
    return [
        DreamQuestion(
            kind="stale",
            subject=str(each.id),
            memory=each.id,
            asked_at=now,
            expires_at=now + rules.WEEK,
            audience=audience,
        )
        for each in sorted(stale, key=lambda each: (each.id in unused, rules.last_needed(each)), reverse=True)
    ]


async def _about_skills(desk: Desk, sql: Sql, audience: int) -> list[DreamQuestion]:
    """Questions that offer a repeated procedure as a skill.

    A skill is the whole desk's, so it is drafted only from what the whole desk can read.
    """
    if audience != DESK:
        return []
    now, questions = desk.now(), []
    asked = [
        rules.title_terms(each.subject)
        for each in await dreams.asked_since(sql, DESK, now - _SKILL_ASKED_AGAIN)
        if each.kind == "skill"
    ]
    for each in (*await _in_tickets(desk, sql), *await _in_conversations(desk, sql)):
        if all(rules.likeness(rules.title_terms(title), terms) < 0.6 for terms in asked for title in each.titles):
            asked.append(rules.title_terms(each.titles[0]))
            draft, until = _skill_draft(desk, each), now + rules.WEEK
            questions.append(
                DreamQuestion(
                    kind="skill", subject=each.titles[0], draft=draft, asked_at=now, expires_at=until, audience=DESK
                )
            )
    return questions


class _Procedure(Struct, frozen=True):
    titles: Sequence[str]
    """The skill's own first."""
    steps: Sequence[str]
    tickets: Sequence[Ticket] = ()
    """The latest first."""


async def _in_tickets(desk: Desk, sql: Sql) -> list[_Procedure]:
    closed = await _done(sql, DESK, desk.now() - _PROCEDURES_WITHIN, desk.now())
    done, found = [each for each in closed[::-1] if not (each.skill or each.unverified)], []
    for group in rules.procedures(done[:_COMPARED], lambda ticket: ticket.title):
        steps = max([await _steps(sql, ticket) for ticket in group[: rules.REPEATS]], key=len)
        if steps or group[0].criteria or group[0].checks:
            title = markup.one_line(re.sub(r"[#v]?\d[\d.:/-]*[가-힣]*", " ", group[0].title))
            found.append(_Procedure([title, *(ticket.title for ticket in group)], steps, group))
    return found


async def _in_conversations(desk: Desk, sql: Sql) -> list[_Procedure]:
    """Find procedures in conversations: a similar request on several days, answered each time with much the same
    numbered steps.
    """
    sole_user = desk.viewer_of(None)
    walkthroughs = await dreams.walkthroughs(sql, desk.now() - _PROCEDURES_WITHIN, sole_user, _COMPARED)
    found = []
    for group in rules.procedures([each for each in walkthroughs if len(each.steps) > 1], lambda each: each.title):
        steps = group[0].steps
        same = [each for each in group if overlap(" ".join(steps), " ".join(each.steps)) >= 0.5]
        # A list of the desk's tickets is its state, and no way of doing something.
        if len({desk.day_of(each.at) for each in same}) >= rules.REPEATS and not re.search(r"#\d", " ".join(steps)):
            found.append(_Procedure([each.title for each in same], steps))
    return found


def _skill_draft(desk: Desk, procedure: _Procedure) -> str:
    say, title = desk.texts.plain, procedure.titles[0]
    # The format allows a name only ASCII letters, digits and single hyphens.
    name = "-".join(re.findall("[a-z0-9]+", title.lower()))[:60].strip("-") or f"procedure-{desk.today()}"
    description = json.dumps(say("dreaming.skill.description", title=title), ensure_ascii=False)
    ticket, ids = next(iter(procedure.tickets), None), sorted(each.id for each in procedure.tickets)
    body = say("dreaming.skill.body", title=title, ticket=ticket, steps=procedure.steps, ids=ids)
    return redact_secrets(f"---\nname: {name}\ndescription: {description}\n---\n\n{body}\n")
