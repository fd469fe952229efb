"""Alerts: those that are open, named or of the period asked about, and who is on call."""

from datetime import timedelta

from msgspec.structs import replace

from dawnpost.agent.context.items.jobs import of_state
from dawnpost.agent.context.part import Part
from dawnpost.agent.context.parts.systems import asks_what_fails
from dawnpost.agent.context.resolving import Resolved
from dawnpost.core.alerts import Alert
from dawnpost.core.assistant.evidence import EvidenceItem
from dawnpost.core.assistant.pack import LeftOut
from dawnpost.desk.alerts import on_call
from dawnpost.desk.desk import Desk
from dawnpost.state import alerts

_MOST = 10


async def gather(desk: Desk, asked: Resolved) -> list[Part]:
    sql, viewer, named = desk.db.read, asked.viewer, asked.named
    found: list[Alert] = [hit.record for hit in asked.of("alert")]
    by_name = named.has("alerts")
    if not (by_name or found or asks_what_fails(desk, asked) or (named.has("systems") and not asked.changing)):
        return []
    standing = await alerts.listed(sql, viewer, limit=_MOST)
    found += standing.first
    if by_name or named.has("failed"):
        for period in named.periods:
            span = period.bounds(desk.zone)
            found += reversed(await alerts.fired_between(sql, viewer, *span))
        found += (await alerts.cleared_since(sql, viewer, desk.now() - timedelta(days=1), _MOST)).first
    found = list({each.id: each for each in found}.values())
    say, more = desk.texts.plain, max(len(found), standing.total) - _MOST
    part = Part(
        items=[_item(desk, asked, each) for each in found[:_MOST]],
        records=found[:_MOST],
        summary=[say("alerts.evidence.open", count=standing.total)],
        left_out=[LeftOut(say("alerts.evidence.origin"), more, "limit")] if more > 0 else [],
    )
    return [part] if by_name or found else []


async def gather_on_call(desk: Desk, asked: Resolved) -> list[Part]:
    if not asked.named.has("on_call"):
        return []
    t, duty = desk.texts, await on_call.read(desk)
    text = asked.plain(t.series(duty.in_words(t)))
    return [Part(items=[of_state(desk, t.plain("alerts.evidence.origin"), text, quotes_outside=bool(duty.doubt))])]


def _item(desk: Desk, asked: Resolved, alert: Alert) -> EvidenceItem:
    text = asked.plain(desk.texts("alerts.evidence.alert", alert=alert))
    item = of_state(desk, alert.source, text, quotes_outside=True)
    return replace(item, caveat=desk.texts.plain("alerts.evidence.caveat"), links=(alert.url,) if alert.url else ())
