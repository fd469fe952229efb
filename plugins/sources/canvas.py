"""The `canvas` source: what a student's planner lists as due, with its submission state."""

from datetime import datetime
from typing import Any

from msgspec import Struct

from dawnpost.core.errors import Phrase, SourceError
from dawnpost.core.facts import Deadline, Harvest, Submission
from dawnpost.core.markup import one_line
from dawnpost.core.time import When, day_end, day_start
from dawnpost.plugins import school
from dawnpost.plugins.protocols import SourceKind, SourceRequest
from dawnpost.plugins.records import Records
from dawnpost.plugins.school import SchoolOptions
from dawnpost.plugins.web import Reply

PAGE_SIZE = 100
_NOT_WORK = ("announcement", "calendar_event", "planner_note")
_REVIEW_STATES: dict[str, Submission] = {"assigned": "not_submitted", "completed": "submitted"}


class _Work(Struct):
    title: str | None = None
    assignment_id: int | None = None
    due_at: datetime | None = None
    workflow_state: str | None = None


class _Status(Struct):
    submitted: bool | None = None
    excused: bool | None = None
    graded: bool | None = None
    missing: bool | None = None
    redo_request: bool | None = None


class _Override(Struct):
    marked_complete: bool | None = None


class _Item(Struct):
    plannable_type: str
    plannable: _Work
    plannable_id: int = 0
    plannable_date: datetime | None = None
    submissions: _Status | bool = False
    """False for what takes no submission."""
    planner_override: _Override | None = None
    context_name: str = ""
    html_url: str = ""


async def read(options: SchoolOptions, request: SourceRequest) -> Harvest:
    """Reads the planner's items.

    A page that fails fails the read: the last whole list serves better than half of a new one.
    """
    pages = request.web.pages(
        options.address("api/v1/planner/items"),
        headers={"authorization": f"Bearer {options.token.reveal()}", "accept": "application/json"},
        params={
            "start_date": f"{day_start(school.first_day(request), request.zone):%Y-%m-%dT%H:%M:%SZ}",
            "end_date": f"{day_end(request.last_day, request.zone):%Y-%m-%dT%H:%M:%SZ}",
            "per_page": PAGE_SIZE,
        },
        check=_check,
    )
    items = [item async for reply in pages for item in _items(reply)]
    records = Records()
    deadlines = records.read(items, _Item, lambda item: _deadline(options, item))
    # What takes no submission, such as a page to read, would stay overdue for good.
    deadlines = [
        each
        for each in dict.fromkeys(deadlines)
        if each.due.day(request.zone) >= request.first_day or (each.is_open and each.submission == "not_submitted")
    ]
    return Harvest(deadlines=deadlines, problems=records.problems(), memo=school.memo(deadlines, request))


def _check(reply: Reply) -> Reply:
    if reply.status == 401:
        raise SourceError("school.canvas_token")
    if reply.status == 403 and b"rate limit" in reply.data.lower():
        raise SourceError("web.busy", status=reply.status)
    return reply.check()


def _items(reply: Reply) -> list[Any]:
    items = reply.json()
    if not isinstance(items, list):
        raise SourceError("school.unexpected", service="Canvas")
    return items


def _state(status: _Status) -> tuple[Submission, bool]:
    """The submission state, and whether the work is waived."""
    if status.submitted and not status.redo_request:
        return "submitted", False
    # Work handed in on paper is graded without a submission; so is missing work, with a zero.
    if status.excused or (status.graded and not status.missing and not status.redo_request):
        return "unknown", True
    return "not_submitted", False


def _deadline(options: SchoolOptions, item: _Item) -> Deadline | None:
    if item.plannable_type in _NOT_WORK:
        return None
    due, title = item.plannable_date or item.plannable.due_at, one_line(item.plannable.title or "")
    if not (due and title):
        raise ValueError("no title or date")
    submission, waived = _state(item.submissions) if isinstance(item.submissions, _Status) else ("unknown", False)
    if review := item.plannable_type == "assessment_request":
        submission = _REVIEW_STATES.get(item.plannable.workflow_state or "", "unknown")
    ticked = bool(item.planner_override and item.planner_override.marked_complete)
    assignment = item.plannable_id if item.plannable_type == "assignment" else item.plannable.assignment_id
    return Deadline(
        title=title,
        due=When(due),
        submission=submission,
        settled=waived or ticked,
        key=f"/assignments/{assignment}"
        if assignment and not review
        else f"{item.plannable_type}:{item.plannable_id or title}",
        review=review,
        course=one_line(item.context_name),
        url=options.address(item.html_url) if item.html_url else "",
    )


plugin = SourceKind("canvas", SchoolOptions, read, caveat=Phrase.of("school.canvas_caveat"))
