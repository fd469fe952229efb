"""The list of alerts, one alert, and the alerts at the head of the dashboard and the briefing."""

from math import ceil

from dawnpost.core.alerts import Alert
from dawnpost.core.documents import Button, Document, Row, Section, controls
from dawnpost.core.people import Actor
from dawnpost.desk.alerts import cards, on_call
from dawnpost.desk.alerts.cards import Handle
from dawnpost.desk.desk import Desk
from dawnpost.state import alerts
from dawnpost.templates.texts import Texts

PAGE = 6
SILENCES = (60, 4 * 60, 24 * 60, 7 * 24 * 60)
"""In minutes."""


async def panel(desk: Desk, actor: Actor, page: int = 0) -> Document:
    """The open alerts, the worst first, and then the resolved ones."""
    t = desk.texts
    found = await alerts.listed(desk.db.read, actor.id, resolved=True, limit=PAGE, offset=page * PAGE)
    if page and not found.first:
        return await panel(desk, actor)
    rows = [row(t, each) for each in found.first] or [Row(t("alerts.none"))]
    duty = await on_call.read(desk)
    who = [Row(t("alerts.on_call.now", turns=duty.turns), quiet=True)] if duty.turns else []
    turning = [
        Button(t.plain(f"common.{word}"), "alerts", (to,))
        for word, to in (("previous", page - 1), ("next", page + 1))
        if 0 <= to < ceil(found.total / PAGE)
    ]
    title = t("alerts.heading", count=(await alerts.listed(desk.db.read, actor.id, limit=0)).total)
    return Document(title, [Section(None, [*who, *rows]), controls(turning)])


def row(t: Texts, alert: Alert) -> Row:
    button = Button(t.plain("common.open"), "alert", (alert.id,))
    return Row(t("alerts.row", alert=alert), (button,), note=t(f"alerts.standing.{alert.status}", alert=alert))


def detail(desk: Desk, alert: Alert) -> Document:
    card = cards.of_alert(desk, alert, ("one", alert.id))
    back = controls([Button(desk.texts.plain("alerts.do.list"), "alerts")])
    return Document(card.title, [*card.sections, back], card.tone)


def silences(t: Texts, handle: Handle) -> Document:
    lengths = [Button(t.plain("alerts.length", minutes=each), "alert.silence", (*handle, each)) for each in SILENCES]
    ending = Button(t.plain("alerts.do.unsilence"), "alert.silence", (*handle, 0))
    return Document(None, [Section(None, [Row(t("alerts.how_long"))]), controls(lengths, [ending])])
