"""The GitHub Actions runs of one commit."""

from datetime import datetime
from typing import Annotated

import msgspec
from msgspec import Meta, Struct, convert

from dawnpost.core.errors import SourceError
from dawnpost.plugins.github.api import MOST_PAGES, PAGE_SIZE, GitHub
from dawnpost.plugins.web import Params, with_params

Moment = Annotated[datetime, Meta(tz=True)]


class HeadCommit(Struct):
    timestamp: Moment | None = None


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
    head_commit: HeadCommit | None = None
    created_at: Moment | None = None
    updated_at: Moment | None = None


class _Runs(Struct):
    workflow_runs: list[Run]


async def listed_runs(github: GitHub, path: str, query: Params) -> list[Run]:
    """Every page of a list of runs, oldest first."""
    runs: list[Run] = []
    path = with_params(path, {**query, "per_page": PAGE_SIZE})
    for _ in range(MOST_PAGES):
        page = await github.get(path, lambda body: msgspec.to_builtins(convert(body, _Runs).workflow_runs))
        runs += convert(page.value, list[Run])
        if not (path := page.following):
            return sorted(runs, key=lambda run: run.id)
    raise SourceError("web.too_many_pages", count=MOST_PAGES)


async def latest_runs(github: GitHub, repo: str, commit: str) -> list[Run]:
    """A later run of a workflow, for the same event and branch, replaces an earlier one."""
    listed = await listed_runs(github, f"/repos/{repo}/actions/runs", {"head_sha": commit})
    runs = (run for run in listed if run.head_sha == commit)
    return list({(run.workflow_id or run.name, run.event, run.head_branch): run for run in runs}.values())
