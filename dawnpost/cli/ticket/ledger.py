"""The commands of `dawnpost ticket` that write in its ledger."""

from pathlib import Path

import click

from dawnpost.cli import shapes
from dawnpost.cli.running import FORCE, NUMBER, Output, on_desk, write_file
from dawnpost.cli.ticket.changes import receipt
from dawnpost.core.documents import Document
from dawnpost.core.errors import Refused
from dawnpost.core.people import Actor
from dawnpost.core.tickets import Artifact
from dawnpost.desk.desk import Desk
from dawnpost.desk.tickets import artifacts, entries, threads, tickets
from dawnpost.state import ledger

group = click.Group()


def _add_text_command(name: str, what: str, summary: str) -> None:
    @group.command(name, help=summary)
    @click.argument("ticket", type=NUMBER)
    @click.argument("text")
    @on_desk
    async def write(desk: Desk, actor: Actor, ticket: int, text: str) -> Output:
        return receipt(desk, await tickets.note(desk, actor, ticket, text, decision=what == "decision"), what)


_add_text_command("note", "note", "Add a note to a ticket's history.")
_add_text_command("decide", "decision", "Record a decision.")


@group.command()
@click.argument("ticket", type=NUMBER)
@click.argument("number", metavar="CRITERION", type=NUMBER)
@click.option("--undo", is_flag=True, help="Untick it.")
@on_desk
async def tick(desk: Desk, actor: Actor, ticket: int, number: int, undo: bool) -> Output:
    """Tick an acceptance criterion, counted from 1."""
    return receipt(desk, await entries.tick(desk, actor, ticket, str(number), met=not undo), "tick")


@group.command()
@click.argument("ticket", type=NUMBER)
@click.argument("blocker", type=NUMBER)
@on_desk
async def unlink(desk: Desk, actor: Actor, ticket: int, blocker: int) -> Output:
    """Take back `block --by`."""
    return receipt(desk, await entries.unlink(desk, actor, ticket, blocker), "edit")


@group.command()
@click.argument("ticket", type=NUMBER)
@on_desk
async def share(desk: Desk, actor: Actor, ticket: int) -> Output:
    """Let the whole desk see a private ticket."""
    return receipt(desk, await entries.share(desk, actor, ticket), "share")


@group.command()
@click.argument("ticket", type=NUMBER)
@on_desk
async def private(desk: Desk, actor: Actor, ticket: int) -> Output:
    """Hide a ticket that you opened, and that nobody else has a part in."""
    return receipt(desk, await entries.make_private(desk, actor, ticket), "private")


@group.command()
@click.argument("ticket", type=NUMBER)
@on_desk
async def thread(desk: Desk, actor: Actor, ticket: int) -> Output:
    """Have the bot give a ticket its own thread."""
    return receipt(desk, await threads.want(desk, actor, ticket), "thread")


@group.command("work")
@click.argument("ticket", type=NUMBER)
@click.option("--stop", is_flag=True, help="Stop it; its checkpoints are kept.")
@on_desk
async def work_on(desk: Desk, actor: Actor, ticket: int, stop: bool) -> Output:
    """Have the running bot's assistant look into a ticket, and leave a draft."""
    if stop:
        return receipt(desk, await entries.stop_work(desk, actor, ticket), "stop")
    return receipt(desk, await entries.start_work(desk, actor, ticket), "work")


@group.group()
def artifact() -> None:
    """Record what the work produced."""


def _receipt(desk: Desk, what: str, about: Artifact, **values: object) -> Output:
    return Output(
        shapes.artifact(about), lambda: Document.saying(desk.texts(f"ledger.{what}", artifact=about, **values))
    )


@artifact.command()
@click.argument("ticket", type=NUMBER)
@click.argument("place", metavar="FILE_OR_URL")
@click.option("--final", is_flag=True, help="It is not a draft.")
@click.option("--sha256", default="", help="The hash of what a URL links to. A file's is worked out.")
@on_desk
async def add(desk: Desk, actor: Actor, ticket: int, place: str, final: bool, sha256: str) -> Output:
    """Add a file or a link."""
    if "://" in place:
        return _receipt(desk, "added", await artifacts.add_url(desk, actor, ticket, place, final=final, sha256=sha256))
    return _receipt(desk, "added", await artifacts.add_file(desk, actor, ticket, Path(place), final=final))


@artifact.command()
@click.argument("number", metavar="ARTIFACT", type=NUMBER)
@click.argument("stage", type=click.Choice(("final", "draft")))
@on_desk
async def mark(desk: Desk, actor: Actor, number: int, stage: str) -> Output:
    """Mark an artifact as final or as a draft."""
    return _receipt(desk, "added", await artifacts.mark(desk, actor, number, final=stage == "final"))


@artifact.command()
@click.argument("number", metavar="ARTIFACT", type=NUMBER)
@on_desk
async def remove(desk: Desk, actor: Actor, number: int) -> Output:
    """Remove an artifact, and the desk's copy of it."""
    return _receipt(desk, "removed", await artifacts.remove(desk, actor, number))


@artifact.command()
@click.argument("number", metavar="ARTIFACT", type=NUMBER)
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@FORCE
@on_desk
async def save(desk: Desk, actor: Actor, number: int, file: Path, force: bool) -> Output:
    """Write out the desk's copy of an attachment or of the assistant's draft."""
    found = await artifacts.get(desk, actor, number)
    if (copy := await ledger.copy_of(desk.db.read, found)) is None:
        raise Refused("ledger.no_copy", location=found.location)
    write_file(file, copy, force=force)
    return _receipt(desk, "saved", found, path=str(file))
