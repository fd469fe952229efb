"""The `git` check: the ticket's commit is on the branch, as the remote itself has it now."""

from pathlib import Path

from dawnpost.core.checks import fill, placeholders
from dawnpost.core.errors import Phrase
from dawnpost.core.tables import Options
from dawnpost.plugins.processes.commands import run_command
from dawnpost.plugins.protocols import CheckKind, CheckRequest, Verdict

_NO_SUCH_REF = 2
_ENVIRONMENT = {"GIT_TERMINAL_PROMPT": "0", "GIT_NO_REPLACE_OBJECTS": "1"}
_OBJECTS_ONLY = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--refmap=")
"""So that the checkout's own branches stay as they are."""


class GitOptions(Options, kw_only=True):
    path: Path
    remote: str = "origin"
    branch: str = "main"


async def run(options: GitOptions, request: CheckRequest) -> Verdict:
    branch = fill(options.branch, request.values)
    ref = f"refs/heads/{branch}"

    async def git(*args: str) -> tuple[int, str]:
        done = await run_command(("git", *args), cwd=options.path, env=_ENVIRONMENT, timeout=request.timeout)
        return done.status, done.stdout.decode(errors="replace").strip()

    # What git says of a failure is left out: it quotes the remote's address, which may hold a token.
    def failed(why: str) -> Verdict:
        return Verdict("failed", Phrase.of(f"checks.git.{why}", commit=request.commit[:7], branch=branch))

    if (await git("rev-parse", "--git-dir"))[0]:
        return failed("no_checkout")
    status, listed = await git("ls-remote", "--exit-code", "--", options.remote, ref)
    tip = next((line.split()[0] for line in listed.splitlines() if line.split()[1:] == [ref]), None)
    if tip is None:
        return failed("no_branch" if status in (0, _NO_SUCH_REF) else "unreachable")
    if (await git("cat-file", "-e", tip))[0] and (await git("fetch", *_OBJECTS_ONLY, "--", options.remote, ref))[0]:
        return failed("unreachable")
    _, commit = await git("rev-parse", "--verify", "--quiet", f"{request.commit}^{{commit}}")
    if not commit.startswith(request.commit):  # Git would take a branch or a tag that is named like a hash.
        return failed("unknown_commit")
    if request.not_before:
        _, made = await git("log", "-1", "--no-show-signature", "--format=%ct", commit, "--")
        if not made.isdecimal() or int(made) < request.not_before.timestamp():
            return Verdict("failed", Phrase.of("proof.old_commit", commit=commit[:7]))
    if (await git("merge-base", "--is-ancestor", commit, tip))[0]:
        return failed("not_pushed")
    return Verdict("passed", Phrase.of("checks.git.pushed", commit=commit[:7], branch=branch))


plugin = CheckKind(
    "git",
    GitOptions,
    run,
    "external",
    lambda options: placeholders(options.branch),
    needs_commit=True,
    target=lambda options: f"{options.path} ({options.branch})",
)
