"""`dawnpost backup`."""

from pathlib import Path

import click

from dawnpost.cli.files import FORCE
from dawnpost.cli.running import Output, on_desk
from dawnpost.core.documents import Document
from dawnpost.core.people import Actor
from dawnpost.desk.desk import Desk


@click.command("backup")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@FORCE
@on_desk
async def command(desk: Desk, actor: Actor, file: Path, force: bool) -> Output:
    """Copy the database to FILE. It is safe while the bot runs."""
    from dawnpost.desk.transfer import backups

    await backups.back_up(desk, actor, file, force=force)
    return Output({"path": str(file)}, lambda: Document.saying(desk.texts("backups.written", path=str(file))))
