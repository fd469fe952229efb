"""The dashboard, the briefing, the Today and Health panels, and what can be done from them."""

from markupsafe import Markup
from msgspec.structs import replace

from dawnpost.bot.routes import Call, Routes
from dawnpost.core.documents import Document, Form, controls
from dawnpost.core.errors import Refused
from dawnpost.desk.panels import briefing as briefing_panel
from dawnpost.desk.panels import dashboard as dashboard_panel
from dawnpost.desk.panels import health, navigation, today
from dawnpost.desk.sources import sources
from dawnpost.desk.today import briefing, dashboard, duties

routes = Routes("dashboard")


@routes.command("dashboard")
@routes.action("dashboard")
async def show_dashboard(call: Call) -> Document:
    drawn = dashboard_panel.draw(call.t, await dashboard.derive(call.desk, call.actor.id))
    return replace(drawn, sections=[*drawn.sections, controls([navigation.settings(call.t)])])


@routes.command("brief")
@routes.action("brief")
async def brief(call: Call) -> Document:
    return briefing_panel.draw(call.t, await briefing.on_request(call.desk, call.actor))


@routes.action("today")
async def show_today(call: Call) -> Document:
    return await today.panel(call.desk, call.actor, call.number(0, 0))


@routes.action("duty")
async def show_duty(call: Call) -> Document:
    return today.duty(call.t, await duties.find(call.desk, call.actor, call.text(0)))


@routes.action("duty.snooze")
async def snooze(call: Call) -> Document:
    if (days := call.number(1)) > 0:
        return await _put_off(call, days)
    await duties.bring_back(call.desk, call.actor, call.text(0))
    return await today.panel(call.desk, call.actor)


@routes.action("duty.done")
async def tick_off(call: Call) -> Document:
    return await _put_off(call, None)


async def _put_off(call: Call, days: int | None) -> Document:
    hidden = await duties.snooze(call.desk, call.actor, call.text(0), days)
    t, duty = call.t, hidden.duty
    lines = [t("today.put_off", duty=duty, days=days)]
    lines += [t("today.passes_due", duty=duty)] if hidden.passes_due else []
    lines += [] if hidden.snooze.shared or duty.audience else [t("today.only_for_you")]
    panel = await today.panel(call.desk, call.actor, just_hidden=duty.key)
    return panel.with_notice(Markup("\n").join(lines), today.undo_button(t, duty))


@routes.action("health")
async def show_health(call: Call) -> Document:
    return await health.panel(call.desk, call.actor, call.number(0, 0))


@routes.action("health.read")
async def read_sources(call: Call) -> Document:
    await sources.refresh(call.desk, sources.visible(call.desk, call.actor.id))
    return await health.panel(call.desk, call.actor)


@routes.action("draft")
async def open_draft(call: Call) -> Form:
    if form := call.drafts.get(call.actor.id, call.text(0)):
        return form
    raise Refused("discord.draft_gone")
