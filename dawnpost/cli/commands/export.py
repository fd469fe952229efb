"""`dawnpost export`."""

import click
import msgspec

from dawnpost.cli.running import Output, on_desk
from dawnpost.core.documents import Document
from dawnpost.core.people import Actor
from dawnpost.desk.desk import Desk


@click.command("export")
@on_desk
async def command(desk: Desk, actor: Actor) -> Output:
    """Print all of the desk's data as JSON. Every user's private data is included."""
    from dawnpost.desk.transfer import backups

    content = await backups.export(desk, actor)
    return Output(msgspec.Raw(content), lambda: Document.saying(desk.texts("common.verbatim", text=content)))
