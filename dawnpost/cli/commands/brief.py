"""`brief`, `agenda` and `dashboard`."""

from datetime import datetime

import click
import msgspec

from dawnpost.cli import shapes
from dawnpost.cli.running import Output, on_desk
from dawnpost.core.alerts import shape as shape_alert
from dawnpost.core.people import Actor, id_text
from dawnpost.core.tickets import shape
from dawnpost.core.time import usable
from dawnpost.desk.desk import Desk
from dawnpost.desk.panels import dashboard as dashboard_panel
from dawnpost.desk.panels import today
from dawnpost.desk.panels.briefing import draw
from dawnpost.desk.today import agenda, briefing, dashboard
from dawnpost.desk.today.duties import Hidden
from dawnpost.state import alerts, people, tickets


@click.command("brief")
@click.option("--mark-reported", is_flag=True, help="Count this as delivered, so that its news is not new tomorrow.")
@on_desk
async def brief_command(desk: Desk, actor: Actor, mark_reported: bool) -> Output:
    """Read the sources and print the briefing."""
    gathered = await briefing.on_request(desk, actor)
    overview, news, document = gathered.overview, gathered.news, draw(desk.texts, gathered)
    changed = [
        shapes.candidate(each.candidate) | {"changes": list(dict.fromkeys(change.field for change in each.changes))}
        for each in news.changed
    ]
    data = {
        "day": overview.day,
        "runs": gathered.runs,
        "alerts": list(map(shape_alert, (await alerts.listed(desk.db.read, actor.id)).first)),
        "cleared": list(map(shape_alert, (await alerts.cleared_since(desk.db.read, actor.id, gathered.since)).first)),
        "events": [shapes.event(each) for each in overview.events],
        "coming_up": [shapes.event(each) for each in overview.later_events],
        "deadlines": [shapes.deadline(each) for each in overview.duties.deadlines],
        "changes": [shapes.shift(each) for each in overview.shifts],
        "reviews": [shapes.task(each) for each in overview.duties.now if each.task == "review"],
        "pulls": [
            shapes.task(each) | {"need": each.task} for each in overview.duties.now if each.task not in (None, "review")
        ],
        "issues": [shapes.task(each) for each in overview.duties.assigned],
        "hidden": [_hidden(each) for each in overview.duties.hidden],
        "tiles": overview.tiles,
        "errors": gathered.errors,
        "tickets": [shape(each) for each in await tickets.in_view(desk.db.read, actor.id, "active")],
        "candidates": {
            "new": list(map(shapes.candidate, news.new)),
            "waiting": list(map(shapes.candidate, news.waiting)),
            "changed": changed,
            "no_change": news.no_change,
        },
        "sources": [shapes.source(desk.texts, state) for state in overview.sources],
        "text": document.as_text(await people.names(desk.db.read)),
    }
    if mark_reported:
        await briefing.mark_reported(desk, gathered, document)
    return Output(data, lambda: document)


def _hidden(each: Hidden) -> shapes.Shape:
    duty, snooze = each.duty, each.snooze
    until = None if snooze.is_tick else snooze.until
    return shapes.task(duty) | {"due": duty.due, "ticket": duty.ticket, "until": until, "by": id_text(snooze.user)}


@click.command("agenda")
@click.option("--day", type=click.DateTime(["%Y-%m-%d"]), metavar="YYYY-MM-DD", help="Today unless given.")
@on_desk
async def agenda_command(desk: Desk, actor: Actor, day: datetime | None) -> Output:
    """Read the calendars and print a day's events."""
    cursor = await briefing.last_cursor(desk, actor)
    fetched = await agenda.fetch(desk, actor.id, usable(day.date()) if day else desk.today(), cursor.at)
    data = {
        "day": fetched.day,
        "events": [shapes.event(each) for each in fetched.events],
        "changes": [shapes.shift(each) for each in fetched.shifts],
        "sources": [shapes.source(desk.texts, state) for state in fetched.sources],
    }
    return Output(data, lambda: today.agenda(desk, fetched))


@click.command("dashboard")
@on_desk
async def dashboard_command(desk: Desk, actor: Actor) -> Output:
    """Print the dashboard, and update dashboard.json."""
    content = await dashboard.publish(desk)
    if actor.id == desk.settings.discord.sole_user:  # The file has only what the dashboard's channel may show.
        content = await dashboard.as_json(desk, actor.id)
    return Output(msgspec.json.decode(content), lambda: dashboard_panel.draw(desk.texts, dashboard.read(content)))
