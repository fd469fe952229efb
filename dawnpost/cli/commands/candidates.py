"""`dawnpost candidates`."""

import click

from dawnpost.cli import shapes
from dawnpost.cli.running import NUMBER, Output, on_desk
from dawnpost.core.candidates import STATUSES, Candidate, Status
from dawnpost.core.documents import Document, Row
from dawnpost.core.people import Actor
from dawnpost.core.tickets import shape
from dawnpost.desk.desk import Desk
from dawnpost.desk.sources import candidates
from dawnpost.state import candidates as candidate_rows


@click.group("candidates")
def command() -> None:
    """List, mark and add the things found outside."""


def _table(desk: Desk, listed: list[Candidate]) -> Document:
    rows = [Row(desk.texts("candidates.plain_line", candidate=each)) for each in listed]
    return Document.listing(rows, desk.texts("candidates.none"))


def _one(desk: Desk, candidate: Candidate) -> Output:
    return Output(shapes.candidate(candidate), lambda: _table(desk, [candidate]))


@command.command("list")
@click.option("--status", type=click.Choice(STATUSES), help="Only those with this status.")
@on_desk
async def show_list(desk: Desk, actor: Actor, status: Status | None) -> Output:
    """List the candidates found so far, the latest first."""
    listed = await candidate_rows.with_status(desk.db.read, actor.id, status)
    return Output([shapes.candidate(each) for each in listed], lambda: _table(desk, listed))


@command.command()
@click.argument("candidate", type=NUMBER)
@click.argument("status", type=click.Choice(STATUSES))
@on_desk
async def mark(desk: Desk, actor: Actor, candidate: int, status: Status) -> Output:
    """Set a candidate's status."""
    return _one(desk, await candidates.mark(desk, actor, candidate, status))


@command.command()
@click.argument("title")
@click.option("--url", default="", help="Its link.")
@on_desk
async def add(desk: Desk, actor: Actor, title: str, url: str) -> Output:
    """Add a candidate by hand."""
    return _one(desk, await candidates.add(desk, actor, title, url))


@command.command()
@click.argument("candidate", type=NUMBER)
@on_desk
async def ticket(desk: Desk, actor: Actor, candidate: int) -> Output:
    """Make a ticket of a candidate."""
    made = await candidates.make_ticket(desk, actor, candidate)
    return Output(shape(made), lambda: Document.saying(desk.texts("tickets.did.from_candidate", ticket=made)))
