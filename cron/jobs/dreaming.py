"""The `dreaming` job. It posts nothing: its report is in the Memory panel, and the briefing has a line about it."""

from dawnpost.agent.memory.dreaming import dream
from dawnpost.core.tables import Options
from dawnpost.desk import people
from dawnpost.desk.jobs.kind import JobKind, JobRequest


class DreamingOptions(Options):
    pass


async def run(options: DreamingOptions, request: JobRequest) -> None:
    people.require_owner(await request.actor())
    await dream(request.desk)


plugin = JobKind("dreaming", DreamingOptions, run)
