"""The commands of `dawnpost ticket` that hand tickets to other programs, and take them in."""

from pathlib import Path

import click

from dawnpost.cli.running import FORCE, NUMBER, TO_READ, Output, on_desk, read_file, write_file
from dawnpost.core.documents import Document
from dawnpost.core.errors import BadInput
from dawnpost.core.imports import Order
from dawnpost.core.people import Actor
from dawnpost.core.tickets import shape
from dawnpost.desk.desk import Desk
from dawnpost.desk.tickets.files.sheet_dates import ORDERS
from dawnpost.desk.tickets.files.ticket_formats import FORMATS, Format

group = click.Group()

_WORKBOOKS = ("xlsx", "xlsm", "xlsb", "xls", "ods", "numbers")


@group.command()
@click.argument("ticket", type=NUMBER)
@on_desk
async def pack(desk: Desk, actor: Actor, ticket: int) -> Output:
    """Print all that is needed to pick a ticket up cold."""
    from dawnpost.agent.tasks import task_pack

    built = await task_pack.build(desk, actor, ticket)
    return Output(built, lambda: task_pack.draw(desk, built))


@group.command("import")
@click.argument("file", type=TO_READ)
@click.option("--dates", type=click.Choice(ORDERS), help="How to read 3/4/2026, if the file does not show it.")
@click.option("--dry-run", is_flag=True, help="Show what would happen, and store nothing.")
@on_desk
async def import_tickets(desk: Desk, actor: Actor, file: Path, dates: Order | None, dry_run: bool) -> Output:
    """Add the tickets of a CSV, Excel or JSON file. An edited export of this desk updates its tickets."""
    from dawnpost.desk.panels import imports
    from dawnpost.desk.tickets.files import importing
    from dawnpost.desk.tickets.files.ticket_file import EXPORT_LIMIT

    t, content = desk.texts, read_file(file, EXPORT_LIMIT).content
    done = await importing.import_tickets(desk, actor, content, dates, for_real=not dry_run)
    skipped, remarks = (
        [{"row": each.row, "title": each.title, "why": t.plain_phrase(each.why)} for each in listed]
        for listed in (done.skipped, done.remarks)
    )
    data = {
        "dry_run": dry_run,
        "imported": 0 if dry_run else len(done.tickets),
        "skipped": len(skipped),
        "tickets": [shape(each) for each in done.tickets],
        "updated": [{"id": each.ticket.id, "title": each.ticket.title, "fields": each.fields} for each in done.updated],
        "skipped_rows": skipped,
        "remarks": remarks,
        "ignored_columns": done.ignored_columns,
        "ignored_sheets": done.ignored_sheets,
    }
    return Output(data, lambda: imports.draw_tickets(t, done, done=not dry_run, limit=None))


@group.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path), required=False)
@click.option("--format", "form", type=click.Choice(FORMATS), help="By default as FILE's name ends, else CSV.")
@FORCE
@on_desk
async def export(desk: Desk, actor: Actor, file: Path | None, form: Format | None, force: bool) -> Output:
    """Write every ticket that you can see to FILE, or to standard output. It replaces only an earlier export."""
    from dawnpost.desk.tickets.files import exporting
    from dawnpost.desk.tickets.files.ticket_file import EXPORT_LIMIT

    file = None if file == Path("-") else file
    ending = file.suffix.lower().removeprefix(".") if file else ""
    form = form or next((each for each in FORMATS if each == ending), "csv")
    if ending in _WORKBOOKS and ending != form:
        raise BadInput("transfer.wrong_ending", ending=ending)
    listed = await exporting.records(desk, actor, whole=form == "json")
    made = exporting.as_file(desk, listed, form)
    if file:
        write_file(
            file,
            made.content,
            force=force,
            replaces=lambda path: exporting.is_export(read_file(path, EXPORT_LIMIT).content),
        )

    def document() -> Document:
        if file:
            return Document.saying(desk.texts("transfer.exported", count=len(listed), path=str(file)))
        click.echo(made.content, nl=False)
        return Document(None)

    return Output(listed, document)
