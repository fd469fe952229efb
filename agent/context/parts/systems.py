"""Status tiles, errors and the health of sources: those named, or whatever is failing."""

from datetime import timedelta

from dawnpost.agent.context.items import systems as items
from dawnpost.agent.context.part import Part
from dawnpost.agent.context.resolving import Resolved
from dawnpost.core.assistant.pack import LeftOut
from dawnpost.core.time import day_start
from dawnpost.desk.desk import Desk
from dawnpost.desk.sources import sources
from dawnpost.desk.today import overview, systems
from dawnpost.desk.today.systems import ErrorGroup

_TILES = 20
_ERRORS = 8


def asks_what_fails(desk: Desk, asked: Resolved) -> bool:
    """Whether all that is failing is wanted. One failure often explains another, and there are seldom many."""
    if asked.changing or asked.named.tickets or "web_dashboard" in asked.route.domains:
        return False
    return asked.named.has("failed") or asked.wants_attention(desk.today())


async def gather(desk: Desk, asked: Resolved) -> list[Part]:
    named, viewer, failing = asked.named, asked.viewer, asks_what_fails(desk, asked)
    every = named.has("systems") and not (asked.names("tile", "ticket", "event") or asked.changing)
    visible = sources.visible(desk, viewer)
    own = asked.sources_named(desk)
    if not (failing or every or own or named.has("sources") or asked.of("tile", "error")):
        return []
    states = await sources.states(desk, visible)
    titles = {(hit.source, hit.title) for hit in asked.of("tile")}
    tiles = [
        each
        for each in await systems.tiles(desk, viewer, states)
        if every or each.source in own or (each.source, each.title) in titles or (failing and each.state != "ok")
    ]
    since = desk.now() - timedelta(days=1)
    since = min([since, *(day_start(each.first, desk.zone) for each in named.periods)])
    logs = named.has("failed", "systems") and not asked.changing
    errors = [each for each in await systems.errors(desk, viewer, since) if logs or each.source in own]
    errors = errors or [
        ErrorGroup(hit.source, hit.title, sum(each.fact.count for each in hit.record)) for hit in asked.of("error")
    ]
    gaps = {gap.source for gap in overview.gaps_in(desk, states, desk.today())}
    if named.has("sources"):
        unwell = [state for state in states if state.name in gaps | own] or states
    else:
        unwell = [state for state in states if state.name in gaps and (named.has("failed") or state.name in own)]
    more = len(tiles[_TILES:]) + len(errors[_ERRORS:])
    counts = {"tiles": sum(each.state == "failing" for each in tiles), "errors": sum(each.count for each in errors)}
    part = Part(
        items=[
            *await items.of_tiles(desk, viewer, states, tiles[:_TILES]),
            *items.of_errors(desk, states, errors[:_ERRORS]),
            *items.of_sources(desk, unwell),
        ],
        records=[*tiles[:_TILES], *errors[:_ERRORS], *unwell],
        summary=[desk.texts.plain("evidence.failures", since=since, **counts)] if logs else [],
        left_out=[LeftOut(desk.texts.plain("context.origin.systems"), more, "limit")] if more else [],
    )
    return [part]
