"""The list of alerts, one alert, and the alerts at the head of the dashboard and the briefing."""

from collections.abc import Sequence

from msgspec.structs import replace

from dawnpost.core.alerts import Alert, Headline
from dawnpost.core.documents import Button, Document, Row, Section, Tone, controls
from dawnpost.core.people import Actor
from dawnpost.desk.alerts import cards, on_call
from dawnpost.desk.alerts.cards import Handle
from dawnpost.desk.desk import Desk
from dawnpost.desk.panels.navigation import Page
from dawnpost.state import alerts
from dawnpost.templates.texts import Texts

PAGE, AT_THE_HEAD = 6, 3
SILENCES = (60, 4 * 60, 24 * 60, 7 * 24 * 60)
"""In minutes."""


async def panel(desk: Desk, actor: Actor, number: int = 0) -> Document:
    """The open alerts, the worst first, and then the resolved ones."""
    t, page = desk.texts, Page(number, PAGE)
    found = (await alerts.listed(desk.db.read, actor.id, resolved=True, limit=PAGE + 1, offset=page.offset)).first
    if page.is_gone(len(found)):
        return await panel(desk, actor)
    rows = [row(t, each) for each in found[:PAGE]] or [Row(t("alerts.none"))]
    duty = await on_call.read(desk)
    who = [Row(t("alerts.on_call.now", turns=duty.turns), quiet=True)] if duty.turns else []
    title = t("alerts.heading", count=(await alerts.listed(desk.db.read, actor.id, limit=0)).total)
    return Document(title, [Section(None, [*who, *rows]), controls(page.buttons(t, len(found), "alerts"))])


def row(t: Texts, alert: Alert) -> Row:
    button = Button(t.plain("common.open"), "alert", (alert.id,))
    return Row(t("alerts.row", alert=alert), (button,), note=t(f"alerts.standing.{alert.status}", alert=alert))


def detail(desk: Desk, alert: Alert) -> Document:
    card = cards.of_alert(desk, alert, ("one", alert.id))
    back = controls([Button(desk.texts.plain("alerts.do.list"), "alerts")])
    return Document(card.title, [*card.sections, back], card.tone)


def silences(t: Texts, handle: Handle) -> Document:
    lengths = [Button(t.plain("alerts.length", minutes=each), "alert.silence", (*handle, each)) for each in SILENCES]
    return Document(None, [Section(None, [Row(t("alerts.how_long"))]), controls(lengths[:2], lengths[2:])])


def head_rows(t: Texts, worst: Sequence[Headline], count: int) -> list[Row]:
    """The open alerts. The last row has the button that leads to them."""
    rows = [Row(t("alerts.headline", alert=each)) for each in worst[:AT_THE_HEAD]]
    if count > len(rows):
        rows.append(Row(t("alerts.more", count=count - len(rows)), quiet=True))
    if rows:
        target = ("alert", (worst[0].id,)) if count == len(worst) == 1 else ("alerts", ())
        rows[-1] = replace(rows[-1], controls=(Button(t.plain("common.open"), *target),))
    return rows


def cleared_rows(t: Texts, latest: Sequence[Headline], count: int) -> list[Row]:
    titles = list(dict.fromkeys(each.title for each in latest))[:2]
    return [Row(t("alerts.cleared", titles=titles, count=count), quiet=True)] if count else []


def tone(worst: Sequence[Headline], otherwise: Tone) -> Tone:
    return otherwise if not worst else "bad" if worst[0].status == "firing" else "warning"
