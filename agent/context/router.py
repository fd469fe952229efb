"""The router: from what a question names to its domains, risk and source of truth, with no model call and no I/O."""

import re
from collections.abc import Sequence

from dawnpost.agent.context import words
from dawnpost.agent.context.naming import Named
from dawnpost.agent.context.question import Question
from dawnpost.agent.context.skills import Skill
from dawnpost.core.assistant.pack import FreshnessRequirement, Permission, Risk, Route
from dawnpost.core.settings.assistant import Assistant, Term

GENERAL = "general"
DOMAINS = {
    "dashboard": (("dashboard.json", "incidents"), ""),
    "web_dashboard": ((), ""),
    "candidates": (("candidates",), "candidates candidate"),
    "tickets": (("tickets",), "tickets workload decisions summary closed overdue unassigned blocked started ticket"),
    "runners": (("runs",), "runners"),
    "github": (("GitHub",), "github merged task pull issue"),
    "jobs": (("job runs", "incidents"), "jobs briefing posted job"),
    "systems": (("alerts", "status tiles", "logs", "job runs"), "systems sources failed tile error alerts alert"),
    "memory": (("memories",), "memory"),
    "files": (("workspaces",), "files"),
    "agenda": (("calendars", "deadlines", "tickets"), "agenda deadlines free plan period event deadline"),
    "people": (("members",), "people person on_call"),
    "desk": (("commands", "spending"), "help spend"),
    GENERAL: ((), ""),
}
"""Each with its sources of truth, and the cues and kinds of hit that lead to it. Of several, the first here leads."""

_SOURCED = frozenset(("agenda", "candidates", "github", "systems"))
"""The domains whose facts come from sources, and so can go stale."""
_SURFACES = {"dashboard": "discord_dashboard", "web_dashboard": "web_dashboard", "files": "workspace"}
_NOT_ASKED = re.compile(r"\b(?:don'?t|do not|never|without|how to|how do i|how can i) \w+|\S+지 ?[마말]")
"""A change that is ruled out, or only asked about."""
_NOTHING = Named()
_MOST_SKILLS = 2
_SHARED_WORDS = 3
"""A skill is loaded when its description has this many of the question's telling words."""


def route(
    question: Question,
    settings: Assistant,
    skills: Sequence[Skill] = (),
    named: Named = _NOTHING,
    hits: Sequence[str] = (),
) -> Route:
    """The question's route. `hits` are the kinds of the things that the index found for it."""
    text, own = words.fold(question.text), own_terms(question, settings)
    # The route is shown, and must not confirm the name of a workspace that is someone else's.
    usable = (each.name for each in settings.workspaces if each.serves(question.actor, question.viewer))
    spaces = words.found(tuple(map(words.fold, usable)), text)
    given = {"ticket": named.tickets, "period": named.periods, "person": named.people, "files": spaces}
    signs = {*named.cues, *hits, *(sign for sign, values in given.items() if values)}
    domains = [*(term.domain for term, _ in own), *_dashboards(text, own)]
    domains += (name for name, (_, leads) in DOMAINS.items() if not signs.isdisjoint(leads.split()))
    domains = list(dict.fromkeys(domains)) or [GENERAL]
    paths = [path for term, _ in own for path in term.source_of_truth]
    paths += [path for name in domains if name in DOMAINS for path in DOMAINS[name][0]]
    surface = next((term.surface for term, _ in own if term.surface), "")
    wanted = [term.skill for term, _ in own if term.skill] + _skills(question.text, skills)
    risk = _risk(text)
    return Route(
        task_domain=domains[0],
        risk_level=risk,
        target_surface=surface
        or _SURFACES.get(domains[0])
        or ("ticket" if named.tickets or question.ticket else question.place),
        source_of_truth=tuple(dict.fromkeys(paths)),
        freshness_requirement=_freshness(question, domains, risk),
        side_effect_permission=_permission(question, risk),
        domains=tuple(domains),
        terms=(*(term for _, said in own for term in said), *named.terms, *spaces),
        tickets=named.tickets,
        skills=tuple(dict.fromkeys(wanted))[:_MOST_SKILLS] if question.skills is None else question.skills,
    )


def own_terms(question: Question, settings: Assistant) -> list[tuple[Term, list[str]]]:
    """The settings' terms that the question uses, each with the words that it used."""
    text = words.fold(question.text)
    return [(term, met) for term in settings.terms if (met := words.found(tuple(map(words.fold, term.words)), text))]


def wants_live(question: Question) -> bool:
    text = words.fold(question.text)
    return _risk(text) != "low" or bool(words.found(words.listed("now"), text))


def _dashboards(text: str, own: list[tuple[Term, list[str]]]) -> list[str]:
    """Which dashboard is meant, if any: the Discord one, unless a web one or one of the settings' terms is named."""

    def says(name: str, text: str = text) -> bool:
        return bool(words.found(words.listed(name), text))

    if not says("dashboard") or any(t.domain != "dashboard" and says("dashboard", " ".join(said)) for t, said in own):
        return []
    return ["web_dashboard" if says("web") and not says("discord") else "dashboard"]


def _risk(text: str) -> Risk:
    is_asking = any(text.startswith(word) or not word.isascii() for word in words.found(words.listed("asking"), text))
    if is_asking or not words.found(words.listed("change"), _NOT_ASKED.sub(" ", text)):
        return "low"
    return "high" if words.found(words.listed("sweeping"), text) else "medium"


def _freshness(question: Question, domains: list[str], risk: Risk) -> FreshnessRequirement:
    if _SOURCED.isdisjoint(domains):
        return "any" if risk == "low" else "live"
    return "live" if wants_live(question) else "today"


def _permission(question: Question, risk: Risk) -> Permission:
    if question.place == "background":
        return "none"
    return "reversible" if risk == "medium" else "propose"


def _skills(text: str, skills: Sequence[Skill]) -> list[str]:
    folded, asked = words.fold(text).replace("-", " "), set(words.keywords(text))
    scores = {
        skill.name: len(asked.intersection(words.keywords(skill.description)))
        + _SHARED_WORDS * len(words.found((words.fold(skill.name.replace("-", " ")) or "-",), folded))
        for skill in skills
    }
    return sorted((name for name in scores if scores[name] >= _SHARED_WORDS), key=lambda name: -scores[name])
