"""What waits for a token's holder on GitHub, and the CI of a default branch."""

from collections.abc import Sequence
from urllib.parse import quote

from msgspec import Struct, convert

from dawnpost.core.facts import Harvest, Task, TaskKind, Tile
from dawnpost.core.github import CiState
from dawnpost.core.markup import one_line
from dawnpost.plugins.github.api import GitHub
from dawnpost.plugins.github.runs import Run, latest_runs
from dawnpost.plugins.github.shapes import short_name

MOST_TASKS = 300

_QUERIES = {"review": "is:pr review-requested:@me", "issue": "is:issue assignee:@me"}
_FAILURES = ("failure", "timed_out", "startup_failure")


class _Issue(Struct):
    id: int
    number: int
    title: str
    html_url: str


class _Repository(Struct):
    default_branch: str


class _Commit(Struct):
    sha: str


class _Branch(Struct):
    commit: _Commit


async def tasks(api: GitHub, kind: TaskKind) -> Harvest:
    query = {"q": f"is:open archived:false {_QUERIES[kind]}", "sort": "updated"}
    issues, problems = await api.search("issues", query, _Issue, MOST_TASKS)

    def task(issue: _Issue) -> Task:
        title = one_line(f"{short_name(issue.html_url, issue.number)} {issue.title}")
        return Task(title=title, kind=kind, key=f"{kind}:{issue.id}", url=issue.html_url)

    return Harvest(tasks=list(dict.fromkeys(map(task, issues))), problems=problems)


async def ci(api: GitHub, name: str) -> Harvest:
    """The CI state of the default branch's newest commit."""
    branch = (await api.get(f"/repos/{name}", lambda body: convert(body, _Repository).default_branch, "ci")).value
    head = await api.get(f"/repos/{name}/branches/{quote(branch)}", lambda body: convert(body, _Branch).commit.sha)
    runs = [run for run in await latest_runs(api, name, head.value) if run.head_branch in (branch, None)]
    state, failed = judge(runs)
    text, url = f"{branch}: {names_of(failed)}" if failed else branch, failed[0].html_url if failed else ""
    return Harvest(tiles=[Tile(title=f"CI {name}", state=state, text=text, url=url)])


def judge(runs: Sequence[Run]) -> tuple[CiState, list[Run]]:
    """How a commit's runs stand, and those that failed. No run, or only a cancelled one, is not a pass."""
    if failed := [run for run in runs if run.conclusion in _FAILURES]:
        return "failing", failed
    if any(run.status != "completed" for run in runs):
        return "pending", []
    return "ok" if {run.conclusion for run in runs} - {"skipped", "neutral"} == {"success"} else "unknown", []


def names_of(runs: Sequence[Run]) -> str:
    return ", ".join(dict.fromkeys(one_line(run.name or run.path) for run in runs))
