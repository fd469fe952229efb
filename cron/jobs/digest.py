"""The `digest` job: the news of chosen sources. It speaks only when there is some, or when their health changed."""

from typing import Annotated

from msgspec import Meta

from dawnpost.core.tables import Options
from dawnpost.cron import refreshing
from dawnpost.desk.jobs.kind import JobKind, JobRequest, Outcome
from dawnpost.desk.panels.report import draw_digest
from dawnpost.desk.sources import sources
from dawnpost.desk.today import digests


class DigestOptions(Options):
    sources: tuple[str, ...] = ()
    limit: Annotated[int, Meta(ge=1, le=50)] = 8


async def run(options: DigestOptions, request: JobRequest) -> Outcome | None:
    desk = request.desk
    own = sources.names(desk, desk.settings.discord.sole_user or request.viewer)
    left_out = set(own) - set(sources.names(desk, request.viewer))  # Even their names are private.
    named = [name for name in options.sources if name not in left_out]
    if options.sources and not named:
        return None
    wanted, gone = digests.remaining(desk, request.viewer, named)
    await refreshing.refresh(request, wanted)
    digest = await digests.gather(desk, request.viewer, wanted, gone, await refreshing.own_cursor(request))
    same = await request.same_as_last_time(digest.tiles, [(gap.source, gap.status) for gap in digest.gaps])
    if same and not (digest.new or digest.changed or digest.errors):
        return None
    return Outcome(draw_digest(desk.texts, digest, ", ".join(named), options.limit), digest.told)


plugin = JobKind("digest", DigestOptions, run)
