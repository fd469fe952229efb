"""The GitHub Actions runs of one commit."""

import msgspec
from msgspec import Struct, convert

from dawnpost.core.errors import SourceError
from dawnpost.plugins.github.api import MOST_PAGES, PAGE_SIZE, GitHub


class Run(Struct):
    id: int
    head_sha: str
    name: str | None = None
    path: str = ""
    workflow_id: int = 0
    event: str = ""
    head_branch: str | None = None
    status: str | None = None
    conclusion: str | None = None
    html_url: str = ""


class _Runs(Struct):
    workflow_runs: list[Run]


async def latest_runs(github: GitHub, repo: str, commit: str) -> list[Run]:
    """A later run of a workflow, for the same event and branch, replaces an earlier one."""
    runs: list[Run] = []
    path = f"/repos/{repo}/actions/runs?head_sha={commit}&per_page={PAGE_SIZE}"
    for _ in range(MOST_PAGES):
        page = await github.get(path, lambda body: msgspec.to_builtins(convert(body, _Runs).workflow_runs))
        runs += [run for run in convert(page.value, list[Run]) if run.head_sha == commit]
        if not (path := page.following):
            runs.sort(key=lambda run: run.id)
            return list({(run.workflow_id or run.name, run.event, run.head_branch): run for run in runs}.values())
    raise SourceError("web.too_many_pages", count=MOST_PAGES)
