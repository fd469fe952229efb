"""The pull requests and issues of a team's repositories, and the tickets that a pull request names."""

import re
from datetime import datetime, timedelta
from typing import Literal

from msgspec import Struct

CiState = Literal["failing", "pending", "unknown", "ok"]
Review = Literal["approved", "changes_requested", "none", "unknown"]
Need = Literal["failing", "changes_requested", "approved", "waiting"]
"""Why a pull request needs its author."""

LONG_WAIT = timedelta(days=3)
MOST_TICKETS = 10
EVERY_ISSUE = "*"
"""In place of the label that makes an issue a ticket."""

_QUOTED = re.compile(r"<!--.*?(?:-->|\Z)|```.*?(?:```|\Z)|^>[^\n]*", re.DOTALL | re.MULTILINE)
_TICKET = r"(?<![a-z0-9])dp-([1-9][0-9]{0,8})(?![a-z0-9]|\.[0-9])"
_TICKETS = re.compile(_TICKET, re.IGNORECASE)
_ONLY_RELATED = re.compile(
    rf"\b(?:refs?|see|part of|relate[sd](?: to)?|towards?|blocked by|depends on|not (?:fix|close)|참고|관련)"
    rf"[: ]{{1,3}}(?:{_TICKET}(?:, ?| and | )?){{1,{MOST_TICKETS}}}|{_TICKET} ?(?:참고|관련|의? ?일부)",
    re.IGNORECASE,
)


class Item(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What pull requests and issues share. People are logins, and all text is outside text."""

    id: int
    name: str
    """Such as `api#412`."""
    title: str
    url: str
    author: str = ""
    opened_at: datetime
    updated_at: datetime
    closed_at: datetime | None = None

    @property
    def label(self) -> str:
        return f"{self.name} {self.title}"

    @property
    def number(self) -> int:
        return int(self.name.rpartition("#")[2])

    @property
    def key(self) -> str:
        """Names it for good, also when its repository is renamed."""
        return f"{self.url.partition('://')[2].partition('/')[0]}:{self.id}"


class Pull(Item, frozen=True, kw_only=True, omit_defaults=True):
    draft: bool = False
    reviewers: tuple[str, ...] = ()
    """Those whose review is asked for and not yet given."""
    teams: tuple[str, ...] = ()
    head: str = ""
    review: Review = "unknown"
    reviewed_by: tuple[str, ...] = ()
    """Whose verdict `review` is."""
    ci: CiState = "unknown"
    failed: str = ""
    """The workflows that failed."""
    merged_at: datetime | None = None
    merge_commit: str = ""
    closes: tuple[int, ...] = ()
    """The tickets that its merge finishes."""
    mentions: tuple[int, ...] = ()
    """The other tickets that it names."""

    def need(self, now: datetime) -> Need | None:
        if self.draft or self.closed_at:
            return None
        if self.ci == "failing":
            return "failing"
        if self.review in ("approved", "changes_requested"):
            return "approved" if self.review == "approved" else "changes_requested"
        return "waiting" if now - self.opened_at >= LONG_WAIT else None


class Issue(Item, frozen=True, kw_only=True, omit_defaults=True):
    assignees: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    dropped: bool = False
    """It was closed as not planned, or as a duplicate."""
    body: str = ""
    """Kept only for one that may become a ticket."""

    def has_label(self, label: str) -> bool:
        return label.casefold() in map(str.casefold, self.labels)


def named_tickets(*texts: str) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The tickets that the texts name as `DP-14`: those that are finished, and those that are only referred to.

    Comments, code blocks and quotations are skipped, since a template's examples stand in those.
    """
    text = "\n".join(_QUOTED.sub(" ", each) for each in texts)
    named = list(dict.fromkeys(map(int, _TICKETS.findall(text))))[:MOST_TICKETS]
    related = {int(number) for match in _ONLY_RELATED.finditer(text) for number in _TICKETS.findall(match[0])}
    return tuple(each for each in named if each not in related), tuple(each for each in named if each in related)
