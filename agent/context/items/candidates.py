"""Candidates as evidence. Only an undecided one that is news to the asker is offered as a recommendation."""

from collections.abc import Sequence

from dawnpost.agent.context import freshness
from dawnpost.core.assistant.evidence import EvidenceItem, UseAs
from dawnpost.core.candidates import Candidate, Change, DeliveryCursor
from dawnpost.core.settings.entries import shown_name
from dawnpost.desk.desk import Desk
from dawnpost.desk.sources import sources
from dawnpost.state import candidates

Changes = dict[int, tuple[Change, ...]]


async def of(
    desk: Desk, viewer: int, found: Sequence[Candidate], cursor: DeliveryCursor, changes: Changes
) -> list[EvidenceItem]:
    if not found:
        return []
    states = {state.name: state for state in await sources.states(desk, sources.visible(desk, viewer))}
    waiting = {each.id for each in await candidates.waiting(desk.db.read, viewer, cursor, desk.now())}
    items = []
    for each in found:
        standing = "waiting" if each.id in waiting else _standing(each, cursor, changes)
        use_as: UseAs = "background" if standing in ("no_change", "dismissed") else "evidence"
        state = states.get(each.source)
        item = EvidenceItem(
            text=desk.texts.plain(
                "evidence.candidate", candidate=each, standing=standing, changes=changes.get(each.id, ())
            ),
            origin=shown_name(each.source) or desk.texts.plain("context.origin.by_hand"),
            captured_at=state.as_of if state else each.found_at,
            source="web",
            freshness=freshness.of_source(desk, state) if state else "unknown",
            trust="external_claim",
            use_as="candidate" if each.status == "candidate" and standing != "no_change" else use_as,
            links=(each.url,) if each.url else (),
        )
        items.append(item)
    return items


def _standing(candidate: Candidate, cursor: DeliveryCursor, changes: Changes) -> str:
    if candidate.status in ("applied", "dismissed"):
        return candidate.status
    if candidate.id in changes:
        return "changed"
    return "new" if candidate.status == "candidate" and candidate.is_new_to(cursor) else "no_change"
