"""`dawnpost ticket`. Listing is here; the other commands are imported only when one of them is wanted."""

from importlib import import_module
from typing import get_args

import click

from dawnpost.cli.running import Output, on_desk
from dawnpost.core.documents import Document
from dawnpost.core.people import Actor
from dawnpost.core.tickets import Ticket, clean_label, shape
from dawnpost.desk.desk import Desk
from dawnpost.desk.panels.tickets import rows
from dawnpost.desk.search import finding
from dawnpost.state import tickets

_MODULES = ("changes", "ledger", "files", "runs")


class _Tickets(click.Group):
    def _load(self) -> None:
        for name in _MODULES:
            self.commands.update(import_module(f"dawnpost.cli.ticket.{name}").group.commands)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.commands:
            self._load()
        return super().get_command(ctx, cmd_name)

    def list_commands(self, ctx: click.Context) -> list[str]:
        self._load()
        return super().list_commands(ctx)


@click.group("ticket", cls=_Tickets)
def command() -> None:
    """Open, change, close and list tickets."""


def _listing(desk: Desk, listed: list[Ticket] | list[tickets.Heading]) -> Output:
    def document() -> Document:
        return Document.listing(rows(desk, listed), desk.texts("tickets.none"))

    return Output([shape(each) for each in listed if isinstance(each, Ticket)], document)


@command.command("list")
@click.option("--view", type=click.Choice(get_args(tickets.View)), default="active", show_default=True)
@click.option("--all", "every", is_flag=True, help="The closed ones too; short for --view all.")
@click.option("--label", default="", help="Only those with this label.")
@on_desk
async def show_list(desk: Desk, actor: Actor, view: tickets.View, every: bool, label: str) -> Output:
    """List tickets, the most pressing first."""
    label = clean_label(label)
    read = tickets.in_view if click.get_current_context().params["as_json"] else tickets.headings
    return _listing(desk, await read(desk.db.read, actor.id, "all" if every else view, label=label))


@command.command()
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(1, 1000), default=20, show_default=True)
@on_desk
async def search(desk: Desk, actor: Actor, words: tuple[str, ...], limit: int) -> Output:
    """Find tickets by their title, labels, details, criteria, notes and decisions."""
    return _listing(desk, await finding.tickets(desk, actor.id, " ".join(words), limit))
