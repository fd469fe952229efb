"""For words that name nothing: what was searched, and the few titles that they could not be compared with.

Code cannot tell that 치과 is "Dentist", or that "the eye doctor" is "Optometrist". A model can, given the titles.
"""

import re
from collections.abc import Callable

from dawnpost.agent.context.items import days
from dawnpost.agent.context.items import jobs as job_items
from dawnpost.agent.context.items import systems as system_items
from dawnpost.agent.context.items import tickets as ticket_items
from dawnpost.agent.context.part import Part, Priority
from dawnpost.agent.context.parts import day
from dawnpost.agent.context.resolving import Resolved
from dawnpost.agent.memory import packs
from dawnpost.core.assistant.evidence import EvidenceItem
from dawnpost.core.people import DESK
from dawnpost.desk.desk import Desk
from dawnpost.desk.jobs import jobs
from dawnpost.desk.sources import sources
from dawnpost.desk.today import agenda, duties, systems
from dawnpost.state import memories, tickets

_MOST = 24
_FEW = 8
_HANGUL = re.compile("[가-힣]")


async def gather(desk: Desk, asked: Resolved) -> list[Part]:
    named, question = asked.named, asked.question
    elsewhere = question.attachments or question.replied_to or question.about
    if not asked.lost or elsewhere or not {"dashboard", "web_dashboard"}.isdisjoint(asked.route.domains):
        return []
    searched = desk.texts.plain("evidence.searched", words=named.words, some=bool(asked.hits))
    return [Part(priority=Priority.BACKGROUND, items=await _guesses(desk, asked), summary=[searched])]


async def _guesses(desk: Desk, asked: Resolved) -> list[EvidenceItem]:
    """Titles of the kinds that the question's form allows, where no other part lists them."""
    named = asked.named
    korean = any(map(_HANGUL.search, named.words))

    def foreign(title: str) -> bool:
        return bool(_HANGUL.search(title)) != korean

    if asked.changing:
        return await _tickets(desk, asked, foreign) if named.kinds <= {"closed", "deadlines"} else []
    if named.periods or named.has("free", "jobs", "briefing"):
        return [] if named.kinds else await _facts(desk, asked, foreign)
    if named.has("when", "agenda", "deadlines"):
        return [*await _coming(desk, asked, lambda title: True), *await _jobs(desk, asked)]
    if named.people or not named.kinds <= {"failed", "systems", "closed", "memory"}:
        return []
    return [item for each in (_facts, _coming, _tickets) for item in await each(desk, asked, foreign)]


async def _coming(desk: Desk, asked: Resolved, wanted: Callable[[str], bool]) -> list[EvidenceItem]:
    """One time of each event, and the open deadlines, beyond the days that the pack has already."""
    viewer, today, (stored_from, stored_until) = asked.viewer, desk.today(), sources.stored_days(desk)
    shown = day.asked_days(desk, asked)
    every = await duties.all_deadlines(desk, viewer, stored_until)
    deadlines = [
        each
        for each in every
        if wanted(each.fact.title) and not any(period.holds(each.fact.due.day(desk.zone)) for period in shown)
        if each.fact.is_open or asked.named.past or each.fact.due.day(desk.zone) >= today
    ]
    titles = [each for each in await agenda.upcoming_titles(desk, viewer) if wanted(each.title)][:_MOST]
    first, last = stored_from if asked.named.past else today, max([today, *(t.first.day(desk.zone) for t in titles)])
    stored = [each for each in await agenda.stored_events(desk, viewer, first, last) if wanted(each.fact.title)]
    events = day.once_each(desk, await day.seen(desk, viewer, stored, every))
    if asked.named.has("agenda"):
        events = [each for each in events if not any(period.holds(each.fact.start.day(desk.zone)) for period in shown)]
    lines = [*days.deadline_lines(desk, deadlines[:_MOST]), *days.event_lines(desk, events[-_MOST - _FEW :])]
    return days.of_lines(desk, await sources.states(desk, sources.timed(desk, viewer)), lines)


async def _jobs(desk: Desk, asked: Resolved) -> list[EvidenceItem]:
    standings = await jobs.standings(desk, asked.viewer) if not asked.named.kinds else []
    return [job_items.of_standing(desk, each) for each in standings if each.job.kind != "dreaming"][:_FEW]


async def _tickets(desk: Desk, asked: Resolved, wanted: Callable[[str], bool]) -> list[EvidenceItem]:
    """The active tickets, and the last few that were closed."""
    sql = desk.db.read
    found = await tickets.in_view(sql, asked.viewer, "active", _MOST)
    found += await tickets.in_view(sql, asked.viewer, "closed", _FEW) if asked.named.past else []
    return await ticket_items.of(desk, [each for each in found if wanted(each.title) or each.assignee in asked.whose])


async def _facts(desk: Desk, asked: Resolved, wanted: Callable[[str], bool]) -> list[EvidenceItem]:
    """The desk's memories and its status tiles."""
    known = [each for each in await memories.with_form(desk.db.read, DESK, "fact", _MOST) if wanted(each.text)]
    states = await sources.states(desk, sources.visible(desk, asked.viewer))
    tiles = [each for each in await systems.tiles(desk, asked.viewer, states) if wanted(each.title)]
    shown = await system_items.of_tiles(desk, asked.viewer, states, [] if asked.named.has("failed") else tiles[:_FEW])
    return [*(packs.of_memory(desk, each) for each in known[:_FEW]), *shown]
