"""Pull requests and issues as GitHub writes them, which is the same in its API and in its webhooks."""

import re
from typing import Any

from msgspec import Struct

from dawnpost.core.github import Issue, Pull, named_tickets
from dawnpost.core.markup import one_line, shorten
from dawnpost.core.tickets import LINE_LIMIT, TEXT_LIMIT
from dawnpost.plugins.github.runs import Moment


class User(Struct):
    login: str = ""


class _Named(Struct):
    name: str = ""


class _Team(Struct):
    slug: str = ""


class _Repository(Struct):
    default_branch: str = ""


class _Branch(Struct):
    ref: str = ""
    sha: str = ""
    repo: _Repository | None = None


class _Sent(Struct, kw_only=True):
    id: int
    number: int
    title: str
    html_url: str
    created_at: Moment
    updated_at: Moment
    closed_at: Moment | None = None
    user: User | None = None
    body: str | None = None

    def common(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "name": short_name(self.html_url, self.number),
            "title": shorten(one_line(self.title), LINE_LIMIT),
            "url": self.html_url,
            "author": one_line(self.user.login) if self.user else "",
            "opened_at": self.created_at,
            "updated_at": self.updated_at,
        }


class SentPull(_Sent, kw_only=True):
    draft: bool = False
    requested_reviewers: list[User | None] | None = None
    requested_teams: list[_Team] | None = None
    head: _Branch | None = None
    base: _Branch | None = None
    merged_at: Moment | None = None
    merge_commit_sha: str | None = None

    def fact(self) -> Pull:
        head, base = self.head or _Branch(), self.base or _Branch()
        closes, mentions = named_tickets(self.title, head.ref, self.body or "")
        is_revert = any(re.match(r"revert\b", each, re.IGNORECASE) for each in (self.title, head.ref))
        if is_revert or (base.repo and base.ref != base.repo.default_branch):
            closes, mentions = (), closes + mentions
        return Pull(
            **self.common(),
            closed_at=self.closed_at or self.merged_at,
            draft=self.draft,
            reviewers=_logins(self.requested_reviewers),
            teams=tuple(one_line(team.slug) for team in self.requested_teams or () if team.slug),
            head=head.sha,
            merged_at=self.merged_at,
            merge_commit=(self.merged_at and self.merge_commit_sha) or "",  # Before a merge, it is a trial's.
            closes=closes,
            mentions=mentions,
        )


class SentIssue(_Sent, kw_only=True):
    state: str = "open"
    state_reason: str | None = None
    assignees: list[User | None] | None = None
    labels: list[_Named | str] = []
    pull_request: Any = None
    """GitHub lists pull requests among the issues."""

    def fact(self) -> Issue:
        return Issue(
            **self.common(),
            closed_at=(self.closed_at or self.updated_at) if self.state == "closed" else None,
            assignees=_logins(self.assignees),
            labels=tuple(one_line(each if isinstance(each, str) else each.name) for each in self.labels),
            dropped=self.state_reason in ("not_planned", "duplicate"),
            body=shorten(self.body or "", TEXT_LIMIT),
        )


def short_name(url: str, number: int) -> str:
    return one_line(f"{url.rsplit('/', 2)[0].rpartition('/')[2]}#{number}")


def _logins(users: list[User | None] | None) -> tuple[str, ...]:
    return tuple(one_line(user.login) for user in users or () if user and user.login)
