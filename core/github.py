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
_NAMES = rf"(?:{_TICKET}(?:, and |, ?| and | & |[와과] | )?){{1,{MOST_TICKETS}}}"
_FINISH = r"(?:fix(?:e[sd]|ing)?|(?:clos|resolv|complet)(?:e[sd]?|ing)|finish(?:e[sd])?|implement(?:s|ed)?)"
_FINISHED = re.compile(
    rf"(?:\b{_FINISH}(?: ticket)?|\b(?:ticket|티켓|해결|완료)\**:)[:*`\[ ]{{0,5}}{_NAMES}|\A\s*{_NAMES}(?:\W?$|:)"
    rf"|{_NAMES}[을를]? ?(?:해결|완료|수정|고칩|고쳤|닫)(?!\w* ?(?:않|못|예정|전|후))",
    re.IGNORECASE | re.MULTILINE,
)
_ONLY_RELATED = re.compile(
    r"(?:\b(?:refs?|see|part of|relate[sd](?: to| tickets?)?|towards?|blocked by|(?:un)?blocks?|depends on|after"
    rf"|follow[- ]?up(?: to| for| of| on)?|prep(?:ares?)?(?: for)?|참고|관련(?: 티켓)?)"
    rf"|(?:\bnot|n['\u2019]t|\bwill|\bpart(?:ial)?ly|\bpartial) (?:yet |fully )?{_FINISH}(?: for| of)?)"
    rf"[: ]{{1,3}}{_NAMES}"
    rf"|{_TICKET}(?: ?(?:참고|관련|의? ?(?:일부|후속))|[ ,:(]{{1,3}}(?:part [0-9]|follow[- ]?up))",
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
    """The slugs of the GitHub teams whose review is asked for."""
    team_members: tuple[str, ...] = ()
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

    @property
    def asked(self) -> tuple[str, ...]:
        """Its reviewers, and those of its teams who have neither written nor judged it."""
        others = (each for each in self.team_members if each not in (self.author, *self.reviewed_by))
        return tuple(dict.fromkeys((*self.reviewers, *others)))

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


def named_tickets(title: str, branch: str = "", description: str = "") -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The tickets that a pull request names as `DP-14`: those that it finishes, and those that it only refers to.

    A description also speaks of other work, so a name in it finishes a ticket only where it says so. Comments, code
    blocks and quotations are skipped, since a template's examples stand in those.
    """

    def numbers(*texts: str) -> list[int]:
        return [int(number) for text in texts for number in _TICKETS.findall(text)]

    prose = _QUOTED.sub(" ", description.replace("\r", ""))
    finished = numbers(title, branch, *(match[0] for match in _FINISHED.finditer(prose)))
    related = set(numbers(*(match[0] for match in _ONLY_RELATED.finditer(f"{title}\n{prose}"))))
    closes = [each for each in finished if each not in related]
    named = list(dict.fromkeys(closes + numbers(title, branch, prose)))[:MOST_TICKETS]
    return tuple(each for each in named if each in closes), tuple(each for each in named if each not in closes)
