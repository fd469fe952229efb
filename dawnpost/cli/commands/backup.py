"""`backup`, `restore` and `export`."""

import asyncio
import sys
from pathlib import Path

import click

from dawnpost.cli.running import FORCE, Output, as_option, json_option, load_settings, on_desk, worded_errors
from dawnpost.core import codec
from dawnpost.core.documents import Document
from dawnpost.core.errors import Refused
from dawnpost.core.people import Actor
from dawnpost.core.time import system_clock
from dawnpost.desk.desk import Desk
from dawnpost.templates.texts import Texts


@click.command("backup")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@FORCE
@on_desk
async def backup_command(desk: Desk, actor: Actor, file: Path, force: bool) -> Output:
    """Copy the database to FILE. It is safe while the bot runs."""
    from dawnpost.desk.transfer import backups

    await backups.back_up(desk, actor, file, force=force)
    return Output({"path": str(file)}, lambda: Document.saying(desk.texts("backups.written", path=str(file))))


@click.command("restore")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@json_option
@as_option
def restore_command(file: Path, as_json: bool, user: int | None) -> None:
    """Put the backup FILE in the database's place, less what was forgotten since. The one that was there is kept."""
    # The desk is not opened, since its database may be the trouble.
    from dawnpost.desk.transfer.backups import restore

    with worded_errors(as_json=as_json):
        settings = load_settings()
        if user and user not in settings.discord.owners:
            raise Refused("people.owners_only")
        reminders = [job.name for job in settings.jobs if job.kind == "reminder"]
        replaced = asyncio.run(restore(file, settings.data_dir, system_clock(), reminders))
    result = {"path": str(file), "replaced": replaced and str(replaced)}
    t = Texts(settings.language, settings.zone, system_clock)
    click.echo(codec.encode(result) if as_json else t.plain("backups.restored", **result))


@click.command("export")
@on_desk
async def export_command(desk: Desk, actor: Actor) -> Output:
    """Print all of the desk's data as JSON. Every user's private data is included."""
    from dawnpost.desk.transfer import backups

    await backups.export(desk, actor, lambda piece: sys.stdout.buffer.write(piece.encode()))
    click.echo(b"")
    raise click.exceptions.Exit
