"""`/report`, and the controls on a report."""

from dataclasses import replace
from datetime import UTC, datetime

from dawnpost.bot.commands import alerts, jobs, tickets
from dawnpost.bot.routes import Call, Option, Routes
from dawnpost.core.documents import Document, Form
from dawnpost.core.people import DESK
from dawnpost.desk.panels import report as panels
from dawnpost.desk.today import reports

routes = Routes("report")

_OPENS = {"ticket": tickets.show, "alert": alerts.show, "job": jobs.show_one}


@routes.command("report", Option("days", "integer"))
async def show(call: Call) -> Document:
    desk, days = call.desk, call.values.get("days", reports.WEEK)
    return panels.draw(desk, await reports.refresh_and_gather(desk, call.actor.id, days, desk.now()))


@routes.action("report.open")
async def open_one(call: Call) -> Document | Form | None:
    kind, _, name = call.text(0).partition(":")
    picked = replace(call, args=(kind,)).word(0, list(_OPENS))
    return await _OPENS[picked](replace(call, args=(name,)))


@routes.action("report.whole")
async def show_details(call: Call) -> Document:
    viewer = DESK if call.number(2) == DESK else call.actor.id
    report = await reports.gather(call.desk, viewer, call.number(0), datetime.fromtimestamp(call.number(1), UTC))
    return panels.details(call.desk, report)
