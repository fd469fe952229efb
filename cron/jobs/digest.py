"""The `digest` job: the news of chosen sources. It speaks only when there is some, or when their health changed."""

from typing import Annotated

from msgspec import Meta

from dawnpost.core.tables import Options
from dawnpost.cron import refreshing
from dawnpost.desk.jobs import renames
from dawnpost.desk.jobs.kind import JobKind, JobRequest, Outcome
from dawnpost.desk.panels import posted
from dawnpost.desk.panels.digest import draw_digest
from dawnpost.desk.sources import sources
from dawnpost.desk.today import digests


class DigestOptions(Options):
    sources: tuple[str, ...] = ()
    limit: Annotated[int, Meta(ge=1, le=50)] = 8


async def run(options: DigestOptions, request: JobRequest) -> Outcome | None:
    desk = request.desk
    own = sources.names(desk, desk.settings.discord.sole_user or request.viewer)
    left_out = set(own) - set(sources.names(desk, request.viewer))  # Even their names are private.
    labels = {source.label for source in sources.visible(desk, request.viewer)}
    present = [
        name if name in labels else await renames.current_name(desk, name, "sources") for name in options.sources
    ]
    named = [name for name in present if name not in left_out]
    if options.sources and not named:
        return None
    wanted, gone = digests.remaining(desk, request.viewer, named)
    await refreshing.refresh(request, wanted)
    before = await refreshing.own_cursor(request)
    digest = await digests.gather(desk, request.viewer, wanted, gone, before)
    same = await request.same_as_last_time(digest.tiles, [(gap.source, gap.status) for gap in digest.gaps])
    # What waits is a reason to speak once a day, so that an hourly digest does not post a backlog all day long.
    spoke_today = before.at and desk.day_of(before.at) == desk.today()
    if same and not ((digest.news.new if spoke_today else digest.news.unseen) or digest.news.changed or digest.errors):
        return None
    document = draw_digest(desk.texts, digest, ", ".join(named), options.limit)
    return Outcome(document, digest.news.delivery(document), topic=posted.TOPIC)


plugin = JobKind("digest", DigestOptions, run)
