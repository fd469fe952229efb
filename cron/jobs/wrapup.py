"""The `wrapup` job: what was closed today, what is left of it, and what tomorrow holds."""

from dawnpost.core.tables import Options
from dawnpost.cron import refreshing
from dawnpost.desk.jobs.kind import JobKind, JobRequest, Outcome, lasting
from dawnpost.desk.panels.wrapup import draw_wrapup
from dawnpost.desk.today import reports


async def run(options: Options, request: JobRequest) -> Outcome:
    desk = request.desk
    await refreshing.refresh(request)
    wrapup = await reports.wrap_up(desk, request.viewer, desk.day_of(request.run.slot or desk.now()))
    gaps = [(gap.source, gap.status) for gap in wrapup.gaps]
    counts = wrapup.long_overdue, wrapup.hidden
    await request.stop_if_unchanged(wrapup.closed, wrapup.left, wrapup.events, wrapup.due, counts, gaps)
    return Outcome(draw_wrapup(desk, wrapup))


plugin = JobKind("wrapup", Options, run, lasting(hours=3), punctual=True)
