"""The publish results that webhooks reported, wherever the day's other status tiles are in the pack."""

from dawnpost.agent.context import freshness
from dawnpost.agent.context.part import Part, Priority
from dawnpost.agent.context.question import Question
from dawnpost.agent.context.router import GENERAL
from dawnpost.core.assistant.evidence import EvidenceItem
from dawnpost.core.assistant.pack import Route
from dawnpost.desk.desk import Desk
from dawnpost.state import webhooks


async def gather(desk: Desk, question: Question, route: Route) -> list[Part]:
    listener = desk.settings.listener
    if not (listener and listener.webhooks) or {"agenda", GENERAL}.isdisjoint(route.domains):
        return []
    items = [
        EvidenceItem(
            text=desk.texts.plain("evidence.tile", tile=each.tile),
            origin=each.webhook,
            captured_at=each.at,
            source="web",
            freshness=freshness.of_moment(desk, each.at),
            trust="external_claim",
            caveat=desk.texts.plain("listener.caveat"),
            links=(each.tile.url,) if each.tile.url else (),
        )
        for each in await webhooks.published(desk.db.read, question.viewer, [each.name for each in listener.webhooks])
    ]
    return [Part(priority=Priority.RELATED, items=items)]
