"""`dawnpost source`."""

import click

from dawnpost.cli import shapes
from dawnpost.cli.running import Output, on_desk
from dawnpost.core.documents import Document
from dawnpost.core.people import Actor
from dawnpost.core.settings import Source
from dawnpost.desk.desk import Desk
from dawnpost.desk.panels import sources as panels
from dawnpost.desk.sources import source_edits, sources
from dawnpost.desk.sources.source_edits import KINDS, Draft, Kind
from dawnpost.state.snapshots import Snapshot


@click.group("source")
def command() -> None:
    """List, add and remove sources."""


def _shape(desk: Desk, source: Source, state: Snapshot) -> shapes.Shape:
    return shapes.source(desk.texts, state) | {"kind": source.kind, "private": bool(source.private_to)}


@command.command("list")
@on_desk
async def show_list(desk: Desk, actor: Actor) -> Output:
    """List the sources and how each last answered."""
    visible = sources.visible(desk, actor.id)
    pairs = list(zip(visible, await sources.states(desk, visible), strict=True))

    def table() -> Document:
        rows = [panels.row(desk.texts, *pair) for pair in pairs]
        return Document.listing(rows, desk.texts("sources.none"))

    return Output([_shape(desk, *pair) for pair in pairs], table)


@command.command()
@click.argument("kind", type=click.Choice(KINDS))
@click.argument("address")
@click.option("--name", default="", help="The site's name unless given.")
@click.option("--private/--shared", default=None, help="A calendar is private unless you share it.")
@on_desk
async def add(desk: Desk, actor: Actor, kind: Kind, address: str, name: str, private: bool | None) -> Output:
    """Try a public address, and save it if it can be read."""
    tried = await source_edits.add(desk, actor, Draft(kind=kind, address=address, name=name, private=private))
    return Output(_shape(desk, tried.source, tried.state), lambda: panels.added(desk.texts, tried))


@command.command()
@click.argument("name")
@on_desk
async def remove(desk: Desk, actor: Actor, name: str) -> Output:
    """Remove a source that was added."""
    removed = await source_edits.remove(desk, actor, name)
    return Output({"name": removed.label}, lambda: Document.saying(desk.texts("sources.removed", name=removed.label)))
