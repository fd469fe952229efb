"""Carries what each read of a team's repositories found over to the tickets."""

from datetime import datetime
from functools import partial

from dawnpost.core.github import EVERY_ISSUE, Issue, Pull
from dawnpost.core.people import Actor
from dawnpost.core.settings import Source
from dawnpost.core.tickets import ISSUE_AGENT, Ticket
from dawnpost.desk import background, people
from dawnpost.desk.desk import Desk
from dawnpost.desk.github import issues, merges, work
from dawnpost.desk.sources import logins, sources
from dawnpost.state import github_links, snapshots
from dawnpost.state.snapshots import Snapshot


class _Followed(dict[str, Snapshot]):
    """The last read of each source that this process has carried over."""


async def follow_github(desk: Desk) -> None:
    """Opens, closes and reopens tickets after each read of a team's repositories."""
    await follow_sources(desk)


async def follow_sources(desk: Desk) -> list[Ticket]:
    """Follows the reads that are new, and returns the tickets that they reached."""
    hubs, followed = list(filter(work.is_followed, desk.settings.sources)), desk.kept(_Followed)
    reached: list[Ticket] = []
    for source, state in zip(hubs, await sources.states(desk, hubs) if hubs else (), strict=True):
        # What was read under other settings may be of a repository that is no longer the team's.
        is_current = state.fingerprint == sources.fingerprint(source, desk.settings.zone.key)
        if is_current and followed.get(source.name) != state and await people.is_member(desk, source.private_to):
            reached += await _follow(desk, source)
            followed[source.name] = state
    return reached


async def _follow(desk: Desk, source: Source) -> list[Ticket]:
    read, audience, label = desk.db.read, source.audience, source.options.issue_label
    known, reached = await logins.of_source(desk, read, source), list[Ticket]()
    opener = Actor(source.private_to or people.operator(desk).id, agent=ISSUE_AGENT)
    how = await issues.intake(desk, read, opener, audience, source.options.template, known)
    since = await _taking_since(desk, source) if label == EVERY_ISSUE else None

    async def of_merge(pull: Pull) -> None:
        async with desk.db.transaction() as sql:
            reached.extend(await merges.follow(desk, sql, pull, known.member(pull.author), audience))

    async def of_issue(issue: Issue, wanted: bool) -> None:
        async with desk.db.transaction() as sql:
            reached.extend(filter(None, [await issues.follow(desk, sql, how, issue, wanted=wanted)]))

    # Merges go first: the issue that one closes would start a close that lacks its commit.
    for pull in (each.fact for each in await snapshots.items(read, Pull, audience, [source.name], snapshots.EVER)):
        if await merges.waiting(read, pull, known.member(pull.author), audience):
            await background.attempt(desk, f"following the merge {pull.key}", partial(of_merge, pull))
    for issue in (each.fact for each in await snapshots.items(read, Issue, audience, [source.name], snapshots.EVER)):
        wanted = issue.opened_at >= since if since else bool(label) and issue.has_label(label)
        if await issues.has_news(read, how, issue, wanted=wanted):
            await background.attempt(desk, f"following the issue {issue.key}", partial(of_issue, issue, wanted))
    return reached


async def _taking_since(desk: Desk, source: Source) -> datetime:
    """From when every new issue of these repositories is taken. Their backlog is not."""
    repositories = sorted(source.options.team_repositories)
    if (since := await github_links.first_read(desk.db.read, repositories)) is None:
        since = desk.now().replace(microsecond=0)
        async with desk.db.transaction() as sql:
            await github_links.save_first_read(sql, repositories, since)
    return since


def sources_of(desk: Desk, repository: str) -> list[Source]:
    hubs = filter(work.is_followed, desk.settings.sources)
    return [each for each in hubs if repository.casefold() in map(str.casefold, each.options.team_repositories)]


def hurry(desk: Desk, repository: str) -> None:
    """Has the sources of a repository read soon, since a webhook says that it changed."""
    desk.kept(sources.Hurried).update(source.name for source in sources_of(desk, repository))
