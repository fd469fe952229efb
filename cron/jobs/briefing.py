"""The `briefing` job."""

from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from dawnpost.agent.tasks.starting_point import with_starting_point
from dawnpost.core.tables import Options
from dawnpost.cron import refreshing
from dawnpost.desk.jobs.kind import JobKind, JobRequest, Outcome
from dawnpost.desk.panels.briefing import draw
from dawnpost.desk.today import briefing

EVENING = time(18)


class BriefingOptions(Options):
    where_to_start: bool = False
    """Adds the model's suggestion. If that fails, the briefing goes without."""


async def run(options: BriefingOptions, request: JobRequest) -> Outcome:
    desk = request.desk
    await refreshing.refresh(request)
    last_cursor = await briefing.cursor_of(desk, briefing.recipient_of(desk, request.job))
    await refreshing.stop_if_desk_unchanged(request, last_cursor)
    gathered = await briefing.gather(desk, request.viewer, last_cursor)
    if request.late:
        gathered = replace(gathered, late_for=request.run.slot)
    document = draw(desk.texts, gathered)
    if options.where_to_start:
        document = await with_starting_point(desk, request.viewer, document)
    return Outcome(document, gathered.news.delivery(document))


def until_evening(slot: datetime, zone: ZoneInfo) -> datetime:
    return max(datetime.combine(slot.astimezone(zone).date(), EVENING, zone), slot + timedelta(hours=3))


plugin = JobKind("briefing", BriefingOptions, run, until_evening, punctual=True)
