"""What is new, changed, watched and applied when the question is about candidates, and otherwise those it names."""

from dawnpost.agent.context.items import candidates as items
from dawnpost.agent.context.items import days
from dawnpost.agent.context.part import Part
from dawnpost.agent.context.resolving import Resolved
from dawnpost.core.assistant.pack import LeftOut
from dawnpost.core.candidates import Candidate
from dawnpost.desk.desk import Desk
from dawnpost.desk.sources import sources
from dawnpost.desk.sources.news import changes_since, taste_of
from dawnpost.desk.today import briefing, overview
from dawnpost.state import candidates, lookups

_LISTED = 6
_RANKED = 60
_FOUND = 4


async def gather(desk: Desk, asked: Resolved) -> list[Part]:
    sql, viewer = desk.db.read, asked.viewer
    ids = [hit.record.id for hit in asked.of("candidate")][:_FOUND]
    if not (ids or asked.changing) and (feeds := asked.sources_named(desk)):
        ids = await lookups.latest_from(sql, viewer, feeds, _LISTED)
    # "Any news on the lease?" asks about a ticket.
    routed = asked.named.has("candidates") and not asked.names("ticket", "event", "job")
    routed = routed and not (asked.changing and (ids or asked.named.tickets))
    if not (routed or ids):
        return []
    cursor = await briefing.last_cursor(desk, asked.question.actor)
    changes = await changes_since(desk, viewer, cursor)
    stored = await candidates.by_id(sql, viewer, [*ids, *list(changes)[-_RANKED:]])
    shown: set[int] = set()

    async def part(found: list[Candidate]) -> list[Part]:
        fresh = [each for each in found if each.id not in shown]
        shown.update(each.id for each in fresh)
        applied, others = ([each for each in fresh if (each.status == "applied") is own] for own in (True, False))
        return [
            Part(
                compartment="working_state",
                items=await items.of(desk, viewer, applied, cursor, changes),
                records=applied,
            ),
            Part(items=await items.of(desk, viewer, others, cursor, changes), records=others),
        ]

    parts = await part([stored[number] for number in ids if number in stored])
    if not routed:
        return parts
    taste, waiting = await taste_of(desk, viewer), await candidates.waiting(sql, viewer, cursor, desk.now())
    unseen = [*await lookups.latest_new(sql, viewer, cursor.candidate, _RANKED), *waiting[-_RANKED:]]
    new = taste.best_first(unseen)[:_LISTED]
    changed = taste.best_first([each for each in stored.values() if each.id in changes])[:_LISTED]
    watched = await candidates.with_status(sql, viewer, "watch", _LISTED)
    applied = await candidates.with_status(sql, viewer, "applied", _LISTED)
    for found in (new, changed) if asked.names("candidate") else (new, changed, watched + applied):
        parts += await part(found)
    counts = {
        "new": await lookups.count_new(sql, viewer, cursor.candidate),
        "changed": len(changes),
        "watch": await candidates.count(sql, viewer, "watch"),
        "applied": await candidates.count(sql, viewer, "applied"),
    }
    others = counts["new"] + len(waiting) + counts["watch"] + counts["applied"] - len(shown)
    timed = sources.timed(desk, viewer)
    states = await sources.states(desk, [each for each in sources.visible(desk, viewer) if each not in timed])
    gaps = {gap.source for gap in overview.gaps_in(desk, states, desk.today())}
    unsure = [state for state in states if state.name in gaps]
    summary = Part(
        items=[days.of_source(desk, state, "") for state in unsure],
        records=unsure,
        summary=[desk.texts.plain("evidence.candidate_counts", counts=counts, more=counts["new"] == lookups.RECENT)],
        left_out=[LeftOut(desk.texts.plain("context.origin.candidates"), others, "limit")] if others > 0 else [],
    )
    return [summary, *parts]
