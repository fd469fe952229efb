"""`dawnpost alerts`."""

from datetime import timedelta

import click

from dawnpost.cli.running import NUMBER, Output, on_desk
from dawnpost.core import tickets
from dawnpost.core.alerts import Alert, shape
from dawnpost.core.documents import Document, Row, Section
from dawnpost.core.people import Actor, id_text
from dawnpost.desk.alerts import alerts, cards, on_call
from dawnpost.desk.desk import Desk
from dawnpost.desk.sources import sources
from dawnpost.state import alerts as alert_rows


@click.group("alerts")
def command() -> None:
    """List alerts, and answer them."""


def _one(desk: Desk, alert: Alert) -> Output:
    return Output(shape(alert), lambda: cards.of_alert(desk, alert, ("one", alert.id)))


@command.command("list")
@click.option("--all", "resolved", is_flag=True, help="The resolved ones too.")
@on_desk
async def show_list(desk: Desk, actor: Actor, resolved: bool) -> Output:
    """List the open alerts, the worst first."""
    t, found = desk.texts, (await alert_rows.listed(desk.db.read, actor.id, resolved=resolved)).first

    def table() -> Document:
        return Document.listing([Row(t("alerts.plain_line", alert=each)) for each in found], t("alerts.none"))

    return Output([shape(each) for each in found], table)


@command.command()
@click.argument("alert", type=NUMBER)
@on_desk
async def show(desk: Desk, actor: Actor, alert: int) -> Output:
    """Show one alert."""
    return _one(desk, await alerts.get(desk, actor, alert))


@command.command()
@click.argument("alert", type=NUMBER)
@on_desk
async def ack(desk: Desk, actor: Actor, alert: int) -> Output:
    """Acknowledge an alert, which stops its escalation."""
    return _one(desk, (await alerts.acknowledge(desk, actor, alert))[0])


@command.command()
@click.argument("alert", type=NUMBER)
@on_desk
async def resolve(desk: Desk, actor: Actor, alert: int) -> Output:
    """Mark an alert as resolved."""
    return _one(desk, (await alerts.resolve(desk, actor, alert))[0])


@command.command()
@click.argument("alert", type=NUMBER)
@click.option("--minutes", type=click.IntRange(0, 366 * 24 * 60), default=60, help="For how long; 0 ends a silence.")
@on_desk
async def silence(desk: Desk, actor: Actor, alert: int, minutes: int) -> Output:
    """Keep an alert from pinging anyone, for an hour unless told otherwise."""
    return _one(desk, (await alerts.silence(desk, actor, alert, timedelta(minutes=minutes)))[0])


@command.command()
@click.argument("alert", type=NUMBER)
@on_desk
async def ticket(desk: Desk, actor: Actor, alert: int) -> Output:
    """Make a ticket of an alert, or show the one that is open for it."""
    made = await alerts.make_ticket(desk, actor, alert)
    return Output(tickets.shape(made), lambda: Document.saying(desk.texts("alerts.its_ticket", ticket=made)))


@command.command("on-call")
@on_desk
async def show_on_call(desk: Desk, actor: Actor) -> Output:
    """Read the calendars, and say who is on call."""
    await sources.refresh(desk, on_call.calendars(desk))
    t, duty = desk.texts, await on_call.read(desk)
    first, *backups = [[id_text(user) for user in turn] for turn in duty.turns or [()]]
    doubt = duty.doubt and t.plain_phrase(duty.doubt)
    data = {"on_call": first, "backups": [user for turn in backups for user in turn], "doubt": doubt}
    return Output(data, lambda: Document(None, [Section(None, list(map(Row, duty.in_words(t))))]))
