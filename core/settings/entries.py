"""The entries of `[[sources]]`, `[[jobs]]`, `[[checks]]` and `[[ticket_templates]]`, and the `[schedule]` table."""

import re
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

from msgspec import UNSET, Meta, UnsetType
from msgspec.structs import replace

from dawnpost.core.checks import Attached
from dawnpost.core.dates.quiet import QuietHours
from dawnpost.core.dates.repeat import Repeat
from dawnpost.core.errors import BadInput
from dawnpost.core.people import DESK, Actor
from dawnpost.core.tables import Options, nearest
from dawnpost.core.tickets import Priority
from dawnpost.core.time import usable
from dawnpost.core.zones import read_zone

LARGEST_ID = 2**63 - 1
Id = Annotated[int, Meta(ge=1, le=LARGEST_ID)]
Language = Literal["en", "ko"]
UsedBy = Literal["owners", "members"]
NAME_LIMIT = 40


class Entry(Options):
    name: str
    kind: str
    options: Any = None
    """The kind's own record, made from the entry's other keys."""

    def __post_init__(self) -> None:
        # A name travels in a button's custom_id, which holds 100 characters.
        if not re.fullmatch(rf"[^\s:%|][^\n:%|]{{0,{NAME_LIMIT - 1}}}", self.name):
            raise BadInput("settings.bad_name", limit=NAME_LIMIT)


def may_use(actor: Actor, viewer: int, used_by: UsedBy, private_to: int | None) -> bool:
    """Whether a workspace, server or specialist is offered. One that is not every member's serves no shared answer."""
    if private_to:
        return actor.id == viewer == private_to
    return used_by == "members" or (actor.is_owner and viewer == actor.id)


def require_distinct(names: Sequence[str], family: str) -> None:
    if repeated := [name for name in names if names.count(name) > 1]:
        raise BadInput("settings.repeated_name", name=repeated[0], family=family)


# An entry of `[[sources]]`.


_COURSEWORK = ("canvas", "moodle")


def shown_name(name: str) -> str:
    """A source's name as people see it. One whose namesake is hidden from its user is stored as `name|2`."""
    return name.partition("|")[0]


class Source(Entry, kw_only=True):
    priority: Annotated[int, Meta(ge=-1000, le=1000)] = 0
    timeout_seconds: Annotated[float, Meta(gt=0, le=300)] = 25
    stale_after_hours: Annotated[float, Meta(gt=0, le=24 * 366)] = 24
    private_to: Id | None = None
    owner: Id | None = None
    """Whose coursework it is; or whose calendar, when others see it too."""
    user_agent: str | UnsetType = UNSET
    """While it is unset, it is no part of the source's fingerprint."""
    public_only: bool | UnsetType = UNSET

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.user_agent is not UNSET and not re.fullmatch(r"[ -~]{0,500}", self.user_agent):
            raise BadInput("web.bad_agent")

    @property
    def audience(self) -> int:
        return self.private_to or DESK

    @property
    def label(self) -> str:
        return shown_name(self.name)

    def kept_private(self, first_owner: int | None) -> "Source":
        """The source with its default privacy: coursework is private to its owner, unless it says that it is shared."""
        if self.private_to or self.kind not in _COURSEWORK:
            return self
        owner = self.owner or first_owner
        return replace(self, owner=owner, private_to=None if self.options.shared else owner)


class AddedSource(Source, kw_only=True):
    """A source that a user added, rather than the host in the settings file. It may only reach the public internet."""

    added_by: Id


# An entry of `[[jobs]]`, and the `[schedule]` table. A job that is added in Discord is the same record.


class Job(Entry, kw_only=True):
    cron: str = ""
    interval: str = ""
    starts: date | None = None
    until: date | None = None
    at: datetime | None = None
    """In place of `cron`, for a job that runs once. With no offset, it is in the job's zone."""
    channel: Id | None = None
    user: Id | None = None
    """Makes it private: it sees what that user sees, writes to them by DM, and nobody else knows of it."""
    author: Id | None = None
    """Whom a shared job acts as, and who may manage it besides the owners. The first owner unless given."""
    timezone: str | None = None
    language: Language | None = None
    only_changes: bool = False
    urgent: bool = False
    """Its messages do not wait for the end of quiet hours."""
    enabled: bool = True
    public_only: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.repeat:
            self.repeat.check()
        elif self.at and (self.interval or self.starts or self.until):
            raise BadInput("repeats.needs_cron")
        if self.enabled and bool(self.cron) == bool(self.at):
            raise BadInput("jobs.cron_or_at")
        if self.at:
            usable(self.at)
        if self.channel and self.user:
            raise BadInput("jobs.channel_or_user")
        if self.timezone:
            read_zone(self.timezone)

    @property
    def repeat(self) -> Repeat | None:
        """Its schedule, or None for a job that runs once."""
        return Repeat(self.cron, self.interval, self.starts, self.until) if self.cron else None

    @property
    def sender(self) -> int | None:
        """Who set this reminder for its `user`, if someone else did."""
        return self.author if self.kind == "reminder" and self.user not in (None, self.author) else None

    def zone(self, default: ZoneInfo) -> ZoneInfo:
        return read_zone(self.timezone) if self.timezone else default

    def only_slot(self, default: ZoneInfo) -> datetime | None:
        return self.at and self.at.replace(tzinfo=self.at.tzinfo or self.zone(default)).astimezone(UTC)

    def slots_after(self, moment: datetime, default: ZoneInfo) -> Iterator[datetime]:
        if only := self.only_slot(default):
            return iter([only] if only > moment else [])
        return self.repeat.runs_after(self.zone(default), moment) if self.repeat else iter([])


class Schedule(Options):
    quiet_hours: str | None = None

    def __post_init__(self) -> None:
        if self.quiet_hours:
            QuietHours.parse(self.quiet_hours)


# The entries of `[[checks]]` and `[[ticket_templates]]`.


class Check(Entry, kw_only=True):
    timeout_seconds: Annotated[float, Meta(gt=0, le=600)] = 60
    public_only: bool = False


class TicketTemplate(Options):
    name: Annotated[str, Meta(min_length=1, max_length=NAME_LIMIT)]
    title: str = ""
    details: str = ""
    criteria: tuple[str, ...] = ()
    no_touch: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    checks: tuple[str, ...] = ()
    priority: Priority = "normal"
    skill: str = ""
    surface: str = ""
    thread: bool = False


def check_templates(templates: Sequence[TicketTemplate], checks: Sequence[Check]) -> None:
    require_distinct([template.name for template in templates], "ticket_templates")
    known = [check.name for check in checks]
    for template in templates:
        for name in (Attached.parse(typed).name for typed in template.checks):
            if name not in known:
                problem = BadInput("checks.unknown", name=name, nearest=nearest(name, known)).phrase
                raise BadInput("settings.in_table", where=f"[[ticket_templates]] {template.name}", problem=problem)
