"""What a source can report. All text in these records is outside text, and is plain, not HTML or Markdown."""

from datetime import date, datetime, tzinfo
from typing import Any, Literal

from msgspec import Struct

from dawnpost.core.errors import Phrase
from dawnpost.core.github import Issue, Pull
from dawnpost.core.time import When

Submission = Literal["submitted", "not_submitted", "unknown"]
TaskKind = Literal["review", "issue"]
TileState = Literal["failing", "warning", "pending", "unknown", "ok"]
"""The worst first."""


class Event(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One occurrence in a calendar."""

    title: str
    start: When
    end: When | None = None
    """Exclusive. None is one day for an all-day event, and no length for a timed one."""
    key: str = ""
    """Names this occurrence from one read to the next, also after it is moved."""
    location: str = ""
    url: str = ""
    private: bool = False
    repeats: bool = False
    """It is one of a series."""
    free: bool = False
    """Its calendar shows the time as free, so it never clashes."""
    join_url: str = ""
    """The link to its call."""
    attendees: tuple[str, ...] = ()
    """The names of the first few."""
    description: str = ""
    """Its beginning, as one line."""

    def ends_at(self, zone: tzinfo) -> datetime:
        """The first moment after it."""
        return self.end.start(zone) if self.end else self.start.end(zone)


class Finding(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Something found outside that may deserve action. The desk turns it into a candidate."""

    title: str
    url: str = ""
    provider_id: str = ""
    """An id that is the same whichever source reports it, such as `github:repository:123`."""
    guid: str = ""
    """An id that holds within this source only."""
    summary: str = ""
    tracked: dict[str, str] = {}
    """Besides the title, the fields whose change is news, such as `version`. Never counts or push dates."""
    published: datetime | None = None
    """When its source says that it appeared."""
    stars: int | None = None
    followed: bool = False
    """The user asked for this very thing, as for a repository's releases, so its changes are named without a Watch."""


class Deadline(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Work that is due, such as an assignment."""

    title: str
    due: When
    submission: Submission = "unknown"
    key: str = ""
    course: str = ""
    url: str = ""
    settled: bool = False
    """Nothing more is wanted although it was not submitted: it is excused, graded or ticked off at its source."""
    review: bool = False
    """It is a peer review of someone else's work on the assignment that `title` names."""

    @property
    def is_open(self) -> bool:
        return self.submission != "submitted" and not self.settled


class Task(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Work with no date that waits elsewhere, for as long as its source lists it."""

    title: str
    kind: TaskKind
    key: str
    url: str = ""


class Tile(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """How something stands, such as a build or a publish step."""

    title: str
    state: TileState
    text: str = ""
    url: str = ""


class LoggedError(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Alike errors that one read found. It is news to those whose last briefing was before `at`."""

    text: str
    at: datetime
    count: int = 1
    group: str = ""
    """The same for errors that are counted together; their text when empty."""


class Harvest(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """All that one read of a source gave. Findings come best or newest first."""

    events: list[Event] = []
    left_out: list[Event] = []
    """Events that stand, but were declined or excluded. They are not shown, and their going is no cancellation."""
    whole_until: date | None = None
    """The last day for which `events` has them all, if that is before the last day wanted."""
    findings: list[Finding] = []
    deadlines: list[Deadline] = []
    tasks: list[Task] = []
    pulls: list[Pull] = []
    issues: list[Issue] = []
    account: str = ""
    """The login that it was read as, whose the `tasks` are."""
    tiles: list[Tile] = []
    errors: list[LoggedError] = []
    problems: list[Phrase] = []
    """What could not be read. Any makes the source `partial`."""
    captured_at: datetime | None = None
    """When the facts were true, if that is earlier than this read."""
    memo: dict[str, Any] = {}
    """JSON for the source's own use, such as an ETag. It comes back with the next request."""
