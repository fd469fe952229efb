"""`dawnpost search`."""

import click

from dawnpost.cli.running import Output, on_desk
from dawnpost.core.documents import Document
from dawnpost.core.people import Actor
from dawnpost.core.settings.entries import shown_name
from dawnpost.desk.desk import Desk
from dawnpost.desk.memory import meaning
from dawnpost.desk.panels import search as panels
from dawnpost.desk.search import finding
from dawnpost.desk.search.things import FACTS, KINDS, Hit, Kind


def _shape(desk: Desk, hit: Hit) -> dict[str, object]:
    record = panels.nearest(desk, hit) if hit.kind in FACTS else hit.record
    times = (getattr(record, name, None) for name in ("start", "due", "at", "next_run"))
    return {
        "kind": hit.kind,
        "id": hit.record.job.name if hit.kind == "job" else None if hit.kind in FACTS else hit.id or None,
        "title": hit.title,
        "source": shown_name(hit.source) or None,
        "when": next(filter(None, times), None),
        "url": getattr(record, "url", "") or None,
        "score": round(hit.match.score, 3),
        "matched": round(hit.match.share, 2),
    }


@click.command("search")
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@click.option("--kind", "kinds", type=click.Choice(KINDS), multiple=True, help="Only this kind. May be repeated.")
@click.option("--limit", type=click.IntRange(1, 1000), default=20, show_default=True)
@on_desk
async def command(desk: Desk, actor: Actor, words: tuple[str, ...], kinds: tuple[Kind, ...], limit: int) -> Output:
    """Find tickets, events, deadlines, candidates, jobs, memories and more."""
    await finding.catch_up(desk)
    await meaning.prepare(desk)
    hits = await finding.best(desk, actor.id, " ".join(words), limit, kinds or KINDS)
    return Output(
        [_shape(desk, hit) for hit in hits],
        lambda: Document.listing([panels.row(desk, hit) for hit in hits], desk.texts("search.none")),
    )
