"""Git for one run: the desk's own repository, the agent's worktree, and the remote.

The user's checkout is only asked for its settings. The agent has a repository of its own, which the desk never
reads: what counts is the files that it leaves, whatever it did to its branches, hooks or configuration.
"""

import asyncio
import re
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from dawnpost.core import markup
from dawnpost.core.errors import Problem, Refused
from dawnpost.core.settings.agents import Runner
from dawnpost.core.ticket_runs import Change
from dawnpost.plugins.processes.commands import Finished, run_command

TIMEOUT = 600
OUTPUT_LIMIT = 8 << 20
_CARRIED = re.compile(r"user\.(name|email)$|(credential|http|url|ssh|protocol)\.|core\.(sshcommand|askpass)$")
_IDENTITY = {"user.name": "dawnpost", "user.email": "dawnpost@localhost"}
_OWN = {"core.hooksPath": "/dev/null", "core.fsmonitor": "false", "gc.auto": "0", "maintenance.auto": "false"}

Config = Sequence[tuple[str, str]]


async def _git(
    *args: str | Path, cwd: Path, config: Config = (), env: Mapping[str, str] | None = None, stdin: str = ""
) -> Finished:
    """Runs git. The configuration may hold a token, so it is neither on the command line nor on the disk."""
    variables = {"GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C", "GIT_CONFIG_COUNT": str(len(config)), **(env or {})}
    for number, (key, value) in enumerate(config):
        variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return await _writing(("git", *map(str, args)), cwd, variables, stdin)


async def _writing(command: Sequence[str], cwd: Path, env: Mapping[str, str], stdin: str = "") -> Finished:
    """Runs a program that may find the disk full."""
    done = await run_command(command, cwd=cwd, env=env, stdin=stdin.encode(), timeout=TIMEOUT, limit=OUTPUT_LIMIT)
    if done.status and re.search(rb"(?m)^(?!remote:).*(No space left on device|quota exceeded)", done.stderr):
        raise Refused("runners.disk_full")
    return done


def _text(output: bytes) -> str:
    return output.decode(errors="replace").strip()


def _fields(output: bytes) -> list[str]:
    return output.decode(errors="replace").split("\0")[:-1]


def _complaint(done: Finished) -> str:
    """What git said of a failure, less its hints and the addresses, which may hold a token."""
    lines = (line for line in _text(done.stderr).splitlines() if not line.startswith(("hint:", "To ")))
    return markup.shorten(markup.one_line(re.sub(r"\w+://\S+", "…", " ".join(lines))), 300)


async def _config_in(folder: Path) -> list[tuple[str, str]]:
    entries = (each.partition("\n") for each in _fields((await _git("config", "--list", "-z", cwd=folder)).stdout))
    return [(key, value if given else "true") for key, given, value in entries if _CARRIED.match(key)]


@dataclass(frozen=True)
class Remote:
    """A checkout's remote, with the identity and credentials that the checkout would use for it."""

    checkout: Path
    url: str = field(repr=False)
    push_url: str = field(repr=False)
    config: Config = field(repr=False)
    identity: Mapping[str, str]

    @classmethod
    async def of(cls, runner: Runner) -> "Remote":
        assert runner.repository
        checkout = runner.repository
        inside = await _git("rev-parse", "--show-prefix", cwd=checkout)
        if inside.status or _text(inside.stdout):
            raise Refused("runners.no_checkout", name=checkout.name, said=_complaint(inside))
        urls = []
        for which in ((), ("--push",)):
            if (listed := await _git("remote", "get-url", *which, "--", runner.remote, cwd=checkout)).status:
                raise Refused("runners.no_remote", name=checkout.name, remote=runner.remote)
            url = _text(listed.stdout)
            urls.append(url if re.match("[^/]*:|~", url) else str(checkout / url))
        own, everywhere = await _config_in(checkout), await _config_in(Path(checkout.anchor))
        identity = _IDENTITY | {key: value for key, value in own if key in _IDENTITY and value}
        config = [*(each for each in own if each not in everywhere), *identity.items(), *_OWN.items()]
        return cls(checkout, urls[0], urls[1], config, identity)

    async def branches(self, base: str) -> tuple[str, dict[str, str]]:
        """The branch to start from, which is the remote's default unless `base` names one, and each branch's commit."""
        asked = ("ls-remote", "--symref", "--", self.url, "HEAD", "refs/heads/*")
        if (done := await _git(*asked, cwd=Path(self.checkout.anchor), config=self.config)).status:
            raise Refused("runners.unreachable", said=_complaint(done))
        listed = _text(done.stdout)
        tips = {name: tip for tip, name in re.findall(r"(?m)^(\w+)\trefs/heads/(\S+)$", listed)}
        # A bare repository's HEAD often names a branch that was never pushed.
        current = _text((await _git("branch", "--show-current", cwd=self.checkout)).stdout)
        guesses = [*re.findall(r"(?m)^ref: refs/heads/(\S+)\tHEAD$", listed), "main", "master", current]
        for name in [base] if base else guesses:
            if name in tips:
                return name, tips
        raise Refused("runners.no_branch", branch=base)


class Conflict(Refused):
    """The work does not apply to the branch as it is now."""


class Uncommittable(Refused):
    """Git cannot take what the agent left, which the agent can mend."""


async def remove(folder: Path) -> None:
    """Deletes a folder, also where a tool has made part of it read-only."""

    def delete() -> None:
        shutil.rmtree(folder, ignore_errors=True)
        if folder.exists():
            for each in (folder, *folder.rglob("*")):
                with suppress(OSError):
                    if each.is_dir() and not each.is_symlink():
                        each.chmod(0o700)
            shutil.rmtree(folder, ignore_errors=True)

    await asyncio.to_thread(delete)


async def copy_ignored(runner: Runner, folder: Path) -> None:
    """Gives a fresh folder its own copy of what a build needs and git does not bring, such as `node_modules`."""
    assert runner.repository
    for name in runner.copy_ignored:
        source, target = runner.repository / name, folder / name
        if source.exists() and not (target.exists() or target.is_symlink()):
            target.parent.mkdir(parents=True, exist_ok=True)
            if (done := await _writing(("cp", "-RHp", str(source), str(target)), folder, {"LC_ALL": "C"})).status:
                raise Refused("runners.not_copied", name=name, said=_complaint(done))


@dataclass(frozen=True)
class Store:
    """The desk's bare repository for one run. Each method can be called again after a kill."""

    path: Path
    remote: Remote

    async def _try(self, *args: str | Path, tree: Path | None = None, stdin: str = "") -> Finished:
        env = {"GIT_DIR": str(self.path)} | ({"GIT_WORK_TREE": str(tree)} if tree else {})
        return await _git(*args, cwd=tree or self.path, config=self.remote.config, env=env, stdin=stdin)

    async def _run(self, *args: str | Path, tree: Path | None = None, stdin: str = "") -> str:
        return _text(_succeeded(await self._try(*args, tree=tree, stdin=stdin)).stdout)

    def drop_locks(self) -> None:
        """Removes what a killed git left. Only whoever holds the run may call it."""
        for lock in (*self.path.glob("*.lock"), *self.path.glob("refs/**/*.lock")):
            lock.unlink()

    async def create(self, branch: str) -> str:
        """Copies a branch of the remote, and gives its commit."""
        await remove(self.path)
        options = ("--quiet", "--bare", "--no-local", "--single-branch", "--origin=origin", f"--branch={branch}")
        done = await _git(
            "clone", *options, "--", self.remote.url, self.path, cwd=self.path.parent, config=self.remote.config
        )
        if done.status:
            raise Refused("runners.unreachable", said=_complaint(done))
        await self._run("config", "--remove-section", "remote.origin")
        return await self._without_lfs(await self._run("rev-parse", "HEAD"))

    async def _without_lfs(self, commit: str) -> str:
        """Refuses a commit that uses Git LFS: only the pointers to its files would be pushed."""
        if (await self._try("grep", "--quiet", "^[^#]*filter=lfs", commit, "--", "*.gitattributes")).status:
            return commit
        raise Refused("runners.lfs")

    async def fetch(self, branch: str) -> str:
        """Gives the commit that a branch of the remote has now."""
        refs = f"+refs/heads/{branch}:refs/fetched"
        done = await self._try("fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--", self.remote.url, refs)
        if done.status:
            raise Refused("runners.unreachable", said=_complaint(done))
        return await self._run("rev-parse", "refs/fetched")

    async def check_out(self, folder: Path, commit: str, branch: str) -> None:
        """Makes `folder` anew, as a repository with that commit and with no remote to push to."""
        await remove(folder)
        await self._run("update-ref", "refs/heads/dawnpost-run", commit)
        config = self.remote.config
        options = ("--quiet", "--no-checkout", "--origin=origin")
        _succeeded(await _git("clone", *options, self.path, folder, cwd=folder.parent, config=config))
        for args in (
            ("checkout", "--quiet", "--force", "-B", branch, commit, "--"),
            ("remote", "remove", "origin"),
            *(("config", key, value) for key, value in self.remote.identity.items()),
        ):
            _succeeded(await _git(*args, cwd=folder, config=config))
        if (folder / ".gitmodules").is_file():
            config = [*config, ("remote.origin.url", re.sub(r"(?<=://)[^/@:]*:[^/@]*@", "", self.remote.url))]
            _succeeded(await _git("submodule", "--quiet", "update", "--init", "--recursive", cwd=folder, config=config))

    async def commit(self, worktree: Path, base: str, message: str, copied: Sequence[str]) -> str:
        """Makes one commit on `base` of the files in the worktree, but for those that git ignores or were `copied`."""
        if not await asyncio.to_thread(worktree.is_dir):
            raise Uncommittable("runners.fault.unchanged")
        (self.path / "info").mkdir(exist_ok=True)
        (self.path / "info/exclude").write_text("".join(f"/{Path(name)}\n" for name in copied), encoding="utf-8")
        await self._run("read-tree", base, tree=worktree)
        if (done := await self._try("add", "--all", tree=worktree)).status:
            raise Uncommittable("runners.fault.uncommittable", said=_complaint(done))
        tree = await self._without_lfs(await self._run("write-tree"))
        return await self._run("commit-tree", tree, "-p", base, stdin=message)

    async def ignored(self, worktree: Path) -> list[str]:
        """What the last `commit` left out."""
        listing = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
        return _fields((await self._try(*listing, tree=worktree)).stdout)

    async def changes(self, base: str, commit: str) -> list[Change]:
        listed = _succeeded(await self._try("diff-tree", "-r", "-z", "--no-renames", base, commit)).stdout
        if len(listed) >= OUTPUT_LIMIT:
            raise Uncommittable("runners.fault.too_many")
        fields = _fields(listed)
        return [Change(path, line[-1], line.split()[1]) for line, path in zip(fields[::2], fields[1::2], strict=True)]

    async def diff(self, base: str, commit: str) -> str | None:
        """The patch from `base` to `commit`, or None when it is too long to attach."""
        options = ("-p", "--stat", "--find-renames", "--no-ext-diff", "--no-textconv")
        patch = _succeeded(await self._try("-c", "core.quotePath=false", "diff-tree", *options, base, commit)).stdout
        return _text(patch) + "\n" if len(patch) < OUTPUT_LIMIT else None

    async def holding(self, commit: str, texts: Sequence[str]) -> set[str]:
        """The files of a commit that hold one of these lines of text."""
        if not texts:
            return set()
        done = await self._try("grep", "-z", "-l", "-F", "-f", "-", commit, "--", stdin="\n".join(texts))
        found = _fields((done if done.status == 1 else _succeeded(done)).stdout)
        return {each.removeprefix(f"{commit}:") for each in found}

    async def contains(self, tip: str, commit: str) -> bool:
        return not (await self._try("merge-base", "--is-ancestor", commit, tip)).status

    async def rebase(self, commit: str, onto: str, scratch: Path, message: str) -> str:
        await remove(scratch)
        await asyncio.to_thread(scratch.mkdir)
        await self._run("checkout", "--quiet", "--force", "--detach", onto, tree=scratch)
        if (done := await self._try("cherry-pick", "--no-commit", commit, tree=scratch)).status:
            unmerged = await self._try("diff", "-z", "--name-only", "--diff-filter=U", tree=scratch)
            if paths := _fields(unmerged.stdout):
                raise Conflict("runners.conflict", paths=paths[:5])
            _succeeded(done)
        return await self._run("commit-tree", await self._run("write-tree"), "-p", onto, stdin=message)

    async def push(self, commit: str, branch: str) -> Problem | None:
        """Pushes one commit, never by force. Gives the reason if git says that it failed."""
        options = ("--quiet", "--no-follow-tags", "--recurse-submodules=no")
        done = await self._try("push", *options, "--", self.remote.push_url, f"{commit}:refs/heads/{branch}")
        return Refused("runners.push_refused", branch=branch, said=_complaint(done)) if done.status else None


def _succeeded(done: Finished) -> Finished:
    if done.status:
        raise Refused("runners.git_failed", said=_complaint(done))
    return done
