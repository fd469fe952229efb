"""The `github` source: a team's pull requests and issues, CI, releases, and repositories that a search finds."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from dawnpost.core import codec
from dawnpost.core.errors import BadInput, Phrase, SourceError
from dawnpost.core.facts import Finding, Harvest
from dawnpost.core.markup import one_line, shorten
from dawnpost.core.secrets import Secret
from dawnpost.core.tables import Options
from dawnpost.plugins.github import team, work
from dawnpost.plugins.github.api import API_URL, MOST_PAGES, PAGE_SIZE, GitHub, NotFound, Page
from dawnpost.plugins.github.shapes import User
from dawnpost.plugins.protocols import SourceKind, SourceRequest
from dawnpost.plugins.web import is_web_address

AT_ONCE = 4
SUMMARY_LENGTH = 300

_TOKEN_REFUSED = ("github.bad_token", "web.denied")
_NAME = re.compile(r"(?:https?://[^/]+/)?([\w-]+/(?!\.{1,2}(?:/|\Z))[\w.-]+?)(?:\.git)?(?:/releases)?/?", re.ASCII)


class GitHubOptions(Options, kw_only=True):
    repositories: tuple[str, ...] = ()
    search: str = ""
    releases: tuple[str, ...] = ()
    reviews: bool = False
    issues: bool = False
    ci: tuple[str, ...] = ()
    issue_label: str = ""
    template: str = ""
    limit: Annotated[int, Meta(ge=1, le=PAGE_SIZE * MOST_PAGES)] = 30
    token: Secret | None = None
    api_url: str = API_URL

    def __post_init__(self) -> None:
        if not (self.search.strip() or self.releases or self.reviews or self.issues or self.ci or self.repositories):
            raise BadInput("github.nothing_asked")
        if (self.reviews or self.issues or self.repositories) and not self.token:
            raise BadInput("github.needs_token")
        if self.issue_label and (not self.repositories or "," in self.issue_label):
            raise BadInput("github.bad_issue_label")
        if not is_web_address(self.api_url):
            raise BadInput("web.url_setting", name="api_url")
        for name in self.releases + self.ci + self.repositories:
            repository_name(name)

    @property
    def team_repositories(self) -> list[str]:
        """`repositories`, each as `owner/name`."""
        return list(map(repository_name, self.repositories))


class PublicOptions(GitHubOptions, kw_only=True):
    """For repositories that a user added. The token is the desk's: it raises the limit, and opens nothing private."""


class _Repository(Struct):
    id: int
    full_name: str
    html_url: str
    description: str | None = None
    stargazers_count: int | None = None


class _Release(Struct):
    tag_name: str
    name: str | None = None


class _Memo(Struct):
    pages: dict[str, Page] = {}
    parts: dict[str, Harvest] = {}
    """What stands in for a part that cannot be read next time."""
    whole: bool = False
    account: str = ""
    behind: list[str] = []
    """The order of the next read after one that missed parts, so that a rate limit does not always hit the same."""


def repository_name(text: str) -> str:
    """Reads `owner/name`, also from a pasted address."""
    if not (match := _NAME.fullmatch(text.strip())):
        raise BadInput("github.bad_name", name=text)
    return match[1]


def _parts(
    api: GitHub, options: GitHubOptions, request: SourceRequest, last: _Memo
) -> dict[str, Callable[[], Awaitable[Harvest]]]:
    """The reads that the options ask for, each under the name by which its failure is reported."""
    release = (
        partial(_public_release, signed_in=bool(options.token)) if isinstance(options, PublicOptions) else _release
    )
    parts = {name: partial(release, api, name) for name in map(repository_name, options.releases)}
    parts |= {f"CI {name}": partial(work.ci, api, name) for name in map(repository_name, options.ci)}
    if options.search.strip():
        parts["search"] = partial(_search, api, options)
    if options.reviews:
        parts["reviews"] = partial(work.tasks, api, "review")
    if options.issues:
        parts["issues"] = partial(work.tasks, api, "issue")
    for name in options.team_repositories:
        reader, pulls, issues = team.Reader(api, name, request), f"{name}/pulls", f"{name}/issues"
        parts[pulls] = partial(reader.pulls, last.parts.get(pulls, Harvest()))
        parts[issues] = partial(reader.issues, last.parts.get(issues, Harvest()), options.issue_label)
    return dict(parts)


async def _account(api: GitHub, last: str) -> str:
    """The token's login. An app's token has none, which stops nothing."""
    try:
        return str((await api.get("/user", lambda user: user.login, body=User)).value)
    except SourceError:
        return last


async def read(options: GitHubOptions, request: SourceRequest) -> Harvest | None:
    try:
        return await _read(options, request)
    except SourceError as error:
        # What is public needs no token, so one that has expired or that an organization bars must not stop it.
        if isinstance(options, PublicOptions) and options.token and error.phrase.key in _TOKEN_REFUSED:
            return await _read(replace(options, token=None), request)
        raise


async def _read(options: GitHubOptions, request: SourceRequest) -> Harvest | None:
    last = codec.convert(request.memo, _Memo)
    api = GitHub(request.web, options.token, options.api_url, last.pages if request.conditional else None)
    parts = _parts(api, options, request, last)
    failures: dict[str, Phrase] = {}
    turns = asyncio.Semaphore(AT_ONCE)

    async def attempt(name: str) -> Harvest:
        async with turns:
            try:
                return await parts[name]()
            except SourceError as error:
                failures[name] = error.phrase
                return last.parts.get(name, Harvest())

    order = [name for name in dict.fromkeys([*last.behind, *parts]) if name in parts]
    results = dict(zip(order, await asyncio.gather(*map(attempt, order)), strict=True))
    found = {name: results[name] for name in parts}
    problems = [problem for name, part in found.items() if name not in failures for problem in part.problems]
    problems += _grouped({name: failures[name] for name in parts if name in failures})
    if len(failures) == len(parts):
        first = failures[next(iter(parts))]
        raise SourceError(problems[0] if first.key == "github.not_found" else first)
    behind = sorted(order, key=lambda name: name not in failures) if failures else []
    account = await _account(api, last.account) if options.reviews or options.issues or options.repositories else ""
    memo = _Memo(api.pages, found, whole=not problems, account=account, behind=behind)
    if request.conditional and memo.whole and codec.decode(codec.encode(memo), _Memo) == last:
        return None
    return Harvest(
        findings=_once_each(found),
        tasks=[task for part in found.values() for task in part.tasks],
        pulls=[pull for part in found.values() for pull in part.pulls],
        issues=[issue for part in found.values() for issue in part.issues],
        account=account,
        tiles=[tile for part in found.values() for tile in part.tiles],
        problems=problems,
        memo=msgspec.to_builtins(memo),
    )


def _grouped(failures: dict[str, Phrase]) -> list[Phrase]:
    """One sentence for each cause of failure, so that a rate limit is not reported once for every repository."""
    names: dict[bytes, list[str]] = {}
    for name, phrase in failures.items():
        names.setdefault(codec.encode(phrase), []).append(name)
    return [
        Phrase.of("github.part_failed", names=shorten(", ".join(group), 100), problem=failures[group[0]])
        for group in names.values()
    ]


def _once_each(found: dict[str, Harvest]) -> list[Finding]:
    """The findings, one for each repository.

    A repository whose releases are followed is no discovery, and pages may overlap.
    """
    by_number: dict[str, Finding] = {}
    for part in found.values():
        for finding in part.findings:
            by_number.setdefault(finding.provider_id.rpartition(":")[2], finding)
    return list(by_number.values())


def _only(kind: type[Struct], record: object) -> Any:
    return msgspec.to_builtins(msgspec.convert(record, kind))


def _summary(text: str | None) -> str:
    return shorten(one_line(text or ""), SUMMARY_LENGTH)


def _if_public(record: dict[str, Any]) -> Any:
    if record.get("private") or record.get("visibility", "public") != "public":
        raise NotFound("github.not_found")
    return _only(_Repository, record)


async def _public_release(api: GitHub, name: str, *, signed_in: bool) -> Harvest:
    """The latest release of a public repository. A private one cannot be told from one that does not exist.

    Without a token every request counts and nothing private can be seen, so the repository is looked up once a day.
    """
    path = f"/repos/{name}"
    try:
        page = (None if signed_in else api.remembered(path)) or await api.get(path, _if_public)
    except NotFound:
        raise SourceError("github.not_public") from None
    return await _latest_release(api, name, _Repository(**page.value))


async def _release(api: GitHub, name: str) -> Harvest:
    page = await api.get(f"/repos/{name}", partial(_only, _Repository))
    return await _latest_release(api, name, _Repository(**page.value))


async def _latest_release(api: GitHub, name: str, repository: _Repository) -> Harvest:
    try:
        release = _Release(**(await api.get(f"/repos/{name}/releases/latest", partial(_only, _Release))).value)
    except NotFound:
        return Harvest()
    # Its id and link are not the repository's own: a search in another source reports that without a version.
    finding = Finding(
        title=one_line(repository.full_name),
        url=f"{repository.html_url}/releases/latest",
        provider_id=f"github:release:{repository.id}",
        summary=_summary(release.name if release.name and release.name != release.tag_name else repository.description),
        tracked={"version": one_line(release.tag_name)},
        followed=True,
    )
    return Harvest(findings=[finding])


async def _search(api: GitHub, options: GitHubOptions) -> Harvest:
    repositories, problems = await api.search("repositories", {"q": options.search.strip()}, _Repository, options.limit)
    findings = [
        Finding(
            title=one_line(repository.full_name),
            url=repository.html_url,
            provider_id=f"github:repository:{repository.id}",
            summary=_summary(repository.description),
            stars=repository.stargazers_count,
        )
        for repository in repositories
    ]
    return Harvest(findings=findings, problems=problems)


plugin = SourceKind("github", GitHubOptions, read, caveat=Phrase.of("github.caveat"), timed=False)
