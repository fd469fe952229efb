"""What the jobs that speak of the desk's state share: reading its sources first, and knowing when nothing changed."""

from collections.abc import Sequence

from dawnpost.core.candidates import DeliveryCursor
from dawnpost.core.settings import Source
from dawnpost.desk.jobs.kind import JobRequest, NotYet, Unchanged
from dawnpost.desk.sources import sources
from dawnpost.desk.today import overview
from dawnpost.state import candidates as candidate_rows


async def refresh(request: JobRequest, wanted: Sequence[Source] | None = None) -> None:
    """Refreshes the wanted sources: by default, all that the job may see."""
    desk = request.desk.common
    wanted = sources.visible(desk, request.viewer) if wanted is None else wanted
    before = {state.name for state in await sources.states(desk, wanted) if state.as_of}
    await sources.refresh(desk, wanted)
    failed = {state.name for state in await sources.states(desk, wanted) if state.status == "failed"}
    if request.late and request.run.attempts == 1 and failed & before:
        raise NotYet  # A laptop that has just woken may have no network yet.


async def own_cursor(request: JobRequest) -> DeliveryCursor:
    """The job's own delivery cursor, so that its news does not use up a briefing's."""
    return await candidate_rows.cursor(request.desk.db.read, f"job:{request.job.name}")


async def stop_if_desk_unchanged(request: JobRequest, before: DeliveryCursor, *own_facts: object) -> None:
    """Stops a job with `only_changes` if the days ahead and the tickets are as last time.

    Call it when there is no news.
    """
    if not request.job.only_changes:
        return
    desk, viewer = request.desk, request.viewer
    same = await request.same_as_last_time(*await overview.comparable(desk, viewer, own_facts))
    if same and not await overview.has_news(desk, viewer, before):
        raise Unchanged
