"""A ticket, the moves between its statuses, the limits on its text, and what its ledger gathers."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, tzinfo
from typing import Any, Literal, TypeVar

from msgspec import Struct

from dawnpost.core import markup
from dawnpost.core.checks import Attached, CheckResult
from dawnpost.core.errors import BadInput, Refused
from dawnpost.core.people import DESK, id_text
from dawnpost.core.time import When

Item = TypeVar("Item")

Status = Literal["open", "in_progress", "blocked", "done", "cancelled"]
Move = Literal["start", "block", "close", "cancel", "reopen"]
Priority = Literal["low", "normal", "high", "urgent"]

ACTIVE: tuple[Status, ...] = ("open", "in_progress", "blocked")
PRIORITIES: tuple[Priority, ...] = ("low", "normal", "high", "urgent")
MOVES: dict[Move, tuple[tuple[Status, ...], Status]] = {
    "start": (("open", "blocked"), "in_progress"),
    "block": (ACTIVE, "blocked"),
    "close": (ACTIVE, "done"),
    "cancel": (ACTIVE, "cancelled"),
    "reopen": (("done", "cancelled"), "open"),
}

LINE_LIMIT = 200
TEXT_LIMIT = 4000
CRITERIA_LIMIT = 19
"""As many full lines as one field of a form holds."""
LABELS_LIMIT = 10
LABEL_LIMIT = 30
BLOCKERS_LIMIT = 10


class Ticket(Struct, frozen=True, kw_only=True):
    id: int
    title: str
    status: Status = "open"
    priority: Priority = "normal"
    due: When | None = None
    assignee: int | None = None
    details: str = ""
    criteria: tuple[str, ...] = ()
    ticked: tuple[str, ...] = ()
    """The criteria that someone says are met. One that is reworded is no longer ticked."""
    no_touch: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    checks: tuple[Attached, ...] = ()
    commit_hash: str = ""
    skill: str = ""
    surface: str = ""
    blocked_reason: str = ""
    blocked_by: tuple[int, ...] = ()
    """The active tickets that it waits for."""
    report: str = ""
    """On an active ticket, what was typed for a close that was refused."""
    unverified: bool = False
    override_reason: str = ""
    thread: int | None = None
    opened_by: int
    opened_at: datetime
    updated_at: datetime
    closed_at: datetime | None = None
    audience: int = DESK

    @property
    def active(self) -> bool:
        return self.status in ACTIVE

    @property
    def standing(self) -> str:
        """The status as it is shown, which tells a close without proof from `done`."""
        return "unverified" if self.unverified else self.status

    @property
    def responsible(self) -> int:
        return self.assignee or self.opened_by

    def is_overdue(self, now: datetime, zone: tzinfo) -> bool:
        return self.active and self.due is not None and self.due.end(zone) <= now


ISSUE_AGENT = "GitHub issue"
"""The agent of what a ticket did to follow its issue. It acts in a member's name, though anyone may have done it."""


class TicketEvent(Struct, frozen=True):
    """One line of a ticket's history. Each `kind` is worded by the template `tickets.happened.KIND`."""

    at: datetime
    actor: int
    kind: str
    detail: dict[str, Any] = {}
    agent: str = ""

    @property
    def follows_issue(self) -> bool:
        return self.agent == ISSUE_AGENT


def shape(ticket: Ticket) -> dict[str, object]:
    """A ticket as plain values, for other programs."""
    return {
        "id": ticket.id,
        "title": ticket.title,
        "status": ticket.status,
        "priority": ticket.priority,
        "due": ticket.due,
        "assignee": id_text(ticket.assignee),
        "details": ticket.details,
        "criteria": ticket.criteria,
        "ticked": ticket.ticked,
        "no_touch": ticket.no_touch,
        "labels": ticket.labels,
        "checks": [check.typed for check in ticket.checks],
        "commit": ticket.commit_hash,
        "skill": ticket.skill,
        "surface": ticket.surface,
        "blocked_reason": ticket.blocked_reason,
        "blocked_by": ticket.blocked_by,
        "report": ticket.report,
        "unverified": ticket.unverified,
        "override_reason": ticket.override_reason,
        "private": ticket.audience != DESK,
        "thread": id_text(ticket.thread),
        "opened_by": id_text(ticket.opened_by),
        "opened_at": ticket.opened_at,
        "updated_at": ticket.updated_at,
        "closed_at": ticket.closed_at,
    }


def checks_detail(ticket: Ticket) -> dict[str, object]:
    """The detail for an event that sets a ticket's checks, so that `givers` can tell who gave a value."""
    return {"checks": [check.typed for check in ticket.checks]}


def givers(history: Iterable[TicketEvent]) -> dict[tuple[str, str, str], int]:
    """Who gave each value that the checks now have, by the check's name, the parameter and the value."""
    given: dict[tuple[str, str, str], int] = {}
    for event in history:
        if "checks" in event.detail:
            checks = map(Attached.parse, event.detail["checks"])
            values = ((check.name, *item) for check in checks for item in check.values.items())
            given = {value: given.get(value, event.actor) for value in values}
    return given


def commit_giver(ticket: Ticket, history: Sequence[TicketEvent]) -> TicketEvent | None:
    """The event that gave the ticket its commit: the last change of it, else the opening. None if it is not known."""
    for event in reversed(history):
        if "commit_hash" in event.detail:
            return event if event.detail["commit_hash"] == ticket.commit_hash else None
    return next((event for event in history if event.kind in ("open", "import")), None)


def reporter(ticket: Ticket, history: Sequence[TicketEvent]) -> TicketEvent | None:
    """An event by whoever wrote the ticket's report, or None if it is not known.

    A report with no event of its own is credited only if one person alone can have written it.
    """
    start = max((place for place, event in enumerate(history) if event.kind == "reopen"), default=0)
    tries = []
    for event in reversed(history[start:]):
        if event.kind == "report" and event.detail["text"] == ticket.report:
            return event
        if (
            event.kind in ("refused", "waiting")
            or (event.kind == "close" and event.detail)
            or event.detail.get("report")
        ):
            tries.append(event)
    imported = history[start].kind == "import" if history else False
    if imported and not any(event.kind == "close" for event in tries):
        return None
    return tries[0] if len({(event.actor, event.agent) for event in tries}) == 1 else None


def status_after(ticket: Ticket, move: Move) -> Status:
    allowed, status = MOVES[move]
    if ticket.status not in allowed:
        raise Refused("tickets.wrong_status", id=ticket.id, status=ticket.standing, move=move)
    return status


def read_number(typed: str) -> int:
    """Reads a ticket's id, also as it is shown: `#14`."""
    if not re.fullmatch(r"#?\d{1,18}", typed.strip()):
        raise BadInput("tickets.bad_number", value=markup.one_line(typed))
    return int(typed.strip().removeprefix("#"))


def clean_line(text: str, field: str, *, required: bool = False) -> str:
    return _within(markup.one_line(text), field, LINE_LIMIT, required)


def clean_text(text: str, field: str, *, required: bool = False) -> str:
    return _within(markup.printable("\n".join(text.splitlines())).strip(), field, TEXT_LIMIT, required)


def clean_list(lines: Iterable[str], field: str) -> tuple[str, ...]:
    """Cleans a list of one item a line, with or without the bullets that people type."""
    bare = (line.strip().removeprefix("- ").removeprefix("* ").removeprefix("• ") for line in lines)
    return at_most((clean_line(line, field) for line in bare), field, CRITERIA_LIMIT)


def clean_labels(typed: Iterable[str]) -> tuple[str, ...]:
    """Cleans typed labels, splitting at commas. Characters that a button's id would have to escape become spaces."""
    labels = (
        markup.one_line(re.sub("[:%|]", " ", label)).lstrip("# ").lower() for each in typed for label in each.split(",")
    )
    return at_most((_within(label, "labels", LABEL_LIMIT, False) for label in labels), "labels", LABELS_LIMIT)


def clean_label(typed: str) -> str:
    """The label to filter a list by; empty for none."""
    return next(iter(clean_labels([typed])), "")


def at_most(items: Iterable[Item], field: str, limit: int) -> tuple[Item, ...]:
    """The items without repeats and blanks. More than `limit` are refused."""
    distinct = tuple(filter(None, dict.fromkeys(items)))
    if len(distinct) > limit:
        raise BadInput("tickets.too_many", field=field, limit=limit)
    return distinct


def leads_to(links: Mapping[int, Iterable[int]], start: int, goal: int) -> bool:
    """Whether `start` is `goal`, or waits for it through any chain of blockers."""
    seen, ahead = set[int](), [start]
    while ahead:
        if (each := ahead.pop()) not in seen:
            seen.add(each)
            ahead.extend(links.get(each, ()))
    return goal in seen


def _within(text: str, field: str, limit: int, required: bool) -> str:
    if required and not text:
        raise BadInput("tickets.empty", field=field)
    if len(text) > limit:
        raise BadInput("tickets.too_long", field=field, length=len(text), limit=limit)
    return text


# What a ticket gathers beside its own fields: artifacts, a close that is under way, and the assistant's work.


ArtifactKind = Literal["file", "url", "attachment", "assistant"]

WORK_STEPS = ("survey", "probe", "draft")
COPY_LIMIT = 10 << 20
"""What Discord lets a bot upload, so that a copy can be handed back."""


class Artifact(Struct, frozen=True, kw_only=True):
    id: int = 0
    ticket: int
    kind: ArtifactKind
    name: str
    location: str = ""
    """A path or a URL. Empty when the desk keeps a copy."""
    final: bool = False
    sha256: str = ""
    added_by: int
    added_at: datetime
    agent: str = ""


class Closing(Struct, frozen=True, kw_only=True):
    """A close whose checks have yet to give their answer."""

    ticket: int
    actor: int
    override: str = ""
    until: datetime | None = None
    """For "close when green": checks that do not pass are run again until then."""
    next_at: datetime
    agent: str = ""


class Work(Struct, frozen=True, kw_only=True):
    """The assistant's investigation of a ticket, while it lasts."""

    id: int = 0
    ticket: int
    actor: int
    step: int = 0
    """Its place in `WORK_STEPS`."""
    attempts: int = 0
    """How often the present step was begun."""

    @property
    def drafting(self) -> bool:
        return self.step == len(WORK_STEPS) - 1


class Ledger(Struct, frozen=True):
    """All that is stored about one ticket."""

    ticket: Ticket
    history: list[TicketEvent]
    results: list[CheckResult]
    """Of the latest run of its checks. They are dropped when the checks or the commit change."""
    artifacts: list[Artifact]
    closing: Closing | None
    work: Work | None

    def events(self, *kinds: str) -> list[TicketEvent]:
        return [event for event in self.history if event.kind in kinds]
