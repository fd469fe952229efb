"""`dawnpost import`."""

from pathlib import Path

import click
from msgspec.structs import replace

from dawnpost.cli.running import TO_READ, Output, on_desk, read_file
from dawnpost.core.documents import Row, Section
from dawnpost.core.people import Actor
from dawnpost.desk.desk import Desk
from dawnpost.desk.panels.imports import count_new, draw
from dawnpost.desk.transfer import imports
from dawnpost.desk.transfer.imports import Kind


@click.command("import")
@click.argument("kind", type=click.Choice(["candidates", "memories"]))
@click.argument("file", type=TO_READ)
@click.option("--yes", is_flag=True, help="Import it. Without this, it is only previewed.")
@click.option("--dry-run", is_flag=True, help="Only preview it, even with --yes.")
@on_desk
async def command(desk: Desk, actor: Actor, kind: Kind, file: Path, yes: bool, dry_run: bool) -> Output:
    """Bring over another bot's seen links or memories. Memories come as a Markdown file."""
    t, yes = desk.texts, yes and not dry_run
    accepted, skipped = await imports.read(desk, actor, kind, read_file(file, imports.SIZE_LIMIT))
    taken, _ = await imports.bring(desk, actor, accepted, for_real=yes)
    left = [{"text": each.text, "why": t.plain_phrase(each.why)} for each in skipped if not each.column]
    unread = [each.text for each in skipped if each.column]
    shown = draw(t, taken, skipped, done=yes, limit=None)
    hint = Section(None, [] if yes else [Row(t("imports.add_yes"))])
    data = {"imported": count_new(taken) if yes else 0, "skipped": len(left), "entries": taken, "skipped_entries": left}
    return Output(data | {"unread_columns": unread}, lambda: replace(shown, sections=[*shown.sections, hint]))
