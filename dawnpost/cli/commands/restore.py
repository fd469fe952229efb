"""`dawnpost restore`. It does not open the desk, whose database may be the trouble."""

import asyncio
from pathlib import Path

import click

from dawnpost.cli.running import as_option, json_option, load_settings, worded_errors
from dawnpost.core import codec
from dawnpost.core.errors import Refused
from dawnpost.core.time import system_clock
from dawnpost.templates.texts import Texts


@click.command("restore")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@json_option
@as_option
def command(file: Path, as_json: bool, user: int | None) -> None:
    """Put the backup FILE in the database's place, less what was forgotten since. The one that was there is kept."""
    from dawnpost.desk.transfer.backups import restore

    with worded_errors(as_json=as_json):
        settings = load_settings()
        if user and user not in settings.discord.owners:
            raise Refused("people.owners_only")
        replaced = asyncio.run(restore(file, settings.data_dir, system_clock()))
    result = {"path": str(file), "replaced": replaced and str(replaced)}
    t = Texts(settings.language, settings.zone, system_clock)
    click.echo(codec.encode(result) if as_json else t.plain("backups.restored", **result))
