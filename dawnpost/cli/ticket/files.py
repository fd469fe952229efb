"""The commands of `dawnpost ticket` that hand tickets to other programs, and take them in."""

from pathlib import Path

import click

from dawnpost.cli.files import TO_READ, read_file, write_file
from dawnpost.cli.running import NUMBER, Output, on_desk
from dawnpost.core.documents import Document
from dawnpost.core.files.sheet_dates import ORDERS, Order
from dawnpost.core.files.ticket_file import SIZE_LIMIT
from dawnpost.core.people import Actor
from dawnpost.core.tickets import shape
from dawnpost.desk.desk import Desk
from dawnpost.desk.ledger import exporting

group = click.Group()


@group.command()
@click.argument("ticket", type=NUMBER)
@on_desk
async def pack(desk: Desk, actor: Actor, ticket: int) -> Output:
    """Print all that is needed to pick a ticket up cold."""
    from dawnpost.agent import task_pack

    built = await task_pack.build(desk, actor, ticket)
    return Output(built, lambda: task_pack.draw(desk, built))


@group.command("import")
@click.argument("file", type=TO_READ)
@click.option("--dates", type=click.Choice(ORDERS), help="How to read 3/4/2026, if the file does not show it.")
@on_desk
async def import_tickets(desk: Desk, actor: Actor, file: Path, dates: Order | None) -> Output:
    """Add the tickets of a CSV or JSON file: all of them, or none."""
    from dawnpost.desk.ledger import importing

    done = await importing.import_tickets(desk, actor, read_file(file, SIZE_LIMIT).content, dates)
    data = {
        "imported": len(done.tickets),
        "skipped": done.skipped,
        "tickets": [shape(each) for each in done.tickets],
        "ignored_columns": done.ignored_columns,
    }
    return Output(data, lambda: Document.saying(desk.texts("transfer.imported", done=done)))


@group.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path), required=False)
@click.option("--format", "form", type=click.Choice(exporting.FORMATS), help="By default CSV, or JSON for FILE.json.")
@on_desk
async def export(desk: Desk, actor: Actor, file: Path | None, form: exporting.Format | None) -> Output:
    """Write every ticket that you can see to FILE, or to standard output."""
    file = None if file == Path("-") else file
    listed = await exporting.records(desk, actor)
    made = exporting.as_file(desk, listed, form or ("json" if file and file.suffix.lower() == ".json" else "csv"))
    if file:
        write_file(file, made.content)

    def document() -> Document:
        if file:
            return Document.saying(desk.texts("transfer.exported", count=len(listed), path=str(file)))
        click.echo(made.content, nl=False)
        return Document(None)

    return Output(listed, document)
