"""The GitHub Actions runs of one commit, and the workflows that are still to start after them."""

import re
from base64 import b64decode
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Annotated, Any
from urllib.parse import quote

import msgspec
import yaml
from msgspec import Meta, Struct, ValidationError, convert

from dawnpost.core.errors import SourceError
from dawnpost.plugins.github.api import MOST_PAGES, PAGE_SIZE, GitHub, NotFound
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
    """A commit's current runs. A later run of a workflow, for the same event and branch, replaces an earlier one."""
    listed = await listed_runs(github, f"/repos/{repo}/actions/runs", {"head_sha": commit})
    runs = (run for run in listed if run.head_sha == commit)
    return list({(run.workflow_id or run.name, run.event, run.head_branch): run for run in runs}.values())


# The workflows that start after another has run (`on: workflow_run`), and their runs.
#
# GitHub lists such a run only once it has begun, under the default branch's newest commit, and does not say what
# started
# it. So the workflow files tell which runs must follow, and the time tells which run it was.


LONGEST_CHAIN = 3
"""GitHub starts no workflow further down a chain."""
_EARLIEST, _LATEST = timedelta(seconds=-5), timedelta(hours=6)
"""When a run is created, counted from the last update of the run that started it."""
_WILDCARDS = {"**": ".*", "*": "[^/]*", "?": "?", "+": "+"}


class _Workflow(Struct):
    id: int
    name: str
    path: str
    state: str = "active"
    created_at: Moment | None = None


class _Trigger(Struct, rename="kebab"):
    workflows: str | list[str] = []
    types: str | list[str] = "completed"
    branches: str | list[str] = "**"
    branches_ignore: str | list[str] = []


class _Events(Struct):
    workflow_run: _Trigger


class _File(Struct):
    on: _Events


async def followers(github: GitHub, repo: str, runs: Sequence[Run]) -> tuple[list[Run], list[str]]:
    """The runs that these finished ones started, to the end of each chain, and the workflows that have yet to start."""
    workflows = await _workflows(github, repo)
    triggers = [(each, trigger) for each in workflows if (trigger := await _trigger(github, repo, each))]
    names = {each.id: each.name for each in workflows}
    found: dict[int, Run] = {}
    awaited: list[str] = []
    parents = [run for run in runs if run.event != "workflow_run"]
    for _ in range(LONGEST_CHAIN):
        children = {}
        for parent in parents:
            for workflow, trigger in triggers:
                if not _starts(parent, names.get(parent.workflow_id, parent.name or ""), workflow, trigger):
                    continue
                if child := await _started_run(github, repo, parent, workflow, trigger):
                    children[child.id] = child
                else:
                    awaited.append(workflow.name)
        found |= children
        parents = [run for run in children.values() if run.status == "completed"]
    return list(found.values()), awaited


async def _workflows(github: GitHub, repo: str) -> list[_Workflow]:
    found: list[_Workflow] = []
    path = f"/repos/{repo}/actions/workflows?per_page={PAGE_SIZE}"
    for _ in range(MOST_PAGES):
        try:
            page = await github.get(path, lambda body: convert(body.get("workflows"), list[_Workflow]))
        except NotFound:
            return found
        found += page.value
        if not (path := page.following):
            return found
    raise SourceError("web.too_many_pages", count=MOST_PAGES)


async def _trigger(github: GitHub, repo: str, workflow: _Workflow) -> _Trigger | None:
    """How another workflow starts this one, if it does.

    Only an active workflow with a valid file on the default branch is started by another.
    """
    if workflow.state != "active" or not workflow.path.startswith(".github/workflows/"):
        return None
    try:
        page = await github.get(f"/repos/{repo}/contents/{quote(workflow.path)}", _content)
    except NotFound:
        return None
    except SourceError as error:
        if error.phrase.key == "web.denied":
            raise SourceError("checks.ci.no_contents") from None
        raise
    try:
        # This loader makes only strings, lists and tables, so the key `on` is not read as true.
        return convert(yaml.load(page.value, yaml.BaseLoader), _File).on.workflow_run
    except (yaml.YAMLError, ValidationError):
        return None


def _content(body: dict[str, Any]) -> bytes:
    return b64decode(convert(body.get("content"), str))


def _starts(parent: Run, name: str, workflow: _Workflow, trigger: _Trigger) -> bool:
    if workflow.id == parent.workflow_id:
        return False
    if workflow.created_at and parent.updated_at and workflow.created_at > parent.updated_at:
        return False
    branch = parent.head_branch or ""
    on_branch = matches(branch, trigger.branches) and not matches(branch, trigger.branches_ignore)
    return on_branch and matches(name, trigger.workflows)


async def _started_run(github: GitHub, repo: str, parent: Run, workflow: _Workflow, trigger: _Trigger) -> Run | None:
    """The workflow's first run since the parent's latest attempt. One after an earlier attempt says nothing of this."""
    at_the_end = "completed" in trigger.types
    moment = parent.updated_at if at_the_end else parent.created_at
    if moment is None:
        return None
    first, last = moment + _EARLIEST, moment + _LATEST
    query = {"event": "workflow_run", "created": f"{first.isoformat()}..{last.isoformat()}"}
    runs = await listed_runs(github, f"/repos/{repo}/actions/workflows/{workflow.id}/runs", query)
    return next((run for run in runs if run.created_at and run.created_at >= first), None)


def matches(text: str, patterns: str | list[str]) -> bool:
    """Whether a workflow's filter takes the text. The last pattern that fits decides, and one with `!` says no."""
    taken = False
    for pattern in [patterns] if isinstance(patterns, str) else patterns:
        if _fits(text, pattern.removeprefix("!")):
            taken = not pattern.startswith("!")
    return taken


def _fits(text: str, pattern: str) -> bool:
    parts = re.findall(r"\*\*|\[[A-Za-z0-9-]+\]|\\.|.", pattern)
    expression = "".join(
        _WILDCARDS.get(part, part if part[0] == "[" and part[1:] else re.escape(part[-1])) for part in parts
    )
    try:
        return text == pattern or bool(re.fullmatch(expression, text))
    except re.error:
        return False
