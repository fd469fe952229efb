"""`dawnpost dashboard`."""

import click
import msgspec

from dawnpost.cli.running import Output, on_desk
from dawnpost.core.people import Actor
from dawnpost.desk.desk import Desk
from dawnpost.desk.panels.dashboard import draw
from dawnpost.desk.today import dashboard


@click.command("dashboard")
@on_desk
async def command(desk: Desk, actor: Actor) -> Output:
    """Print the dashboard, and update dashboard.json."""
    content = await dashboard.publish(desk)
    if actor.id == desk.settings.discord.sole_user:  # The file has only what the dashboard's channel may show.
        content = await dashboard.as_json(desk, actor.id)
    return Output(msgspec.json.decode(content), lambda: draw(desk.texts, dashboard.read(content)))
