"""The `digest` job: the news of chosen sources. It speaks only when there is some, or when their health changed."""

from typing import Annotated

from msgspec import Meta

from dawnpost.core.tables import Options
from dawnpost.desk.job_kind import JobKind, JobRequest, Outcome


class DigestOptions(Options):
    sources: tuple[str, ...] = ()
    limit: Annotated[int, Meta(ge=1, le=50)] = 8


async def run(options: DigestOptions, request: JobRequest) -> Outcome | None:
    from dawnpost.cron import readings
    from dawnpost.desk import digests
    from dawnpost.desk.panels.digest import draw

    desk = request.desk
    wanted, gone = digests.remaining(desk, request.viewer, options.sources)
    await readings.refresh(request, wanted)
    digest = await digests.gather(desk, request.viewer, wanted, gone, await readings.own_record(request))
    same = await request.same_as_last_time(digest.tiles, [(gap.source, gap.status) for gap in digest.gaps])
    if same and not (digest.new or digest.changed or digest.errors):
        return None
    return Outcome(draw(desk.texts, digest, ", ".join(options.sources), options.limit), digest.told)


plugin = JobKind("digest", DigestOptions, run)
