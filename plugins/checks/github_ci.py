"""The `github_ci` check: the GitHub Actions runs for the ticket's very commit succeeded."""

import re
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from msgspec import Struct, convert

from dawnpost.core.errors import BadInput, Phrase, SourceError
from dawnpost.core.secrets import Secret
from dawnpost.core.tables import Options
from dawnpost.plugins.check_kind import CheckKind, CheckRequest, Verdict

if TYPE_CHECKING:
    from dawnpost.plugins.github.api import GitHub
    from dawnpost.plugins.github.runs import Run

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


class _Commit(Struct):
    sha: str


def _is_of(run: "Run", workflow: str) -> bool:
    return workflow in (run.name, PurePosixPath(run.path.partition("@")[0]).name)


async def _whole_hash(github: "GitHub", repo: str, commit: str) -> str:
    """GitHub finds runs by the whole hash only. Empty for a commit that it does not have."""
    if len(commit) >= _FULL_HASH:
        return commit
    try:
        found: str = (
            await github.get(f"/repos/{repo}/commits/{commit}", lambda body: convert(body, _Commit).sha)
        ).value
    except SourceError as error:
        if error.phrase.key != "github.bad_query":  # Its status for an unknown commit is 422.
            raise
        return ""
    return found if found.startswith(commit) else ""


def _judge(runs: "list[Run]", workflows: tuple[str, ...], commit: str) -> Verdict:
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
    from dawnpost.plugins.github.api import API_URL, GitHub
    from dawnpost.plugins.github.runs import latest_runs

    github = GitHub(request.web, options.token, options.api_url or API_URL)
    if not (commit := await _whole_hash(github, options.repo, request.commit)):
        return Verdict("failed", Phrase.of("checks.ci.unknown_commit", commit=request.commit[:7]))
    return _judge(await latest_runs(github, options.repo, commit), options.workflows, commit)


plugin = CheckKind(
    "github_ci", CiOptions, run, "external", needs_commit=True, target=lambda options: f"GitHub Actions: {options.repo}"
)
