"""The router: from a question's place and words to its domain and source of truth, with no model call and no I/O."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from dawnpost.agent.context import words
from dawnpost.agent.context.question import Question
from dawnpost.agent.context.skills import Skill
from dawnpost.core.assistant.pack import FreshnessRequirement, Permission, Risk, Route
from dawnpost.core.settings.assistant import Assistant

GENERAL = "general"
SOURCES_OF_TRUTH = {
    "dashboard": ("dashboard.json", "incidents"),
    "web_dashboard": (),
    "candidates": ("candidates",),
    "tickets": ("tickets",),
    "jobs": ("job runs", "incidents"),
    "memory": ("memories",),
    "files": ("workspaces",),
    "agenda": ("calendars", "deadlines", "tickets"),
    GENERAL: ("calendars", "tickets"),
}
"""By domain. When a question touches several, the first here leads: "today" is in all sorts of questions."""

SOURCED = frozenset(("agenda", "candidates", GENERAL))
"""The domains whose facts come from sources, and so can go stale."""

_SURFACES = {"dashboard": "discord_dashboard", "web_dashboard": "web_dashboard", "files": "workspace"}
_TICKET = re.compile(r"(?:(?<![\w<&/])#|(?<=[가-힣])#|\bticket |티켓 ?)(\d{1,9})(?!\d)|(?<!\d)(\d{1,9})번 ?티켓")
_NOT_ASKED = re.compile(r"\b(?:don'?t|do not|never|without|how to|how do i|how can i) \w+|\S+지 ?[마말]")
"""A change that is ruled out, or only asked about."""
_MOST_TICKETS = 5
_MOST_SKILLS = 2
_SHARED_WORDS = 3
"""A skill is loaded when its description has this many of the question's telling words."""


def route(question: Question, settings: Assistant, skills: Sequence[Skill] = ()) -> Route:
    text = words.fold(question.text)
    # The route is shown, and must not confirm the name of a workspace that is someone else's.
    usable = tuple(each for each in settings.workspaces if each.serves(question.actor, question.viewer))
    settings = replace(settings, workspaces=usable)
    own = [(term, met) for term in settings.terms if (met := words.found(tuple(map(words.fold, term.words)), text))]
    hits = _built_in(text, settings)
    tickets = [question.ticket] if question.ticket else []
    tickets += [int(number or korean) for number, korean in _TICKET.findall(text)]
    if tickets:
        hits.setdefault("tickets", [])
    risk, only_a_day = _risk(text), False
    # In "remember that I leave on Friday" the day is a detail of the change, and no question about the agenda.
    if (dated := words.found(words.listed("days"), text)) and (risk == "low" or not hits):
        only_a_day = not hits
        hits["agenda"] = hits.get("agenda", []) + dated
    if risk == "medium" and "tickets" in hits:  # Its other words are the ticket's title or note.
        hits = {"tickets": hits["tickets"]}
    if any(term.domain != "dashboard" and "dashboard" in _built_in(" ".join(said), settings) for term, said in own):
        hits.pop("dashboard", None)
    domains = [term.domain for term, _ in own] + [name for name in SOURCES_OF_TRUTH if name in hits]
    domains = list(dict.fromkeys(domains)) or _following_up(question, settings) or [GENERAL]
    if only_a_day and "jobs" in _following_up(question, settings):  # It answers "When shall I remind you?"
        domains = list(dict.fromkeys([*domains, "jobs"]))
    paths = [path for term, _ in own for path in term.source_of_truth]
    paths += [path for name in domains for path in SOURCES_OF_TRUTH.get(name, ())]
    surface = next((term.surface for term, _ in own if term.surface), "")
    wanted = [term.skill for term, _ in own if term.skill] + _skills(question.text, skills)
    return Route(
        task_domain=domains[0],
        risk_level=risk,
        target_surface=surface or _SURFACES.get(domains[0]) or ("ticket" if tickets else question.place),
        source_of_truth=tuple(dict.fromkeys(paths)),
        freshness_requirement=_freshness(text, domains, risk),
        side_effect_permission=_permission(question, risk),
        domains=tuple(domains),
        terms=tuple(term for said in (*(said for _, said in own), *hits.values()) for term in said),
        tickets=tuple(dict.fromkeys(tickets))[:_MOST_TICKETS],
        skills=tuple(dict.fromkeys(wanted))[:_MOST_SKILLS] if question.skills is None else question.skills,
    )


def _built_in(text: str, settings: Assistant) -> dict[str, list[str]]:
    named = [name for name in SOURCES_OF_TRUTH if name not in ("web_dashboard", GENERAL)]
    hits = {name: found for name in named if (found := words.found(words.listed(name), text))}
    if spaces := words.found(tuple(words.fold(each.name) for each in settings.workspaces), text):
        hits["files"] = hits.get("files", []) + spaces
    web = words.found(words.listed("web"), text)
    if "dashboard" in hits and web and not words.found(words.listed("discord"), text):
        hits["web_dashboard"] = web + hits.pop("dashboard")
    return hits


def _following_up(question: Question, settings: Assistant) -> list[str]:
    """The domains for a question with no routing term: those of the question before it, and the general one."""
    before = _built_in(words.fold(question.history[-1].question), settings) if question.history else {}
    return [*(name for name in SOURCES_OF_TRUTH if name in before), GENERAL]


def _risk(text: str) -> Risk:
    is_asking = any(text.startswith(word) or not word.isascii() for word in words.found(words.listed("asking"), text))
    if is_asking or not words.found(words.listed("change"), _NOT_ASKED.sub(" ", text)):
        return "low"
    return "high" if words.found(words.listed("sweeping"), text) else "medium"


def _freshness(text: str, domains: list[str], risk: Risk) -> FreshnessRequirement:
    if SOURCED.isdisjoint(domains):
        return "any" if risk == "low" else "live"
    return "live" if risk != "low" or words.found(words.listed("now"), text) else "today"


def _permission(question: Question, risk: Risk) -> Permission:
    if question.place == "background":
        return "none"
    return "reversible" if risk == "medium" else "propose"


def _skills(text: str, skills: Sequence[Skill]) -> list[str]:
    folded, asked = words.fold(text).replace("-", " "), set(words.keywords(text, None))
    scores = {
        skill.name: len(asked.intersection(words.keywords(skill.description, None)))
        + _SHARED_WORDS * len(words.found((words.fold(skill.name.replace("-", " ")) or "-",), folded))
        for skill in skills
    }
    return sorted((name for name in scores if scores[name] >= _SHARED_WORDS), key=lambda name: -scores[name])
