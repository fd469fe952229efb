"""Status tiles, logged errors and the health of sources as evidence."""

from collections.abc import Sequence

from msgspec.structs import replace

from dawnpost.agent.context import freshness
from dawnpost.agent.context.items import days, jobs
from dawnpost.core.assistant.evidence import EvidenceItem
from dawnpost.desk.desk import Desk
from dawnpost.desk.today.systems import ErrorGroup, ShownTile
from dawnpost.state import webhooks
from dawnpost.state.snapshots import Snapshot


async def of_tiles(
    desk: Desk, viewer: int, states: Sequence[Snapshot], tiles: Sequence[ShownTile]
) -> list[EvidenceItem]:
    say = desk.texts.plain
    items = days.of_lines(desk, states, [(each.source, say("evidence.tile", tile=each), each.url) for each in tiles])
    wanted = {
        (each.source.removeprefix("webhook:"), each.title) for each in tiles if each.source.startswith("webhook:")
    }
    reported = await webhooks.published(desk.db.read, viewer, [name for name, _ in wanted]) if wanted else []
    return items + [
        EvidenceItem(
            text=say("evidence.tile", tile=each.tile),
            origin=each.webhook,
            captured_at=each.at,
            source="web",
            freshness=freshness.of_moment(desk, each.at),
            trust="external_claim",
            caveat=say("listener.caveat"),
            links=(each.tile.url,) if each.tile.url else (),
        )
        for each in reported
        if (each.webhook, each.tile.title) in wanted
    ]


def of_errors(desk: Desk, states: Sequence[Snapshot], errors: Sequence[ErrorGroup]) -> list[EvidenceItem]:
    lines = [(each.source, desk.texts.plain("evidence.error", error=each), "") for each in errors]
    read = {state.name for state in states}
    own = [jobs.of_state(desk, name, text, quotes_outside=True) for name, text, _ in lines if name not in read]
    return days.of_lines(desk, states, lines) + own


def of_sources(desk: Desk, states: Sequence[Snapshot]) -> list[EvidenceItem]:
    """When each source was last read, and what went wrong with it."""
    items = (days.of_source(desk, state, desk.texts.plain("evidence.source", state=state)) for state in states)
    return [replace(item, caveat="") for item in items]
