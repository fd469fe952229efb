"""For words that name nothing: what was searched, titles that they may stand for, and what is likeliest to be meant.

Code cannot tell that 치과 is "Dentist", or that "the eye doctor" is "Optometrist". A model can, given the titles.
"""

import re
from collections.abc import Callable
from datetime import timedelta

from dawnpost.agent.context.items import days
from dawnpost.agent.context.items import jobs as job_items
from dawnpost.agent.context.items import systems as system_items
from dawnpost.agent.context.items import tickets as ticket_items
from dawnpost.agent.context.part import Part, Priority
from dawnpost.agent.context.parts import day
from dawnpost.agent.context.parts import jobs as job_parts
from dawnpost.agent.context.resolving import DATED, Resolved
from dawnpost.agent.memory import packs
from dawnpost.core.assistant.evidence import EvidenceItem
from dawnpost.core.people import DESK
from dawnpost.core.tickets import Ticket
from dawnpost.core.time import day_end
from dawnpost.desk.desk import Desk
from dawnpost.desk.jobs import jobs
from dawnpost.desk.sources import sources
from dawnpost.desk.today import agenda, duties, health, systems
from dawnpost.state import lookups, memories, tickets

_MOST = 24
_FEW = 8
_HANDFUL = 3
_DECIDED_WITHIN = timedelta(days=90)
_OF_A_TICKET = {"closed", "finish", "blocked", "started"}
_HANGUL = re.compile("[가-힣]")


async def gather(desk: Desk, asked: Resolved) -> list[Part]:
    named, question = asked.named, asked.question
    elsewhere = question.attachments or question.replied_to or question.about
    if elsewhere or named.tickets or not {"dashboard", "web_dashboard"}.isdisjoint(asked.route.domains):
        return []
    items = [*await _titles(desk, asked), *await _likeliest(desk, asked)]
    if named.form == "order" and not (asked.names() or named.periods or named.people or named.kinds - {"summary"}):
        items += await _jobs(desk, asked)
    searched = [desk.texts.plain("evidence.searched", words=named.words, some=bool(asked.hits))] if asked.lost else []
    return [Part(priority=Priority.BACKGROUND, items=items, summary=searched)] if items or searched else []


async def _titles(desk: Desk, asked: Resolved) -> list[EvidenceItem]:
    """Titles of the kinds that the question's form allows, where no other part lists them."""
    named = asked.named
    korean = any(map(_HANGUL.search, named.words))

    def foreign(title: str) -> bool:
        return bool(_HANGUL.search(title)) != korean

    def meant(ticket: Ticket) -> bool:
        # Another's words would turn a plain request into a proposal.
        own = ticket.responsible == asked.question.actor.id
        return foreign(ticket.title) or (own if asked.changing else named.form != "remark")

    if asked.changing:
        unknown = asked.lost and not any(hit.match.in_title for hit in asked.of("ticket"))
        return await _tickets(desk, asked, meant) if unknown and named.kinds <= {"closed", "deadlines"} else []
    if named.periods or named.has("free", "jobs", "briefing"):
        return await _facts(desk, asked, foreign) if asked.lost and not named.kinds else []
    if named.has("when", "agenda", "deadlines"):
        # A title need not have the word for its kind: an "exam" may be called "Midterm".
        of_a_kind = named.has("agenda") and named.searched and not any(hit.match.in_title for hit in asked.of(*DATED))
        theirs = any(hit.kind == "event" for hit in asked.of_people)
        if theirs or not (of_a_kind or (asked.unsure and not asked.names(*DATED))):
            return []
        due = [] if named.has("agenda") else await _tickets(desk, asked, lambda each: bool(each.due and each.active))
        return [
            *await _coming(desk, asked, lambda title: True),
            *due,
            *([] if named.kinds else await _jobs(desk, asked)),
        ]
    if not asked.lost:
        # A title that shares one word may be the wrong one: 주차권 갱신 is not 여권 갱신, but "Renew parking permit".
        if not asked.unsure or named.kinds or named.people or named.form in ("remark", "order"):
            return []
        return [*await _facts(desk, asked, foreign), *await _tickets(desk, asked, lambda each: foreign(each.title))]
    if named.cues & _OF_A_TICKET and named.form == "check":
        return await _tickets(desk, asked, lambda each: not named.people)
    # On a desk without GitHub, a "review" is something else.
    kinds = named.kinds - (set() if any(each.kind == "github" for each in desk.settings.sources) else {"github"})
    if named.people or not kinds <= {"failed", "systems", "closed", "memory"}:
        return []
    found = await _facts(desk, asked, foreign)
    talk = named.form in ("remark", "order") and len(named.words) > 2
    if not (talk or named.has("failed", "systems") or (named.form == "fact" and named.has("mine"))):
        found += await _coming(desk, asked, foreign)
    return found if named.form == "fact" or named.has("systems") else found + await _tickets(desk, asked, meant)


async def _likeliest(desk: Desk, asked: Resolved) -> list[EvidenceItem]:
    """What a question of this form is most often about, in whatever words: trouble, or what was noted and decided."""
    named = asked.named
    if not asked.unsure or asked.changing or named.kinds or named.people or named.has("when", "finish"):
        return []
    if named.form == "check" and (asked.lost or named.past):
        return await _trouble(desk, asked) if named.past or not named.periods else []
    if named.form not in ("fact", "open") or named.periods or asked.names("memory"):
        return []
    sql, start, end = desk.db.read, desk.now() - _DECIDED_WITHIN, day_end(desk.today(), desk.zone)
    known = await memories.with_form(sql, DESK, "fact", _FEW)
    steps = await lookups.activity(sql, asked.viewer, ("decision",), start, end, (), _HANDFUL) if asked.lost else []
    shown = {hit.record.id for hit in asked.of("ticket")}
    decided = (await ticket_items.of_steps(desk, asked.viewer, [each for each in steps if each.ticket not in shown]))[1]
    return [*(packs.of_memory(desk, each) for each in known), *decided]


async def _trouble(desk: Desk, asked: Resolved) -> list[EvidenceItem]:
    """The failing tiles, the failed jobs and the last day's errors."""
    viewer = asked.viewer
    states = await sources.states(desk, sources.visible(desk, viewer))
    tiles = [each for each in await systems.tiles(desk, viewer, states) if each.state == "failing"]
    failed = [each for each in await jobs.standings(desk, viewer) if health.has_failed(each)][:_HANDFUL]
    errors = await systems.errors(desk, viewer, desk.now() - timedelta(days=1))
    return [
        *await system_items.of_tiles(desk, viewer, states, tiles[:_HANDFUL]),
        *job_parts.outputs(desk, asked, failed),
        *system_items.of_errors(desk, states, errors[:_HANDFUL]),
    ]


async def _coming(desk: Desk, asked: Resolved, wanted: Callable[[str], bool]) -> list[EvidenceItem]:
    """One time of each event, and the open deadlines, beyond the days that the pack has already."""
    viewer, today, (stored_from, stored_until) = asked.viewer, desk.today(), sources.stored_days(desk)
    shown, states = day.asked_days(desk, asked), await sources.states(desk, sources.timed(desk, viewer))
    every = await duties.all_deadlines(desk, viewer, stored_until)
    deadlines = [
        each
        for each in every
        if wanted(each.fact.title) and not any(period.holds(each.fact.due.day(desk.zone)) for period in shown)
        if each.fact.is_open or asked.named.past or each.fact.due.day(desk.zone) >= today
    ]
    if every and asked.named.kinds == {"deadlines"} and not asked.named.has("when"):
        return days.of_lines(desk, states, days.deadline_lines(desk, deadlines[:_MOST]))
    titles = [each for each in await agenda.upcoming_titles(desk, viewer) if wanted(each.title)][:_MOST]
    first, last = stored_from if asked.named.past else today, max([today, *(t.first.day(desk.zone) for t in titles)])
    stored = [each for each in await agenda.stored_events(desk, viewer, first, last) if wanted(each.fact.title)]
    events = day.once_each(desk, await day.seen(desk, viewer, stored, every))
    if asked.named.has("agenda"):
        events = [each for each in events if not any(period.holds(each.fact.start.day(desk.zone)) for period in shown)]
    lines = [*days.deadline_lines(desk, deadlines[:_MOST]), *days.event_lines(desk, events[-_MOST - _FEW :])]
    return days.of_lines(desk, states, lines)


async def _jobs(desk: Desk, asked: Resolved) -> list[EvidenceItem]:
    standings = await jobs.standings(desk, asked.viewer)
    return [job_items.of_standing(desk, each) for each in standings if each.job.kind != "dreaming"][:_FEW]


async def _tickets(desk: Desk, asked: Resolved, wanted: Callable[[Ticket], bool]) -> list[EvidenceItem]:
    """The active tickets, and the last few that were closed."""
    sql = desk.db.read
    found = await tickets.in_view(sql, asked.viewer, "active", _MOST)
    found += await tickets.in_view(sql, asked.viewer, "closed", _FEW) if asked.named.past else []
    chosen = [each for each in found if wanted(each) or each.assignee in asked.whose]
    return await ticket_items.of_titles(desk, chosen)


async def _facts(desk: Desk, asked: Resolved, wanted: Callable[[str], bool]) -> list[EvidenceItem]:
    """The desk's memories and its status tiles."""
    known = [each for each in await memories.with_form(desk.db.read, DESK, "fact", _MOST) if wanted(each.text)]
    states = await sources.states(desk, sources.visible(desk, asked.viewer))
    tiles = [each for each in await systems.tiles(desk, asked.viewer, states) if wanted(each.title)]
    shown = await system_items.of_tiles(desk, asked.viewer, states, [] if asked.named.has("failed") else tiles[:_FEW])
    return [*(packs.of_memory(desk, each) for each in known[:_FEW]), *shown]
