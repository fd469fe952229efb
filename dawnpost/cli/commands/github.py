"""`dawnpost github`."""

from datetime import timedelta
from typing import Any

import click
from msgspec.structs import asdict

from dawnpost.cli import shapes
from dawnpost.cli.running import Output, on_desk
from dawnpost.core import tickets
from dawnpost.core.documents import Document, Row, Section
from dawnpost.core.errors import Refused
from dawnpost.core.github import Pull
from dawnpost.core.people import Actor, id_text
from dawnpost.core.settings.entries import shown_name
from dawnpost.desk import people
from dawnpost.desk.desk import Desk
from dawnpost.desk.github import polling, work
from dawnpost.desk.panels import day
from dawnpost.desk.sources import sources
from dawnpost.desk.tickets import closing
from dawnpost.desk.today import overview
from dawnpost.state import tickets as ticket_rows
from dawnpost.state.snapshots import Snapshot


@click.group("github")
def command() -> None:
    """The pull requests and issues of the team's repositories."""


async def _read(desk: Desk, actor: Actor) -> list[Snapshot]:
    if not (hubs := work.followed(desk, actor.id)):
        raise Refused("github.no_repositories")
    await sources.refresh(desk, hubs)
    return await sources.states(desk, hubs)


def _output(desk: Desk, states: list[Snapshot], name: str, data: list[Any], rows: list[Row]) -> Output:
    t = desk.texts
    gaps = day.gap_rows(t, overview.gaps_in(desk, states, desk.today()))
    document = Document(None, [Section(None, gaps), Section(None, rows or [Row(t("github.none"))])])
    return Output({name: data, "sources": [shapes.source(t, state) for state in states]}, lambda: document)


def _listing(desk: Desk, states: list[Snapshot], name: str, found: list[work.Work[Any]]) -> Output:
    def need(each: work.Work[Any]) -> str | None:
        return each.fact.need(desk.now()) if isinstance(each.fact, Pull) else None

    def shape(each: work.Work[Any]) -> shapes.Shape:
        members = {"author_id": id_text(each.author), "asked_ids": list(map(id_text, each.asked))}
        fields = {key: value for key, value in asdict(each.fact).items() if key != "body"}
        return fields | members | {"need": need(each), "source": shown_name(each.source)}

    rows = [Row(desk.texts(f"github.line.{name}", it=each.fact, need=need(each))) for each in found]
    return _output(desk, states, name, list(map(shape, found)), rows)


_mine = click.option("--mine", is_flag=True, help="Only those that you wrote, are asked to review or are assigned.")


@command.command()
@_mine
@on_desk
async def pulls(desk: Desk, actor: Actor, mine: bool) -> Output:
    """List the open pull requests, the oldest first."""
    states, found = await _read(desk, actor), await work.open_pulls(desk, actor.id)
    return _listing(desk, states, "pulls", [each for each in found if not mine or actor.id in each.people])


@command.command()
@_mine
@on_desk
async def issues(desk: Desk, actor: Actor, mine: bool) -> Output:
    """List the open issues that are assigned, or were changed lately."""
    states, found = await _read(desk, actor), await work.open_issues(desk, actor.id)
    return _listing(desk, states, "issues", [each for each in found if not mine or actor.id in each.people])


@command.command()
@_mine
@click.option("--days", type=click.IntRange(1, sources.DAYS_BACK - 1), default=7, help="How far back; 7 unless given.")
@on_desk
async def merged(desk: Desk, actor: Actor, mine: bool, days: int) -> Output:
    """List the pull requests that were merged lately."""
    states = await _read(desk, actor)
    span = desk.now() - timedelta(days=days), desk.now()
    return _listing(desk, states, "pulls", await work.merged(desk, actor.id, *span, by=actor.id if mine else None))


@command.command()
@on_desk
async def sync(desk: Desk, actor: Actor) -> Output:
    """Read GitHub and have the tickets follow it now, as a running bot does by itself."""
    people.require_owner(actor)
    states, numbers = await _read(desk, actor), dict.fromkeys(each.id for each in await polling.follow_sources(desk))
    await closing.continue_closings(desk)
    found = [ticket for each in numbers if (ticket := await ticket_rows.get(desk.db.read, actor.id, each))]
    rows = [Row(desk.texts("github.line.ticket", ticket=each)) for each in found]
    return _output(desk, states, "tickets", list(map(tickets.shape, found)), rows)
