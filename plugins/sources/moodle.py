"""The `moodle` source: what a student's timeline lists as due, and the assignments that were submitted."""

import asyncio
import html
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from typing import Any
from urllib.parse import urlencode

from msgspec import Struct

from dawnpost.core.errors import Phrase, SourceError
from dawnpost.core.facts import Deadline, Harvest
from dawnpost.core.markup import one_line
from dawnpost.core.time import When, day_end, day_start
from dawnpost.plugins import school
from dawnpost.plugins.protocols import SourceKind, SourceRequest
from dawnpost.plugins.records import Records
from dawnpost.plugins.school import SchoolOptions

PAGE_SIZE = 50
"""Moodle refuses more."""
MOST_PAGES = 20
AT_ONCE = 4
CONFIRMING_SECONDS = 10


class _Course(Struct):
    fullname: str = ""


class _Action(Struct):
    id: int
    name: str
    timesort: int
    activityname: str = ""
    modulename: str = "assign"
    eventtype: str = "due"
    url: str = ""
    course: _Course | None = None


class _Assignment(Struct):
    id: int
    cmid: int
    name: str
    duedate: int


class _Enrolment(Struct):
    fullname: str = ""
    assignments: list[Any] = []


class _Site:
    def __init__(self, options: SchoolOptions, request: SourceRequest) -> None:
        self.options = options
        self.request = request
        self.opens = int(day_start(request.first_day, request.zone).timestamp())
        self.closes = int(day_end(request.last_day, request.zone).timestamp()) - 1

    async def call(self, function: str, **values: object) -> dict[str, Any]:
        """Calls a function of Moodle's web service.

        The token goes in the body, which servers do not log. Errors come with status 200.
        """
        form = {"wstoken": self.options.token.reveal(), "wsfunction": function, "moodlewsrestformat": "json", **values}
        reply = await self.request.web.request(
            "POST",
            self.options.address("webservice/rest/server.php"),
            headers={"content-type": "application/x-www-form-urlencoded"},
            body=urlencode(form).encode(),
        )
        answer = reply.check().json()
        if not isinstance(answer, dict):
            raise SourceError("school.unexpected", service="Moodle")
        if "errorcode" not in answer and "exception" not in answer:
            return answer
        code = str(answer.get("errorcode", ""))
        if code in ("invalidtoken", "accessexception"):  # The second is also the first answer to an expired token.
            raise SourceError("school.moodle_token", code=code)
        raise SourceError("school.moodle_error", code=code[:40] if code.isidentifier() else "?")


async def read(options: SchoolOptions, request: SourceRequest) -> Harvest:
    site, records = _Site(options, request), Records()
    waiting = list(dict.fromkeys(records.read(await _timeline(site), _Action, _waiting)))
    submitted: dict[int, Deadline] = {}
    # A school may not offer these functions. Submitted work is then left out, as on the timeline.
    with suppress(SourceError, TimeoutError):
        async with asyncio.timeout(CONFIRMING_SECONDS):
            await _confirm(site, waiting, submitted)
    deadlines = [*waiting, *(submitted[number] for number in sorted(submitted))]
    memo = {"submitted": sorted(submitted), **school.memo(waiting, request)}
    return Harvest(deadlines=deadlines, problems=records.problems(), memo=memo)


async def _timeline(site: _Site) -> list[Any]:
    events: list[Any] = []
    after, opens = 0, int(day_start(school.first_day(site.request), site.request.zone).timestamp())
    for _ in range(MOST_PAGES):
        window = {"timesortfrom": opens, "timesortto": site.closes, "limitnum": PAGE_SIZE}
        answer = await site.call("core_calendar_get_action_events_by_timesort", **window, aftereventid=after)
        if not isinstance(page := answer.get("events"), list):
            raise SourceError("school.unexpected", service="Moodle")
        events += page
        if len(page) < PAGE_SIZE:
            return events
        after = answer.get("lastid") or (page[-1].get("id", 0) if isinstance(page[-1], dict) else 0)
    raise SourceError("web.too_many_pages", count=MOST_PAGES)


def _plain(text: str) -> str:
    return one_line(html.unescape(text))


def _waiting(action: _Action) -> Deadline | None:
    """A timeline entry as a deadline.

    Only assignments and quizzes are known to leave the timeline when they are handed in.
    """
    if action.eventtype == "open":
        return None
    own_work = (action.modulename, action.eventtype) in (("assign", "due"), ("quiz", "close"))
    return Deadline(
        title=_plain((action.activityname if own_work else "") or action.name),
        due=When(datetime.fromtimestamp(action.timesort, UTC)),
        submission="not_submitted" if own_work else "unknown",
        key=str(action.id),
        course=_plain(action.course.fullname) if action.course else "",
        url=action.url,
    )


async def _confirm(site: _Site, waiting: list[Deadline], submitted: dict[int, Deadline]) -> None:
    """Confirms which work was really submitted.

    Work also leaves the timeline when it is hidden or put off, so Moodle is asked about each, once a day.
    """
    known = site.request.memo.get("submitted", ()) if site.request.conditional else ()
    listed, turns = {each.url for each in waiting}, asyncio.Semaphore(AT_ONCE)
    courses = (await site.call("mod_assign_get_assignments")).get("courses")
    records = Records()
    absent = [
        (number, deadline)
        for course in records.read(courses if isinstance(courses, list) else (), _Enrolment, lambda each: each)
        for number, deadline in records.read(course.assignments, _Assignment, partial(_assignment, site, course))
        if deadline.url not in listed
    ]

    async def confirm(number: int, deadline: Deadline) -> None:
        async with turns:
            with suppress(SourceError):
                if number in known or _is_in(await site.call("mod_assign_get_submission_status", assignid=number)):
                    submitted[number] = deadline

    await asyncio.gather(*(confirm(*each) for each in absent))


def _assignment(site: _Site, course: _Enrolment, work: _Assignment) -> tuple[int, Deadline] | None:
    if not site.opens <= work.duedate <= site.closes:
        return None
    return work.id, Deadline(
        title=_plain(work.name),
        due=When(datetime.fromtimestamp(work.duedate, UTC)),
        submission="submitted",
        key=f"assign:{work.id}",
        course=_plain(course.fullname),
        url=site.options.address(f"mod/assign/view.php?id={work.cmid}"),
    )


def _is_in(status: dict[str, Any]) -> bool:
    match status.get("lastattempt"):
        case {"submission": {"status": "submitted"}} | {"teamsubmission": {"status": "submitted"}}:
            return True
    return False


plugin = SourceKind("moodle", SchoolOptions, read, caveat=Phrase.of("school.moodle_caveat"))
