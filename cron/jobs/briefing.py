"""The `briefing` job."""

from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from markupsafe import Markup
from msgspec.structs import replace

from dawnpost.agent.tasks.starting_point import with_starting_point
from dawnpost.core.tables import Options
from dawnpost.cron import refreshing
from dawnpost.desk.jobs.kind import JobKind, JobRequest, Outcome, Unchanged
from dawnpost.desk.panels import posted
from dawnpost.desk.panels.briefing import draw
from dawnpost.desk.today import briefing
from dawnpost.desk.today.overview import Overview
from dawnpost.templates.texts import Texts

EVENING = time(18)


class BriefingOptions(Options):
    where_to_start: bool = False
    """Adds the model's suggestion. If that fails, the briefing goes without."""


async def run(options: BriefingOptions, request: JobRequest) -> Outcome:
    desk = request.desk
    await refreshing.refresh(request)
    last_cursor = await briefing.cursor_of(desk, briefing.recipient_of(desk, request.job))
    try:
        await refreshing.stop_if_desk_unchanged(request, last_cursor)
    except Unchanged:
        if not await briefing.mishaps(desk, request.viewer, last_cursor):
            raise
    gathered = await briefing.gather(desk, request.viewer, last_cursor)
    if request.late:
        gathered = replace(gathered, late_for=request.run.slot)
    line = sentence(desk.texts, gathered.overview, desk.now())
    document = replace(
        draw(desk.texts, gathered), line=desk.texts("alerts.lead", count=gathered.alerts.total, line=line)
    )
    if options.where_to_start:
        document = await with_starting_point(desk, request.viewer, document)
    return Outcome(document, gathered.news.delivery(document), topic=posted.TOPIC)


def sentence(t: Texts, overview: Overview, now: datetime) -> Markup:
    """The day in one line, for a lock screen: how much needs the reader, the next event, and what is broken."""
    events = [each.fact for each in overview.events]
    timed = [each for each in events if not each.start.all_day and each.start.start(t.zone) >= now]
    down = [gap for gap in overview.gaps if gap.status == "failed"]
    return t(
        "lines.briefing",
        needs=len(overview.duties.now),
        event=next(iter(timed or events), None),
        timed=bool(timed),
        gaps=down or overview.gaps,
        down=bool(down),
        failing=[tile for tile in overview.tiles if tile.state == "failing"],
        set_aside=bool(overview.duties.hidden or overview.duties.long_overdue),
    )


def until_evening(slot: datetime, zone: ZoneInfo) -> datetime:
    return max(datetime.combine(slot.astimezone(zone).date(), EVENING, zone), slot + timedelta(hours=3))


plugin = JobKind("briefing", BriefingOptions, run, until_evening, punctual=True)
