"""GitHub work: the team's pull requests and issues, what was merged, and what waits for the token's holder."""

import re
from datetime import UTC, timedelta
from typing import Any

from dawnpost.agent.context.items import days
from dawnpost.agent.context.items import systems as items
from dawnpost.agent.context.part import Part
from dawnpost.agent.context.resolving import Resolved
from dawnpost.core.assistant.pack import LeftOut
from dawnpost.core.github import Pull
from dawnpost.core.time import day_end, day_start
from dawnpost.desk.desk import Desk
from dawnpost.desk.github import work
from dawnpost.desk.github.work import Work
from dawnpost.desk.sources import sources
from dawnpost.state import snapshots
from dawnpost.state.snapshots import Sourced

_LINES = 24
_LATELY = timedelta(days=7)
_PULLS = re.compile(r"\bprs?\b|(?:pull|merge) request|풀 ?리퀘|피알", re.IGNORECASE | re.ASCII)
_ISSUES = re.compile(r"\bissues?\b|이슈", re.IGNORECASE | re.ASCII)


async def gather(desk: Desk, asked: Resolved) -> list[Part]:
    named, viewer, say = asked.named, asked.viewer, desk.texts.plain
    every = named.has("github", "merged") and not (asked.names("task", "pull", "issue") or asked.changing)
    attention = asked.wants_attention(desk.today())
    at_work = bool(named.people) and named.has("plan", "workload", "started") and not asked.changing
    over = named.has("merged", "closed") or (named.has("github") and named.past)
    finished = (over or named.has("summary")) and not (named.tickets or asked.changing or asked.names())
    standing = every and not (finished and over and (named.periods or named.people))
    tasks = [each for hit in (*asked.of("task"), *asked.of_people) if hit.kind == "task" for each in hit.record]
    found = await work.with_people(desk, [each for hit in asked.of("pull", "issue") for each in hit.record])
    summary = []
    if work.followed(desk, viewer) and (named.has("github", "merged") or attention or at_work or finished):
        pulls, issues = await work.open_pulls(desk, viewer), await work.open_issues(desk, viewer)
        found = [*_by_number(asked, [*pulls, *issues, *await work.merged(desk, viewer, *snapshots.EVER)]), *found]
        if finished:
            merged, sentence = await _merged(desk, asked)
            found, summary = [*found, *merged], [sentence]
        people = set(asked.whose or [asked.question.actor.id])
        assigned = [each for each in issues if each.fact.assignees]
        current: list[Work[Any]] = [*pulls, *assigned]
        if standing:
            found += sorted(_of_kind(asked, current), key=lambda each: people.isdisjoint(each.people))
            summary.append(say("github.evidence.open", pulls=len(pulls), issues=len(assigned)))
        elif at_work:
            found += [each for each in current if people.intersection(each.people)]
        elif attention:
            needy = [each for each in pulls if each.author in people and each.fact.need(desk.now())]
            found += [*(each for each in pulls if people.intersection(each.asked) and not each.fact.draft), *needy]
    found = list({each.fact.url: each for each in found}.values())
    if standing or attention:
        listed = await snapshots.tasks(desk.db.read, viewer, sources.names(desk, viewer))
        tasks += [each for each in listed if (every or each.fact.kind == "review") and each not in tasks]
    tasks = [each for each in tasks if all(each.fact.url != other.fact.url for other in found)]
    if not (found or tasks or every):
        return []
    spoke = {each.source for each in (*found, *tasks)}
    hubs = [each for each in sources.visible(desk, viewer) if each.kind == "github" or each.name in spoke]
    if every and not summary:
        summary.append(say("evidence.github", count=len(tasks), connected=bool(hubs)))
    own = tasks[: max(_LINES - len(found), _LINES // 3)]
    shown = found[: _LINES - len(own)]
    lines = [*(_line(desk, asked, each) for each in shown), *days.task_lines(desk, own)]
    states, more = await sources.states(desk, hubs), len(found) + len(tasks) - len(lines)
    silent = [state for state in states if state.name not in spoke and state.status != "ok"]
    part = Part(
        items=[*days.of_lines(desk, states, lines), *items.of_sources(desk, silent)],
        records=[*(Sourced(each.source, each.fact, each.audience) for each in shown), *own],
        summary=summary,
        left_out=[LeftOut("GitHub", more, "limit")] if more else [],
    )
    return [part]


def _of_kind(asked: Resolved, listed: list[Work[Any]]) -> list[Work[Any]]:
    """Only the pull requests, or only the issues, if the question names the one and not the other."""
    pulls, issues = (bool(words.search(asked.question.text)) for words in (_PULLS, _ISSUES))
    return [each for each in listed if pulls == issues or isinstance(each.fact, Pull) == pulls]


def _by_number(asked: Resolved, listed: list[Work[Any]]) -> list[Work[Any]]:
    said = re.findall(r"(?:#|\b(?:pr|request|issue) ?|이슈 ?)([0-9]+)|([0-9]+) ?번", asked.question.text.lower())
    numbers = {first or second for first, second in said if asked.named.has("github", "merged")}
    return [each for each in listed if str(each.fact.number) in numbers]


async def _merged(desk: Desk, asked: Resolved) -> tuple[list[Work[Pull]], str]:
    """What was merged in the period asked about, or lately, the latest first; and a sentence that counts it."""
    periods, zone = asked.named.periods, desk.zone
    first = min((each.first for each in periods), default=desk.today() - _LATELY)
    last = max((each.last for each in periods), default=desk.today())
    merged = await work.merged(desk, asked.viewer, day_start(first, zone), day_end(last, zone))
    theirs = [each for each in merged if not asked.whose or each.author in asked.whose]
    kept = day_start(sources.stored_days(desk)[0], UTC)
    counts = {"count": len(merged), "theirs": len(theirs) if asked.whose else None}
    since = kept if day_start(first, zone) < kept else None
    return theirs[::-1], desk.texts.plain("github.evidence.merged", first=first, last=last, since=since, **counts)


def _line(desk: Desk, asked: Resolved, item: Work[Any]) -> days.Line:
    names = {each.github.removeprefix("@").casefold(): each.name for each in asked.roster if each.github and each.names}

    def called(logins: tuple[str, ...]) -> str:
        return ", ".join(
            f"{names[key]} (@{each})" if (key := each.casefold()) in names else f"@{each}" for each in logins
        )

    fact, age = item.fact, (desk.now() - item.fact.opened_at).days
    if isinstance(fact, Pull):
        who = {"asked": ", ".join(filter(None, (called(fact.reviewers), *fact.teams))), "by": called(fact.reviewed_by)}
        text = desk.texts.plain("github.evidence.pull", pull=fact, author=called((fact.author,)), age=age, **who)
    else:
        text = desk.texts.plain("github.evidence.issue", issue=fact, age=age, asked=called(fact.assignees))
    return item.source, text, fact.url
