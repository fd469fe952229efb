"""`dawnpost agenda`."""

from datetime import datetime

import click

from dawnpost.cli import shapes
from dawnpost.cli.running import Output, on_desk
from dawnpost.core.people import Actor
from dawnpost.core.time import usable
from dawnpost.desk.desk import Desk
from dawnpost.desk.panels import today
from dawnpost.desk.today import agenda, briefing


@click.command("agenda")
@click.option("--day", type=click.DateTime(["%Y-%m-%d"]), metavar="YYYY-MM-DD", help="Today unless given.")
@on_desk
async def command(desk: Desk, actor: Actor, day: datetime | None) -> Output:
    """Read the calendars and print a day's events."""
    told = await briefing.last_told(desk, actor)
    fetched = await agenda.fetch(desk, actor.id, usable(day.date()) if day else desk.today(), told.at)
    data = {
        "day": fetched.day,
        "events": [shapes.event(each) for each in fetched.events],
        "changes": [shapes.shift(each) for each in fetched.shifts],
        "sources": [shapes.source(desk.texts, state) for state in fetched.sources],
    }
    return Output(data, lambda: today.agenda(desk, fetched))
