"""The `report` job: the whole desk over a period."""

from typing import Annotated

from msgspec import Meta

from dawnpost.core.tables import Options
from dawnpost.desk.jobs.kind import JobKind, JobRequest, Outcome, lasting
from dawnpost.desk.panels.report import draw
from dawnpost.desk.today import reports


class ReportOptions(Options):
    days: Annotated[int, Meta(ge=1, le=reports.MOST_DAYS)] = reports.WEEK


async def run(options: ReportOptions, request: JobRequest) -> Outcome | None:
    desk = request.desk
    report = await reports.refresh_and_gather(desk, request.viewer, options.days, request.run.slot or desk.now())
    waiting = [[ticket.id for ticket in group] for group in (report.stuck, report.untouched)]
    same = await request.same_as_last_time(waiting, [gap.source for gap in report.gaps])
    if request.job.only_changes and same and not report.is_eventful:
        return None
    return Outcome(draw(desk, report))


plugin = JobKind("report", ReportOptions, run, lasting(days=3))
