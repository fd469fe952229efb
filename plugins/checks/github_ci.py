"""The `github_ci` check: the GitHub Actions runs for the ticket's very commit succeeded."""

import re
from datetime import datetime
from pathlib import PurePosixPath
from typing import Annotated

from msgspec import Meta, Struct, convert

from dawnpost.core.errors import BadInput, Phrase, SourceError
from dawnpost.core.secrets import Secret
from dawnpost.core.tables import Options
from dawnpost.plugins.github.api import API_URL, GitHub
from dawnpost.plugins.github.runs import Run, followers, latest_runs
from dawnpost.plugins.protocols import CheckKind, CheckRequest, Verdict

_FULL_HASH = 40
_HARMLESS = ("success", "skipped", "neutral")


class CiOptions(Options, kw_only=True):
    repo: str
    workflows: tuple[str, ...] = ()
    token: Secret | None = None
    api_url: str | None = None

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[\w.-]+/[\w.-]+", self.repo):
            raise BadInput("checks.ci.bad_repo")


class _Signature(Struct):
    date: Annotated[datetime, Meta(tz=True)] | None = None


class _Details(Struct):
    committer: _Signature | None = None


class _Commit(Struct):
    sha: str
    commit: _Details | None = None


def _is_of(run: Run, workflow: str) -> bool:
    return workflow in (run.name, PurePosixPath(run.path.partition("@")[0]).name)


async def _look_up(github: GitHub, repo: str, commit: str) -> _Commit | None:
    try:
        found: _Commit = (
            await github.get(f"/repos/{repo}/commits/{commit}", lambda body: convert(body, _Commit))
        ).value
    except SourceError as error:
        if error.phrase.key != "github.bad_query":  # Its status for an unknown commit is 422.
            raise
        return None
    return found if found.sha.startswith(commit) else None


async def _made_at(github: GitHub, repo: str, runs: list[Run]) -> datetime | None:
    """When the runs' commit was made. A run nearly always says so, which saves a request."""
    if (head := runs[0].head_commit) and head.timestamp:
        return head.timestamp
    found = await _look_up(github, repo, runs[0].head_sha)
    return found.commit.committer.date if found and found.commit and found.commit.committer else None


def _judge(runs: list[Run], workflows: tuple[str, ...], commit: str) -> Verdict:
    def why(key: str, names: list[str]) -> Phrase:
        return Phrase.of(f"checks.ci.{key}", commit=commit[:7], names=", ".join(dict.fromkeys(names)))

    runs = [run for run in runs if not workflows or any(_is_of(run, name) for name in workflows)]
    finished = [run for run in runs if run.status == "completed"]
    if bad := [f"{run.name} ({run.conclusion})" for run in finished if run.conclusion not in _HARMLESS]:
        return Verdict("failed", why("failed", bad))
    if waiting := [run.name or run.path for run in runs if run not in finished]:
        return Verdict("pending", why("running", waiting))
    good = [run for run in runs if run.conclusion == "success"]
    absent = [name for name in workflows if not any(_is_of(run, name) for run in good)]
    if absent or not good:
        return Verdict("pending", why("none", absent))
    return Verdict("passed", why("green", [run.name or run.path for run in good]))


async def run(options: CiOptions, request: CheckRequest) -> Verdict:
    github = GitHub(request.web, options.token, options.api_url or API_URL, timeout=request.timeout)
    repo, commit = options.repo, request.commit
    if len(commit) < _FULL_HASH:  # GitHub finds runs by the whole hash only.
        if not (found := await _look_up(github, repo, commit)):
            return Verdict("failed", Phrase.of("checks.ci.unknown_commit", commit=commit[:7]))
        commit = found.sha
    runs = await latest_runs(github, repo, commit)
    # Without a token GitHub allows few requests, so the rest is asked only of a commit that looks green.
    if (verdict := _judge(runs, options.workflows, commit)).outcome != "passed":
        return verdict
    if request.not_before and not ((made := await _made_at(github, repo, runs)) and made >= request.not_before):
        return Verdict("failed", Phrase.of("proof.old_commit", commit=commit[:7]))
    if options.workflows:
        return verdict
    chained, awaited = await followers(github, repo, runs)
    verdict = _judge([*runs, *chained], (), commit)
    if awaited and verdict.outcome == "passed":
        names = ", ".join(dict.fromkeys(awaited))
        return Verdict("pending", Phrase.of("checks.ci.not_started", commit=commit[:7], names=names))
    return verdict


plugin = CheckKind(
    "github_ci", CiOptions, run, "external", needs_commit=True, target=lambda options: f"GitHub Actions: {options.repo}"
)
