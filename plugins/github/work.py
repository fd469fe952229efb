"""What waits for someone on GitHub: reviews, assigned issues, and the CI of a default branch."""

from urllib.parse import quote

from msgspec import Struct, convert

from dawnpost.core.facts import Harvest, Task, TaskKind, Tile, TileState
from dawnpost.core.markup import one_line
from dawnpost.plugins.github.api import GitHub
from dawnpost.plugins.github.runs import latest_runs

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
        repository = issue.html_url.rsplit("/", 2)[0].rpartition("/")[2]
        title = one_line(f"{repository}#{issue.number} {issue.title}")
        return Task(title=title, kind=kind, key=f"{kind}:{issue.id}", url=issue.html_url)

    return Harvest(tasks=list(dict.fromkeys(map(task, issues))), problems=problems)


async def ci(api: GitHub, name: str) -> Harvest:
    """The CI state of the default branch's newest commit. No run, or only a cancelled one, is not a pass."""
    branch = (await api.get(f"/repos/{name}", lambda body: convert(body, _Repository).default_branch, "ci")).value
    head = await api.get(f"/repos/{name}/branches/{quote(branch)}", lambda body: convert(body, _Branch).commit.sha)
    runs = [run for run in await latest_runs(api, name, head.value) if run.head_branch in (branch, None)]
    failed = [run for run in runs if run.conclusion in _FAILURES]
    state: TileState = "unknown"
    if failed:
        state = "failing"
    elif any(run.status != "completed" for run in runs):
        state = "pending"
    elif {run.conclusion for run in runs} - {"skipped", "neutral"} == {"success"}:
        state = "ok"
    names = ", ".join(dict.fromkeys(one_line(run.name or run.path) for run in failed))
    text, url = f"{branch}: {names}" if failed else branch, failed[0].html_url if failed else ""
    return Harvest(tiles=[Tile(title=f"CI {name}", state=state, text=text, url=url)])
