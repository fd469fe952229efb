"""`dawnpost history`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from dawnpost.cli.running import TO_READ, Output, on_desk, read_file
from dawnpost.core import codec
from dawnpost.core.assistant import transcripts
from dawnpost.core.assistant.sessions import SessionEvent
from dawnpost.core.documents import Document, Row
from dawnpost.core.people import Actor
from dawnpost.core.text import decode_text
from dawnpost.desk.desk import Desk
from dawnpost.desk.memory import history, meaning, retrieval


@click.group("history")
def command() -> None:
    """Import and search past conversations."""


@contextmanager
def _progress(label: str, length: int) -> Iterator[Callable[[int], None]]:
    with click.progressbar(
        length=length, label=label, file=sys.stderr, hidden=not (length and sys.stderr.isatty())
    ) as bar:
        yield bar.update


async def _embed(desk: Desk) -> None:
    with _progress(desk.texts.plain("history.embedding"), await meaning.waiting(desk)) as advance:
        async for count in meaning.embed(desk):
            advance(count)


@command.command("import")
@click.argument("file", type=TO_READ)
@on_desk
async def import_file(desk: Desk, actor: Actor, file: Path) -> Output:
    """Read JSON Lines of {"id", "session", "author", "at", "text"} as your own past conversations."""
    messages = transcripts.read_messages(read_file(file, transcripts.SIZE_LIMIT).content, desk.zone)
    added = masked = 0
    with _progress(desk.texts.plain("history.importing"), len(messages)) as advance:
        async for read, stored, changed in history.import_messages(desk, actor, messages):
            advance(read)
            added, masked = added + stored, masked + changed
    await _embed(desk)
    counts = {"imported": added, "skipped": len(messages) - added, "masked": masked}
    return Output(counts, lambda: Document.saying(desk.texts("history.imported", **counts)))


def _shapes(events: list[SessionEvent]) -> list[dict[str, object]]:
    return [
        {"id": each.external_id or str(each.id), "author": each.name or each.role, "at": each.at, "text": each.text}
        for each in events
    ]


def _queries() -> Iterator[str]:
    """Yield each query on standard input as soon as its line is whole, so that a program can ask and read in turn."""
    stream = sys.stdin.buffer
    first = stream.readline()
    if first.startswith((b"\xff\xfe", b"\xfe\xff")):
        yield from decode_text(first + stream.read()).splitlines()
    elif first:
        yield decode_text(first).strip()
        yield from (decode_text(line).strip() for line in stream)


@command.command()
@click.argument("text")
@click.option("--limit", type=click.IntRange(1, 1000), default=10, show_default=True)
@on_desk
async def search(desk: Desk, actor: Actor, text: str, limit: int) -> Output:
    """Find messages, the best first. With -, read a query from each line and print a line of JSON for it."""
    await retrieval.index_events(desk)
    await meaning.load(desk)
    await _embed(desk)
    if text == "-":
        for query in _queries():
            found = await retrieval.search_history(desk, actor.id, actor.id, query, limit)
            click.echo(codec.encode_in_zone(_shapes(found), desk.zone))
        raise click.exceptions.Exit
    found = await retrieval.search_history(desk, actor.id, actor.id, text, limit)
    rows = [Row(desk.texts("history.line", event=each)) for each in found]
    return Output(_shapes(found), lambda: Document.listing(rows, desk.texts("history.none")))
