"""A digest: what chosen sources have brought since it was last delivered."""

from collections.abc import Sequence
from datetime import timedelta

from msgspec import Struct

from dawnpost.core.candidates import DeliveryCursor
from dawnpost.core.errors import Phrase
from dawnpost.core.settings import Source
from dawnpost.desk.desk import Desk
from dawnpost.desk.sources import news, sources
from dawnpost.desk.sources.news import News
from dawnpost.desk.today import overview, systems
from dawnpost.desk.today.overview import Gap
from dawnpost.desk.today.systems import ErrorGroup, ShownTile
from dawnpost.state import candidates as candidate_rows


class Digest(Struct, frozen=True):
    news: News
    errors: list[ErrorGroup]
    tiles: list[ShownTile]
    gaps: list[Gap]


def remaining(desk: Desk, viewer: int, names: Sequence[str]) -> tuple[list[Source], list[Gap]]:
    """As `sources.chosen`, for a job that may have outlived a source: one that is gone is a gap."""
    visible = sources.visible(desk, viewer)
    known = dict.fromkeys(source.label for source in visible)
    named = dict.fromkeys(names or known)
    gone = [Gap(name, "failed", Phrase("report.digest.gone"), None, blind=True) for name in named if name not in known]
    return [source for name in named for source in visible if source.label == name], gone


async def gather(
    desk: Desk, viewer: int, wanted: Sequence[Source], gone: Sequence[Gap], before: DeliveryCursor
) -> Digest:
    names, found = [source.name for source in wanted], await news.gather(desk, viewer, before)
    ids = [each.id for each in (*found.unseen, *(change.candidate for change in found.changed))]
    theirs = await candidate_rows.sighted_by(desk.db.read, names, ids)
    errors = await systems.errors(desk, viewer, before.at or desk.now() - timedelta(days=1))
    states = await sources.states(desk, wanted)
    return Digest(
        news=found.only(theirs),
        errors=[each for each in errors if each.source in names],
        tiles=await systems.tiles(desk, viewer, states),
        gaps=[*gone, *overview.gaps_in(desk, states, desk.today())],
    )
