"""`dawnpost dashboard`."""

import click

from dawnpost.cli.running import Output, on_desk
from dawnpost.core.people import Actor
from dawnpost.desk import dashboard
from dawnpost.desk.desk import Desk
from dawnpost.desk.panels.dashboard import draw


@click.command("dashboard")
@on_desk
async def command(desk: Desk, actor: Actor) -> Output:
    """Print the dashboard, and update dashboard.json."""
    state = dashboard.read(await dashboard.publish(desk))
    return Output(state, lambda: draw(desk.texts, state))
