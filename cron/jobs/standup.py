"""The `standup` job. Its run opens the day's stand-up; a chore asks those whose own clock says another time."""

from dawnpost.core.documents import Document
from dawnpost.core.people import DESK
from dawnpost.core.standups import KIND, StandupOptions
from dawnpost.desk.github import work
from dawnpost.desk.jobs.kind import JobKind, JobRequest, Outcome
from dawnpost.desk.sources import sources
from dawnpost.desk.standups import asking, summary
from dawnpost.desk.standups.team import WORTH_ASKING


async def run(options: StandupOptions, request: JobRequest) -> Outcome:
    desk, job, slot = request.desk, request.job, request.run.slot
    calendars = [each for each in desk.settings.sources if each in sources.timed(desk, each.audience)]
    await sources.refresh(desk.common, [*calendars, *work.followed(desk, DESK)])
    standup = await asking.open_day(desk, job, desk.day_of(slot or desk.now()))
    if not (slot and job.repeat):
        standup = await asking.call(desk, job, standup)
    await asking.ask(desk, job, standup)
    await asking.invite_roles(desk, job)
    # The history gets no answer, so that erasing a user leaves none of their words in it.
    stands = await summary.read(desk, desk.db.read, job, standup)
    asked = [*(turn.user for turn in stands.answers), *stands.missing]
    return Outcome(Document.saying(desk.texts("standups.ran", summary=stands, asked=asked)), posted=False)


plugin = JobKind(KIND, StandupOptions, run, lambda slot, zone: slot + WORTH_ASKING)
