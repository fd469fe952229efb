"""`/alerts`, and the buttons on an alert."""

from datetime import timedelta

from dawnpost.bot.routes import Call, Routes
from dawnpost.core.documents import Document
from dawnpost.desk.alerts import alerts, cards
from dawnpost.desk.alerts.alerts import Target
from dawnpost.desk.panels import alerts as panels
from dawnpost.state.alert_posts import Post

routes = Routes("alerts")


@routes.command("alerts")
@routes.action("alerts")
async def show_list(call: Call) -> Document:
    return await panels.panel(call.desk, call.actor, call.number(0, 0))


@routes.action("alert")
async def show(call: Call) -> Document:
    return panels.detail(call.desk, await alerts.get(call.desk, call.actor, call.number(0)))


async def _target(call: Call) -> Target:
    if call.word(0, ("one", "post")) == "one":
        return call.number(1)
    return await alerts.post_in(call.desk, call.actor, call.number(1), call.interaction.channel_id)


async def _redrawn(call: Call, target: Target) -> Document:
    """The message that was clicked, as it stands now."""
    if not isinstance(target, Post):
        return panels.detail(call.desk, await alerts.get(call.desk, call.actor, target))
    call.reply.take_over()
    return await cards.of_post(call.desk, call.desk.db.read, target)


@routes.action("alert.ack")
async def acknowledge(call: Call) -> Document:
    await alerts.acknowledge(call.desk, call.actor, target := await _target(call))
    return await _redrawn(call, target)


@routes.action("alert.resolve")
async def resolve(call: Call) -> Document:
    await alerts.resolve(call.desk, call.actor, target := await _target(call))
    return await _redrawn(call, target)


@routes.action("alert.silence")
async def silence(call: Call) -> Document:
    target = await _target(call)
    if len(call.args) < 3:
        return panels.silences(call.t, (call.text(0), call.number(1)))
    length = timedelta(minutes=min(call.number(2), max(panels.SILENCES)))
    await alerts.silence(call.desk, call.actor, target, length)
    return await _redrawn(call, target)


@routes.action("alert.ticket")
async def make_ticket(call: Call) -> Document:
    await alerts.make_ticket(call.desk, call.actor, target := await _target(call))
    return await _redrawn(call, target)
