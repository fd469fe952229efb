"""Reads a team's repository: its open and lately merged pull requests, and its assigned and lately changed issues."""

import asyncio
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from hashlib import blake2b
from typing import Any, TypeVar
from urllib.parse import quote

from msgspec import Struct, convert, to_builtins
from msgspec.structs import replace

from dawnpost.core.errors import Phrase, SourceError
from dawnpost.core.facts import Harvest
from dawnpost.core.github import EVERY_ISSUE, Issue, Pull
from dawnpost.core.markup import one_line
from dawnpost.core.time import day_start
from dawnpost.plugins.github import work
from dawnpost.plugins.github.api import MOST_PAGES, PAGE_SIZE, GitHub
from dawnpost.plugins.github.runs import Moment, Run, latest_runs
from dawnpost.plugins.github.shapes import SentIssue, SentPull, User
from dawnpost.plugins.protocols import SourceRequest
from dawnpost.plugins.records import Records
from dawnpost.plugins.web import Params, with_params

ItemT = TypeVar("ItemT", Pull, Issue)

LOOKING_SECONDS = 8.0
"""How far into a read single pull requests are still looked at. The rest wait for the next read."""
_LISTED = 50
"""To a page. Each pull request comes with two whole repositories, so a hundred are slow."""
_LASTING = ("github.not_found", "web.denied", "github.unexpected")
"""Failures that asking again soon would not mend."""


class _Changed(Struct):
    updated_at: Moment


class _Review(Struct):
    state: str
    user: User | None = None


class _Look(Struct):
    """The last look at one pull request's reviews, or at its CI."""

    stamp: str
    """Of all that could have changed the answer."""
    day: str
    found: dict[str, Any] = {}
    problem: Phrase | None = None


class Reader:
    """One read of one repository. `last` is what the same method gave the time before."""

    def __init__(self, api: GitHub, name: str, request: SourceRequest) -> None:
        self._api, self._name, self._root = api, name, f"/repos/{name}"
        self._since, self._today = day_start(request.first_day, UTC), request.now.date().isoformat()
        self._midnight = day_start(request.now.astimezone(UTC).date(), UTC)
        self._clock = asyncio.get_running_loop().time
        self._deadline = self._clock() + LOOKING_SECONDS
        self._newest: dict[str, datetime] = {}
        """The latest change in each list that is read only as far back as the last read."""

    async def pulls(self, last: Harvest) -> Harvest:
        problems: list[Phrase] = []
        listed = partial(self._list, "pulls", Pull, _read_pulls, problems)
        opened = await listed({"state": "open"})
        before = [each for each in last.pulls if each.merged_at]
        closed = await listed({"state": "closed"}, self._read_until(last))
        merged = {
            each.id: each for each in (*before, *closed) if each.merged_at and each.merged_at >= self._kept_from(last)
        }
        looks = convert(last.memo.get("looks", {}), dict[str, _Look])
        opened = await self._with_teams([each for each in opened if each.id not in merged], problems)
        looked = await self._look_at(opened, looks, problems)
        memo = to_builtins({"looks": looks, "until": self._newest["pulls"], "read_at": self._midnight})
        return Harvest(pulls=[*looked, *merged.values()], problems=self._named(problems), memo=memo)

    async def issues(self, last: Harvest, label: str) -> Harvest:
        problems: list[Phrase] = []
        listed = partial(self._list, "issues", Issue, partial(_read_issues, label), problems)
        standing = await listed({"state": "open", "assignee": "*"})
        if label not in ("", EVERY_ISSUE):
            standing += await listed({"state": "open", "labels": label})
        changed = await listed({"state": "all"}, self._read_until(last))
        # One that was deleted or transferred is in no list, and must not stay assigned.
        before = [each for each in last.issues if each.closed_at or not each.assignees]
        recent = [each for each in (*before, *changed) if each.updated_at >= self._kept_from(last)]
        latest = {each.id: each for each in sorted([*recent, *standing], key=lambda each: each.updated_at)}
        memo = to_builtins({"until": self._newest["issues"], "read_at": self._midnight})
        return Harvest(issues=list(latest.values()), problems=self._named(problems), memo=memo)

    def _read_until(self, last: Harvest) -> datetime:
        return convert(last.memo.get("until", self._since), datetime)

    def _kept_from(self, last: Harvest) -> datetime:
        """Further back than usual after a long stop, so that no merge or closing is missed."""
        return min(self._since, convert(last.memo.get("read_at", self._since), datetime))

    def _named(self, problems: list[Phrase]) -> list[Phrase]:
        distinct = [each for place, each in enumerate(problems) if each not in problems[:place]]
        return [Phrase.of("github.part_failed", names=self._name, problem=each) for each in distinct]

    async def _list(
        self,
        what: str,
        kind: type[ItemT],
        read: Callable[[Records, list[Any]], list[ItemT]],
        problems: list[Phrase],
        query: Params,
        back_to: datetime | None = None,
    ) -> list[ItemT]:
        """A list, the latest change first. With `back_to`, only as many pages as it takes to reach that moment."""

        def keep(body: list[Any]) -> dict[str, Any]:
            records = Records()
            times = sorted(Records().read(body, _Changed, lambda each: each.updated_at))
            kept = {"items": read(records, body), "span": times[:1] + times[-1:]}
            return dict(to_builtins(kept | {"problems": records.problems()}))

        path = with_params(
            f"{self._root}/{what}", {**query, "sort": "updated", "direction": "desc", "per_page": _LISTED}
        )
        found: dict[int, ItemT] = {}
        times: list[datetime] = []
        for _ in range(MOST_PAGES):
            page = await self._api.get(path, keep, body=list[Any])
            found |= {item.id: item for item in (convert(each, kind) for each in page.value["items"])}
            problems += convert(page.value["problems"], list[Phrase])
            times += convert(page.value["span"], list[datetime])
            if not (path := page.following) or (back_to and times and min(times) < back_to):
                break
        else:
            problems.append(Phrase.of("github.too_many", count=len(found)))
        if back_to:
            self._newest[what] = max([back_to, *times])
        return list(found.values())

    async def _with_teams(self, pulls: list[Pull], problems: list[Phrase]) -> list[Pull]:
        """Adds the members of the GitHub teams that are asked to review, up to a page of each."""

        def keep(body: list[User]) -> list[str]:
            return [one_line(each.login) for each in body]

        members: dict[str, list[str]] = {}
        for slug in dict.fromkeys(slug for each in pulls if not each.draft for slug in each.teams):
            path = f"/orgs/{self._name.partition('/')[0]}/teams/{quote(slug, safe='')}/members"
            try:
                page = await self._api.get(with_params(path, {"per_page": PAGE_SIZE}), keep, body=list[User])
                members[slug] = page.value
            except SourceError as error:
                problem = None if error.phrase.key in _LASTING else error.phrase
                problems.append(Phrase.of("github.team_unread", team=slug, problem=problem))
        return [
            replace(each, team_members=tuple(login for slug in each.teams for login in members.get(slug, ())))
            for each in pulls
        ]

    async def _look_at(self, pulls: list[Pull], looks: dict[str, _Look], problems: list[Phrase]) -> list[Pull]:
        """Adds each one's reviews and CI, which are asked for only if they may have changed, and once a day."""
        ready = [each for each in pulls if not each.draft]
        runs = await self._recent_runs(problems) if any(each.head for each in ready) else {}
        wanted = {f"reviews {each.id}": (each, repr((each.updated_at, each.reviewers))) for each in ready}
        if runs is not None:
            wanted |= {f"ci {each.id}": (each, each.head + runs.get(each.head, "")) for each in ready if each.head}
        for key in looks.keys() - {f"{what} {each.id}" for each in ready for what in ("reviews", "ci")}:
            del looks[key]
        changed = [key for key, (_, stamp) in wanted.items() if key not in looks or looks[key].stamp != stamp]
        aged = [key for key in wanted if key not in changed and looks[key].day != self._today]
        for key in changed:
            looks.pop(key, None)
        for key in (*changed, *aged):
            if self._clock() > self._deadline or not await self._look(key, *wanted[key], looks, problems):
                break
        if unread := {wanted[key][0].id for key in wanted if key not in looks}:
            problems.append(Phrase.of("github.not_looked_at", count=len(unread)))
        problems += (look.problem for look in looks.values() if look.problem)

        def completed(pull: Pull) -> Pull:
            own = [looks[key].found for what in ("reviews", "ci") if (key := f"{what} {pull.id}") in looks]
            own = [found for found in own if found.get("head", pull.head) == pull.head]
            return convert(to_builtins(pull) | {name: value for found in own for name, value in found.items()}, Pull)

        return list(map(completed, pulls))

    async def _look(self, key: str, pull: Pull, stamp: str, looks: dict[str, _Look], problems: list[Phrase]) -> bool:
        """Notes one answer in `looks`, and returns whether it is worth going on."""
        what = key.partition(" ")[0]
        try:
            looks[key] = _Look(stamp, self._today, await (self._ci if what == "ci" else self._reviews)(pull))
        except SourceError as error:
            problem = _unread(what, error)
            if error.phrase.key not in _LASTING:
                problems.append(problem)
                return False
            looks[key] = _Look(stamp, self._today, problem=problem)
        return True

    async def _recent_runs(self, problems: list[Phrase]) -> dict[str, str] | None:
        """A digest of the latest runs of each commit. A run's end does not change its pull request's `updated_at`."""

        def keep(body: dict[str, Any]) -> dict[str, str]:
            states: dict[str, list[object]] = {}
            for run in convert(body.get("workflow_runs"), list[Run]):
                states.setdefault(run.head_sha, []).append((run.id, run.status, run.conclusion))
            return {head: blake2b(repr(each).encode(), digest_size=6).hexdigest() for head, each in states.items()}

        path = with_params(f"{self._root}/actions/runs", {"exclude_pull_requests": "true", "per_page": PAGE_SIZE})
        try:
            return dict((await self._api.get(path, keep)).value)
        except SourceError as error:
            problems.append(_unread("ci", error))
            return None

    async def _ci(self, pull: Pull) -> dict[str, Any]:
        state, failed = work.judge(await latest_runs(self._api, self._name, pull.head))
        return {"head": pull.head, "ci": state, "failed": work.names_of(failed)}

    async def _reviews(self, pull: Pull) -> dict[str, Any]:
        """A pull request's review: each reviewer's last verdict, unless it was dismissed or they were asked again."""

        def keep(body: list[_Review]) -> list[list[str]]:
            return [[one_line(each.user.login), each.state] for each in body if each.user]

        verdicts: dict[str, str] = {}
        path = with_params(f"{self._root}/pulls/{pull.number}/reviews", {"per_page": PAGE_SIZE})
        for _ in range(MOST_PAGES):
            page = await self._api.get(path, keep, body=list[_Review])
            verdicts |= {login: state.lower() for login, state in page.value if state not in ("COMMENTED", "PENDING")}
            if not (path := page.following):
                break
        for verdict in ("changes_requested", "approved"):
            given = [login for login, state in verdicts.items() if state == verdict]
            if standing := [login for login in given if login not in pull.reviewers]:
                return {"review": verdict, "reviewed_by": standing}
            if given:
                break
        return {"review": "none"}


def _unread(what: str, error: SourceError) -> Phrase:
    return Phrase.of("github.unread", what=what, problem=None if error.phrase.key in _LASTING else error.phrase)


def _read_pulls(records: Records, body: list[Any]) -> list[Pull]:
    return records.read(body, SentPull, SentPull.fact)


def _read_issues(label: str, records: Records, body: list[Any]) -> list[Issue]:
    issues = records.read(body, SentIssue, lambda each: None if each.pull_request else each.fact())
    return [each if label == EVERY_ISSUE or each.has_label(label) else replace(each, body="") for each in issues]
