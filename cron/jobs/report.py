"""The `report` job: the tickets opened, closed and stuck over a period."""

from datetime import timedelta
from typing import Annotated

from msgspec import Meta

from dawnpost.core.tables import Options
from dawnpost.desk.jobs.kind import JobKind, JobRequest, Outcome, lasting
from dawnpost.desk.panels.report import draw
from dawnpost.desk.today import reports


class ReportOptions(Options):
    days: Annotated[int, Meta(ge=1, le=366)] = 7


async def run(options: ReportOptions, request: JobRequest) -> Outcome | None:
    desk = request.desk
    # Ending at the slot, in wall time, makes one report begin where the last ended, however late either ran.
    end = (request.run.slot or desk.now()).astimezone(desk.zone)
    report = await reports.gather(desk, request.viewer, end - timedelta(days=options.days), end)
    same = await request.same_as_last_time([ticket.id for ticket in report.stuck])
    if request.job.only_changes and same and not (report.opened or report.closed):
        return None
    return Outcome(draw(desk, report))


plugin = JobKind("report", ReportOptions, run, lasting(days=3))
